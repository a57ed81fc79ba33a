#include "backend/analysis/explain/gathering.h"

void block_set_add(BlockSet *set, uint64_t first, uint64_t end) {
  if (first >= end) return;
  set->count += end - first;
  if (set->runs.count && set->runs.items[set->runs.count - 1].end == first)
    set->runs.items[set->runs.count - 1].end = end;
  else
    VEC_PUSH(set->runs, (BlockRun){first, end});
}

void gathering_deinit(Gathering *gathering) {
  VEC_FREE(gathering->waiting.runs);
  VEC_FREE(gathering->elsewhere.runs);
  VEC_FREE(gathering->exited.runs);
  VEC_FREE(gathering->unstarted.runs);
}

typedef enum { ROOM_UNKNOWN, ROOM_LEFT, ROOM_NONE } Room;

// If one SM has fewer of the grid's blocks than another, and nothing else, a block that had yet to start
// would be there. A cluster needs several SMs near each other, so a few may stay empty.
static Room room_for(const GpuState *gpu, const Grid *grid) {
  uint32_t blocks[MAX_SMS] = {0}, most = 0, sm_count = 0, full = 0;
  bool is_shared[MAX_SMS] = {false};
  for (const Device *device = gpu->devices; device < gpu->devices + gpu->device_count; device++)
    if (device->id == grid->device) sm_count = MIN(device->sm_count, MAX_SMS);
  for (const Warp *warp = gpu->warps; warp < gpu->warps + gpu->warp_count;
       warp = gpu_state_block(gpu, warp).end) {
    if (gpu->grids[warp->grid].device != grid->device) continue;
    if (warp->sm_is_unknown || warp->sm >= sm_count) return ROOM_UNKNOWN;
    is_shared[warp->sm] |= &gpu->grids[warp->grid] != grid;
    blocks[warp->sm] += &gpu->grids[warp->grid] == grid;
    most = MAX(most, blocks[warp->sm]);
  }
  for (uint32_t sm = 0; sm < sm_count; sm++) full += is_shared[sm] || blocks[sm] == most;
  const uint32_t usable = grid_has_clusters(grid) ? sm_count * 3 / 4 : sm_count;
  return full < usable ? ROOM_LEFT : ROOM_NONE;
}

// Blocks start in the order of their indices, so only those above all that are resident can have yet to.
static void sort_blocks(Gathering *gathering, const GpuState *gpu, const Index *is_waiting, Room room) {
  const Grid *grid = gathering->scene->grid;
  uint64_t next = 0;
  size_t unused;
  for (const Warp *warp = gpu->warps; warp < gpu->warps + gpu->warp_count;
       warp = gpu_state_block(gpu, warp).end) {
    if (&gpu->grids[warp->grid] != grid) continue;
    const uint64_t block = dim3_flatten(warp->block, grid->grid_dim);
    block_set_add(&gathering->exited, next, block);
    block_set_add(index_find(is_waiting, block, &unused) ? &gathering->waiting : &gathering->elsewhere, block,
                  block + 1);
    next = block + 1;
  }
  block_set_add(room == ROOM_NONE ? &gathering->unstarted : &gathering->exited, next,
                dim3_volume(grid->grid_dim));
}

static bool is_in_cooperative_groups(const Inquiry *inquiry, Thread thread) {
  AUTO_STACK Stack stack;
  stack_init(&stack, inquiry->analysis->inspector, thread);
  VEC_EACH (frame, stack.frames) {
    const char *function = frame->place.function;
    if (function && starts_with(function, "cooperative_groups::") && strstr(function, "grid")) return true;
  }
  return false;
}

// Each block adds one, in every round. In another kind the first block adds what makes all come to 2^31.
static bool has_counted(uint32_t count, uint64_t arrived, uint64_t blocks) {
  const uint32_t below_flag = INT32_MAX;
  return count % blocks == arrived || (count & below_flag) == arrived ||
         !((count + blocks - arrived) & below_flag);
}

// A barrier that is written by hand has a counter that the spinner adds to, and that stands at those which
// wait.
static bool has_counter(Inquiry *inquiry, const Gathering *gathering) {
  const Party *spinner = gathering->spinner;
  const Thread thread = spinner->lead.first;
  const uint64_t blocks = dim3_volume(thread.grid->grid_dim);
  if (spinner->outlook.is_lock) return false;
  const Duties duties = duties_of(&inquiry->roles, thread, (uint32_t)spinner->threads.items[0], SYNC_COUNT);
  VEC_EACH (duty, duties) {
    if (!duty->has_address || duty->address <= UINT32_MAX) continue;  // a shared one has 32 bits
    uint32_t count;
    if (target_read(inquiry->analysis->inspector.target, thread, (Address){SPACE_GLOBAL, duty->address},
                    &count, sizeof count) != KNOWN) {
      if (duty->address == spinner->outlook.raw) return true;
    } else if (gathering->waiting.count < blocks && has_counted(count, gathering->waiting.count, blocks)) {
      return true;
    }
  }
  return false;
}

Gathering gathering_of(Inquiry *inquiry, const GpuState *gpu, const Scenes *scenes,
                       const Party *const *spinners) {
  Gathering gathering = {.is_beyond_doubt = true};
  AUTO_FREE Index is_waiting = {0};
  for (size_t at = scenes->count; at--;) {
    if (!spinners[at]) continue;
    gathering.scene = &scenes->items[at];
    gathering.spinner = spinners[at];
    gathering.is_beyond_doubt &= spinners[at]->outlook.is_proven;
    VEC_EACH (party, gathering.scene->parties) {
      index_put(&is_waiting, dim3_flatten(party->block, gathering.scene->grid->grid_dim), 0);
      if (party->lead.kind == WAIT_POLL) gathering.threads += party->threads.count;
    }
  }
  if (!gathering.scene) return gathering;

  const Grid *grid = gathering.scene->grid;
  // A cooperative launch starts all its blocks at once, or fails.
  const bool is_cooperative = is_in_cooperative_groups(inquiry, gathering.spinner->lead.first);
  const Room room = is_cooperative ? ROOM_LEFT : room_for(gpu, grid);
  sort_blocks(&gathering, gpu, &is_waiting, room);
  gathering.is_grid_barrier = is_cooperative || has_counter(inquiry, &gathering);
  gathering.is_beyond_doubt &= is_cooperative && !grid->is_larger && !gathering.elsewhere.count;
  return gathering;
}
