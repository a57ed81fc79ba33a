// Decides whether warps that have trapped are at a breakpoint that should stop the program.
#pragma once

#include "backend/control/debugger.h"

typedef struct {
  Breakpoint *breakpoint;  // NULL for none
  ThreadId thread;
  char *doubt;  // why its condition could not be tested, or NULL; report_hit frees it
} Hit;

// Whether one of these lanes of the warp is at a breakpoint whose condition holds, and that is not ignored.
Hit find_hit_in(Debugger *debugger, const Warp *warp, LaneMask lanes);
void report_hit(Debugger *debugger, Hit hit);
// Looks at every trapped warp; the focused thread comes first, so that the focus stays if it can.
bool report_any_hit(Debugger *debugger);
