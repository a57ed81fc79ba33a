// Whether one lane's value breaks the rule that most of its warp follows.
#pragma once

#include "backend/base/gpu_terms.h"
#include "backend/values/number.h"

// It does if it is off the line that they lie on, far outside their range, or a NaN or infinite among finite
// ones.
bool lane_is_odd(const Number numbers[WARP_SIZE], LaneMask known, uint32_t lane);
