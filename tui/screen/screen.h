// The full-screen debugger: opens the terminal, and runs a session on it, or one for each lesson of the tour.
#pragma once

#include "tui/process/outcome.h"

// It owns nothing.
typedef struct {
  SessionConfig session;
  Strings commands;            // to run first
  Strings dumps_in_arguments;  // of the program; the user is asked whether to open them instead
  const char *keymap;          // a name, a file or NULL
  bool ascii, is_tour;
  const char *lesson;  // with which the tour starts, or NULL
} ScreenOptions;

void screen_run(const ScreenOptions *options, Outcome *outcome);
