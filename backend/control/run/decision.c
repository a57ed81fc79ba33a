#include "backend/control/run/decision.h"

#include "backend/control/breakpoints/hits.h"
#include "backend/control/run/aftermath.h"
#include "backend/control/run/refresh.h"
#include "backend/control/run/vacancy_filling.h"
#include "backend/control/step/step.h"

bool run_resume(Inferior *inferior, Error *error) {
  run_plant(inferior);
  host_view_forget(&inferior->host);
  recording_forget(&inferior->recording);
  if (!inferior->target->control->resume(inferior->target, error)) return false;
  hits_forget_arrivals(inferior);
  vacancies_note_resume(&inferior->vacancies);
  inferior->state = RUN_RUNNING;
  return true;
}

void run_report_failure(Inferior *inferior, const Error *error) {
  const StopKind kind =
      progress_cancelled(inferior->progress) ? STOPPED_BY_INTERRUPT : STOPPED_BY_DRIVER_ERROR;
  report_stop(inferior, (StopCause){.kind = kind, .remark = error->message, .failed = true});
}

// Returns whether it has found a reason to stop, and has reported that.
static bool report_any_stop(Inferior *inferior) {
  if (report_fault(inferior) || report_any_hit(inferior)) return true;
  if (progress_cancelled(inferior->progress)) return false;
  inferior_mark_own_faults(inferior, true);
  return report_fault(inferior);
}

// The blocks that fill the vacancies can fault, or come to a breakpoint, too.
static bool may_resume(Inferior *inferior) {
  if (report_any_stop(inferior)) return false;
  if (progress_cancelled(inferior->progress)) return true;
  Error error;
  // The old state is held, so that a new one cannot have its address.
  const GpuState *before = inferior->gpu;
  AUTO_ARENA Arena *kept = arena_retain(before->arena);
  if (!run_fill_vacancies(inferior, &error)) {
    run_report_failure(inferior, &error);
    return false;
  }
  return inferior->gpu == before || !report_any_stop(inferior);
}

void run_decide(Inferior *inferior) {
  const char *before = progress_set(inferior->progress, inferior->step ? "stepping" : "checking breakpoints");
  Error error;
  const bool goes_on = inferior->step ? step_advance(inferior) : may_resume(inferior);
  if (goes_on && progress_cancelled(inferior->progress))
    report_stop(inferior, (StopCause){.kind = STOPPED_BY_INTERRUPT});
  else if (goes_on && !run_resume(inferior, &error))
    run_report_failure(inferior, &error);
  if (inferior->state == RUN_STOPPED) run_plant(inferior);
  progress_set(inferior->progress, before);
}

bool run_stops_before_resuming(Inferior *inferior) {
  const char *before = progress_set(inferior->progress, "checking breakpoints");
  bool stops = !may_resume(inferior);
  if (!stops && progress_cancelled(inferior->progress)) {
    report_stop(inferior, (StopCause){.kind = STOPPED_BY_INTERRUPT});
    stops = true;
  }
  if (stops) run_plant(inferior);
  progress_set(inferior->progress, before);
  return stops;
}

// Returns false, and reports nothing, unless a kernel has failed and left no warp.
static bool report_failed_kernel(Inferior *inferior) {
  const ContextFailure *failure =
      inferior->gpu->warp_count ? NULL : inferior->target->process->find_context_failure(inferior->target);
  if (!failure) return false;
  Error ignored;
  host_view_forget(&inferior->host);
  run_refresh_gpu(inferior, &ignored);
  aftermath_report_failed_kernel(inferior, failure);
  return true;
}

void run_report_halt(Inferior *inferior, StopCause cause) {
  Error error;
  if (!run_refresh_gpu(inferior, &error))
    run_report_failure(inferior, &error);
  else if (cause.kind == STOPPED_BY_HOST_CRASH || !(report_fault(inferior) || report_failed_kernel(inferior)))
    report_stop(inferior, cause);
  run_plant(inferior);
}
