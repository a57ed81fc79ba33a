// The loop of the thread that owns the terminal. It sleeps until there is a key, a signal, output or news
// from the worker, hands that to the App, and draws a frame. With nothing to do it has no timer, and so never
// wakes.
#pragma once

#include <poll.h>

#include "tui/process/outcome.h"
#include "tui/screen/app.h"

typedef enum { FROM_KEYBOARD, FROM_WORKER, FROM_SIGNALS, FROM_PROGRAM, FROM_DRIVER, SOURCE_COUNT } Source;

typedef struct {
  App app;
  Input *input;
  struct pollfd sources[SOURCE_COUNT];
  int program_terminal, driver_output;  // the far ends of those two sources
  bool needs_frame, shows_activity;
  bool panes_are_new;  // one has come up, or has been filled, since the last frame
  int64_t frame_due;   // for changes that can wait; 0 if there are none
  Ending ending;
  Outcome *outcome;
} EventLoop;

// Opens all sources but the worker's. They last as long as the process.
bool event_loop_open(EventLoop *loop, Error *error);
// Runs until the App is over. `app` and `input` must have been set up.
void event_loop_run(EventLoop *loop);
