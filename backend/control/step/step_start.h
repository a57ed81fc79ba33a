// Gives each warp that takes part in a step its goal.
#pragma once

#include "backend/control/step/step_state.h"

// Replaces the steppers by those for one step from this thread and frame. There are none if it is a step out
// of the outermost frame.
void step_start(Step *step, const GpuState *gpu, Inspector inspector, Thread thread, size_t frame);
