// Explains a GPU that does not get on: who waits for whom.
#pragma once

#include "backend/analysis/answer.h"
#include "backend/analysis/waiting.h"

// What earlier looks at a live GPU have shown. All zeros, as for a dump, is none.
typedef struct {
  size_t looks;
  Addresses still;  // the digests of the blocks that were the same at every one
  bool has_moved;   // some block was not
} Samples;

void samples_add(Samples *samples, Analyst *analyst, const GpuState *gpu);
// The last look must have been at this state. It always adds a row, and sets the kind only for a hang.
void explain_hang(Analyst *analyst, const GpuState *gpu, const Samples *samples, Sources *sources,
                  Draft *draft);
