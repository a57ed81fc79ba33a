#include "tests/standin/waves.h"

#include "tests/standin/board.h"

enum { MOST_WARPS = 1024, LATENESS = 4 * INSTRUCTION_SIZE };

static struct {
  const GpuState *dump;
  Warp *warps;
  size_t per_block;
  uint64_t started;
  int moves;  // since the last stop
  bool has_trapped[MOST_WARPS], is_late[MOST_WARPS];
} launch;

Dim3 waves_grid(void) {
  const Dim3 size = launch.dump->grids->grid_dim;
  return (Dim3){size.x, size.y, WAVE_COUNT};
}

void waves_start(const GpuState *state, Warp *warps) {
  memset(&launch, 0, sizeof launch);
  launch.dump = state;
  launch.warps = warps;
  launch.per_block = dim3_volume(state->grids->block_dim) / WARP_SIZE;
  for (size_t at = 0; at < state->warp_count; at++) warps[at].valid = 0;
}

static void put(size_t at, bool is_late) {
  const Warp *model = &launch.dump->warps[at];
  EACH_LANE (lane, model->valid) launch.warps[at].pc[lane] = model->pc[lane] - (is_late ? LATENESS : 0);
  launch.warps[at].valid = model->valid;
  launch.is_late[at] = is_late;
  launch.warps[at].trapped = launch.has_trapped[at] = !is_late;
}

static bool is_vacant(size_t first) {
  for (size_t at = first; at < first + launch.per_block; at++)
    if (launch.warps[at].valid) return false;
  return true;
}

static size_t count_vacancies(void) {
  size_t count = 0;
  for (size_t first = 0; first < launch.dump->warp_count; first += launch.per_block)
    count += is_vacant(first);
  return count;
}

static void start_blocks(size_t left_vacant, bool has_late_warp) {
  for (size_t first = 0; first < launch.dump->warp_count; first += launch.per_block) {
    if (!is_vacant(first) || count_vacancies() <= left_vacant || launch.started == dim3_volume(waves_grid()))
      continue;
    const Dim3 block = dim3_unflatten(launch.started++, waves_grid());
    for (size_t at = first; at < first + launch.per_block; at++) {
      launch.warps[at].block = block;
      put(at, has_late_warp && at == first);
    }
    has_late_warp = false;
  }
}

static void run_with_no_breakpoints(void) {
  board()->lost_launches += launch.moves == 1;
  if (count_vacancies()) launch.started = dim3_volume(waves_grid());
}

bool waves_resume(bool has_breakpoint) {
  const bool is_first = launch.started == 0;
  if (!is_first) run_with_no_breakpoints();
  launch.moves = 0;
  for (size_t at = 0; at < launch.dump->warp_count; at++) {
    if (launch.is_late[at] && launch.warps[at].valid && has_breakpoint)
      put(at, false);
    else
      launch.warps[at].valid = 0;
  }
  if (has_breakpoint) start_blocks(is_first ? 0 : 1, !has_quirk("lockstep"));
  return count_vacancies() * launch.per_block < launch.dump->warp_count;
}

void waves_step(const Warp *warp, bool has_breakpoint) {
  for (size_t at = 0; at < launch.dump->warp_count; at++) launch.warps[at].trapped = false;
  if (launch.has_trapped[warp - launch.warps] || !has_breakpoint)
    run_with_no_breakpoints();
  else
    start_blocks(0, false);
  launch.moves++;
}
