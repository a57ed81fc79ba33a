// Makes a stopped host thread call a function.
//
// The thread's state is saved on its own stack as a signal frame, and the function returns into
// rt_sigreturn. So the thread finds its way back by itself, even if gputui has gone by then. Its signals wait
// until it is back.
#pragma once

#include "backend/base/error.h"
#include "backend/target/host/process.h"

typedef struct {
  uint64_t function, arguments[2];
  // The thread only starts another, which makes the call. A thread that was stopped while it held one of the
  // driver's locks would otherwise wait for itself.
  bool needs_own_thread;
} HostCall;

// A system call that a thread was waiting in when it was made to call a function. It begins that again
// afterwards.
typedef struct {
  uint64_t instruction;  // 0 for none
  uint64_t stack_pointer, number, restart_code;
} BrokenWait;

// Whether the thread is unlikely to hold a lock of the C library or the loader, which the function may need.
bool host_call_is_safe(pid_t thread, const Libraries *libraries);
// Gives the stack pointer with which the thread will enter rt_sigreturn, or 0.
uint64_t host_call_begin(pid_t thread, HostCall call, BrokenWait *wait, Error *error);
// For a thread that is about to take a signal. If it has yet to begin its wait again, it is put back in it,
// so that the signal ends the wait. Otherwise the handler would run first, and `pause` or `read` then sleep
// through it.
void host_call_rejoin_wait(pid_t thread, BrokenWait wait);
// For a still thread that has just returned to `address`: makes a result of 0 this one.
void host_call_replace_success(pid_t thread, uint64_t address, uint32_t result);
// For a still thread at a function's first instruction: makes a first argument of 0 this one, and says so.
bool host_call_replace_zero_argument(pid_t thread, uint32_t argument);
// For a thread that has stopped at a system call.
bool host_call_is_returning(pid_t thread, uint64_t stack_pointer);
