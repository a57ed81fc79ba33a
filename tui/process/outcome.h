// How a run of gputui ends.
#pragma once

#include "backend/session/session.h"

typedef enum { EXIT_FINE = 0, EXIT_COMMAND_FAILED = 1, EXIT_BAD_USAGE = 2, EXIT_GPU_FAULT = 3 } ExitStatus;

// How long the worker gets to finish when the user wants out, and when nobody is there to wait.
enum { FORCED_EXIT_MS = 1700, HANG_UP_PATIENCE_MS = 5000 };

typedef struct {
  ExitStatus status;
  bool worker_is_stuck;      // so exit handlers must not run
  bool skips_exit_handlers;  // for some other reason
  Error error;               // to print, unless it is empty
  char *parting_words;       // to print too, or NULL
  Session *unfinished;       // whose worker has yet to let go of a program that runs on, or NULL
} Outcome;

// Destroys the session, and notes how that went.
void outcome_close(Outcome *outcome, Session *session, Ending ending, int patience_ms);

// Prints to standard error, with no control character that the text may hold.
void complain(const char *text);
