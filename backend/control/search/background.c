#include "backend/control/search/background.h"

// The longest that a key waits for a scan.
enum { SLICE_MS = 10, FIRST_SLICE_MS = 50 };

void searches_deinit(Searches *searches) {
  colouring_deinit(&searches->colouring);
  which_destroy(searches->which);
}

bool searches_begin_which(Searches *searches, Inferior *inferior, Ranks *ranks, const char *text,
                          Error *error) {
  Which *which = which_create(inferior, ranks, text, error);
  if (!which) return false;
  which_destroy(searches->which);
  searches->which = which;
  searches->which_serial++;
  searches->colouring.which = which;
  colouring_set_mode(&searches->colouring, inferior, COLOUR_WHICH);
  return true;
}

static bool is_searching(const Searches *searches) {
  return searches->which && searches->which->state == SEARCH_GOING;
}

bool background_has_work(Searches *searches, const Inferior *inferior) {
  if (is_searching(searches) && searches->which->epoch != inferior_epoch(inferior))
    which_cancel(searches->which);
  return is_searching(searches) || colouring_has_work(&searches->colouring, inferior);
}

static void report_search(Searches *searches, Inferior *inferior) {
  const Matches *matches = which_matches(searches->which);
  Text text = {0};
  if (matches->state == SEARCH_FAILED) {
    inferior_notice(inferior, "%s", matches->doubt);
    return;
  }
  matches_describe(matches, &text);
  VEC_PUSH(inferior->presentation->log, text_take(&text));
}

bool background_work(Searches *searches, Inferior *inferior) {
  if (is_searching(searches)) {
    which_advance(searches->which, now_ms() + SLICE_MS);
    if (!is_searching(searches)) report_search(searches, inferior);
    return !is_searching(searches);
  }
  Colouring *colouring = &searches->colouring;
  colouring_advance(colouring, inferior, now_ms() + SLICE_MS);
  if (colouring->state == SEARCH_FAILED)
    inferior_notice(inferior, "Cannot colour by %s. %s", colouring->text, scan_doubt(&colouring->scan));
  return colouring->state != SEARCH_GOING;
}

bool background_await_match(Searches *searches, Inferior *inferior) {
  while (background_has_work(searches, inferior) && is_searching(searches) &&
         !which_matches(searches->which)->count) {
    background_work(searches, inferior);
    if (searches->which->state == SEARCH_CANCELLED) return false;
  }
  return true;
}

bool background_cancel(Searches *searches, Inferior *inferior) {
  const bool had_work = background_has_work(searches, inferior);
  if (is_searching(searches)) {
    which_cancel(searches->which);
    report_search(searches, inferior);
  }
  if (colouring_has_work(&searches->colouring, inferior)) searches->colouring.state = SEARCH_CANCELLED;
  return had_work;
}

int64_t background_deadline(const Searches *searches) {
  return searches->may_defer ? now_ms() + FIRST_SLICE_MS : INT64_MAX;
}
