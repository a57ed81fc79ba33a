#include "backend/control/breakpoints/printing.h"

#include "backend/control/checks/conditions.h"
#include "backend/values/condition.h"

// A value that cannot be worked out leaves the reason in its place, and the line goes on.
static void print_for_thread(const Printout *printout, ThreadEvaluator *evaluator, Thread thread,
                             Text *text) {
  for (size_t at = 0; at < printout->count; at++) {
    const PrintField *field = &printout->fields[at];
    Value value;
    Error error;
    text_add(text, field->before);
    evaluator->expression = field->expression;
    if (thread_evaluator_evaluate(evaluator, thread, &value, &error) != EVALUATED ||
        !conversion_apply(&field->conversion, &evaluator->context, value, text, &error))
      text_printf(text, "<%s>", error.message);
  }
  text_add(text, printout->after);
}

// Returns whether any lane has met the condition. One in which it cannot be tested prints, with the reason.
static bool print_for_warp(Inferior *inferior, const Breakpoint *breakpoint, const Arrival *arrival,
                           Text *text) {
  const Thread any = arrival_find(arrival, inferior->gpu);
  if (!any.warp) return false;
  AUTO_THREAD_EVALUATOR ThreadEvaluator evaluator =
      thread_evaluator_for(inferior_inspector(inferior), NULL, SEARCH_INLINED);
  bool is_met = false;
  EACH_LANE (lane, arrival->lanes) {
    const Thread thread = {.grid = any.grid, .warp = any.warp, .lane = lane};
    Error doubt;
    evaluator.expression = breakpoint->condition;
    const Truth truth = breakpoint->condition ? thread_evaluator_test(&evaluator, thread, &doubt) : IS_TRUE;
    if (truth == IS_FALSE) continue;
    if (truth == IS_UNKNOWN) text_printf(text, "<The condition could not be tested. %s> ", doubt.message);
    print_for_thread(breakpoint->printout, &evaluator, thread, text);
    is_met = true;
  }
  return is_met;
}

static void serve_queue(Inferior *inferior, Breakpoint *breakpoint) {
  ArrivalQueue *queue = &breakpoint->waiting;
  size_t served = 0;
  for (; served < queue->count && !progress_cancelled(inferior->progress); served++) {
    AUTO_FREE Text lines = {0};
    if (!print_for_warp(inferior, breakpoint, &queue->items[served], &lines)) {
      breakpoint->passed++;
    } else if (!breakpoint_ignores_hit(breakpoint)) {
      breakpoint->hits++;
      text_add(&inferior->presentation->printed, text_string(&lines));
    }
  }
  queue->count -= served;
  if (served) memmove(queue->items, queue->items + served, queue->count * sizeof *queue->items);
}

void print_for_queued_warps(Inferior *inferior) {
  VEC_EACH (breakpoint, inferior->breakpoints->list)
    if (breakpoint->printout) serve_queue(inferior, breakpoint);
}

static uint32_t gate_of(const CapturedLine *line) {
  return *line->words & (uint32_t)low_bits(LINE_LENGTH_SHIFT);
}

// The lanes of a warp take their lines together, so a hit begins where another warp's do, or its own again.
static void print_lines_of(Inferior *inferior, const ConditionSite *site, const CapturedLine *first,
                           const CapturedLine *end) {
  Breakpoint *breakpoint = condition_owner(inferior, site);
  const Code code = program_locate(&inferior->program, site->pc);
  if (!breakpoint || !code.function) return;
  Playback playback;
  playback_init(&playback, code, &site->capture);
  Inspector inspector = inferior_inspector(inferior);
  inspector.target = &playback.target;
  AUTO_THREAD_EVALUATOR ThreadEvaluator evaluator = thread_evaluator_for(inspector, NULL, SEARCH_INLINED);
  for (const CapturedLine *line = first; line < end; line++) {
    const Warp before = playback.warp;
    const Thread thread = playback_line(&playback, line);
    if (!thread.warp) continue;
    breakpoint->hits += line == first || !dim3_equal(before.block, playback.warp.block) ||
                        before.first_thread != playback.warp.first_thread ||
                        before.active >= playback.warp.active;
    print_for_thread(breakpoint->printout, &evaluator, thread, &inferior->presentation->printed);
  }
}

void print_captured_lines(Inferior *inferior) {
  if (!inferior->target->checks) return;
  AUTO_FREE CapturedLines lines = inferior->target->checks->take_lines(inferior->target);
  for (size_t first = 0, end = 0; first < lines.count; first = end) {
    const uint32_t gate = gate_of(&lines.items[first]);
    while (end < lines.count && gate_of(&lines.items[end]) == gate) end++;
    VEC_EACH (site, inferior->checking.conditions.sites)
      if (site->gate == gate && site->state == CONDITION_PATCHED && site->capture.count)
        print_lines_of(inferior, site, lines.items + first, lines.items + end);
  }
}
