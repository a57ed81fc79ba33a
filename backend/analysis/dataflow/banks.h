// What a warp's access costs: conflicts among the banks of shared memory, and sectors of global memory.
#pragma once

#include "backend/analysis/dataflow/access.h"

enum { BANK_WIDTH = 4, SHARED_BANKS = 32, SECTOR_SIZE = 32 };

static inline uint32_t bank_of(uint64_t offset) { return offset / BANK_WIDTH % SHARED_BANKS; }

typedef struct {
  uint32_t ways;         // the most words that one bank must give in one phase; 1 is no conflict
  uint32_t passes;       // the ways of all phases together, which a profiler calls wavefronts
  uint32_t phase_lanes;  // how many lanes are served together
  uint32_t worst_bank;
  LaneMask worst_lanes;
} Conflicts;

// Lanes that read one word share it. Wide accesses are served half or a quarter of the warp at a time.
Conflicts bank_conflicts(const Access *access);
// The addresses of the sectors, in order.
Addresses sectors_touched(const Access *access);
