// A running program as a target: ptrace for its host side, libcuda's debug engine for its GPU.
#pragma once

#include "backend/base/progress.h"
#include "backend/target/live/ptrace/launch.h"
#include "backend/target/target.h"

// What another thread must know to kill the program while the worker is stuck. Each is 0 if there is none.
typedef struct {
  _Atomic pid_t first, gpu;
} ProgramPids;

// Both must outlive the target.
typedef struct {
  Progress *progress;
  ProgramPids *pids;
} Oversight;

// The program is running on return; poll the target. Destroying the target kills it.
Target *live_launch(const Launch *launch, Oversight oversight, Error *error);
// The program is stopped on return. If this fails, it runs on as it was.
Target *live_attach(pid_t pid, Oversight oversight, Error *error);
// Lets the program run on by itself; the target can then only be destroyed. The GPU's traps must have been
// lifted. If this fails or is cancelled, the program is stopped and can still be debugged.
bool live_detach(Target *target, Error *error);
// Gives up a program that cannot be detached from, and leaves it to the guardian.
void live_abandon(Target *target);
void live_kill_on_destroy(Target *target);

// Whether gputui has been started under this name as a program's guardian, and all that it then does. That
// returns an exit status.
bool live_is_guardian(const char *name);
int live_run_guardian(void);

pid_t live_pid(const Target *target);
// The process whose GPU is being debugged, or 0.
pid_t live_gpu_process(const Target *target);
// Where the program's output goes once gputui has ended; NULL if it does not pass through gputui.
const char *live_output_path(const Target *target);
// Switches the debug engine off again in a stopped program that was launched `on_fault`.
bool live_go_native(Target *target, Error *error);
// A module is fetched from the driver when a kernel of its is found on the GPU. While this is set, all are.
void live_want_all_images(Target *target, bool wants_all);
// The driver writes the dump into a pipe, which is how it can be watched and cancelled.
bool live_write_dump(Target *target, int file, Error *error);
