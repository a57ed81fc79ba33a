// Unwinds host threads with libdwfl.
#pragma once

#include "backend/target/live/process.h"

// Code addresses, innermost first. That of a caller lies inside its call instruction.
typedef struct {
  pid_t process;
  Addresses pcs;
} HostTrace;

// Of a thread that stands still. The caller frees `pcs`.
HostTrace host_thread_trace(pid_t thread);
// Every frame but the innermost, of still threads of one process. The caller frees them.
Addresses host_calls_under_way(const Pids *threads);
