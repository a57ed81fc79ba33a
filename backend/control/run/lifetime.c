#include "backend/control/run/lifetime.h"

#include "backend/base/file.h"
#include "backend/control/checks/adding.h"
#include "backend/control/run/aftermath.h"
#include "backend/control/run/decision.h"
#include "backend/control/run/end_report.h"
#include "backend/control/run/refresh.h"
#include "backend/control/run/run_control.h"
#include "backend/doctor/diagnosis.h"
#include "backend/target/host/library.h"

static void begin_run(Inferior *inferior) {
  // The program may have been edited and rebuilt since the last run.
  sources_forget(inferior->sources);
  api_errors_deinit(&inferior->api_errors);
  free(inferior->past_fault);
  inferior->past_fault = NULL;
  checks_drop_watches(inferior);
  checking_deinit(&inferior->checking);
  breakpoints_reset(inferior->breakpoints);
  inferior->state = RUN_RUNNING;
}

// Takes over the diagnosis.
static bool fail_with(char *diagnosis, Error *error) {
  if (*diagnosis) error_set(error, "%s %s", error->message, diagnosis);
  free(diagnosis);
  return false;
}

static char *explain_lack_of_cuda(const Target *target, pid_t process) {
  if (target->host->is_exiting(target, process))
    return xformat("Process %d is exiting, and does not use CUDA now.", process);
  AUTO_ARENA Arena *arena = arena_create();
  AUTO_FREE Pids descendants = process_descendants(process);
  VEC_EACH (each, descendants)
    if (library_lookup(*each, "libcuda.so", arena).path)
      return xformat(
          "Process %d has not started CUDA, but its descendant %d (%s) has; \"attach %d\" goes there.",
          process, *each, process_name(*each).text, *each);
  return xformat("Process %d has not started CUDA yet; \"start\" runs it to its first kernel.", process);
}

bool lifetime_attach(Inferior *inferior, pid_t pid, Error *error) {
  if (!inferior_need_live(inferior, error)) return false;
  if (inferior->target && !inferior->attached_pid)
    return FAIL(error, "A launched program is being debugged; \"kill\" or \"detach\" ends that first.");
  if (!process_status(pid, "Tgid", 10)) return FAIL(error, "There is no process %d.", pid);
  if (inferior->target && !lifetime_detach(inferior, error)) return false;
  const char *before = progress_set(inferior->progress, "attaching: stopping the host threads");
  inferior->target = live_attach(pid, (Oversight){inferior->progress, inferior->pids}, error);
  if (inferior->target) {
    inferior->attached_pid = target_pid(inferior->target);
    inferior->sources->process = inferior->attached_pid;
    VEC_PUSH(inferior->sources->directories, xformat("/proc/%d/cwd", inferior->attached_pid));
    begin_run(inferior);
    AUTO_FREE char *remark = target_gpu_process(inferior->target)
                                 ? NULL
                                 : explain_lack_of_cuda(inferior->target, inferior->attached_pid);
    run_report_halt(inferior, (StopCause){.kind = STOPPED_BY_ATTACH, .remark = remark});
  }
  progress_set(inferior->progress, before);
  if (inferior->target) return true;
  if (progress_cancelled(inferior->progress))
    return FAIL(error, "Attaching was cancelled; process %d runs on.", pid);
  return fail_with(diagnose_failed_attach(pid), error);
}

static bool run_attached(Inferior *inferior, bool stop_at_first_kernel, Error *error) {
  if (!inferior->target && !lifetime_attach(inferior, inferior->attached_pid, error)) return false;
  if (!inferior_need_stop(inferior, error)) return false;
  if (stop_at_first_kernel) breakpoints_add_first_kernel(inferior->breakpoints, &inferior->program);
  return run_continue(inferior, error);
}

bool lifetime_run(Inferior *inferior, bool stop_at_first_kernel, Error *error) {
  Invocation *invocation = inferior->invocation;
  if (!inferior_need_live(inferior, error)) return false;
  if (inferior->attached_pid && (inferior->target || !invocation->launch.arguments))
    return run_attached(inferior, stop_at_first_kernel, error);
  if (stop_at_first_kernel && invocation->launch.on_fault)
    return FAIL(error, "Under --on-fault nothing watches the kernels; \"run\" starts the program.");
  if (inferior->target) lifetime_kill(inferior, error);
  inferior->attached_pid = 0;
  if (invocation_is_rebuilt(invocation)) {
    host_view_deinit(&inferior->host);
    inferior_notice(inferior, "%s has been rebuilt; its breakpoints are looked up afresh.",
                    path_base(invocation->launch.arguments[0]));
  }
  inferior->target = invocation_start(invocation, (Oversight){inferior->progress, inferior->pids}, error);
  if (!inferior->target) return false;
  begin_run(inferior);
  if (stop_at_first_kernel) breakpoints_add_first_kernel(inferior->breakpoints, &inferior->program);
  if (invocation->launch.on_fault && breakpoints_need_gpu(inferior->breakpoints))
    inferior_notice(
        inferior,
        "Under --on-fault, breakpoints in GPU code are set only once you have interrupted the program.");
  run_plant(inferior);
  return true;
}

bool lifetime_kill(Inferior *inferior, Error *error) {
  if (!inferior_need_live(inferior, error)) return false;
  if (!inferior->target) return FAIL(error, "The program is not running.");
  const char *before = progress_set(inferior->progress, "ending the program");
  inferior->target->process->kill_on_destroy(inferior->target);
  report_kill(inferior);
  progress_set(inferior->progress, before);
  return true;
}

static void describe_parting(const Inferior *inferior, Text *remark) {
  if (!process_is_dead(target_pid(inferior->target)))
    text_printf(remark, "Process %d runs on by itself.", target_pid(inferior->target));
  if (inferior->target->process->output_path(inferior->target))
    text_printf(remark, " When gputui has ended, its output goes to %s.",
                inferior->target->process->output_path(inferior->target));
}

static void leave_to_guardian(Inferior *inferior, const Error *error) {
  inferior->target->process->abandon(inferior->target);
  AUTO_FREE char *remark =
      xformat("%s gputui's guardian will try again when gputui has ended.", error->message);
  report_detach(inferior, remark, true);
}

static bool detach(Inferior *inferior, Error *error) {
  Target *target = inferior->target;
  const bool had_engine = target_gpu_process(target), was_running = inferior->state == RUN_RUNNING;
  progress_set(inferior->progress, "detaching: stopping the GPU");
  // A GPU that will not stop can still be let go of.
  const bool has_stopped = was_running && target->control->suspend(target, false, error);
  // A fault that has yet to be told would be forgotten.
  const bool knows_gpu = !was_running || (has_stopped && had_engine && run_refresh_gpu(inferior, error));
  progress_set(inferior->progress, "detaching: removing breakpoints");
  inferior_follow_code(inferior);
  AUTO_FREE Text remark = {0};
  if (breakpoints_lift(inferior->breakpoints, target, error) &&
      (!knows_gpu || aftermath_pass_fault_on(inferior, &remark, error)) &&
      target->process->detach(target, error)) {
    if (remark.length) text_add(&remark, " ");
    if (progress_cancelled(inferior->progress)) text_add(&remark, "The detach was past cancelling. ");
    describe_parting(inferior, &remark);
    report_detach(inferior, text_string(&remark), false);
    return true;
  }
  if (had_engine && !target_gpu_process(target)) {
    leave_to_guardian(inferior, error);
    return true;
  }
  if (progress_cancelled(inferior->progress))
    error_set(error, "The detach was cancelled; the program is stopped.");
  host_view_forget(&inferior->host);
  if (was_running) run_report_halt(inferior, (StopCause){.kind = STOPPED_BY_INTERRUPT});
  run_plant(inferior);
  return false;
}

bool lifetime_detach(Inferior *inferior, Error *error) {
  if (!inferior_need_live(inferior, error)) return false;
  if (!inferior->target) return FAIL(error, "The program is not running.");
  const char *before = progress_set(inferior->progress, "detaching");
  const bool ok = detach(inferior, error);
  progress_set(inferior->progress, before);
  return ok;
}

char *lifetime_end(Inferior *inferior, bool has_lost_user) {
  Error error;
  const bool must_run_on =
      lifetime_must_run_on(inferior->attached_pid, &inferior->invocation->launch, has_lost_user);
  if (inferior->target && must_run_on && !lifetime_detach(inferior, &error))
    leave_to_guardian(inferior, &error);
  const Stop *stop = inferior->state == RUN_EXITED ? inferior->stop : NULL;
  return stop && stop->reason == STOP_DETACH ? xstrdup(stop->remark) : NULL;
}
