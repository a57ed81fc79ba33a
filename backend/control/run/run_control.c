#include "backend/control/run/run_control.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include "backend/control/breakpoints/hits.h"
#include "backend/control/breakpoints/host_breakpoints.h"
#include "backend/control/run/aftermath.h"
#include "backend/control/step/step.h"
#include "backend/control/stop_report.h"

static void plant(Inferior *inferior, pid_t changed_process) {
  if (!inferior->target || inferior->is_core) return;
  Error error;
  inferior->target->process->want_all_images(inferior->target, breakpoints_need_gpu(inferior->breakpoints));
  inferior_follow_code(inferior);
  if (inferior->state == RUN_STOPPED)
    breakpoints_follow_launches(inferior->breakpoints, &inferior->program, inferior->gpu);
  host_breakpoints_plant(inferior->breakpoints, &inferior->host.files, inferior->target, changed_process);
  if (!breakpoints_plant(inferior->breakpoints, inferior->target, step_traps(inferior->step), &error))
    inferior_notice(inferior, "%s", error.message);
}

void run_plant(Inferior *inferior) { plant(inferior, 0); }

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

bool run_refresh_gpu(Inferior *inferior, Error *error) {
  const GpuState *gpu = inferior->target->reads->state(inferior->target, error);
  if (inferior->gpu) arena_release(inferior->gpu->arena);
  inferior->gpu = gpu ? gpu : gpu_state_build(&(GpuStateBuilder){.devices = {0}});
  inferior_follow_code(inferior);
  if (!knows_all_code(inferior)) inferior_load_all_code(inferior);
  inferior_mark_own_faults(inferior, false);
  hits_note_arrivals(inferior);
  breakpoints_follow_launches(inferior->breakpoints, &inferior->program, inferior->gpu);
  const bool was_unguarded = inferior->vacancies.is_unguarded;
  vacancies_follow(&inferior->vacancies, inferior->gpu);
  if (was_unguarded) breakpoints_note_unseen_blocks(inferior->breakpoints, inferior->vacancies.unseen_blocks);
  return gpu;
}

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

bool run_fill_vacancies(Inferior *inferior, Error *error) {
  enum { MOST_STEPS = 4 };
  Vacancies *vacancies = &inferior->vacancies;
  if (vacancies->are_filled || !inferior->arrivals.trapped.count || !vacancies_may_be_taken(vacancies) ||
      !breakpoints_need_every_block(inferior->breakpoints))
    return true;
  run_plant(inferior);
  AUTO_FREE Addresses planted = breakpoints_planted_pcs(inferior->breakpoints);
  // A block that starts and ends within one of these steps has met no breakpoint, and may leave room again.
  bool is_full = false;
  for (int steps = 0; steps < MOST_STEPS && !is_full; steps++) {
    const BystanderSearch search = {
        .program = &inferior->program,
        .arrivals = &inferior->arrivals,
        .planted = &planted,
        .spared = inferior->has_focus ? gpu_state_find(inferior->gpu, inferior->focus).warp : NULL};
    const Thread bystander = find_bystander(&search, inferior->gpu);
    if (!bystander.warp) break;
    if (inferior->target->control->step_warp(inferior->target, bystander, error) == MOVE_FAILED ||
        !run_refresh_gpu(inferior, error))
      return false;
    is_full = !vacancies->unseen_blocks || !vacancies_may_be_taken(vacancies);
  }
  vacancies->are_filled = true;
  vacancies->is_unguarded = (!is_full && vacancies_are_open(vacancies)) || has_trapped_on_exit(inferior);
  return true;
}

static bool resume(Inferior *inferior, Error *error) {
  run_plant(inferior);
  host_view_forget(&inferior->host);
  if (!inferior->target->control->resume(inferior->target, error)) return false;
  hits_forget_arrivals(inferior);
  inferior->vacancies.are_filled = false;
  inferior->state = RUN_RUNNING;
  return true;
}

static void report_failure(Inferior *inferior, const Error *error) {
  const char *headline = progress_cancelled(inferior->progress) ? "interrupt" : "driver error";
  report_stop(
      inferior,
      (StopCause){.reason = STOP_INTERRUPT, .headline = headline, .remark = error->message, .failed = true});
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
  const GpuState *before = inferior->gpu;
  AUTO_ARENA Arena *kept = arena_retain(before->arena);
  if (run_fill_vacancies(inferior, &error)) return inferior->gpu == before || !report_any_stop(inferior);
  report_failure(inferior, &error);
  return false;
}

// Goes on from a still GPU, unless there is a reason to stop.
static void decide(Inferior *inferior) {
  const char *before = progress_set(inferior->progress, inferior->step ? "stepping" : "checking breakpoints");
  Error error;
  const bool goes_on = inferior->step ? step_advance(inferior) : may_resume(inferior);
  if (goes_on && progress_cancelled(inferior->progress))
    report_stop(inferior, (StopCause){.reason = STOP_INTERRUPT, .headline = "interrupt"});
  else if (goes_on && !resume(inferior, &error))
    report_failure(inferior, &error);
  if (inferior->state == RUN_STOPPED) run_plant(inferior);
  progress_set(inferior->progress, before);
}

// Warps may be waiting for their own stop. Returns whether one has been reported.
static bool stops_before_resuming(Inferior *inferior) {
  const char *before = progress_set(inferior->progress, "checking breakpoints");
  bool stops = !may_resume(inferior);
  if (!stops && progress_cancelled(inferior->progress)) {
    report_stop(inferior, (StopCause){.reason = STOP_INTERRUPT, .headline = "interrupt"});
    stops = true;
  }
  if (stops) run_plant(inferior);
  progress_set(inferior->progress, before);
  return stops;
}

bool run_continue(Inferior *inferior, Error *error) {
  if (!inferior_need_live(inferior, error) || !inferior_need_stop(inferior, error)) return false;
  if (inferior->stop->reason == STOP_FAULT && !aftermath_continue(inferior, error)) {
    run_plant(inferior);
    return false;
  }
  if (inferior->stop->reason != STOP_FAULT && stops_before_resuming(inferior)) return true;
  if (inferior->invocation->launch.on_fault && !breakpoints_need_gpu(inferior->breakpoints)) {
    run_plant(inferior);
    if (!inferior->target->process->go_native(inferior->target, error)) return false;
  }
  return resume(inferior, error);
}

bool run_step(Inferior *inferior, const StepOrder *order, Error *error) {
  if (!inferior_need_live(inferior, error) || !inferior_need_stop(inferior, error)) return false;
  if (inferior->stop->reason == STOP_FAULT)
    return FAIL(error, "A kernel cannot be stepped after a fault; \"run\" starts the program again.");
  inferior->step = step_create(inferior, order, error);
  if (!inferior->step) return false;
  decide(inferior);
  return true;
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

static void report_halt(Inferior *inferior, StopCause cause) {
  Error error;
  if (!run_refresh_gpu(inferior, &error))
    report_failure(inferior, &error);
  else if (cause.reason == STOP_SIGNAL || !(report_fault(inferior) || report_failed_kernel(inferior)))
    report_stop(inferior, cause);
  run_plant(inferior);
}

void run_report_halt(Inferior *inferior, const char *headline, const char *remark) {
  report_halt(inferior, (StopCause){.reason = STOP_INTERRUPT, .headline = headline, .remark = remark});
}

bool run_interrupt(Inferior *inferior, Error *error) {
  if (!inferior_need_live(inferior, error)) return false;
  if (inferior->state != RUN_RUNNING) return FAIL(error, "The program is not running.");
  const char *before = progress_set(inferior->progress, "stopping the GPU");
  const bool stopped = inferior->target->control->suspend(inferior->target, true, error);
  if (stopped) run_report_halt(inferior, "interrupt", NULL);
  progress_set(inferior->progress, before);
  return stopped;
}

bool run_for_a_moment(Inferior *inferior, int duration_ms, Error *error) {
  const char *headline =
      inferior->attached_pid && same_text(inferior->stop->headline, "attached") ? "attached" : "interrupt";
  if (stops_before_resuming(inferior)) return true;
  if (!resume(inferior, error)) return false;
  for (const int64_t deadline = now_ms() + duration_ms;
       inferior->state == RUN_RUNNING && now_ms() < deadline;)
    if (!run_poll(inferior))
      poll(&(struct pollfd){run_wake_descriptor(inferior), POLLIN, 0}, 1, (int)MAX(0, deadline - now_ms()));
  if (inferior->state != RUN_RUNNING) return true;
  if (!inferior->target->control->suspend(inferior->target, true, error)) return false;
  run_report_halt(inferior, headline, NULL);
  return true;
}

bool run_save_dump(Inferior *inferior, const char *path, Error *error) {
  if (inferior->is_core) return FAIL(error, "This is a dump already.");
  if (!inferior_need_stop(inferior, error)) return false;
  if (!inferior->gpu->device_count) return FAIL(error, "The program is not using a GPU at this stop.");
  AUTO_CLOSE const int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  if (file < 0) return FAIL(error, "Cannot create %s: %s.", path, strerror(errno));
  const char *before = progress_set(inferior->progress, "writing the dump");
  const bool ok = inferior->target->process->write_dump(inferior->target, file, error);
  progress_set(inferior->progress, before);
  if (!ok) unlink(path);
  return ok;
}

int run_wake_descriptor(const Inferior *inferior) {
  return inferior->target && !inferior->is_core ? inferior->target->control->wake_descriptor(inferior->target)
                                                : -1;
}

static void follow_code(Inferior *inferior, pid_t changed_process) {
  const char *before =
      progress_set(inferior->progress, changed_process ? "reading host code" : "reading GPU code");
  plant(inferior, changed_process);
  progress_set(inferior->progress, before);
}

static void follow_api_error(Inferior *inferior, const TargetEvent *event) {
  const FailedCall *call =
      api_errors_add(&inferior->api_errors, &inferior->host, event->thread, event->api_error);
  if (!call) return;
  char *text = failed_call_text(call);
  VEC_PUSH(*(call->is_launch ? &inferior->presentation->notices : &inferior->presentation->log), text);
}

static void follow_host_breakpoint(Inferior *inferior, const TargetEvent *event) {
  Breakpoint *breakpoint = host_breakpoints_hit(inferior->breakpoints, event->process, event->address);
  Error error;
  if (!run_refresh_gpu(inferior, &error)) {
    report_failure(inferior, &error);
  } else if (report_fault(inferior)) {
    run_plant(inferior);
  } else if (!breakpoint) {
    // The GPU may have trapped meanwhile.
    decide(inferior);
  } else {
    report_host_breakpoint(inferior, breakpoint, event->thread);
    run_plant(inferior);
  }
}

bool run_poll(Inferior *inferior) {
  if (run_wake_descriptor(inferior) < 0) return false;
  Error error;
  const TargetEvent event = inferior->target->control->poll(inferior->target, &error);
  switch (event.kind) {
    case TARGET_QUIET: return false;
    case TARGET_BUSY: break;
    case TARGET_NOTICE: inferior_notice(inferior, "%s", error.message); break;
    case TARGET_CODE_CHANGED:
    case TARGET_HOST_CODE_CHANGED: follow_code(inferior, event.process); break;
    case TARGET_API_ERROR: follow_api_error(inferior, &event); break;
    case TARGET_HOST_BREAKPOINT: follow_host_breakpoint(inferior, &event); break;
    case TARGET_EXITED: report_exit(inferior, event.exit_code, event.signal); break;
    case TARGET_FAULTED:
      run_report_halt(inferior, "fault not found",
                      "The driver says that the GPU has faulted, but shows no fault.");
      break;
    case TARGET_CRASHED:
      report_halt(inferior,
                  (StopCause){.reason = STOP_SIGNAL,
                              .headline = label_format("host %s", signal_label(event.signal).text).text,
                              .signal = event.signal,
                              .host_thread = event.thread});
      break;
    case TARGET_STOPPED:
      if (run_refresh_gpu(inferior, &error))
        decide(inferior);
      else
        report_failure(inferior, &error);
      break;
  }
  return true;
}
