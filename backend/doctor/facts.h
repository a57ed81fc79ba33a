// What is known about this machine's fitness for GPU debugging. Facts are only gathered here; findings.h
// judges them. All zeros is a machine on which nothing was found and nothing was tried.
#pragma once

#include <sys/types.h>

#include "backend/base/arena.h"

// What child processes find out. These parts hold no pointers, as they are filled through shared memory, and
// no bool or enum, as a driver that crashes may have written anything there.

typedef enum { CHILD_NOT_RUN, CHILD_FINISHED, CHILD_TIMED_OUT, CHILD_DIED, CHILD_UNSTARTED } ChildEnd;

typedef struct {
  ChildEnd end;
  int code;  // the signal that it died of, or 0; or the errno for which it did not start
  double limit_seconds;
} ChildRun;

enum { MOST_GPUS = 16, NAME_SIZE = 96, MESSAGE_SIZE = 1024 };

typedef struct {
  char name[NAME_SIZE];
  int major, minor, has_watchdog, forbids_compute, uses_mps;
} GpuFacts;

// A step is recorded before it is taken, so the last one is what blocked or crashed.
typedef enum { STEP_LOAD, STEP_INIT, STEP_DEVICES, STEP_ENGINE, STEP_MODES, STEP_DONE } DriverStep;

typedef struct {
  int step;  // a DriverStep
  char cuda_path[MESSAGE_SIZE], engine_path[MESSAGE_SIZE];
  char cuda_error[MESSAGE_SIZE], engine_error[MESSAGE_SIZE];  // the loader's, or ""
  int cuda_version;                                           // 13000 for 13.0
  uint32_t revision;                                          // of the debugger interface; 0 if there is none
  int init_result;
  char init_error[NAME_SIZE];
  int gpu_count;
  GpuFacts gpus[MOST_GPUS];
  int is_vgpu, is_confidential, has_devtools_mode;
} DriverFacts;

typedef struct {
  int fork_errno, trace_errno;
} TraceFacts;

typedef enum { STAGE_STOPPING, STAGE_READING, STAGE_RESUMING, STAGE_DONE } StopStage;

typedef struct {
  int stage;  // a StopStage: how far it came
  int64_t stop_ms;
  char error[MESSAGE_SIZE];
} StopFacts;

typedef enum {
  TRIAL_RECORDING,
  TRIAL_NAN,
  TRIAL_OVERRUN,
  TRIAL_RESULTS,
  TRIAL_CONDITION,
  TRIAL_DONE
} TrialStage;

typedef struct {
  int stage;  // a TrialStage: how far it came
  uint32_t sm_version;
  char error[MESSAGE_SIZE];
} PatchFacts;

// The process that could not be attached to.
typedef struct {
  pid_t pid;  // 0 if this is about a launch
  bool exists, is_zombie, is_self, is_descendant, is_traced_by_us;
  bool is_foreign;     // its users or groups are not all ours
  bool is_privileged;  // it has capabilities that we lack, or is not dumpable
  uid_t owner;
  pid_t tracer;
  const char *tracer_name;
} ProcessFacts;

typedef enum { CONTAINER_NONE, CONTAINER_DOCKER, CONTAINER_APPTAINER, CONTAINER_OTHER } Container;

// A string is NULL if there is no such thing.
typedef struct {
  Arena *arena;

  const char *kernel_release;
  bool is_wsl, is_jetson;
  Container container;
  const char *cuda_path, *engine_path;  // libcuda and libcudadebugger, with links resolved
  const char *stray_engine_folder;      // holds libcudadebugger, but is off the loader's path
  const char *module_version;           // of NVIDIA's kernel module
  bool has_device_node;
  const char *forbidden_node;  // a device node that this user may not open
  int yama_scope;
  bool has_ptrace_capability, has_seccomp_filter;
  pid_t mps_process;
  const char *mps_directory, *visible_devices, *injection_path;
  bool injection_is_missing, wants_legacy_engine;
  const char *other_engine_variables;  // the names of the remaining CUDBG_ variables
  const char *temporary_error;
  uint64_t descriptor_limit, process_limit;  // 0 for none
  bool has_task_limit;                       // the control group's
  uint64_t tasks_left;
  const char *nvdisasm;
  const char *live_refusal;  // why this kind of host can debug no running program

  ChildRun trace_run, driver_run, stop_run, patch_run;
  TraceFacts trace;
  DriverFacts driver;
  StopFacts stop;
  PatchFacts patch;
  ProcessFacts process;
  bool start_has_failed;
} Facts;

// Reads files and the environment: it starts no process and loads no library. /proc, /sys, /dev and /etc are
// looked for under `root`, which is "" for this machine. It leaves `nvdisasm`, `live_refusal`, `process` and
// the children's parts empty.
void facts_init(Facts *facts, const char *root);
void facts_add_process(Facts *facts, const char *root, pid_t pid);
void facts_deinit(Facts *facts);
