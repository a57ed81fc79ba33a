#include "backend/control/run/lifetime.h"

#include "backend/base/file.h"
#include "backend/control/run/aftermath.h"
#include "backend/control/run/run_control.h"
#include "backend/control/stop_report.h"
#include "backend/doctor/diagnosis.h"
#include "backend/target/live/live_host.h"
#include "backend/target/live/process.h"

static void begin_run(Debugger *debugger) {
  // The program may have been edited and rebuilt since the last run.
  sources_forget(&debugger->sources);
  api_errors_deinit(&debugger->api_errors);
  free(debugger->past_fault);
  debugger->past_fault = NULL;
  breakpoints_reset(&debugger->breakpoints);
  debugger->state = RUN_RUNNING;
}

// Takes over the diagnosis.
static bool fail_with(char *diagnosis, Error *error) {
  if (*diagnosis) error_set(error, "%s %s", error->message, diagnosis);
  free(diagnosis);
  return false;
}

static char *explain_lack_of_cuda(const Target *target, pid_t process) {
  if (live_is_exiting(target, process))
    return xformat("Process %d is exiting, and does not use CUDA now.", process);
  AUTO_ARENA Arena *arena = arena_create();
  AUTO_FREE Pids descendants = process_descendants(process);
  VEC_EACH (each, descendants)
    if (process_library(*each, "libcuda.so", arena).path)
      return xformat(
          "Process %d has not started CUDA, but its descendant %d (%s) has; \"attach %d\" goes there.",
          process, *each, process_name(*each).text, *each);
  return xformat("Process %d has not started CUDA yet; \"start\" runs it to its first kernel.", process);
}

bool lifetime_attach(Debugger *debugger, pid_t pid, Error *error) {
  if (!run_need_live(debugger, error)) return false;
  if (debugger->target && !debugger->attached_pid)
    return FAIL(error, "A launched program is being debugged; \"kill\" or \"detach\" ends that first.");
  if (!process_status(pid, "Tgid", 10)) return FAIL(error, "There is no process %d.", pid);
  if (debugger->target && !lifetime_detach(debugger, error)) return false;
  const char *before = progress_set(debugger->progress, "attaching: stopping the host threads");
  debugger->target = live_attach(pid, (Oversight){debugger->progress, debugger->pids}, error);
  if (debugger->target) {
    debugger->attached_pid = live_pid(debugger->target);
    debugger->sources.process = debugger->attached_pid;
    VEC_PUSH(debugger->sources.directories, xformat("/proc/%d/cwd", debugger->attached_pid));
    begin_run(debugger);
    AUTO_FREE char *remark = live_gpu_process(debugger->target)
                                 ? NULL
                                 : explain_lack_of_cuda(debugger->target, debugger->attached_pid);
    run_report_halt(debugger, "attached", remark);
  }
  progress_set(debugger->progress, before);
  if (debugger->target) return true;
  if (progress_cancelled(debugger->progress))
    return FAIL(error, "Attaching was cancelled; process %d runs on.", pid);
  return fail_with(diagnose_failed_attach(pid), error);
}

static bool run_attached(Debugger *debugger, bool stop_at_first_kernel, Error *error) {
  if (!debugger->target && !lifetime_attach(debugger, debugger->attached_pid, error)) return false;
  if (!debugger_need_stop(debugger, error)) return false;
  if (stop_at_first_kernel) breakpoints_add_first_kernel(&debugger->breakpoints, &debugger->program);
  return run_continue(debugger, error);
}

bool lifetime_run(Debugger *debugger, bool stop_at_first_kernel, Error *error) {
  Invocation *invocation = &debugger->invocation;
  if (!run_need_live(debugger, error)) return false;
  if (debugger->attached_pid && (debugger->target || !invocation->launch.arguments))
    return run_attached(debugger, stop_at_first_kernel, error);
  if (stop_at_first_kernel && invocation->launch.on_fault)
    return FAIL(error, "Under --on-fault nothing watches the kernels; \"run\" starts the program.");
  if (debugger->target) lifetime_kill(debugger, error);
  debugger->attached_pid = 0;
  if (invocation_is_rebuilt(invocation)) {
    host_view_deinit(&debugger->host);
    debugger_notice(debugger, "%s has been rebuilt; its breakpoints are looked up afresh.",
                    path_base(invocation->launch.arguments[0]));
  }
  debugger->target = invocation_start(invocation, (Oversight){debugger->progress, debugger->pids}, error);
  if (!debugger->target) return false;
  begin_run(debugger);
  if (stop_at_first_kernel) breakpoints_add_first_kernel(&debugger->breakpoints, &debugger->program);
  if (invocation->launch.on_fault && breakpoints_need_gpu(&debugger->breakpoints))
    debugger_notice(
        debugger,
        "Under --on-fault, breakpoints in GPU code are set only once you have interrupted the program.");
  run_plant(debugger);
  return true;
}

bool lifetime_kill(Debugger *debugger, Error *error) {
  if (!run_need_live(debugger, error)) return false;
  if (!debugger->target) return FAIL(error, "The program is not running.");
  const char *before = progress_set(debugger->progress, "ending the program");
  live_kill_on_destroy(debugger->target);
  report_kill(debugger);
  progress_set(debugger->progress, before);
  return true;
}

static void describe_parting(const Debugger *debugger, Text *remark) {
  if (!process_is_dead(live_pid(debugger->target)))
    text_printf(remark, "Process %d runs on by itself.", live_pid(debugger->target));
  if (live_output_path(debugger->target))
    text_printf(remark, " When gputui has ended, its output goes to %s.", live_output_path(debugger->target));
}

static void leave_to_guardian(Debugger *debugger, const Error *error) {
  live_abandon(debugger->target);
  AUTO_FREE char *remark =
      xformat("%s gputui's guardian will try again when gputui has ended.", error->message);
  report_detach(debugger, remark, true);
}

static bool detach(Debugger *debugger, Error *error) {
  Target *target = debugger->target;
  const bool had_engine = live_gpu_process(target), was_running = debugger->state == RUN_RUNNING;
  progress_set(debugger->progress, "detaching: stopping the GPU");
  // A GPU that will not stop can still be let go of.
  const bool has_stopped = was_running && target->control->suspend(target, false, error);
  // A fault that has yet to be told would be forgotten.
  const bool knows_gpu = !was_running || (has_stopped && had_engine && run_refresh_gpu(debugger, error));
  progress_set(debugger->progress, "detaching: removing breakpoints");
  debugger_follow_code(debugger);
  AUTO_FREE Text remark = {0};
  if (breakpoints_lift(&debugger->breakpoints, target, error) &&
      (!knows_gpu || aftermath_pass_fault_on(debugger, &remark, error)) && live_detach(target, error)) {
    if (remark.length) text_add(&remark, " ");
    if (progress_cancelled(debugger->progress)) text_add(&remark, "The detach was past cancelling. ");
    describe_parting(debugger, &remark);
    report_detach(debugger, text_string(&remark), false);
    return true;
  }
  if (had_engine && !live_gpu_process(target)) {
    leave_to_guardian(debugger, error);
    return true;
  }
  if (progress_cancelled(debugger->progress))
    error_set(error, "The detach was cancelled; the program is stopped.");
  host_view_forget(&debugger->host);
  if (was_running) run_report_halt(debugger, "interrupt", NULL);
  run_plant(debugger);
  return false;
}

bool lifetime_detach(Debugger *debugger, Error *error) {
  if (!run_need_live(debugger, error)) return false;
  if (!debugger->target) return FAIL(error, "The program is not running.");
  const char *before = progress_set(debugger->progress, "detaching");
  const bool ok = detach(debugger, error);
  progress_set(debugger->progress, before);
  return ok;
}

char *lifetime_end(Debugger *debugger, bool has_lost_user) {
  Error error;
  const bool must_run_on =
      lifetime_must_run_on(debugger->attached_pid, &debugger->invocation.launch, has_lost_user);
  if (debugger->target && must_run_on && !lifetime_detach(debugger, &error))
    leave_to_guardian(debugger, &error);
  const Stop *stop = debugger->state == RUN_EXITED ? debugger->stop : NULL;
  return stop && stop->reason == STOP_DETACH ? xstrdup(stop->remark) : NULL;
}
