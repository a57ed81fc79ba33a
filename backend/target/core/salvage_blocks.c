// The part of the walk that takes blocks, warps and threads.
#include "backend/target/core/salvage_walk.h"
#include "backend/target/target.h"

enum {
  MOST_BLOCKS_PER_SM = 64,
  MOST_SHARED_BYTES = 1 << 20,
  MOST_LOCAL_BYTES = 1 << 20,
  // A warp's row counts two registers that the dump leaves out.
  UNSTORED_REGISTERS = 2
};

typedef struct {
  CoreWarpRow row;
  uint32_t count;
  CoreLaneRow lanes[WARP_SIZE];
} WarpRows;

static const Grid *grid_of_block(const Walk *walk, uint64_t offset) {
  CoreBlockRow row;
  size_t at;
  if (!walk_has(walk, offset, BLOCK_ROW) || !bytes_copy(walk->file, offset, &row, sizeof row) ||
      !index_find(&walk->grids_by_id, row.grid, &at))
    return NULL;
  const Dim3 size = walk->grids.items[at].grid_dim;
  const bool may_be_cooperative = dim3_volume(size) == 1;
  return may_be_cooperative || dim3_inside(row.index, size) ? &walk->grids.items[at] : NULL;
}

static uint32_t register_count(const CoreWarpRow *row) { return row->register_count - UNSTORED_REGISTERS; }

static bool read_warp(const Walk *walk, uint64_t offset, CoreWarpRow *row) {
  return bytes_copy(walk->file, offset, row, sizeof *row) && row->valid && row->slot < MAX_WARPS_PER_SM &&
         !(row->active & ~row->valid) && row->trapped <= 1 && row->has_fault_pc <= 1 &&
         register_count(row) > STACK_POINTER && register_count(row) <= MAX_REGISTERS + UNSTORED_REGISTERS;
}

// What lies between a warp's start and its list of threads.
static uint64_t warp_preamble(const Walk *walk) {
  return (uint64_t)WORD * (walk->uniform_registers + walk->uniform_predicates + walk->convergence_barriers);
}

// The list must have just the warp's valid lanes, each with a thread index that fits its lane.
static bool read_lanes(const Walk *walk, uint64_t offset, const Grid *grid, WarpRows *warp) {
  warp->count = 0;
  EACH_LANE (lane, warp->row.valid) {
    CoreLaneRow *row = &warp->lanes[warp->count++];
    if (!walk_has(walk, offset, LANE_ROW) || !bytes_copy(walk->file, offset, row, sizeof *row) ||
        row->lane != lane || !row->pc || row->pc % INSTRUCTION_SIZE ||
        !dim3_inside(row->thread, grid->block_dim) ||
        dim3_flatten(row->thread, grid->block_dim) % WARP_SIZE != lane || row->call_depth > MAX_CALL_DEPTH)
      return false;
    offset += LANE_ROW;
  }
  return true;
}

// How many rows the list of warps at `offset` has, told by the first one's threads; 0 if it is no such list.
static uint32_t count_warps(const Walk *walk, uint64_t offset, const Grid *grid, uint64_t shared_size) {
  WarpRows first;
  CoreWarpRow row;
  if (!read_warp(walk, offset, &first.row) || (shared_size && first.row.shared_size != shared_size)) return 0;
  for (uint32_t count = 1; count <= MAX_BLOCK_THREADS / WARP_SIZE && read_warp(walk, offset, &row); count++) {
    offset += WARP_ROW;
    if (read_lanes(walk, offset + warp_preamble(walk), grid, &first)) return count;
  }
  return 0;
}

// A thread is its local memory, return addresses, registers and predicates, in that order.
typedef struct {
  uint64_t returns, registers, predicates, end;
} ThreadLayout;

static ThreadLayout layout_of(const WarpRows *warp, uint32_t at, uint64_t start, uint64_t local_size) {
  ThreadLayout layout = {.returns = start + local_size};
  layout.registers = layout.returns + (uint64_t)warp->lanes[at].call_depth * RETURN_ROW;
  layout.predicates = layout.registers + (uint64_t)register_count(&warp->row) * WORD;
  layout.end = layout.predicates + (uint64_t)PREDICATES_STORED * WORD;
  return layout;
}

// Predicates are 0 or 1 and the last is always true, and return addresses come by level.
static bool thread_fits(const Walk *walk, ThreadLayout layout) {
  if (walk_word(walk, layout.end - WORD) != 1) return false;
  for (uint64_t at = layout.predicates; at < layout.end; at += WORD)
    if (walk_word(walk, at) > 1) return false;
  for (uint64_t at = layout.returns; at < layout.registers; at += RETURN_ROW)
    if (walk_word(walk, at + offsetof(CoreReturnRow, level)) != (at - layout.returns) / RETURN_ROW)
      return false;
  return true;
}

// Whether every whole thread of the warp fits this size. A size that is new must also be vouched for by a
// stack pointer, R1, that points into it: local memory ends where its window does.
static bool threads_fit(const Walk *walk, const WarpRows *warp, uint64_t local_size, bool is_vouched_for) {
  uint64_t start = walk->at;
  for (uint32_t at = 0; at < warp->count; at++) {
    const ThreadLayout layout = layout_of(warp, at, start, local_size);
    if (layout.end > walk->file.size) break;
    if (!thread_fits(walk, layout)) return false;
    const uint64_t used = (uint64_t)WINDOW_SIZE - walk_word(walk, layout.registers + WORD);
    is_vouched_for |= used <= (local_size ? local_size : MOST_LOCAL_BYTES);
    start = layout.end;
  }
  return is_vouched_for;
}

// No row says how much local memory a thread has.
static bool find_local_size(Walk *walk, const WarpRows *warp) {
  if (walk->knows_local_size && threads_fit(walk, warp, walk->local_size, true)) return true;
  for (uint64_t size = 0; size <= MOST_LOCAL_BYTES && walk_has(walk, walk->at, size); size += WORD) {
    if (!threads_fit(walk, warp, size, false)) continue;
    walk->local_size = size;
    return walk->knows_local_size = true;
  }
  return false;
}

static bool take_threads(Walk *walk, const WarpRows *warp, uint32_t lanes) {
  if (!find_local_size(walk, warp)) return false;
  for (uint32_t at = 0; at < warp->count; at++) {
    const ThreadLayout layout = layout_of(warp, at, walk->at, walk->local_size);
    const Parent lane = {lanes, at};
    if (layout.end > walk->file.size) return false;
    if (walk->local_size) {
      const uint32_t local = walk_take(walk, CORE_LOCAL, walk->local_size, 0, lane);
      walk->found.sections.items[local].sh_addr = WINDOW_SIZE - walk->local_size;
    }
    walk_take(walk, CORE_RETURNS, layout.registers - layout.returns, RETURN_ROW, lane);
    walk_take(walk, CORE_REGISTERS, layout.predicates - layout.registers, WORD, lane);
    walk_take(walk, CORE_PREDICATES, layout.end - layout.predicates, WORD, lane);
  }
  return true;
}

static bool take_warp(Walk *walk, const Grid *grid, Parent parent) {
  WarpRows warp;
  read_warp(walk, walk->found.sections.items[parent.table].sh_offset + (uint64_t)parent.row * WARP_ROW,
            &warp.row);
  if (!read_lanes(walk, walk->at + warp_preamble(walk), grid, &warp)) return false;
  walk_take(walk, CORE_UNIFORM_REGISTERS, (uint64_t)walk->uniform_registers * WORD, WORD, parent);
  walk_take(walk, CORE_UNIFORM_PREDICATES, (uint64_t)walk->uniform_predicates * WORD, WORD, parent);
  walk->at += (uint64_t)walk->convergence_barriers * WORD;
  walk->found.threads += warp.count;
  return take_threads(walk, &warp,
                      walk_take(walk, CORE_LANES, (uint64_t)warp.count * LANE_ROW, LANE_ROW, parent));
}

// Shared memory, unless it was left out, comes before the list of warps, whose rows say how large it is.
static bool take_block(Walk *walk, const Grid *grid, Parent block) {
  for (uint64_t shared = 0; shared <= MOST_SHARED_BYTES && walk_has(walk, walk->at, shared); shared += WORD) {
    const uint32_t count = count_warps(walk, walk->at + shared, grid, shared);
    if (!count) continue;
    if (shared) walk_take(walk, CORE_SHARED, shared, 0, block);
    const uint32_t warps = walk_take(walk, CORE_WARPS, (uint64_t)count * WARP_ROW, WARP_ROW, block);
    walk->found.blocks++;
    for (uint32_t at = 0; at < count; at++)
      if (!take_warp(walk, grid, (Parent){warps, at})) return false;
    return true;
  }
  return false;
}

bool salvage_blocks(Walk *walk, Parent sm) {
  const Grid *grids[MOST_BLOCKS_PER_SM];
  uint32_t count = 0;
  while (count < MOST_BLOCKS_PER_SM &&
         (grids[count] = grid_of_block(walk, walk->at + (uint64_t)count * BLOCK_ROW)))
    count++;
  if (!count) return false;
  const uint32_t blocks = walk_take(walk, CORE_BLOCKS, (uint64_t)count * BLOCK_ROW, BLOCK_ROW, sm);
  for (uint32_t at = 0; at < count; at++)
    if (!take_block(walk, grids[at], (Parent){blocks, at})) return false;
  return true;
}
