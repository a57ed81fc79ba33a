// Has the screen tell one story of a stop, before any key is pressed: a fault, a hang and an interrupt are
// explained, and the focus is on the culprit, in the user's own code. A batch gets none of this, so its
// frames stay those where the warp stands.
#pragma once

#include "backend/control/inferior.h"

// Takes up a stop that is new, and otherwise does nothing. It leaves the explanation owing, so that the stop
// is shown first, but for a dump that may be of a hang.
void story_begin(Inferior *inferior);
// Gives the explanation that is owed. The focus stays if the user has moved it meanwhile.
void story_explain(Inferior *inferior);
// After the user has gone to another thread. Whoever was in their own code stays in it, and whoever had gone
// into a library or out to a caller is shown that call, if it has lines.
void story_follow_focus(Inferior *inferior, bool was_in_own_frame);
// Drops a dump's explanation that is owed, and returns whether there was one.
bool story_cancel(Inferior *inferior);
