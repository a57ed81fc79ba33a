// What a `dprintf` does with the warps that come to it.
#pragma once

#include "backend/control/inferior.h"

// Prints for each queued thread that meets the condition, and takes its warp out of the queue. A cancel
// leaves the rest for the next call.
void print_for_queued_warps(Inferior *inferior);
// Prints for the threads that have left their lines and gone on.
void print_captured_lines(Inferior *inferior);
