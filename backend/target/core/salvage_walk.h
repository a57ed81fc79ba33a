// What the two halves of the salvage share.
#pragma once

#include "backend/base/index.h"
#include "backend/target/core/salvage.h"

// The sizes of rows as driver 580 writes them. With any others, the checks fail.
enum {
  DEVICE_ROW = 88,
  CONTEXT_ROW = 40,
  GRID_ROW = 136,
  SM_ROW = 48,
  BLOCK_ROW = 56,
  WARP_ROW = 64,
  LANE_ROW = 56,
  RETURN_ROW = 24,
  WORD = 4
};

// A row of a table that has been found.
typedef struct {
  uint32_t table, row;
} Parent;

typedef struct {
  Bytes file;
  uint64_t at;  // where the next section starts
  Salvage found;
  Parent device;
  uint32_t sm_count, uniform_registers, uniform_predicates, convergence_barriers;
  uint64_t architecture_name;  // an offset into the strings
  VEC(Grid) grids;
  Index grids_by_id;
  uint64_t local_size;  // of the last thread
  bool knows_local_size;
} Walk;

static inline uint32_t walk_word(const Walk *walk, uint64_t offset) {
  uint32_t word;
  bytes_copy(walk->file, offset, &word, sizeof word);
  return word;
}

static inline bool walk_has(const Walk *walk, uint64_t offset, uint64_t size) {
  return bytes_slice(walk->file, offset, size).data;
}

// Records the next `size` bytes as a section, and gives its number.
static inline uint32_t walk_take(Walk *walk, CoreKind kind, uint64_t size, uint64_t row_size, Parent parent) {
  VEC_PUSH(walk->found.sections, (Elf64_Shdr){.sh_type = CORE_SECTION_BASE + kind,
                                              .sh_offset = walk->at,
                                              .sh_size = size,
                                              .sh_entsize = row_size,
                                              .sh_link = parent.table,
                                              .sh_info = parent.row});
  walk->at += size;
  return (uint32_t)walk->found.sections.count - 1;
}

// Takes one SM's blocks with all that hangs from them. False if the walk ends there.
bool salvage_blocks(Walk *walk, Parent sm);
