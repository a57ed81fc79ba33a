// Ends a run or a step: surveys the GPU, settles the focus, and records the stop for the user.
#pragma once

#include "backend/control/debugger.h"

typedef struct {
  StopReason reason;
  const char *headline, *remark;
  bool failed;
  int exit_code, signal;
  uint32_t breakpoint;
  Thread thread;  // none keeps the focus if it is still resident, and else takes the oddest thread
  size_t frame;
  pid_t process, host_thread;
  const char *function;  // for a stop with no thread
} StopCause;

// `debugger->gpu` must be up to date.
void report_stop(Debugger *debugger, StopCause cause);
// Returns false, and does nothing, if nothing has faulted.
bool report_fault(Debugger *debugger);
// Counts the hit, and deletes a temporary breakpoint.
void report_breakpoint(Debugger *debugger, Breakpoint *breakpoint, Thread thread, const char *remark);
void report_host_breakpoint(Debugger *debugger, Breakpoint *breakpoint, pid_t thread);
void report_dump(Debugger *debugger);
// These three drop the target too.
void report_exit(Debugger *debugger, int exit_code, int signal);
void report_kill(Debugger *debugger);
void report_detach(Debugger *debugger, const char *remark, bool failed);
Label signal_label(int signal);
