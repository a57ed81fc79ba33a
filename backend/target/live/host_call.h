// Makes a stopped host thread call a function.
//
// The thread's state is saved on its own stack as a signal frame, and the function returns into
// rt_sigreturn. So the thread finds its way back by itself, even if gputui has gone by then.
#pragma once

#include "backend/base/error.h"
#include "backend/target/live/process.h"

typedef struct {
  uint64_t function, arguments[2];
  // The thread only starts another, which makes the call. A thread that was stopped while it held one of the
  // driver's locks would otherwise wait for itself.
  bool needs_own_thread;
} HostCall;

// Whether the thread is unlikely to hold a lock of the C library or the loader, which the function may need.
bool host_call_is_safe(pid_t thread, const Libraries *libraries);
// Gives the stack pointer with which the thread will enter rt_sigreturn, or 0.
uint64_t host_call_begin(pid_t thread, const Libraries *libraries, HostCall call, Error *error);
// For a thread that has stopped at a system call.
bool host_call_is_returning(pid_t thread, uint64_t stack_pointer);
