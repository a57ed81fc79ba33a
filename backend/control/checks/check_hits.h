// Decides whether warps that have come to a check's site should stop the program.
#pragma once

#include "backend/control/inferior.h"

// Each returns whether it has reported a stop. The first goes through the checks' queues, and empties them.
bool report_any_catch(Inferior *inferior);
// For a warp that a step has moved, which no check on the GPU sees.
bool report_catch_in(Inferior *inferior, Thread thread);
