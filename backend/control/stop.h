// Why and where the program last stopped.
#pragma once

#include <sys/types.h>

#include "backend/symbols/listing.h"
#include "backend/target/gpu_state.h"

typedef enum { RUN_NOT_STARTED, RUN_RUNNING, RUN_STOPPED, RUN_EXITED } RunState;

// What scripts are told.
typedef enum {
  STOP_BREAKPOINT,
  STOP_STEP,
  STOP_FAULT,
  STOP_SIGNAL,
  STOP_INTERRUPT,
  STOP_EXIT,
  STOP_DETACH,
  STOP_CATCH,
  STOP_WATCH
} StopReason;

// What has happened, exactly. Each belongs to one reason.
typedef enum {
  STOPPED_AT_BREAKPOINT,
  STOPPED_AT_DESTINATION,
  STOPPED_AT_FIRST_KERNEL,
  STOPPED_AT_OWN_TRAP,     // a __brkpt()
  STOPPED_AT_DUMPED_TRAP,  // a dump does not say whose trap it was
  STOPPED_AFTER_STEP,
  STOPPED_AFTER_BLOCK_STEP,
  STOPPED_AFTER_WATCH,
  STOPPED_BY_FAILED_STEP,
  STOPPED_BY_FAULT,
  STOPPED_BY_FAILED_LAUNCH,
  STOPPED_BEFORE_NAN,
  STOPPED_BEFORE_OVERRUN,
  STOPPED_BEFORE_WATCHED_STORE,
  STOPPED_BY_HOST_CRASH,
  STOPPED_BY_INTERRUPT,
  STOPPED_BY_ATTACH,
  STOPPED_BY_DRIVER_ERROR,
  STOPPED_BY_HIDDEN_FAULT,     // the driver has announced one, and shows none
  STOPPED_WITH_NO_FAULT,       // a dump
  STOPPED_WITH_NO_FAULT_LEFT,  // a dump that is cut off
  ENDED_BY_EXIT,
  ENDED_BY_KILL,
  ENDED_BY_DETACH,
} StopKind;

// It never changes once it has been made.
typedef struct {
  Arena *arena;
  StopKind kind;
  StopReason reason;
  const char *headline;  // a few words, only to be shown: "breakpoint 1"
  const char *remark;    // sentences that the user should read, or NULL
  bool failed;           // the remark is an error
  uint32_t breakpoint;
  FaultCode fault;
  int exit_code, signal;
  bool has_thread;
  ThreadId thread;
  pid_t process;                      // the one that was detached from
  pid_t host_thread;                  // the one that hit a breakpoint, was stepped or crashed, or 0
  const char *returned;               // the result of the host function that has been finished, or NULL
  const char *old_value, *new_value;  // of what is watched; NULL if it is not known
  Strings commands;                   // its breakpoint's, in the arena
  const char *function;
  SourceLine place;  // of a fault, where it faulted
  uint32_t stopped_line;
} Stop;

// Sets the kind, and the reason and the headline that follow from it and from the stop's numbers.
void stop_set_kind(Stop *stop, StopKind kind);
// Whether the GPU has faulted, or a check has seen it about to do wrong.
static inline bool stop_is_failure(const Stop *stop) {
  return stop->reason == STOP_FAULT || stop->reason == STOP_CATCH;
}
// "SIGSEGV"
Label signal_label(int signal);
