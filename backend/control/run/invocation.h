// How the program is to be started: its arguments, environment and redirections. No shell is involved.
#pragma once

#include <sys/stat.h>

#include "backend/target/live/live.h"

// All zeros, for a dump or an attached program, has no program.
typedef struct {
  Launch launch;        // as on the command line
  char *arguments;      // as typed; NULL until they have been set
  Strings environment;  // NAME=VALUE, or NAME to remove one
  struct stat built;    // the program's file when it was last started
} Invocation;

// Takes words with a shell's quotes and backslashes, and <, >, >>, 2> and 2>&1. Nothing is expanded.
bool invocation_set_arguments(Invocation *invocation, const char *text, Error *error);
// The caller frees it.
char *invocation_arguments(const Invocation *invocation);
// A NULL value removes the variable.
void invocation_set_variable(Invocation *invocation, const char *name, const char *value);
// All that the program will get, as NAME=VALUE.
Strings invocation_environment(const Invocation *invocation);
// Whether the program's file has changed since this was last asked.
bool invocation_is_rebuilt(Invocation *invocation);
Target *invocation_start(const Invocation *invocation, Oversight oversight, Error *error);
void invocation_deinit(Invocation *invocation);
