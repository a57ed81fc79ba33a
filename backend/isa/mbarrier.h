// The 64 bits of an mbarrier in shared memory, from sm_90 on.
#pragma once

#include "backend/base/memory.h"

enum { MBARRIER_SIZE = 8 };

typedef struct {
  uint32_t phase;     // the parity of the one that is under way
  uint32_t expected;  // arrivals in each phase
  uint32_t missing;   // arrivals in this one
  int32_t bytes;      // that it waits for; negative if more have come than were announced
} Mbarrier;

// Returns false if no mbarrier can hold the word, as when it has not been initialised.
bool mbarrier_decode(uint64_t word, Mbarrier *mbarrier);
// Whether a test succeeds. `ticket` is its operand, which has the phase that it waits to see ended.
bool mbarrier_lets_pass(Mbarrier mbarrier, uint32_t ticket);
