// Runs the commands with no screen.
#pragma once

#include "tui/options.h"
#include "tui/outcome.h"

void batch_run(const Options *options, Outcome *outcome);
