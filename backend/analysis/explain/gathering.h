// Blocks that wait on one word of global memory, as at a grid barrier or for a lock, and the blocks that are
// not among them.
#pragma once

#include "backend/analysis/explain/scene.h"

// Blocks by their flat indices, from `first` to just before `end`.
typedef struct {
  uint64_t first, end;
} BlockRun;

typedef struct {
  VEC(BlockRun) runs;
  uint64_t count;
} BlockSet;

// In rising order.
void block_set_add(BlockSet *set, uint64_t first, uint64_t end);

typedef struct {
  const Scene *scene;    // the first that waits
  const Party *spinner;  // in that
  BlockSet waiting;
  uint64_t threads;    // that spin
  BlockSet elsewhere;  // resident, but not waiting here
  BlockSet exited;
  BlockSet unstarted;  // the GPU is full, so these are taken to wait for room
  bool is_grid_barrier;
  bool is_beyond_doubt;
} Gathering;

// `spinners` has, for each scene of a grid, its party that spins on the word, or NULL. One must have one.
Gathering gathering_of(Inquiry *inquiry, const GpuState *gpu, const Scenes *scenes,
                       const Party *const *spinners);
void gathering_deinit(Gathering *gathering);
#define AUTO_GATHERING __attribute__((cleanup(gathering_deinit)))
