#include "backend/control/run/vacancy_filling.h"

#include "backend/control/run/refresh.h"

// A GPU runs at most 128 launches at once.
enum { MOST_FILLING_STEPS = 4, MOST_STEPS = MOST_FILLING_STEPS + 128 };

// A warp that has trapped on an exit leaves while the breakpoints are lifted, and a new block can take its
// place.
static bool has_trapped_on_exit(const Inferior *inferior) {
  const GpuState *gpu = inferior->gpu;
  for (const Warp *warp = gpu->warps; warp < gpu->warps + gpu->warp_count; warp++) {
    const Thread thread = gpu_state_thread(gpu, warp, warp_leader(warp));
    const Code code = program_locate(&inferior->program, warp->pc[thread.lane]);
    if (instruction_flow(code).kind == FLOW_EXIT && arrivals_has(&inferior->arrivals, thread)) return true;
  }
  return false;
}

// A step leaves the queued launches to the resume after it, so that it moves no warp that was not asked for.
static bool needs_filling(const Inferior *inferior) {
  const Vacancies *vacancies = &inferior->vacancies;
  if (!inferior->arrivals.trapped.count || !breakpoints_need_every_block(inferior->breakpoints)) return false;
  if (!inferior->step && vacancies->queued == LAUNCHES_MAY_START) return true;
  return !vacancies->are_filled && vacancies_may_be_taken(vacancies);
}

static Thread choose_bystander(const Inferior *inferior, const Addresses *planted) {
  const bool spares_focus = inferior->has_focus && inferior->step;
  const BystanderSearch search = {
      .program = &inferior->program,
      .arrivals = &inferior->arrivals,
      .planted = planted,
      .detours = &inferior->target->detours,
      .spared = spares_focus ? gpu_state_find(inferior->gpu, inferior->focus).warp : NULL};
  return find_bystander(&search, inferior->gpu);
}

static bool step_bystander(Inferior *inferior, Thread bystander, Error *error) {
  Vacancies *vacancies = &inferior->vacancies;
  const bool may_start_launch = vacancies->queued == LAUNCHES_MAY_START;
  if (inferior->target->control->step_warp(inferior->target, bystander, error) == MOVE_FAILED) return false;
  vacancies_note_move(vacancies);
  if (!run_refresh_gpu(inferior, error)) return false;
  if (may_start_launch && !vacancies->has_new_launch) vacancies->queued = LAUNCHES_ALL_STARTED;
  return true;
}

bool run_fill_vacancies(Inferior *inferior, Error *error) {
  if (!needs_filling(inferior)) return true;
  run_plant(inferior);
  AUTO_FREE Addresses planted = breakpoints_planted_pcs(inferior->breakpoints);

  // A block that starts and ends within one of these steps has met no breakpoint, and may leave room again.
  Vacancies *vacancies = &inferior->vacancies;
  bool is_full = false;
  for (int steps = 0; steps < MOST_STEPS; steps++) {
    const Thread bystander = choose_bystander(inferior, &planted);
    if (!bystander.warp) break;
    if (!step_bystander(inferior, bystander, error)) return false;
    is_full = !vacancies->unseen_blocks || !vacancies_may_be_taken(vacancies);
    if (vacancies->queued == LAUNCHES_ALL_STARTED && (is_full || steps + 1 >= MOST_FILLING_STEPS)) break;
  }

  vacancies->are_filled = true;
  vacancies->is_unguarded = (!is_full && vacancies_are_open(vacancies)) || has_trapped_on_exit(inferior);
  return true;
}
