#include "backend/control/run/events.h"

#include "backend/control/breakpoints/host_hits.h"
#include "backend/control/breakpoints/printing.h"
#include "backend/control/checks/consultation.h"
#include "backend/control/run/decision.h"
#include "backend/control/run/end_report.h"
#include "backend/control/run/refresh.h"
#include "backend/control/step/host_step.h"

int run_wake_descriptor(const Inferior *inferior) {
  if (!inferior->target || inferior->is_core) return -1;
  return inferior->target->control->wake_descriptor(inferior->target);
}

static void follow_api_error(Inferior *inferior, const TargetEvent *event) {
  const char *function = event->api_error.function;
  if (function && strstr(function, "Launch") && host_step_give_up_launch(inferior, event->thread))
    run_plant(inferior);
  const FailedCall *call =
      api_errors_add(&inferior->api_errors, &inferior->host, event->thread, event->api_error);
  if (!call) return;
  Presentation *presentation = inferior->presentation;
  Strings *lines = call->is_launch ? &presentation->notices : &presentation->log;
  VEC_PUSH(*lines, failed_call_text(call));
}

static void follow_host_breakpoint(Inferior *inferior, const TargetEvent *event) {
  const HostHit hit = host_hit_find(inferior, event);
  Error error;
  if (!run_refresh_gpu(inferior, &error)) {
    run_report_failure(inferior, &error);
  } else if (report_fault(inferior) || (!hit.breakpoint && host_step_follow_trap(inferior, event->thread))) {
    run_plant(inferior);
  } else if (hit.breakpoint) {
    report_host_breakpoint(
        inferior, hit.breakpoint,
        (StopCause){.host_thread = event->thread, .frame = hit.frame, .remark = hit.doubt});
    run_plant(inferior);
  } else {
    // The GPU may have trapped meanwhile.
    run_decide(inferior);
  }
  free(hit.doubt);
}

static void follow_fault(Inferior *inferior) {
  run_report_halt(inferior,
                  (StopCause){.kind = STOPPED_BY_HIDDEN_FAULT,
                              .remark = "The driver says that the GPU has faulted, but shows no fault."});
}

// The driver would forget a fault of the process that is left, so that one is told first.
static void follow_fault_elsewhere(Inferior *inferior) {
  Target *target = inferior->target;
  Error error;
  if (run_refresh_gpu(inferior, &error) && report_fault(inferior)) return;
  arrivals_clear(&inferior->arrivals);
  host_view_forget(&inferior->host);
  recording_forget(&inferior->recording);
  if (breakpoints_lift(inferior->breakpoints, target, &error) &&
      target->process->turn_to_fault(target, &error))
    follow_fault(inferior);
  else
    run_report_failure(inferior, &error);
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
    case TARGET_HOST_CODE_CHANGED: run_plant_in_new_code(inferior, event.process); break;
    case TARGET_CONSULTED:
      checks_answer(inferior, &event.consultation);
      run_plant(inferior);
      break;
    case TARGET_PRINTED: print_captured_lines(inferior); break;
    case TARGET_API_ERROR: follow_api_error(inferior, &event); break;
    case TARGET_HOST_BREAKPOINT: follow_host_breakpoint(inferior, &event); break;
    case TARGET_EXITED: report_exit(inferior, event.exit_code, event.signal); break;
    case TARGET_FAULTED: follow_fault(inferior); break;
    case TARGET_FAULTED_ELSEWHERE: follow_fault_elsewhere(inferior); break;
    case TARGET_CRASHED:
      run_report_halt(
          inferior,
          (StopCause){.kind = STOPPED_BY_HOST_CRASH, .signal = event.signal, .host_thread = event.thread});
      break;
    case TARGET_STOPPED:
      if (run_refresh_gpu(inferior, &error))
        run_decide(inferior);
      else
        run_report_failure(inferior, &error);
      break;
  }
  return true;
}
