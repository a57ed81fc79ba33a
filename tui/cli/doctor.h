// `gputui doctor`, and the hidden arguments with which it runs copies of gputui.
#pragma once

#include "tui/process/outcome.h"

// Returns false, having done nothing, if the arguments ask for something else. They end with NULL.
bool doctor_run(char *const *arguments, Outcome *outcome);
