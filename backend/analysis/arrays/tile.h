// Gathers the accumulators of tensor cores from all the lanes of a block, as the matrix that they are.
//
// Each warp has 16 rows of each. They are stacked by accumulator, in the order of the instructions, and
// within one by warp. For wgmma that is the order of the product's own rows; where a kernel puts the pieces
// of an mma is its own affair.
#pragma once

#include "backend/analysis/dataflow/code_analysis.h"
#include "backend/isa/register_uses.h"
#include "backend/target/gpu_state.h"

typedef struct {
  Accumulator accumulator;
  uint32_t warp;  // in its block
} TileBand;

typedef struct {
  double value;
  bool is_known;
} TileCell;

typedef struct {
  VEC(TileBand) bands;  // of ACCUMULATOR_ROWS rows each
  uint32_t columns;     // of the widest
  TileCell *cells;
  bool may_be_busy;  // a warp stands where its tensor core may not have finished
} Tile;

// `only`, if not NULL, is any register of the one that is wanted.
bool tile_gather(CodeAnalysis *analysis, const GpuState *gpu, Thread focus, const Register *only, Tile *tile,
                 Error *error);
void tile_deinit(Tile *tile);
static inline size_t tile_rows(const Tile *tile) { return tile->bands.count * ACCUMULATOR_ROWS; }
