#include "backend/control/explain.h"

#include "backend/analysis/explain/fault.h"
#include "backend/analysis/explain/hang.h"
#include "backend/analysis/threads/sanitizer_dump.h"
#include "backend/control/ranks.h"
#include "backend/control/run/run_control.h"

enum { MOMENTS = 3, MOMENT_MS = 100 };

void explain_show(Debugger *debugger, const Draft *draft, const char *title) {
  debugger_set_answer(debugger, draft_answer(draft, title));
}

static bool stands_at_breakpoint(const Debugger *debugger) {
  return debugger->stop->reason == STOP_BREAKPOINT || debugger->stop->reason == STOP_STEP;
}

static bool can_watch(const Debugger *debugger) {
  return !debugger->is_core && debugger->state == RUN_STOPPED && debugger->stop->reason == STOP_INTERRUPT &&
         debugger->gpu->warp_count;
}

static void look(Debugger *debugger, ProgressSamples *samples) {
  AUTO_CODE_ANALYSIS CodeAnalysis analysis = debugger_analysis(debugger);
  progress_samples_add(samples, &analysis, debugger->gpu);
}

static bool watch(Debugger *debugger, ProgressSamples *samples, Error *error) {
  if (can_watch(debugger)) look(debugger, samples);
  for (int moment = 0; moment < MOMENTS && can_watch(debugger); moment++) {
    if (!run_for_a_moment(debugger, MOMENT_MS, error)) return false;
    if (progress_cancelled(debugger->progress)) return FAIL(error, "Cancelled.");
    if (debugger->state == RUN_STOPPED) look(debugger, samples);
  }
  return true;
}

static void explain_stillness(Debugger *debugger, const ProgressSamples *samples, Effort effort,
                              Draft *draft) {
  AUTO_CODE_ANALYSIS CodeAnalysis analysis = debugger_analysis(debugger);
  if (debugger->state == RUN_EXITED) {
    draft_add(draft, (AnswerRow){0}, "The program was not stuck: it has ended while gputui watched.");
  } else if (explain_faults(&analysis, debugger->gpu, &debugger->sources, effort, draft)) {
    draft_add(draft, (AnswerRow){0}, "Overruns and races that raise no fault need Compute Sanitizer.");
  } else if (debugger->past_fault && !debugger->gpu->warp_count) {
    draft->kind = TROUBLE_FAULT;
    draft->is_certain = debugger->past_fault_is_certain;
    draft_add(draft, (AnswerRow){0}, debugger->past_fault);
  } else if (debugger->is_core && sanitizer_is_possible(&debugger->program, debugger->gpu)) {
    draft_add(draft, (AnswerRow){0},
              "The dump shows no fault: every warp in it is stopped at an access to memory, as by a "
              "breakpoint or a "
              "step. If Compute Sanitizer wrote it, that is the access which it caught.");
  } else if (stands_at_breakpoint(debugger)) {
    draft_add(draft, (AnswerRow){0},
              "Nothing has faulted. The GPU was stopped by a breakpoint or a step, so whoever waits is "
              "waiting for that. Races, and overruns that do not fault, need Compute Sanitizer.");
  } else {
    explain_hang(&analysis, debugger->gpu, samples, &debugger->sources, draft);
  }
}

bool explain_stop(Debugger *debugger, Effort effort, Draft *draft, Error *error) {
  if (debugger->state == RUN_RUNNING && !run_interrupt(debugger, error)) return false;
  if (!debugger_need_stop(debugger, error)) return false;
  const char *before = progress_set(debugger->progress, "explaining");
  ProgressSamples samples = {0};
  const bool ok = watch(debugger, &samples, error);
  if (ok) explain_stillness(debugger, &samples, effort, draft);
  if (ok && debugger->ranks)
    draft_add(draft, (AnswerRow){0},
              arena_format(draft->arena, "That is rank %u; \"rank apply all explain\" covers every rank.",
                           debugger->ranks->open.items[ranks_focus(debugger)].number));
  VEC_FREE(samples.still);
  progress_set(debugger->progress, before);
  if (!ok || (progress_cancelled(debugger->progress) && !FAIL(error, "Cancelled."))) return false;
  if (draft->rows.items->has_thread) {
    debugger->frame = 0;
    debugger_set_focus(debugger, draft->rows.items->thread);
    debugger_select_own_frame(debugger);
  }
  explain_show(debugger, draft, draft->kind == TROUBLE_FAULT ? "fault" : draft->kind ? "hang" : "");
  return true;
}
