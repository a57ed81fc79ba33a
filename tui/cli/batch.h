// Runs the commands with no screen.
#pragma once

#include "tui/cli/options.h"
#include "tui/process/outcome.h"

void batch_run(const Options *options, Outcome *outcome);
