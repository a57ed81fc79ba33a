#include "backend/control/run/end_report.h"

#include <signal.h>

#include "backend/control/breakpoints/printing.h"
#include "backend/control/checks/conditions.h"
#include "backend/control/checks/coverage.h"
#include "backend/control/stop_report.h"
#include "backend/doctor/diagnosis.h"

static void explain_missed_breakpoint(const Breakpoint *breakpoint, Text *remark) {
  const bool was_bound = breakpoint->had_gpu_code || breakpoint->host_function;
  AUTO_FREE char *reason = !was_bound && breakpoint->enabled ? breakpoint_pending_reason(breakpoint) : NULL;
  if (breakpoint->is_destination && reason)
    text_printf(remark, "It never came to %s: %s. ", breakpoint->text, reason);
  else if (breakpoint->is_destination)
    text_printf(remark, "It never came to %s. ", breakpoint->text);
  else if (!breakpoint->id)
    text_add(remark, "It launched no kernel. ");
  else if (reason)
    text_printf(remark, "Breakpoint %u was never set: %s. ", breakpoint->id, reason);
  else if (breakpoint->passed && breakpoint->hits == breakpoint->hits_at_start)
    text_printf(remark, "Breakpoint %u was reached by %s warp%s, but its condition never held. ",
                breakpoint->id, with_commas(breakpoint->arrivals).text, plural(breakpoint->arrivals));
  if (breakpoint->id && breakpoint->unseen_blocks)
    text_printf(remark, "%s block%s ran while the driver had breakpoint %u lifted, and may have passed it. ",
                with_commas(breakpoint->unseen_blocks).text, plural(breakpoint->unseen_blocks),
                breakpoint->id);
}

// A program that runs past its breakpoints to the end looks like a debugger that has missed them. So the end
// says what became of each that never stopped it, and of the launches that failed.
static void explain_missed_stops(Inferior *inferior, Text *remark) {
  uint64_t other_failures = 0;
  VEC_EACH (call, inferior->api_errors.calls) {
    if (!call->is_launch) {
      other_failures += call->count;
      continue;
    }
    AUTO_FREE char *text = failed_call_text(call);
    text_printf(remark, "%s ", text);
  }
  VEC_EACH (breakpoint, inferior->breakpoints->list) {
    if (breakpoint->check.kind)
      check_add_verdict(inferior, breakpoint, remark);
    else
      explain_missed_breakpoint(breakpoint, remark);
  }
  if (other_failures)
    text_printf(remark, "%s CUDA call%s failed; see \"info cuda errors\". ", with_commas(other_failures).text,
                plural(other_failures));
}

static void explain_failed_start(const Inferior *inferior, Text *remark) {
  text_printf(remark, "The program ran with no GPU debugging. %s", inferior->target->failure);
  if (inferior->presentation->omits_diagnosis) return;
  AUTO_FREE char *diagnosis = diagnose_failed_start();
  text_printf(remark, " %s", diagnosis);
}

static void record_end(Inferior *inferior, StopCause cause) {
  stop_begin(inferior, &cause);
  Breakpoint *hidden = breakpoints_find(inferior->breakpoints, 0);
  if (hidden) breakpoints_remove(inferior->breakpoints, hidden);
  inferior_drop_target(inferior);
  inferior->state = RUN_EXITED;
}

void report_exit(Inferior *inferior, int exit_code, int signal) {
  if (inferior->vacancies.is_unguarded)
    breakpoints_note_unseen_blocks(inferior->breakpoints, vacancies_blocks_to_come(&inferior->vacancies));
  print_captured_lines(inferior);
  conditions_credit(inferior);
  AUTO_FREE Text remark = {0};
  if (inferior->past_fault) text_printf(&remark, "%s ", inferior->past_fault);
  const bool has_failed = inferior->target->failure != NULL;
  if (has_failed)
    explain_failed_start(inferior, &remark);
  else
    explain_missed_stops(inferior, &remark);
  record_end(inferior, (StopCause){.kind = ENDED_BY_EXIT,
                                   .remark = remark.length ? trim(remark.data) : NULL,
                                   .failed = has_failed,
                                   .exit_code = exit_code,
                                   .signal = signal});
}

void report_kill(Inferior *inferior) {
  record_end(inferior, (StopCause){.kind = ENDED_BY_KILL, .signal = SIGKILL});
}

void report_detach(Inferior *inferior, const char *remark, bool failed) {
  record_end(inferior, (StopCause){.kind = ENDED_BY_DETACH,
                                   .remark = remark,
                                   .failed = failed,
                                   .process = target_pid(inferior->target)});
}
