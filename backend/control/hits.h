// Decides whether warps that have trapped are at a breakpoint that should stop the program.
#pragma once

#include "backend/control/debugger.h"

// Reports the stop and returns true if one of these lanes of the warp is at a breakpoint whose condition
// holds.
bool report_hit_in(Debugger *debugger, const Warp *warp, LaneMask lanes);
// The same for every trapped warp; the focused thread comes first, so that the focus stays if it can.
bool report_any_hit(Debugger *debugger);
