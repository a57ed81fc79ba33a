// The places at which the driver has been asked to stop the GPU, for breakpoints or for a step.
#pragma once

#include "backend/target/target.h"

typedef struct {
  uint32_t device;
  uint64_t pc;
  bool is_unloaded;  // its module has gone, and another may have its address
} Trap;

typedef VEC(Trap) Traps;

// Removes and plants until `planted` is `wanted`, which may name a place twice. One that fails does not stop
// the rest, and `planted` stays true to the GPU.
bool traps_plant_exactly(Traps *planted, Target *target, const Traps *wanted, Error *error);
