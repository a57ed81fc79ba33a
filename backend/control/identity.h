// Which program is being debugged, in a form that is the same from one day to the next.
#pragma once

#include <sys/types.h>

#include "backend/base/memory.h"

// All zeros, as for a dump, is no program.
typedef struct {
  char *program;  // with its links resolved
  // For an interpreter or a launcher, what it runs: a file's resolved path, or words for a module or for code
  // on the command line. Otherwise NULL.
  char *script;
  char *file;  // where gputui finds the program, whose own path may be one in a container
} Identity;

// `arguments` has the program first and NULL last.
Identity identity_of_command(char *const *arguments);
Identity identity_of_process(pid_t process);
void identity_deinit(Identity *identity);
