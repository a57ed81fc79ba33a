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

bool run_need_live(const Debugger *debugger, Error *error) {
  return !debugger->is_core || FAIL(error, "A core dump cannot be run, stepped or stopped.");
}

static void plant(Debugger *debugger, pid_t changed_process) {
  if (!debugger->target || debugger->is_core) return;
  Error error;
  live_want_all_images(debugger->target, breakpoints_need_gpu(&debugger->breakpoints));
  debugger_follow_code(debugger);
  if (debugger->state == RUN_STOPPED)
    breakpoints_follow_launches(&debugger->breakpoints, &debugger->program, debugger->gpu);
  host_breakpoints_plant(&debugger->breakpoints, &debugger->host.files, debugger->target, changed_process);
  if (!breakpoints_plant(&debugger->breakpoints, debugger->target, step_traps(debugger->step), &error))
    debugger_notice(debugger, "%s", error.message);
}

void run_plant(Debugger *debugger) { plant(debugger, 0); }

static bool knows_all_code(const Debugger *debugger) {
  const GpuState *gpu = debugger->gpu;
  uint64_t last = 0;
  for (const Warp *warp = gpu->warps; warp < gpu->warps + gpu->warp_count; warp++) {
    const uint64_t pc = warp->pc[warp_leader(warp)];
    if (pc != last && !program_locate(&debugger->program, pc).function) return false;
    last = pc;
  }
  for (const OrphanFault *orphan = gpu->orphans; orphan < gpu->orphans + gpu->orphan_count; orphan++)
    if (!program_locate(&debugger->program, orphan->fault.pc).function) return false;
  return true;
}

bool run_refresh_gpu(Debugger *debugger, Error *error) {
  const GpuState *gpu = debugger->target->reads->state(debugger->target, error);
  if (debugger->gpu) arena_release(debugger->gpu->arena);
  debugger->gpu = gpu ? gpu : gpu_state_build(&(GpuStateBuilder){.devices = {0}});
  debugger_follow_code(debugger);
  if (!knows_all_code(debugger)) debugger_load_all_code(debugger);
  debugger_mark_own_faults(debugger, false);
  hits_note_arrivals(debugger);
  breakpoints_follow_launches(&debugger->breakpoints, &debugger->program, debugger->gpu);
  const bool was_unguarded = debugger->vacancies.is_unguarded;
  vacancies_follow(&debugger->vacancies, debugger->gpu);
  if (was_unguarded)
    breakpoints_note_unseen_blocks(&debugger->breakpoints, debugger->vacancies.unseen_blocks);
  return gpu;
}

// A warp that has trapped on an exit leaves while the breakpoints are lifted, and a new block can take its
// place.
static bool has_trapped_on_exit(const Debugger *debugger) {
  const GpuState *gpu = debugger->gpu;
  for (const Warp *warp = gpu->warps; warp < gpu->warps + gpu->warp_count; warp++) {
    const Thread thread = gpu_state_thread(gpu, warp, warp_leader(warp));
    const Code code = program_locate(&debugger->program, warp->pc[thread.lane]);
    if (instruction_flow(code).kind == FLOW_EXIT && arrivals_has(&debugger->arrivals, thread)) return true;
  }
  return false;
}

bool run_fill_vacancies(Debugger *debugger, Error *error) {
  enum { MOST_STEPS = 4 };
  Vacancies *vacancies = &debugger->vacancies;
  if (vacancies->are_filled || !debugger->arrivals.trapped.count || !vacancies_may_be_taken(vacancies) ||
      !breakpoints_need_every_block(&debugger->breakpoints))
    return true;
  run_plant(debugger);
  AUTO_FREE Addresses planted = breakpoints_planted_pcs(&debugger->breakpoints);
  // A block that starts and ends within one of these steps has met no breakpoint, and may leave room again.
  bool is_full = false;
  for (int steps = 0; steps < MOST_STEPS && !is_full; steps++) {
    const BystanderSearch search = {
        .program = &debugger->program,
        .arrivals = &debugger->arrivals,
        .planted = &planted,
        .spared = debugger->has_focus ? gpu_state_find(debugger->gpu, debugger->focus).warp : NULL};
    const Thread bystander = find_bystander(&search, debugger->gpu);
    if (!bystander.warp) break;
    if (debugger->target->control->step_warp(debugger->target, bystander, error) == MOVE_FAILED ||
        !run_refresh_gpu(debugger, error))
      return false;
    is_full = !vacancies->unseen_blocks || !vacancies_may_be_taken(vacancies);
  }
  vacancies->are_filled = true;
  vacancies->is_unguarded = (!is_full && vacancies_are_open(vacancies)) || has_trapped_on_exit(debugger);
  return true;
}

static bool resume(Debugger *debugger, Error *error) {
  run_plant(debugger);
  host_view_forget(&debugger->host);
  if (!debugger->target->control->resume(debugger->target, error)) return false;
  hits_forget_arrivals(debugger);
  debugger->vacancies.are_filled = false;
  debugger->state = RUN_RUNNING;
  return true;
}

static void report_failure(Debugger *debugger, const Error *error) {
  const char *headline = progress_cancelled(debugger->progress) ? "interrupt" : "driver error";
  report_stop(
      debugger,
      (StopCause){.reason = STOP_INTERRUPT, .headline = headline, .remark = error->message, .failed = true});
}

// Returns whether it has found a reason to stop, and has reported that.
static bool report_any_stop(Debugger *debugger) {
  if (report_fault(debugger) || report_any_hit(debugger)) return true;
  if (progress_cancelled(debugger->progress)) return false;
  debugger_mark_own_faults(debugger, true);
  return report_fault(debugger);
}

// The blocks that fill the vacancies can fault, or come to a breakpoint, too.
static bool may_resume(Debugger *debugger) {
  if (report_any_stop(debugger)) return false;
  if (progress_cancelled(debugger->progress)) return true;
  Error error;
  const GpuState *before = debugger->gpu;
  AUTO_ARENA Arena *kept = arena_retain(before->arena);
  if (run_fill_vacancies(debugger, &error)) return debugger->gpu == before || !report_any_stop(debugger);
  report_failure(debugger, &error);
  return false;
}

// Goes on from a still GPU, unless there is a reason to stop.
static void decide(Debugger *debugger) {
  const char *before = progress_set(debugger->progress, debugger->step ? "stepping" : "checking breakpoints");
  Error error;
  const bool goes_on = debugger->step ? step_advance(debugger) : may_resume(debugger);
  if (goes_on && progress_cancelled(debugger->progress))
    report_stop(debugger, (StopCause){.reason = STOP_INTERRUPT, .headline = "interrupt"});
  else if (goes_on && !resume(debugger, &error))
    report_failure(debugger, &error);
  if (debugger->state == RUN_STOPPED) run_plant(debugger);
  progress_set(debugger->progress, before);
}

// Warps may be waiting for their own stop. Returns whether one has been reported.
static bool stops_before_resuming(Debugger *debugger) {
  const char *before = progress_set(debugger->progress, "checking breakpoints");
  bool stops = !may_resume(debugger);
  if (!stops && progress_cancelled(debugger->progress)) {
    report_stop(debugger, (StopCause){.reason = STOP_INTERRUPT, .headline = "interrupt"});
    stops = true;
  }
  if (stops) run_plant(debugger);
  progress_set(debugger->progress, before);
  return stops;
}

bool run_continue(Debugger *debugger, Error *error) {
  if (!run_need_live(debugger, error) || !debugger_need_stop(debugger, error)) return false;
  if (debugger->stop->reason == STOP_FAULT && !aftermath_continue(debugger, error)) {
    run_plant(debugger);
    return false;
  }
  if (debugger->stop->reason != STOP_FAULT && stops_before_resuming(debugger)) return true;
  if (debugger->invocation.launch.on_fault && !breakpoints_need_gpu(&debugger->breakpoints)) {
    run_plant(debugger);
    if (!live_go_native(debugger->target, error)) return false;
  }
  return resume(debugger, error);
}

bool run_step(Debugger *debugger, const StepOrder *order, Error *error) {
  if (!run_need_live(debugger, error) || !debugger_need_stop(debugger, error)) return false;
  if (debugger->stop->reason == STOP_FAULT)
    return FAIL(error, "A kernel cannot be stepped after a fault; \"run\" starts the program again.");
  debugger->step = step_create(debugger, order, error);
  if (!debugger->step) return false;
  decide(debugger);
  return true;
}

// Returns false, and reports nothing, unless a kernel has failed and left no warp.
static bool report_failed_kernel(Debugger *debugger) {
  const ContextFailure *failure =
      debugger->gpu->warp_count ? NULL : live_find_context_failure(debugger->target);
  if (!failure) return false;
  Error ignored;
  host_view_forget(&debugger->host);
  run_refresh_gpu(debugger, &ignored);
  aftermath_report_failed_kernel(debugger, failure);
  return true;
}

static void report_halt(Debugger *debugger, StopCause cause) {
  Error error;
  if (!run_refresh_gpu(debugger, &error))
    report_failure(debugger, &error);
  else if (cause.reason == STOP_SIGNAL || !(report_fault(debugger) || report_failed_kernel(debugger)))
    report_stop(debugger, cause);
  run_plant(debugger);
}

void run_report_halt(Debugger *debugger, const char *headline, const char *remark) {
  report_halt(debugger, (StopCause){.reason = STOP_INTERRUPT, .headline = headline, .remark = remark});
}

bool run_interrupt(Debugger *debugger, Error *error) {
  if (!run_need_live(debugger, error)) return false;
  if (debugger->state != RUN_RUNNING) return FAIL(error, "The program is not running.");
  const char *before = progress_set(debugger->progress, "stopping the GPU");
  const bool stopped = debugger->target->control->suspend(debugger->target, true, error);
  if (stopped) run_report_halt(debugger, "interrupt", NULL);
  progress_set(debugger->progress, before);
  return stopped;
}

bool run_for_a_moment(Debugger *debugger, int duration_ms, Error *error) {
  const char *headline =
      debugger->attached_pid && same_text(debugger->stop->headline, "attached") ? "attached" : "interrupt";
  if (stops_before_resuming(debugger)) return true;
  if (!resume(debugger, error)) return false;
  for (const int64_t deadline = now_ms() + duration_ms;
       debugger->state == RUN_RUNNING && now_ms() < deadline;)
    if (!run_poll(debugger))
      poll(&(struct pollfd){run_wake_descriptor(debugger), POLLIN, 0}, 1, (int)MAX(0, deadline - now_ms()));
  if (debugger->state != RUN_RUNNING) return true;
  if (!debugger->target->control->suspend(debugger->target, true, error)) return false;
  run_report_halt(debugger, headline, NULL);
  return true;
}

bool run_save_dump(Debugger *debugger, const char *path, Error *error) {
  if (debugger->is_core) return FAIL(error, "This is a dump already.");
  if (!debugger_need_stop(debugger, error)) return false;
  if (!debugger->gpu->device_count) return FAIL(error, "The program is not using a GPU at this stop.");
  AUTO_CLOSE const int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  if (file < 0) return FAIL(error, "Cannot create %s: %s.", path, strerror(errno));
  const char *before = progress_set(debugger->progress, "writing the dump");
  const bool ok = live_write_dump(debugger->target, file, error);
  progress_set(debugger->progress, before);
  if (!ok) unlink(path);
  return ok;
}

int run_wake_descriptor(const Debugger *debugger) {
  return debugger->target && !debugger->is_core ? debugger->target->control->wake_descriptor(debugger->target)
                                                : -1;
}

static void follow_code(Debugger *debugger, pid_t changed_process) {
  const char *before =
      progress_set(debugger->progress, changed_process ? "reading host code" : "reading GPU code");
  plant(debugger, changed_process);
  progress_set(debugger->progress, before);
}

static void follow_api_error(Debugger *debugger, const TargetEvent *event) {
  const FailedCall *call =
      api_errors_add(&debugger->api_errors, &debugger->host, event->thread, event->api_error);
  if (!call) return;
  char *text = failed_call_text(call);
  VEC_PUSH(*(call->is_launch ? &debugger->notices : &debugger->log), text);
}

static void follow_host_breakpoint(Debugger *debugger, const TargetEvent *event) {
  Breakpoint *breakpoint = host_breakpoints_hit(&debugger->breakpoints, event->process, event->address);
  Error error;
  if (!run_refresh_gpu(debugger, &error)) {
    report_failure(debugger, &error);
  } else if (report_fault(debugger)) {
    run_plant(debugger);
  } else if (!breakpoint) {
    // The GPU may have trapped meanwhile.
    decide(debugger);
  } else {
    report_host_breakpoint(debugger, breakpoint, event->thread);
    run_plant(debugger);
  }
}

bool run_poll(Debugger *debugger) {
  if (run_wake_descriptor(debugger) < 0) return false;
  Error error;
  const TargetEvent event = debugger->target->control->poll(debugger->target, &error);
  switch (event.kind) {
    case TARGET_QUIET: return false;
    case TARGET_BUSY: break;
    case TARGET_NOTICE: debugger_notice(debugger, "%s", error.message); break;
    case TARGET_CODE_CHANGED:
    case TARGET_HOST_CODE_CHANGED: follow_code(debugger, event.process); break;
    case TARGET_API_ERROR: follow_api_error(debugger, &event); break;
    case TARGET_HOST_BREAKPOINT: follow_host_breakpoint(debugger, &event); break;
    case TARGET_EXITED: report_exit(debugger, event.exit_code, event.signal); break;
    case TARGET_FAULTED:
      run_report_halt(debugger, "fault not found",
                      "The driver says that the GPU has faulted, but shows no fault.");
      break;
    case TARGET_CRASHED:
      report_halt(debugger,
                  (StopCause){.reason = STOP_SIGNAL,
                              .headline = label_format("host %s", signal_label(event.signal).text).text,
                              .signal = event.signal,
                              .host_thread = event.thread});
      break;
    case TARGET_STOPPED:
      if (run_refresh_gpu(debugger, &error))
        decide(debugger);
      else
        report_failure(debugger, &error);
      break;
  }
  return true;
}
