#include "backend/control/breakpoints/vacancies.h"

#include "backend/symbols/code_flow.h"

void vacancies_deinit(Vacancies *vacancies) {
  VEC_FREE(vacancies->launches);
  *vacancies = (Vacancies){0};
}

static LaunchProgress *find_launch(const Vacancies *vacancies, uint64_t key) {
  VEC_EACH (launch, vacancies->launches)
    if (launch->key == key) return launch;
  return NULL;
}

// Brings the launch up to date with its resident warps. Returns how many blocks it has started unseen.
static uint64_t follow_launch(LaunchProgress *launch, const Grid *grid, WarpRange warps) {
  const uint64_t started_before = launch->started;
  uint64_t new_blocks = 0;
  for (const Warp *warp = warps.first; warp < warps.end; warp++) {
    const uint64_t block = dim3_flatten(warp->block, grid->grid_dim);
    if (block < launch->started) continue;
    launch->started = block + 1;
    new_blocks++;
  }
  launch->resident_warps = (size_t)(warps.end - warps.first);
  const uint64_t warps_per_block = (dim3_volume(grid->block_dim) + WARP_SIZE - 1) / WARP_SIZE;
  if (launch->resident_warps == launch->started * warps_per_block) launch->room = launch->resident_warps;
  return launch->started - started_before - new_blocks;
}

void vacancies_follow(Vacancies *vacancies, const GpuState *gpu) {
  Vacancies now = {.has_overlap = vacancies->has_overlap || gpu->grid_count > gpu->device_count,
                   .is_crowded = gpu->device_count && gpu->warp_count >= gpu->devices->sm_count,
                   .resident_warps = gpu->warp_count,
                   .queued = vacancies->queued};
  now.are_filled = vacancies->are_filled && now.resident_warps >= vacancies->resident_warps;
  now.is_unguarded = now.are_filled && vacancies->is_unguarded;
  const Warp *const end = gpu->warps + gpu->warp_count;
  for (WarpRange warps = {gpu->warps, gpu->warps}; warps.end < end; warps.first = warps.end) {
    while (warps.end < end && warps.end->grid == warps.first->grid) warps.end++;
    const Grid *grid = &gpu->grids[warps.first->grid];
    const LaunchProgress *known = find_launch(vacancies, grid_launch_key(grid));
    LaunchProgress launch = {.key = grid_launch_key(grid), .block_count = dim3_volume(grid->grid_dim)};
    if (known) launch = *known;
    now.has_new_launch |= !known;
    now.unseen_blocks += follow_launch(&launch, grid, warps);
    VEC_PUSH(now.launches, launch);
  }
  VEC_EACH (launch, vacancies->launches)
    if (!find_launch(&now, launch->key)) now.unseen_blocks += launch->block_count - launch->started;
  VEC_FREE(vacancies->launches);
  *vacancies = now;
}

void vacancies_note_move(Vacancies *vacancies) {
  if (vacancies->queued == LAUNCHES_HELD) vacancies->queued = LAUNCHES_MAY_START;
}

void vacancies_note_resume(Vacancies *vacancies) {
  vacancies->are_filled = false;
  vacancies->queued = LAUNCHES_HELD;
}

uint64_t vacancies_blocks_to_come(const Vacancies *vacancies) {
  uint64_t count = 0;
  VEC_EACH (launch, vacancies->launches) count += launch->block_count - launch->started;
  return count;
}

bool vacancies_may_be_taken(const Vacancies *vacancies) {
  return (vacancies->has_overlap && vacancies->is_crowded) || vacancies_blocks_to_come(vacancies);
}

bool vacancies_are_open(const Vacancies *vacancies) {
  VEC_EACH (launch, vacancies->launches)
    if (launch->started < launch->block_count && (!launch->room || launch->resident_warps < launch->room))
      return true;
  return false;
}

// A step of a warp that waits for others would block the driver for good. Such a warp is shown just past the
// instruction at which it waits.
static bool is_free_to_step(Code code) {
  const Code before = code_step(code, -1);
  const FlowKind kind_before = instruction_flow(before).kind;
  const bool came_freely = kind_before == FLOW_UNKNOWN || kind_before == FLOW_BRANCH ||
                           encoding_needs_no_other_warp(code_bits(before));
  const FlowKind kind = instruction_flow(code).kind;
  const bool goes_freely =
      kind == FLOW_BRANCH || (kind == FLOW_PLAIN && encoding_needs_no_other_warp(code_bits(code)));
  return came_freely && goes_freely && !may_be_waiting(code);
}

Thread find_bystander(const BystanderSearch *search, const GpuState *gpu) {
  Thread last_resort = {0};
  for (const Warp *warp = gpu->warps; warp < gpu->warps + gpu->warp_count; warp++) {
    const Thread thread = gpu_state_thread(gpu, warp, warp_leader(warp));
    const uint64_t pc = warp->pc[thread.lane];
    if (warp->trapped || !warp->active || arrivals_has(search->arrivals, thread)) continue;
    if (detours_spoilt(search->detours, pc)) continue;
    if (addresses_contain(search->planted, pc) || !is_free_to_step(program_locate(search->program, pc)))
      continue;
    if (!search->spared || !warps_share_block(warp, search->spared)) return thread;
    if (warp != search->spared) last_resort = thread;
  }
  return last_resort;
}
