// Commands that look at a value in every thread at once.
#include "backend/commands/handlers.h"
#include "backend/commands/output.h"
#include "backend/control/ranks.h"
#include "backend/control/search/background.h"
#include "backend/control/search/colouring.h"
#include "backend/control/search/which.h"

enum { MOST_ROWS_PRINTED = 20 };

static const char *const mode_names[COLOUR_MODE_COUNT] = {"state", "line",  "kernel",
                                                          "lanes", "which", "expression"};

static void describe_matches(const Call *call, const Matches *matches) {
  json_put(call->fields, "count", json_of_count(matches->count));
  json_put(call->fields, "unknown", json_of_count(matches->unknown));
  json_put(call->fields, "total", json_of_count(matches->total));
  json_put(call->fields, "reason", json_of_text(matches->doubt));
  json_t *list = json_put_list(call->fields, "threads");
  matches_describe(matches, call->text);
  text_add(call->text, "\n");
  for (const Match *match = matches->rows; match < matches->rows + matches->row_count; match++) {
    json_t *row = json_add_row(list);
    if (call->debugger->ranks) json_put(row, "rank", json_of_count(match->rank));
    json_put(row, "kernel", json_of_count(match->kernel));
    json_put_thread(row, match->id);
    if (match < matches->rows + MOST_ROWS_PRINTED) text_printf(call->text, "  %s\n", match->text);
  }
  if (matches->count > MOST_ROWS_PRINTED)
    text_printf(call->text, "  and %s more\n", with_commas(matches->count - MOST_ROWS_PRINTED).text);
}

static bool fail_as_cancelled(const Call *call, const Matches *matches) {
  return FAIL(call->error, "Cancelled after %s of %s threads; it was true in %s.",
              with_commas(matches->done).text, with_commas(matches->total).text,
              with_commas(matches->count).text);
}

bool handle_which(const Call *call) {
  Debugger *debugger = call->debugger;
  if (!*call->arguments) return FAIL(call->error, "Give a condition, as in \"which isnan(level)\".");
  if (!searches_begin_which(&debugger->searches, debugger->inferior, debugger->ranks, call->arguments,
                            call->error))
    return false;
  const char *before = progress_set(debugger->progress, "reading every thread");
  which_advance(debugger->searches.which, background_deadline(&debugger->searches));
  progress_set(debugger->progress, before);
  const Matches *matches = which_matches(debugger->searches.which);
  if (matches->state == SEARCH_FAILED) return FAIL(call->error, "%s", matches->doubt);
  if (matches->state == SEARCH_CANCELLED) return fail_as_cancelled(call, matches);
  if (matches->state == SEARCH_DONE) describe_matches(call, matches);
  return true;
}

static bool choose_colouring(const Call *call) {
  Debugger *debugger = call->debugger;
  Colouring *colouring = &call->debugger->searches.colouring;
  ColourMode mode = 0;
  while (mode < COLOUR_EXPRESSION && strcmp(call->arguments, mode_names[mode]) != 0) mode++;
  if (strcmp(call->arguments, "next") == 0) {
    mode = colouring_mode(colouring, debugger->inferior);
    do mode = (mode + 1) % COLOUR_MODE_COUNT;
    while (!colouring_can_use(colouring, debugger->inferior, mode));
  } else if (mode == COLOUR_EXPRESSION) {
    return colouring_set_expression(colouring, debugger->inferior, call->arguments, call->error);
  } else if (!colouring_can_use(colouring, debugger->inferior, mode)) {
    return FAIL(call->error, "No \"which\" has been answered at this stop.");
  }
  colouring_set_mode(colouring, debugger->inferior, mode);
  return true;
}

// Reads the colouring's expression, for as long as a command may.
static bool fill_colouring(const Call *call) {
  Debugger *debugger = call->debugger;
  Colouring *colouring = &call->debugger->searches.colouring;
  if (!colouring_has_work(colouring, debugger->inferior)) return true;
  const char *before = progress_set(debugger->progress, "reading every thread");
  colouring_advance(colouring, debugger->inferior, background_deadline(&debugger->searches));
  progress_set(debugger->progress, before);
  if (colouring->state == SEARCH_FAILED) return FAIL(call->error, "%s", scan_doubt(&colouring->scan));
  return colouring->state != SEARCH_CANCELLED ||
         FAIL(call->error, "Cancelled after %s of %s threads.", with_commas(colouring->scan.done).text,
              with_commas(colouring->scan.total).text);
}

static void describe_classes(const Call *call, const ColourMap *colour_map) {
  json_t *list = json_put_list(call->fields, "classes");
  // After a change on the screen, the legend gives the classes.
  const bool prints = !call->debugger->searches.may_defer || !*call->arguments;
  text_printf(call->text, prints ? "Threads\tBy %s\n" : "Coloured by %s.\n", colour_map->name);
  for (const ColourClass *colour_class = colour_map->classes + colour_map->class_count - 1;
       colour_class > colour_map->classes; colour_class--) {
    json_t *row = json_add_row(list);
    json_put(row, "label", json_of_text(colour_class->label));
    json_put(row, "threads", json_of_count(colour_class->threads));
    json_put(row, "odd", json_boolean(colour_class->is_odd));
    if (prints)
      text_printf(call->text, "%7s\t%s\n", with_commas(colour_class->threads).text, colour_class->label);
  }
  text_align_columns(call->text, 0);
}

bool handle_colour(const Call *call) {
  Debugger *debugger = call->debugger;
  Colouring *colouring = &call->debugger->searches.colouring;
  const ColourMode before = colouring_mode(colouring, debugger->inferior);
  if (*call->arguments && !choose_colouring(call)) return false;
  if (!fill_colouring(call)) {
    // A mistake should not leave the maps full of question marks.
    if (colouring->state == SEARCH_FAILED)
      colouring_withdraw_expression(colouring, debugger->inferior, before);
    return false;
  }
  const char *name = colouring->mode == COLOUR_EXPRESSION ? colouring->text : mode_names[colouring->mode];
  json_put(call->fields, "by", json_of_text(name));
  if (debugger->inferior->state == RUN_STOPPED)
    describe_classes(call, colouring_map(colouring, debugger->inferior));
  else
    text_printf(call->text, "The next stop is coloured by %s.\n", name);
  return true;
}

static bool await_first_match(const Call *call) {
  Debugger *debugger = call->debugger;
  if (colouring_mode(&debugger->searches.colouring, debugger->inferior) != COLOUR_WHICH) return true;
  const char *before = progress_set(debugger->progress, "reading every thread");
  const bool ok = background_await_match(&debugger->searches, debugger->inferior);
  progress_set(debugger->progress, before);
  return ok || fail_as_cancelled(call, which_matches(debugger->searches.which));
}

bool handle_odd(const Call *call) {
  Debugger *debugger = call->debugger;
  if (!inferior_need_stop(debugger->inferior, call->error) || !await_first_match(call) ||
      !fill_colouring(call))
    return false;
  const ColourClass *colour_class = debugger_focus_next_odd(debugger);
  const ColourMap *colour_map = debugger->searches.colouring.colour_map;
  json_put(call->fields, "class", json_of_text(colour_class ? colour_class->label : NULL));
  json_put(call->fields, "threads", json_of_count(colour_class ? colour_class->threads : 0));
  json_put(call->fields, "block", colour_class ? json_of_dim3(debugger->inferior->focus.block) : json_null());
  json_put(call->fields, "thread",
           colour_class ? json_of_dim3(debugger->inferior->focus.thread) : json_null());
  if (!colour_class) {
    text_printf(call->text, "No thread stands out by %s%s.\n", colour_map->name,
                background_has_work(&debugger->searches, debugger->inferior) ? " so far" : "");
    return true;
  }
  text_add(call->text, "Focus: ");
  text_add_rank(call->text, debugger);
  text_add_thread(call->text, gpu_state_grid(colour_map->gpu, debugger->inferior->focus),
                  debugger->inferior->focus);
  text_printf(call->text, "; %s: %s, ", colour_map->name, colour_class->label);
  if (colour_class->threads == 1)
    text_add(call->text, "the only such thread");
  else
    text_printf(call->text, "one of %s threads", with_commas(colour_class->threads).text);
  text_add(call->text, debugger->ranks ? " in this rank\n" : "\n");
  return true;
}
