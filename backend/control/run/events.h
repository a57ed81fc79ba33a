// Follows what a live program does by itself.
#pragma once

#include "backend/control/inferior.h"

// Readable when run_poll has something to do; -1 if there is no live program.
int run_wake_descriptor(const Inferior *inferior);
// Handles what has happened. It returns early, and true, if there may be more.
bool run_poll(Inferior *inferior);
