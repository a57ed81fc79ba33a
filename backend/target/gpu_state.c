#include "backend/target/gpu_state.h"

enum { LONGEST_DEVICE_NAME = 256 };

uint64_t dim3_volume(Dim3 size) { return (uint64_t)size.x * size.y * size.z; }
bool dim3_equal(Dim3 a, Dim3 b) { return a.x == b.x && a.y == b.y && a.z == b.z; }
int dim3_compare(Dim3 a, Dim3 b) {
  return a.z != b.z ? COMPARE(a.z, b.z) : a.y != b.y ? COMPARE(a.y, b.y) : COMPARE(a.x, b.x);
}
bool dim3_inside(Dim3 at, Dim3 size) { return at.x < size.x && at.y < size.y && at.z < size.z; }
uint64_t dim3_flatten(Dim3 at, Dim3 size) { return at.x + size.x * (at.y + (uint64_t)size.y * at.z); }

Dim3 dim3_unflatten(uint64_t flat, Dim3 size) {
  return (Dim3){(uint32_t)(flat % size.x), (uint32_t)(flat / size.x % size.y),
                (uint32_t)(flat / size.x / size.y)};
}

static Label join_coordinates(Dim3 at, Dim3 size, char between) {
  if (size.z > 1) return label_format("%u%c%u%c%u", at.x, between, at.y, between, at.z);
  return size.y > 1 ? label_format("%u%c%u", at.x, between, at.y) : label_format("%u", at.x);
}

Label dim3_label(Dim3 at, Dim3 size) { return join_coordinates(at, size, ','); }
Label dim3_size_label(Dim3 size) { return join_coordinates(size, size, 'x'); }

bool grid_is_sane(const Grid *grid) {
  const Dim3 most_blocks = {1U << 31, 1U << 16, 1U << 16};
  const Dim3 most_threads = {MAX_BLOCK_THREADS + 1, MAX_BLOCK_THREADS + 1, MAX_BLOCK_THREADS + 1};
  return dim3_inside(grid->grid_dim, most_blocks) && dim3_inside(grid->block_dim, most_threads) &&
         dim3_volume(grid->grid_dim) && dim3_volume(grid->block_dim) &&
         dim3_volume(grid->block_dim) <= MAX_BLOCK_THREADS;
}

uint32_t grid_size_offset(uint32_t sm_version) { return sm_version >= 100 ? 0x370 : 0xc; }

void grid_correct_size(Grid *grid, Dim3 size) {
  Grid corrected = *grid;
  corrected.grid_dim = size;
  if (grid_is_sane(&corrected)) *grid = corrected;
}

Label fault_name(FaultCode code) {
  static const char *const names[] = {[FAULT_STACK_CHECK] = "stack overflow",
                                      [4] = "illegal instruction",
                                      [5] = "out-of-range address",
                                      [6] = "misaligned address",
                                      [7] = "wrong address space",
                                      [8] = "invalid pc",
                                      [9] = "hardware stack overflow",
                                      [10] = "illegal address",
                                      [FAULT_ASSERT] = "failed assertion",
                                      [14] = "illegal address",
                                      [17] = "out-of-range cluster address",
                                      [18] = "absent cluster block",
                                      [19] = "overwritten stack canary",
                                      [20] = "bad tensor memory access",
                                      [21] = "leaked tensor memory",
                                      [22] = "call that needs a newer driver",
                                      [23] = "misaligned pc",
                                      [24] = "pc overflow",
                                      [25] = "misaligned register",
                                      [26] = "illegal instruction encoding",
                                      [27] = "illegal instruction parameter",
                                      [28] = "out-of-range register",
                                      [29] = "invalid constant address",
                                      [30] = "MMU fault",
                                      [31] = "bad barrier arrival",
                                      [32] = "poisoned cluster data",
                                      [33] = "call stack error",
                                      [34] = "absent block",
                                      [35] = "stack overflow"};
  if (code == FAULT_TRAP) return (Label){"trap"};
  if (code == FAULT_SANITIZER) return (Label){"caught by Compute Sanitizer"};
  if (code == FAULT_LIKELY_SANITIZER) return (Label){"probably caught by Compute Sanitizer"};
  if ((size_t)code < COUNT_OF(names) && names[code]) return label_format("%s", names[code]);
  return label_format("GPU exception %u", code);
}

Label warp_sm_label(const Warp *warp) {
  return warp->sm_is_unknown ? (Label){"?"} : label_format("%u", warp->sm);
}

uint32_t warp_leader(const Warp *warp) { return next_lane(warp->active ? warp->active : warp->valid, 0); }

bool thread_id_equal(ThreadId a, ThreadId b) {
  return a.device == b.device && a.grid == b.grid && dim3_equal(a.block, b.block) &&
         dim3_equal(a.thread, b.thread);
}

ThreadId thread_id(Thread thread) {
  return (ThreadId){thread.grid->device, thread.grid->id, thread.warp->block,
                    dim3_unflatten(thread.warp->first_thread + thread.lane, thread.grid->block_dim)};
}

Thread gpu_state_any_thread(const GpuState *state, const Grid *grid) {
  for (const Warp *warp = state->warps; warp < state->warps + state->warp_count; warp++)
    if (&state->grids[warp->grid] == grid) return gpu_state_thread(state, warp, warp_leader(warp));
  return (Thread){.grid = grid};
}

bool warps_share_block(const Warp *a, const Warp *b) {
  return a->grid == b->grid && dim3_equal(a->block, b->block);
}

WarpRange gpu_state_block(const GpuState *state, const Warp *warp) {
  WarpRange block = {warp, warp + 1};
  while (block.first > state->warps && warps_share_block(block.first - 1, warp)) block.first--;
  while (block.end < state->warps + state->warp_count && warps_share_block(block.end, warp)) block.end++;
  return block;
}

static int compare_warps(const void *left, const void *right) {
  const Warp *a = left, *b = right;
  if (a->grid != b->grid) return COMPARE(a->grid, b->grid);
  if (!dim3_equal(a->block, b->block)) return dim3_compare(a->block, b->block);
  return COMPARE(a->first_thread, b->first_thread);
}

// For a cooperative launch whose constant bank could not be read.
static void grow_to_hold(Grid *grid, Dim3 block) {
  if (dim3_inside(block, grid->grid_dim) || !(grid->is_larger || grid_size_is_suspect(grid))) return;
  const Dim3 size = grid->grid_dim;
  grid_correct_size(grid,
                    (Dim3){MAX(size.x, block.x + 1), MAX(size.y, block.y + 1), MAX(size.z, block.z + 1)});
  grid->is_larger |= dim3_inside(block, grid->grid_dim);
}

static bool fit_to_grid(const GpuStateBuilder *builder, Warp *warp) {
  if (warp->grid >= builder->grids.count || warp->sm >= MAX_SMS || warp->slot >= MAX_WARPS_PER_SM)
    return false;
  Grid *grid = &builder->grids.items[warp->grid];
  grow_to_hold(grid, warp->block);
  const uint64_t threads = dim3_volume(grid->block_dim);
  if (!dim3_inside(warp->block, grid->grid_dim) || warp->first_thread >= threads ||
      warp->first_thread % WARP_SIZE)
    return false;
  if (threads - warp->first_thread < WARP_SIZE) warp->valid &= (1U << (threads - warp->first_thread)) - 1;
  warp->active &= warp->valid;
  return warp->valid;
}

void gpu_state_add_sm_fault(GpuStateBuilder *builder, OrphanFault fault) {
  VEC_EACH (warp, builder->warps)
    if (warp->fault.code && warp->sm == fault.sm && builder->grids.items[warp->grid].device == fault.device)
      return;
  VEC_PUSH(builder->orphans, fault);
}

// A warp is large, so these are sorted in its place. The parts are those of compare_warps, last first.
typedef struct {
  uint32_t parts[5];
  uint32_t position;
} WarpKey;

// A stable radix sort, which passes over the many bytes that all keys share. Returns one of the two arrays.
static WarpKey *sort_keys(WarpKey *keys, WarpKey *spare, size_t count) {
  for (size_t part = 0; part < COUNT_OF(keys->parts); part++) {
    uint32_t varying = 0;
    for (size_t at = 0; at < count; at++) varying |= keys[at].parts[part] ^ keys->parts[part];
    for (uint32_t shift = 0; shift < 32; shift += 8) {
      if (!(varying >> shift & 0xff)) continue;
      size_t starts[257] = {0};
      for (size_t at = 0; at < count; at++) starts[(keys[at].parts[part] >> shift & 0xff) + 1]++;
      for (size_t digit = 1; digit < COUNT_OF(starts); digit++) starts[digit] += starts[digit - 1];
      for (size_t at = 0; at < count; at++) spare[starts[keys[at].parts[part] >> shift & 0xff]++] = keys[at];
      WarpKey *sorted = spare;
      spare = keys;
      keys = sorted;
    }
  }
  return keys;
}

static const Warp *sorted_warps(GpuStateBuilder *builder, Arena *arena, size_t *kept) {
  AUTO_FREE WarpKey *room = xcalloc(2 * builder->warps.count, sizeof *room);
  size_t count = 0;
  VEC_EACH (warp, builder->warps)
    if (fit_to_grid(builder, warp))
      room[count++] = (WarpKey){{warp->first_thread, warp->block.x, warp->block.y, warp->block.z, warp->grid},
                                (uint32_t)(warp - builder->warps.items)};
  const WarpKey *keys = sort_keys(room, room + count, count);
  Warp *warps = ARENA_NEW(arena, Warp, count);
  *kept = 0;
  for (size_t at = 0; at < count; at++)
    if (!at || memcmp(keys[at - 1].parts, keys[at].parts, sizeof keys->parts) != 0)
      warps[(*kept)++] = builder->warps.items[keys[at].position];
  return warps;
}

const GpuState *gpu_state_build(GpuStateBuilder *builder) {
  Arena *arena = arena_create();
  size_t warp_count;
  const Warp *warps = sorted_warps(builder, arena, &warp_count);
  VEC_EACH (device, builder->devices) {
    device->name = arena_strndup(arena, device->name, strnlen(device->name, LONGEST_DEVICE_NAME));
    device->sm_count = MIN(device->sm_count, MAX_SMS);
    device->warps_per_sm = MIN(device->warps_per_sm, MAX_WARPS_PER_SM);
  }
  GpuState *state = ARENA_NEW(arena, GpuState, 1);
  *state = (GpuState){arena,
                      ARENA_COPY_VEC(arena, builder->devices),
                      ARENA_COPY_VEC(arena, builder->grids),
                      warps,
                      ARENA_COPY_VEC(arena, builder->orphans),
                      builder->devices.count,
                      builder->grids.count,
                      warp_count,
                      builder->orphans.count};
  VEC_FREE(builder->devices);
  VEC_FREE(builder->grids);
  VEC_FREE(builder->warps);
  VEC_FREE(builder->orphans);
  return state;
}

const Grid *gpu_state_grid(const GpuState *state, ThreadId id) {
  for (size_t i = 0; i < state->grid_count; i++)
    if (state->grids[i].device == id.device && state->grids[i].id == id.grid) return &state->grids[i];
  return NULL;
}

static Warp key_for(const GpuState *state, const Grid *grid, ThreadId id) {
  const uint32_t flat = (uint32_t)dim3_flatten(id.thread, grid->block_dim);
  return (Warp){
      .grid = (uint32_t)(grid - state->grids), .block = id.block, .first_thread = flat - flat % WARP_SIZE};
}

size_t gpu_state_seek(const GpuState *state, ThreadId id) {
  const Grid *grid = gpu_state_grid(state, id);
  if (!grid) return state->warp_count;
  const Warp key = key_for(state, grid, id);
  size_t low = 0, high = state->warp_count;
  while (low < high) {
    const size_t middle = (low + high) / 2;
    if (compare_warps(&state->warps[middle], &key) < 0)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

Thread gpu_state_find(const GpuState *state, ThreadId id) {
  const size_t at = gpu_state_seek(state, id);
  if (at == state->warp_count) return (Thread){0};
  const Warp *warp = &state->warps[at];
  const uint32_t lane = (uint32_t)dim3_flatten(id.thread, state->grids[warp->grid].block_dim) % WARP_SIZE;
  const Thread thread = gpu_state_thread(state, warp, lane);
  return has_lane(warp->valid, lane) && thread_id_equal(thread_id(thread), id) ? thread : (Thread){0};
}

Thread gpu_state_thread(const GpuState *state, const Warp *warp, uint32_t lane) {
  return (Thread){&state->grids[warp->grid], warp, lane};
}

bool gpu_state_shows_fault(const GpuState *gpu) {
  for (const Warp *warp = gpu->warps; warp < gpu->warps + gpu->warp_count; warp++)
    if (warp->fault.code) return true;
  return gpu->orphan_count;
}
