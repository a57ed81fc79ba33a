#include "backend/control/search/background.h"

#include "backend/control/search/colouring.h"
#include "backend/control/search/which.h"

// The longest that a key waits for a scan.
enum { SLICE_MS = 10, FIRST_SLICE_MS = 50 };

static bool is_searching(const Debugger *debugger) {
  return debugger->which && debugger->which->state == SEARCH_GOING;
}

bool background_has_work(Debugger *debugger) {
  if (is_searching(debugger) && debugger->which->epoch != debugger_epoch(debugger))
    which_cancel(debugger->which);
  return is_searching(debugger) || colouring_has_work(debugger);
}

static void report_search(Debugger *debugger) {
  const Matches *matches = which_matches(debugger);
  Text text = {0};
  if (matches->state == SEARCH_FAILED) {
    debugger_notice(debugger, "%s", matches->doubt);
    return;
  }
  matches_describe(matches, &text);
  VEC_PUSH(debugger->log, text_take(&text));
}

bool background_work(Debugger *debugger) {
  if (is_searching(debugger)) {
    which_advance(debugger, now_ms() + SLICE_MS);
    if (!is_searching(debugger)) report_search(debugger);
    return !is_searching(debugger);
  }
  const Colouring *colouring = colouring_of(debugger);
  colouring_advance(debugger, now_ms() + SLICE_MS);
  if (colouring->state == SEARCH_FAILED)
    debugger_notice(debugger, "Cannot colour by %s. %s", colouring->text, scan_doubt(&colouring->scan));
  return colouring->state != SEARCH_GOING;
}

bool background_await_match(Debugger *debugger) {
  while (background_has_work(debugger) && is_searching(debugger) && !which_matches(debugger)->count) {
    background_work(debugger);
    if (debugger->which->state == SEARCH_CANCELLED) return false;
  }
  return true;
}

bool background_cancel(Debugger *debugger) {
  const bool had_work = background_has_work(debugger);
  if (is_searching(debugger)) {
    which_cancel(debugger->which);
    report_search(debugger);
  }
  if (colouring_has_work(debugger)) debugger->colouring->state = SEARCH_CANCELLED;
  return had_work;
}

int64_t background_deadline(const Debugger *debugger) {
  return debugger->may_defer ? now_ms() + FIRST_SLICE_MS : INT64_MAX;
}
