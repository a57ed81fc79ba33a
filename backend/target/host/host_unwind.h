// Unwinds host threads with libdwfl.
#pragma once

#include "backend/target/host/process.h"

// Twice what fits a stack of 8 MB. It ends the walk of one that is damaged and leads in a circle.
enum { MOST_HOST_FRAMES = 1 << 20 };

// Code addresses, innermost first. That of a caller lies inside its call instruction.
typedef struct {
  pid_t process;
  Addresses pcs;
  bool is_cut;         // it has more frames than these
  bool is_in_handler;  // of a signal

  // Only host_unwinder_survey gives these.
  Addresses stack_pointers;  // one for each frame, or none with a libdw older than 0.188
  uint64_t pthread;          // what pthread_self gives in the thread
} HostTrace;

// Serves every thread of one process, for as long as that loads nothing. Making one reads the process's map,
// which has two lines for each thread, so one for each thread would cost the square of their number.
typedef struct HostUnwinder HostUnwinder;

// `thread` is any that stands still. NULL if it has gone, which the other functions accept.
HostUnwinder *host_unwinder_create(pid_t thread);
void host_unwinder_destroy(HostUnwinder *unwinder);
// Of a thread that stands still. The caller frees `pcs`.
HostTrace host_unwinder_trace(HostUnwinder *unwinder, pid_t thread);
// The same, with where the frames lie. The caller frees `stack_pointers` too.
HostTrace host_unwinder_survey(HostUnwinder *unwinder, pid_t thread);

// The trace of a single thread.
HostTrace host_thread_trace(pid_t thread);
// Every frame but the innermost, of still threads of one process. The caller frees them.
Addresses host_calls_under_way(const Pids *threads);
