// Tells which threads wait at a block barrier. The hardware does not say, so it is read from the code around
// their pcs and from where the rest of their block is.
#pragma once

#include "backend/symbols/program.h"

// The barrier that a lane at `code` may be waiting at; no function if there is none. A whole warp waits
// just past it. Part of a warp waits just before it, for the rest, and may or may not be the active part.
Code barrier_near(Code code, bool is_active);

// The code that a block's warps can be in while some of them wait at one barrier.
typedef struct {
  uint64_t barrier_pc;
  bool *covers;  // for each instruction of its function
} Phase;

// Worked out on first use. All zeros is an empty set.
typedef VEC(Phase) Phases;
void phases_deinit(Phases *phases);

// `block` is all the warps of the thread's block.
bool waits_at_barrier(const Program *program, Phases *phases, Thread thread, const Warp *block,
                      size_t warp_count);
