// What the threads of a stopped GPU are doing, as far as a hang is concerned.
#pragma once

#include "backend/analysis/dataflow/backtrack.h"
#include "backend/analysis/explain/wait_loops.h"

// Lanes of one warp that do one thing.
typedef struct {
  Thread first;
  LaneMask lanes;
  WaitKind kind;
  Code code;      // the barrier, the meeting point, or the start of the loop
  Code read;      // for a poll, its load, or the call that makes it
  uint64_t sign;  // of what its registers hold, for those that should stand still
} LaneGroup;

typedef VEC(LaneGroup) LaneGroups;

// In the order of the warps.
LaneGroups find_lane_groups(CodeAnalysis *analysis, const GpuState *gpu);
// The same for only the thread's block, with the rest of its cluster. It is for listing barriers, so those
// inside a spin of the whole block count as barriers too.
LaneGroups find_lane_groups_near(CodeAnalysis *analysis, const GpuState *gpu, Thread thread);
// Equal for two looks at one block between which none of its threads has got anywhere.
uint64_t lane_groups_digest(const LaneGroup *groups, size_t count);
// The first block of the cluster that a block is in, or the block itself.
Dim3 first_in_cluster(const Grid *grid, Dim3 block);
// How many of the groups from `first` are in its block.
size_t lane_groups_in_block(const LaneGroups *groups, size_t first);

// What earlier looks at a live GPU have shown. All zeros, as for a dump, is none.
typedef struct {
  size_t count;
  Addresses still;  // the digests of the blocks that were the same at every one
  bool has_moved;   // some block was not
} ProgressSamples;

static inline bool samples_span_time(const ProgressSamples *samples) { return samples->count > 1; }
void progress_samples_add(ProgressSamples *samples, CodeAnalysis *analysis, const GpuState *gpu);
