// A running program as a target: ptrace for its host side, libcuda's debug engine for its GPU.
// This is how one is made, and all that anything outside backend/target sees of this folder.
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

// NULL if this kind of host can debug a running program. Otherwise a sentence that says why not, and what
// works instead.
const char *live_refusal(void);

// The program is running on return; poll the target. Destroying the target kills it.
Target *live_launch(const Launch *launch, Oversight oversight, Error *error);
// The program is stopped on return. If this fails, it runs on as it was.
Target *live_attach(pid_t pid, Oversight oversight, Error *error);

// Whether gputui has been started under this name as a program's guardian, and all that it then does. That
// returns an exit status.
bool live_is_guardian(const char *name);
int live_run_guardian(void);
