// Steps the focused thread's warp, or every warp of its block.
//
// The driver can move some warps and leave the others still, but those calls block until the warps arrive,
// and nothing interrupts them. So they are used only for moves that cannot wait. For the rest (barriers, long
// loops, unknown code) traps are planted along the way and the whole GPU runs, which can be interrupted.
#pragma once

#include "backend/control/inferior.h"
#include "backend/control/step/step_until.h"

Step *step_create(Inferior *inferior, const StepOrder *order, Error *error);

// Carries `inferior->step` on from a still GPU. Returns true if the whole GPU must now run, with step_traps
// planted, and this be called again at its next stop. Otherwise the stop has been reported.
bool step_advance(Inferior *inferior);
