#include "backend/session/story.h"

#include "backend/control/explain.h"
#include "backend/control/focus.h"

// The user has not chosen the place, as they do with a breakpoint or a step.
static bool has_come_unbidden(const Inferior *inferior) {
  const StopReason reason = inferior->stop->reason;
  return inferior->is_core || reason == STOP_FAULT || reason == STOP_CATCH || reason == STOP_WATCH ||
         reason == STOP_INTERRUPT || reason == STOP_SIGNAL;
}

static bool needs_explaining(const Inferior *inferior) {
  if (inferior->conclusion) return inferior->conclusion->is_cut_short;
  const StopKind kind = inferior->stop->kind;
  return inferior->is_core || kind == STOPPED_BY_INTERRUPT || kind == STOPPED_BY_ATTACH;
}

void story_begin(Inferior *inferior) {
  if (inferior->state != RUN_STOPPED || inferior->tells_story) return;
  inferior->tells_story = true;
  if (!has_come_unbidden(inferior)) return;
  // After a fault whose warp has gone, the source has been sent to the fault, and must stay there.
  if (inferior->stop->has_thread) inferior_select_own_frame(inferior);
  inferior->owes_conclusion = needs_explaining(inferior);
  // A dump that may be of a hang would otherwise open on one thread, and then jump to another.
  const bool may_be_of_hang = inferior->is_core && inferior->stop->reason == STOP_INTERRUPT;
  if (inferior->owes_conclusion && may_be_of_hang) story_explain(inferior);
}

void story_explain(Inferior *inferior) {
  const Stop *stop = inferior->stop;
  const bool has_focus_stayed = stop->has_thread && !inferior->host_thread &&
                                thread_id_equal(stop->thread, inferior->focus) &&
                                inferior_is_in_own_frame(inferior);
  explain_unasked(inferior);
  if (inferior->conclusion && has_focus_stayed)
    explain_focus_culprit(inferior, inferior->conclusion->answer->rows);
}

bool story_cancel(Inferior *inferior) {
  // A second Ctrl-c, from someone who was in a hurry to stop the program, is not meant for this.
  if (!inferior->owes_conclusion || !inferior->is_core) return false;
  inferior->owes_conclusion = false;
  return true;
}

static bool frame_has_line(Inferior *inferior) {
  AUTO_FOCUSED Focused focused = {0};
  Error ignored;
  return focused_open(&focused, inferior, &ignored) && context_frame(&focused.context)->place.line;
}

void story_follow_focus(Inferior *inferior, bool was_in_own_frame) {
  if (was_in_own_frame || !frame_has_line(inferior)) inferior_select_own_frame(inferior);
}
