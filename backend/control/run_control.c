#include "backend/control/run_control.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#include "backend/control/hits.h"
#include "backend/control/step.h"
#include "backend/control/stop_report.h"
#include "backend/target/live/live.h"

static bool need_live(const Debugger *debugger, Error *error) {
  return !debugger_is_core(debugger) || FAIL(error, "A core dump cannot be run, stepped or stopped.");
}

void run_plant(Debugger *debugger) {
  Error error;
  if (debugger->target && debugger->target->control &&
      !breakpoints_plant(&debugger->breakpoints, debugger->target, step_traps(debugger->step), &error))
    debugger_notice(debugger, "%s", error.message);
}

bool run_refresh_gpu(Debugger *debugger, Error *error) {
  const GpuState *gpu = debugger->target->reads->state(debugger->target, error);
  if (debugger->gpu) arena_release(debugger->gpu->arena);
  debugger->gpu = gpu ? gpu : gpu_state_build(&(GpuStateBuilder){.devices = {0}});
  return gpu;
}

static bool resume(Debugger *debugger, Error *error) {
  run_plant(debugger);
  if (!debugger->target->control->resume(debugger->target, error)) return false;
  debugger->state = RUN_RUNNING;
  return true;
}

static void report_failure(Debugger *debugger, const Error *error) {
  report_stop(
      debugger,
      (StopCause){
          .reason = STOP_INTERRUPT, .headline = "driver error", .remark = error->message, .failed = true});
}

// Goes on from a still GPU, unless there is a reason to stop.
static void decide(Debugger *debugger) {
  const char *before = progress_set(debugger->progress, debugger->step ? "stepping" : "checking breakpoints");
  Error error;
  const bool goes_on =
      debugger->step ? step_advance(debugger) : !report_fault(debugger) && !report_any_hit(debugger);
  if (goes_on && progress_cancelled(debugger->progress))
    report_stop(debugger, (StopCause){.reason = STOP_INTERRUPT, .headline = "interrupt"});
  else if (goes_on && !resume(debugger, &error))
    report_failure(debugger, &error);
  if (debugger->state == RUN_STOPPED) run_plant(debugger);
  progress_set(debugger->progress, before);
}

bool run_start(Debugger *debugger, bool stop_at_first_kernel, Error *error) {
  if (!need_live(debugger, error)) return false;
  if (debugger->target) run_kill(debugger, error);
  debugger->target = live_launch(&debugger->launch, error);
  if (!debugger->target) return false;
  if (debugger->pid) atomic_store(debugger->pid, live_pid(debugger->target));
  // The program may have been edited and rebuilt since the last run.
  sources_forget(&debugger->sources);
  VEC_EACH (breakpoint, debugger->breakpoints.list) breakpoint->was_bound = breakpoint->file_was_seen = false;
  if (stop_at_first_kernel) breakpoints_add_first_kernel(&debugger->breakpoints);
  debugger->state = RUN_RUNNING;
  return true;
}

bool run_continue(Debugger *debugger, Error *error) {
  if (!need_live(debugger, error) || !debugger_need_stop(debugger, error)) return false;
  if (debugger->stop->reason == STOP_FAULT)
    debugger_notice(debugger,
                    "The driver forgets a fault that has been resumed: the program may see cudaSuccess, with "
                    "wrong results.");
  return resume(debugger, error);
}

bool run_step(Debugger *debugger, StepKind kind, Error *error) {
  if (!need_live(debugger, error) || !debugger_need_stop(debugger, error)) return false;
  if (debugger->stop->reason == STOP_FAULT)
    return FAIL(error, "A kernel cannot be stepped after a fault; \"run\" starts the program again.");
  debugger->step = step_create(debugger, kind, error);
  if (!debugger->step) return false;
  decide(debugger);
  return true;
}

// For a target that has just been stopped from outside.
static void report_halt(Debugger *debugger, StopCause cause) {
  Error error;
  if (!run_refresh_gpu(debugger, &error))
    report_failure(debugger, &error);
  else if (cause.reason == STOP_SIGNAL || !report_fault(debugger))
    report_stop(debugger, cause);
  run_plant(debugger);
}

bool run_interrupt(Debugger *debugger, Error *error) {
  if (!need_live(debugger, error)) return false;
  if (debugger->state != RUN_RUNNING) return FAIL(error, "The program is not running.");
  const char *before = progress_set(debugger->progress, "stopping the GPU");
  const bool stopped = debugger->target->control->suspend(debugger->target, error);
  if (stopped) report_halt(debugger, (StopCause){.reason = STOP_INTERRUPT, .headline = "interrupt"});
  progress_set(debugger->progress, before);
  return stopped;
}

bool run_kill(Debugger *debugger, Error *error) {
  if (!need_live(debugger, error)) return false;
  if (!debugger->target) return FAIL(error, "The program is not running.");
  const char *before = progress_set(debugger->progress, "ending the program");
  report_exit(debugger, 0, SIGKILL, true);
  progress_set(debugger->progress, before);
  return true;
}

bool run_save_dump(Debugger *debugger, const char *path, Error *error) {
  if (debugger_is_core(debugger)) return FAIL(error, "This is a dump already.");
  if (!debugger_need_stop(debugger, error)) return false;
  if (!debugger->gpu->device_count) return FAIL(error, "The program is not using a GPU at this stop.");
  AUTO_CLOSE const int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  if (file < 0) return FAIL(error, "Cannot create %s: %s.", path, strerror(errno));
  const char *before = progress_set(debugger->progress, "writing the dump");
  const bool ok = debugger->target->control->write_dump(debugger->target, path, error);
  progress_set(debugger->progress, before);
  if (!ok) unlink(path);
  return ok;
}

int run_wake_descriptor(const Debugger *debugger) {
  return debugger->target && debugger->target->control
             ? debugger->target->control->wake_descriptor(debugger->target)
             : -1;
}

static void follow_code(Debugger *debugger) {
  const char *before = progress_set(debugger->progress, "reading GPU code");
  if (program_update(&debugger->program, debugger->target))
    breakpoints_unbind(&debugger->breakpoints, debugger->target);
  breakpoints_bind(&debugger->breakpoints, &debugger->program);
  run_plant(debugger);
  progress_set(debugger->progress, before);
}

bool run_poll(Debugger *debugger) {
  if (run_wake_descriptor(debugger) < 0) return false;
  Error error;
  const TargetEvent event = debugger->target->control->poll(debugger->target, &error);
  switch (event.kind) {
    case TARGET_QUIET: return false;
    case TARGET_NOTICE: debugger_notice(debugger, "%s", error.message); break;
    case TARGET_CODE_CHANGED: follow_code(debugger); break;
    case TARGET_EXITED: report_exit(debugger, event.exit_code, event.signal, false); break;
    case TARGET_CRASHED:
      report_halt(debugger,
                  (StopCause){.reason = STOP_SIGNAL,
                              .headline = label_format("host %s", signal_label(event.signal).text).text,
                              .signal = event.signal,
                              .remark = "A host thread has crashed; \"continue\" lets the program die."});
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
