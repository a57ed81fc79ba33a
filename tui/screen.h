// The full-screen debugger: the event loop of the thread that owns the terminal.
#pragma once

#include "tui/options.h"
#include "tui/outcome.h"

void screen_run(const Options *options, Outcome *outcome);
