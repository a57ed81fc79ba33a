// What the application needs of the Breakpoints pane.
#pragma once

#include "views/view.h"

// The breakpoint that the pane's keys are about: the one at its cursor while it is active, and otherwise the
// one at the source cursor. If there is none, it says so and gives NULL.
const BreakpointRow *breakpoint_at_cursor(View *view);
// Takes the actions that switch and delete that breakpoint.
bool breakpoints_act(View *view, Action action);
