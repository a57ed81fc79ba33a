// Finds every thread that has done what a faulted warp did.
//
// An SM stops at its first fault, so only one of its warps carries it, though all may have made the same
// access. On a full GPU that is a quarter of a million lanes, and the driver takes 25 µs to read one. So an
// address that follows from the coordinates is computed, and some are compared with the registers. Any other
// has to be read, and then the census may stop short, and says so.
#pragma once

#include "backend/analysis/explain/answer.h"
#include "backend/analysis/explain/blame.h"

typedef enum {
  EFFORT_GLANCE,  // for a stop, which must not wait
  EFFORT_USUAL,   // about a second, live
  EFFORT_ALL,
} Effort;

typedef struct {
  Blame lead;  // of the first warp that has the fault
  size_t warps_blamed;
  size_t warps_left;  // that have not been examined, or not conclusively
  bool has_run_out;   // more effort would examine some of those
} Census;

// Whether two warps have the same fault at the same instruction.
bool faults_are_alike(const Warp *a, const Warp *b);
// Adds the culprits to the draft, in order. `first` is the first warp that has its fault.
Census take_census(CodeAnalysis *analysis, const GpuState *gpu, const Warp *first, Effort effort,
                   Draft *draft);
