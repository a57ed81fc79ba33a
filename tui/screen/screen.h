// The full-screen debugger: the event loop of the thread that owns the terminal.
#pragma once

#include "tui/cli/options.h"
#include "tui/process/outcome.h"

void screen_run(const Options *options, Outcome *outcome);
