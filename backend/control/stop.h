// Why and where the program last stopped.
#pragma once

#include <sys/types.h>

#include "backend/symbols/listing.h"
#include "backend/target/gpu_state.h"

typedef enum { RUN_NOT_STARTED, RUN_RUNNING, RUN_STOPPED, RUN_EXITED } RunState;
typedef enum {
  STOP_BREAKPOINT,
  STOP_STEP,
  STOP_FAULT,
  STOP_SIGNAL,
  STOP_INTERRUPT,
  STOP_EXIT,
  STOP_DETACH
} StopReason;

// It never changes once it has been made.
typedef struct {
  Arena *arena;
  StopReason reason;
  const char *headline;  // a few words: "breakpoint 1"
  const char *remark;    // sentences that the user should read, or NULL
  bool failed;           // the remark is an error
  uint32_t breakpoint;
  int exit_code, signal;
  bool has_thread;
  ThreadId thread;
  pid_t process;      // the one that was detached from
  pid_t host_thread;  // the one that hit a breakpoint or crashed, or 0
  Strings commands;   // its breakpoint's, in the arena
  const char *function;
  SourceLine place;  // of a fault, where it faulted
  uint32_t stopped_line;
} Stop;
