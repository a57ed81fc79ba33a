// The box that appears over the panes while a driver call does not return.
#pragma once

#include "views/view.h"

typedef struct {
  const char *activity;
  int64_t silent_ms;
  bool has_killed;      // the program has been killed, and that has not helped yet
  bool leaves_running;  // quitting does not end the program
} StuckDriver;

void dialog_draw(const View *view, Canvas screen, const StuckDriver *stuck);
