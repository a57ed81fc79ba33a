// What the threads of a stopped GPU are doing, as far as a hang is concerned.
#pragma once

#include "backend/analysis/machine/hindsight.h"

typedef enum {
  DOING_BARRIER,    // waits for other warps
  DOING_WARP_WAIT,  // waits for other lanes of its warp
  DOING_POLL,       // loops on memory that another thread should change
  DOING_MBARRIER,   // loops on an mbarrier
  DOING_LOOP,
  DOING_WORK,
} Doing;

// Lanes of one warp that do one thing.
typedef struct {
  Thread first;
  LaneMask lanes;
  Doing doing;
  Code code;      // the barrier, the meeting point, or the start of the loop
  Code read;      // for a poll, its load, or the call that makes it
  uint64_t sign;  // of what its registers hold, for those that should stand still
} Party;

typedef VEC(Party) Parties;

// In the order of the warps.
Parties find_parties(Analyst *analyst, const GpuState *gpu);
// Equal for two looks at one block between which none of its threads has got anywhere.
uint64_t parties_digest(const Party *parties, size_t count);
// How many of the parties from `first` are in its block.
size_t parties_in_block(const Parties *parties, size_t first);

// What earlier looks at a live GPU have shown. All zeros, as for a dump, is none.
typedef struct {
  size_t count;
  Addresses still;  // the digests of the blocks that were the same at every one
  bool has_moved;   // some block was not
} Looks;

void looks_add(Looks *looks, Analyst *analyst, const GpuState *gpu);
