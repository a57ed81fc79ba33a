#include "backend/control/run/refresh.h"

#include "backend/control/breakpoints/hits.h"
#include "backend/control/breakpoints/host_breakpoints.h"
#include "backend/control/checks/guards.h"

bool run_needs_gpu(const Inferior *inferior) {
  return breakpoints_need_gpu(inferior->breakpoints) || checks_need_gpu(inferior);
}

static void plant(Inferior *inferior, pid_t changed_process) {
  if (!inferior->target || inferior->is_core) return;
  Error error;
  inferior->target->process->want_all_images(inferior->target, run_needs_gpu(inferior));
  inferior_follow_code(inferior);
  if (inferior->state == RUN_STOPPED)
    breakpoints_follow_launches(inferior->breakpoints, &inferior->program, inferior->gpu);
  host_breakpoints_plant(inferior->breakpoints, &inferior->host.files, inferior->target, changed_process);
  if (!checks_plant(inferior, &error)) inferior_notice(inferior, "%s", error.message);
}

void run_plant(Inferior *inferior) { plant(inferior, 0); }

void run_plant_in_new_code(Inferior *inferior, pid_t changed_process) {
  const char *before =
      progress_set(inferior->progress, changed_process ? "reading host code" : "reading GPU code");
  plant(inferior, changed_process);
  progress_set(inferior->progress, before);
}

static bool knows_all_code(const Inferior *inferior) {
  const GpuState *gpu = inferior->gpu;
  uint64_t last = 0;
  for (const Warp *warp = gpu->warps; warp < gpu->warps + gpu->warp_count; warp++) {
    const uint64_t pc = warp->pc[warp_leader(warp)];
    if (pc != last && !program_locate(&inferior->program, pc).function) return false;
    last = pc;
  }
  for (const OrphanFault *orphan = gpu->orphans; orphan < gpu->orphans + gpu->orphan_count; orphan++)
    if (!program_locate(&inferior->program, orphan->fault.pc).function) return false;
  return true;
}

static void pass_on_notices(Inferior *inferior) {
  if (inferior->is_core) return;
  for (Error notice; inferior->target->control->take_notice(inferior->target, &notice);)
    inferior_notice(inferior, "%s", notice.message);
}

bool run_refresh_gpu(Inferior *inferior, Error *error) {
  pass_on_notices(inferior);
  const GpuState *gpu = inferior->target->reads->state(inferior->target, error);
  if (inferior->gpu) arena_release(inferior->gpu->arena);
  inferior->gpu = gpu ? gpu : gpu_state_build(&(GpuStateBuilder){.devices = {0}});

  // Modules are fetched only when something needs them, as a warp in unknown code does.
  inferior_follow_code(inferior);
  if (!knows_all_code(inferior)) inferior_load_all_code(inferior);
  inferior_mark_own_faults(inferior, false);

  // The driver forgets who has trapped at the next move, so this cannot wait for a stop that the user sees.
  hits_note_arrivals(inferior);
  breakpoints_follow_launches(inferior->breakpoints, &inferior->program, inferior->gpu);

  const bool was_unguarded = inferior->vacancies.is_unguarded;
  vacancies_follow(&inferior->vacancies, inferior->gpu);
  if (was_unguarded) breakpoints_note_unseen_blocks(inferior->breakpoints, inferior->vacancies.unseen_blocks);
  return gpu != NULL;
}
