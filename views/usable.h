// Which keys are worth naming now. A hint for a key that does nothing is worse than none.
#pragma once

#include "views/view.h"

// Whether the program and the GPU are in a state in which the action works.
bool action_is_usable(const View *view, Action action);
// The same for an action that the active pane names, which may also need something in that pane.
bool action_is_usable_in_pane(const View *view, Action action);
