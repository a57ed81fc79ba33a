// Ends a run or a step: surveys the GPU, settles the focus, and records the stop for the user.
#pragma once

#include "backend/control/inferior.h"

typedef struct {
  StopKind kind;
  const char *remark;
  bool failed;
  int exit_code, signal;
  uint32_t breakpoint;
  FaultCode fault;
  Thread thread;  // none keeps the focus if it is still resident, and else takes the oddest thread
  size_t frame;
  pid_t process, host_thread;
  const char *returned, *old_value, *new_value;
  const char *function;  // for a stop with no thread
} StopCause;

// `inferior->gpu` must be up to date.
void report_stop(Inferior *inferior, StopCause cause);
// Returns false, and does nothing, if nothing has faulted.
bool report_fault(Inferior *inferior);
// Counts the hit, and deletes a temporary breakpoint.
void report_breakpoint(Inferior *inferior, Breakpoint *breakpoint, Thread thread, const char *remark);
void report_host_breakpoint(Inferior *inferior, Breakpoint *breakpoint, StopCause cause);
// The same for a check, which is NULL in a dump.
void report_catches(Inferior *inferior, Breakpoint *breakpoint, const Catches *catches);
void report_dump(Inferior *inferior);

// Only replaces the last stop and its answer, for an end that leaves no GPU to look at.
Stop *stop_begin(Inferior *inferior, const StopCause *cause);
