// How a block's shared memory is divided: the driver's part, the kernel's static part, and what the launch
// adds.
#pragma once

#include "backend/values/value.h"

// Where a block's own shared memory begins, after what the driver reserves.
uint32_t shared_reserved_size(const EvalContext *context);
// The part that the launch asked for. It comes last.
Availability dynamic_shared_extent(const EvalContext *context, uint32_t *start, uint32_t *size);
