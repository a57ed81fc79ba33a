// Starts a program under ptrace.
#pragma once

#include <sys/ptrace.h>
#include <sys/types.h>

#include "backend/base/error.h"

#define TRACE_OPTIONS                                                                           \
  ((long)(PTRACE_O_TRACEEXEC | PTRACE_O_TRACECLONE | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK | \
          PTRACE_O_TRACESYSGOOD))

enum { MOST_OUTLETS = 2 };

typedef struct {
  char *const *arguments;    // the program first, NULL last
  char *const *environment;  // NULL for gputui's own
  // The program's standard input, output and error.
  int descriptors[3];
  // Whether the program gets `terminal` as its own, in a new session.
  bool own_terminal;
  int terminal;
  // It runs with no debug engine, waits if its GPU faults, and outlives gputui.
  bool on_fault;
  // It is not given the recorder.
  bool is_unrecorded;
  // Even if it has no breakpoint.
  bool wants_launch_stacks;
  // The ends from which gputui reads the program's output. The guardian takes them over if need be.
  int outlets[MOST_OUTLETS];
  size_t outlet_count;
} Launch;

// Returns the process, traced and about to report its exec, or -1. Unless it is `on_fault`, it dies with the
// calling thread.
pid_t launch_traced(const Launch *launch, Error *error);
