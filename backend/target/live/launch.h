// Starts a program under ptrace.
#pragma once

#include <sys/types.h>

#include "backend/base/error.h"

typedef struct {
  char *const *arguments;  // the program first, NULL last
  // The program's standard input, output and error.
  int descriptors[3];
  // Whether those are a terminal that the program gets as its own, in a new session.
  bool own_terminal;
} Launch;

// Whether there is such a program; if not, the error says what is wrong with the name.
bool launch_check(const char *program, Error *error);
// Returns the process, traced and about to report its exec, or -1. It dies with the calling thread.
pid_t launch_traced(const Launch *launch, Error *error);
