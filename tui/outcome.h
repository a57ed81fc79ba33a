// How a run of gputui ends.
#pragma once

#include "backend/base/error.h"

typedef enum { EXIT_FINE = 0, EXIT_COMMAND_FAILED = 1, EXIT_BAD_USAGE = 2, EXIT_GPU_FAULT = 3 } ExitStatus;

// How long the worker gets to finish when the user wants out.
enum { FORCED_EXIT_MS = 1700 };

typedef struct {
  ExitStatus status;
  bool worker_is_stuck;  // so exit handlers must not run
  Error error;           // to print, unless it is empty
} Outcome;

// Prints to standard error, with no control character that the text may hold.
void complain(const char *text);
