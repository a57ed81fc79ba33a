// A dump's tables of SMs, blocks, warps and lanes, and what hangs from their rows.
#include "backend/target/core/core_writer_internal.h"

// Each is as long as its oldest form that has all that gputui knows. A longer row would claim facts, such as
// which lanes have exited, that it has not read.
enum { WARP_ROW_SIZE = offsetof(CoreWarpRow, unused_masks) + sizeof(uint32_t) };

typedef struct {
  CoreBlockRow known;
  Dim3 cluster;
  uint32_t unused_padding;
  Dim3 cluster_dim;
} BlockRow;

typedef struct {
  CoreLaneRow known;
  uint32_t unused_words[2];
} LaneRow;

static Thread thread_at(const CoreWriter *writer, const Warp *warp, uint32_t lane) {
  return gpu_state_thread(writer->parts->gpu, warp, lane);
}

// The last predicate is always true.
static void write_bank(CoreWriter *writer, Thread thread, RegisterBank bank, CoreParent parent) {
  static const CoreKind kinds[BANK_COUNT] = {[BANK_GENERAL] = CORE_REGISTERS,
                                             [BANK_PREDICATE] = CORE_PREDICATES,
                                             [BANK_UNIFORM] = CORE_UNIFORM_REGISTERS,
                                             [BANK_UNIFORM_PREDICATE] = CORE_UNIFORM_PREDICATES};
  RegisterValues values;
  if (writer->target->reads->registers(writer->target, thread, bank, &values) != KNOWN) return;
  if (bank_is_predicate(bank)) values.values[values.count++] = true;
  const Bytes bytes = {(const uint8_t *)values.values, values.count * sizeof *values.values};
  core_sink_table(&writer->sink, kinds[bank], parent, bytes, sizeof *values.values);
}

static bool has_local_byte(CoreWriter *writer, Thread thread, uint32_t offset) {
  return core_writer_read(writer, thread, (Address){SPACE_LOCAL, offset}, 1).size;
}

// It takes in what a check keeps below the stack pointer. After an overflow, that points below the thread's
// memory. 0 if there is no stack to be read.
static uint32_t find_stack_start(CoreWriter *writer, Thread thread) {
  uint32_t pointer;
  if (target_read_register(writer->target, thread, (Register){BANK_GENERAL, STACK_POINTER}, &pointer) !=
      KNOWN)
    return 0;
  if (pointer < WINDOW_SIZE - CORE_PAGE_SIZE / 2 || pointer >= WINDOW_SIZE) return 0;
  uint32_t below = pointer - SCRATCH_PAIRS * PAIR_SIZE;
  if (has_local_byte(writer, thread, below)) return below;
  for (uint32_t step = CORE_PAGE_SIZE / 2; step; step /= 2)
    if (below + step < WINDOW_SIZE && !has_local_byte(writer, thread, below + step)) below += step;
  return below + 1 < WINDOW_SIZE ? below + 1 : 0;
}

// Threads' stacks end at the same place, so the search for that is not repeated.
static void write_stack(CoreWriter *writer, Thread thread, CoreParent parent) {
  const uint32_t start = find_stack_start(writer, thread);
  if (!start) return;
  const uint64_t end = writer->stack_end > start ? writer->stack_end : WINDOW_SIZE;
  const Bytes stack = core_writer_read(writer, thread, (Address){SPACE_LOCAL, start}, end - start);
  if (!stack.size) return;
  writer->stack_end = start + stack.size;
  core_sink_memory(&writer->sink, CORE_LOCAL, parent, start, stack);
}

static void write_returns(CoreWriter *writer, const Addresses *returns, CoreParent parent) {
  AUTO_FREE VEC(CoreReturnRow) rows = {0};
  for (uint32_t level = 0; level < returns->count; level++)
    VEC_PUSH(rows, (CoreReturnRow){.address = returns->items[level], .level = level});
  CORE_SINK_ROWS(&writer->sink, CORE_RETURNS, parent, rows);
}

static void write_lanes(CoreWriter *writer, const Warp *warp, CoreParent parent) {
  Addresses returns[WARP_SIZE] = {0};
  LaneMask with_returns = 0;
  AUTO_FREE VEC(LaneRow) rows = {0};
  EACH_LANE (lane, warp->valid) {
    const Thread thread = thread_at(writer, warp, lane);
    if (writer->target->reads->return_addresses(writer->target, thread, &returns[lane]) == KNOWN)
      with_returns |= lane_bit(lane);
    const bool has_faulted = has_lane(warp->active, lane) || lane == warp_leader(warp);
    VEC_PUSH(rows, (LaneRow){.known = {.pc = warp->pc[lane],
                                       .lane = lane,
                                       .thread = thread_id(thread).thread,
                                       .fault = has_faulted ? warp->fault.code : FAULT_NONE,
                                       .call_depth = (uint32_t)returns[lane].count}});
  }

  CoreParent row = {.table = CORE_SINK_ROWS(&writer->sink, CORE_LANES, parent, rows)};
  EACH_LANE (lane, warp->valid) {
    const Thread thread = thread_at(writer, warp, lane);
    write_bank(writer, thread, BANK_GENERAL, row);
    write_bank(writer, thread, BANK_PREDICATE, row);
    write_stack(writer, thread, row);
    if (has_lane(with_returns, lane)) write_returns(writer, &returns[lane], row);
    VEC_FREE(returns[lane]);
    row.row++;
  }
}

static CoreWarpRow warp_row(const CoreWriter *writer, const Warp *warp, uint32_t shared_size) {
  RegisterValues registers;
  const Thread leader = thread_at(writer, warp, warp_leader(warp));
  const bool has_registers =
      writer->target->reads->registers(writer->target, leader, BANK_GENERAL, &registers) == KNOWN;
  return (CoreWarpRow){.fault_pc = warp->fault.pc,
                       .slot = warp->slot,
                       .valid = warp->valid,
                       .active = warp->active,
                       .trapped = warp->trapped,
                       .has_fault_pc = warp->fault.has_pc,
                       .register_count = has_registers ? registers.count : 0,
                       .shared_size = shared_size};
}

static void write_block(CoreWriter *writer, WarpRange block, CoreParent parent) {
  const Thread first = thread_at(writer, block.first, warp_leader(block.first));
  uint32_t shared_size;
  if (writer->target->reads->shared_size(writer->target, first, &shared_size) == KNOWN)
    core_sink_memory(&writer->sink, CORE_SHARED, parent, 0,
                     core_writer_read(writer, first, (Address){SPACE_SHARED, 0}, shared_size));
  else
    shared_size = 0;

  uint8_t rows[MAX_BLOCK_THREADS / WARP_SIZE][WARP_ROW_SIZE];
  const size_t count = MIN((size_t)(block.end - block.first), COUNT_OF(rows));
  for (size_t at = 0; at < count; at++) {
    const CoreWarpRow row = warp_row(writer, block.first + at, shared_size);
    memcpy(rows[at], &row, sizeof *rows);
  }
  const SectionNumber table =
      core_sink_table(&writer->sink, CORE_WARPS, parent, (Bytes){*rows, count * sizeof *rows}, sizeof *rows);
  for (uint32_t at = 0; at < count; at++) {
    const Warp *warp = block.first + at;
    const CoreParent row = {table, at};
    write_bank(writer, thread_at(writer, warp, warp_leader(warp)), BANK_UNIFORM, row);
    write_bank(writer, thread_at(writer, warp, warp_leader(warp)), BANK_UNIFORM_PREDICATE, row);
    write_lanes(writer, warp, row);
  }
}

static BlockRow block_row(const Grid *grid, Dim3 block) {
  const Dim3 size = grid->cluster_dim;
  BlockRow row = {.known = {.grid = grid->id, .index = block}, .cluster_dim = size};
  if (dim3_volume(size)) row.cluster = (Dim3){block.x / size.x, block.y / size.y, block.z / size.z};
  return row;
}

static void write_blocks(CoreWriter *writer, const Device *device, CoreParent sm) {
  const GpuState *gpu = writer->parts->gpu;
  AUTO_FREE VEC(WarpRange) blocks = {0};
  AUTO_FREE VEC(BlockRow) rows = {0};
  for (const Warp *warp = gpu->warps; warp < gpu->warps + gpu->warp_count;) {
    const WarpRange block = gpu_state_block(gpu, warp);
    const Grid *grid = &gpu->grids[warp->grid];
    if (grid->device == device->id && warp->sm == sm.row) {
      VEC_PUSH(blocks, block);
      VEC_PUSH(rows, block_row(grid, warp->block));
    }
    warp = block.end;
  }
  const SectionNumber table = CORE_SINK_ROWS(&writer->sink, CORE_BLOCKS, sm, rows);
  for (uint32_t row = 0; row < blocks.count && core_sink_is_sound(&writer->sink); row++)
    write_block(writer, blocks.items[row], (CoreParent){table, row});
}

static Fault fault_of_sm(const GpuState *gpu, const Device *device, uint32_t sm) {
  for (const OrphanFault *orphan = gpu->orphans; orphan < gpu->orphans + gpu->orphan_count; orphan++)
    if (orphan->device == device->id && orphan->sm == sm) return orphan->fault;
  for (const Warp *warp = gpu->warps; warp < gpu->warps + gpu->warp_count; warp++)
    if (warp->fault.code && warp->sm == sm && gpu->grids[warp->grid].device == device->id) return warp->fault;
  return (Fault){.code = FAULT_NONE};
}

void core_write_threads(CoreWriter *writer, const Device *device, CoreParent parent) {
  AUTO_FREE VEC(CoreSmRow) rows = {0};
  for (uint32_t sm = 0; sm < device->sm_count; sm++) {
    const Fault fault = fault_of_sm(writer->parts->gpu, device, sm);
    VEC_PUSH(rows,
             (CoreSmRow){.id = sm, .fault = fault.code, .has_fault_pc = fault.has_pc, .fault_pc = fault.pc});
  }
  const SectionNumber table = CORE_SINK_ROWS(&writer->sink, CORE_SMS, parent, rows);
  for (uint32_t sm = 0; sm < device->sm_count; sm++) write_blocks(writer, device, (CoreParent){table, sm});
}
