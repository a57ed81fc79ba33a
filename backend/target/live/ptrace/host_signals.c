#include "backend/target/live/ptrace/host_signals.h"

#include <signal.h>
#include <sys/ptrace.h>

bool host_signals_set_mask(pid_t thread, SignalMask mask) {
  return ptrace(PTRACE_SETSIGMASK, thread, sizeof mask, &mask) == 0;
}

static SignalMask deferrable(void) {
  enum { GLIBC_CANCEL = 32, GLIBC_SET_ID = 33 };
  // If an instruction raises a signal that is blocked, the kernel removes the program's handler for it.
  const SignalMask raised = signal_bit(SIGSEGV) | signal_bit(SIGBUS) | signal_bit(SIGILL) |
                            signal_bit(SIGFPE) | signal_bit(SIGTRAP) | signal_bit(SIGSYS);
  return ~(raised | signal_bit(SIGKILL) | signal_bit(SIGSTOP) | signal_bit(GLIBC_CANCEL) |
           signal_bit(GLIBC_SET_ID));
}

bool host_signal_can_be_deferred(int signal) { return deferrable() & signal_bit(signal); }

bool host_signals_block(pid_t thread, SignalMask signals, SignalMask *before) {
  return ptrace(PTRACE_GETSIGMASK, thread, sizeof *before, before) == 0 &&
         host_signals_set_mask(thread, *before | signals);
}

bool host_signals_defer(pid_t thread, SignalMask *before) {
  return host_signals_block(thread, deferrable(), before);
}
