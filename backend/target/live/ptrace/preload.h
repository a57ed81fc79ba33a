// Has a program that has just been executed load one more library, without a trace in its environment.
#pragma once

#include <sys/types.h>

#include "backend/base/error.h"

// The process must stand at the report of its exec, and `library` is a descriptor of gputui's own. Where the
// loader would complain or the program mind, this changes nothing, and fails with the end of a sentence.
bool preload_at_exec(pid_t process, int library, Error *error);
