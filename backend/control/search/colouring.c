#include "backend/control/search/colouring.h"

#include "backend/control/ranks.h"
#include "backend/control/search/which.h"

Colouring *colouring_of(Debugger *debugger) {
  if (!debugger->colouring) debugger->colouring = xcalloc(1, sizeof *debugger->colouring);
  Colouring *colouring = debugger->colouring;
  if (colouring->mode == COLOUR_WHICH && !colouring_can_use(debugger, COLOUR_WHICH))
    colouring->mode = colouring->mode_before_which;
  return colouring;
}

static void forget_map(Colouring *colouring) {
  if (colouring->colour_map) arena_release(colouring->colour_map->arena);
  colouring->colour_map = NULL;
}

void colouring_destroy(Colouring *colouring) {
  if (!colouring) return;
  forget_map(colouring);
  scan_deinit(&colouring->scan);
  arena_release(colouring->arena);
  free(colouring);
}

bool colouring_can_use(Debugger *debugger, ColourMode mode) {
  const Which *which = debugger->which;
  if (mode == COLOUR_WHICH)
    return which && which->epoch == debugger_epoch(debugger) && which->state != SEARCH_FAILED;
  return mode != COLOUR_EXPRESSION || (debugger->colouring && debugger->colouring->expression);
}

void colouring_set_mode(Debugger *debugger, ColourMode mode) {
  Colouring *colouring = colouring_of(debugger);
  forget_map(colouring);
  if (colouring->mode != COLOUR_WHICH) colouring->mode_before_which = colouring->mode;
  colouring->mode = mode;
  colouring->has_jumped = false;
  if (mode == COLOUR_EXPRESSION && colouring->state == SEARCH_CANCELLED) colouring->state = SEARCH_GOING;
}

bool colouring_set_expression(Debugger *debugger, const char *text, Error *error) {
  Colouring *colouring = colouring_of(debugger);
  AUTO_ARENA Arena *arena = arena_create();
  const Expression *expression = scan_parse(arena, text, error);
  if (!expression) return false;
  scan_deinit(&colouring->scan);
  arena_release(colouring->arena);
  colouring->arena = arena_retain(arena);
  colouring->text = arena_strdup(arena, text);
  colouring->expression = expression;
  colouring_set_mode(debugger, COLOUR_EXPRESSION);
  return true;
}

void colouring_withdraw_expression(Debugger *debugger, ColourMode mode) {
  Colouring *colouring = colouring_of(debugger);
  scan_deinit(&colouring->scan);
  colouring->expression = NULL;
  colouring->mode = COLOUR_STATE;
  colouring_set_mode(debugger, colouring_can_use(debugger, mode) ? mode : COLOUR_STATE);
}

bool colouring_has_work(Debugger *debugger) {
  Colouring *colouring = colouring_of(debugger);
  if (colouring->mode != COLOUR_EXPRESSION || debugger->state != RUN_STOPPED) return false;
  if (!colouring->scan.expression || colouring->scan_epoch != debugger_epoch(debugger) ||
      colouring->scan_stop != debugger->stop_serial) {
    forget_map(colouring);
    scan_deinit(&colouring->scan);
    scan_init(&colouring->scan, colouring->expression, SCAN_VALUE, debugger->survey);
    colouring->scan_epoch = debugger_epoch(debugger);
    colouring->scan_stop = debugger->stop_serial;
    colouring->state = SEARCH_GOING;
  }
  return colouring->state == SEARCH_GOING;
}

void colouring_advance(Debugger *debugger, int64_t deadline_ms) {
  Colouring *colouring = colouring_of(debugger);
  Scan *scan = &colouring->scan;
  scan_advance(scan, debugger_inspector(debugger), debugger->progress, deadline_ms);
  if (scan_is_done(scan))
    colouring->state = scan->total && scan->invalid_count == scan->total ? SEARCH_FAILED : SEARCH_DONE;
  else if (progress_cancelled(debugger->progress))
    colouring->state = SEARCH_CANCELLED;
}

static const ColourMap *map_places(Debugger *debugger, ColourMode mode) {
  static const char *const names[] = {"state", "line", "kernel", "active lanes"};
  AUTO_SAMPLES Samples samples = {0};
  if (mode == COLOUR_KERNEL)
    samples_of_kernels(&samples, debugger->survey);
  else if (mode == COLOUR_LANES)
    samples_of_active_lanes(&samples, debugger->survey->gpu);
  else
    samples_of_lines(&samples, debugger->survey, &debugger->program, mode == COLOUR_STATE);
  return colour_map_create(&samples, names[MIN(mode, COLOUR_LANES)]);
}

// NULL in the modes that read nothing from the GPU.
static const Scan *scan_in_use(Debugger *debugger) {
  const Colouring *colouring = debugger->colouring;
  if (colouring->mode == COLOUR_WHICH) return &debugger->which->scans[ranks_focus(debugger)];
  return colouring->mode == COLOUR_EXPRESSION ? &colouring->scan : NULL;
}

static bool same_basis(MapBasis a, MapBasis b) {
  return a.mode == b.mode && a.stop_serial == b.stop_serial && a.threads_read == b.threads_read;
}

static const ColourMap *make_map(Debugger *debugger, const Scan *scan) {
  const Colouring *colouring = debugger->colouring;
  if (!scan) return map_places(debugger, colouring->mode);
  return colour_map_create(&scan->samples,
                           colouring->mode == COLOUR_WHICH ? debugger->which->text : colouring->text);
}

const ColourMap *colouring_map(Debugger *debugger) {
  Colouring *colouring = colouring_of(debugger);
  colouring_has_work(debugger);
  const Scan *scan = scan_in_use(debugger);
  const MapBasis basis = {
      .mode = colouring->mode, .stop_serial = debugger->stop_serial, .threads_read = scan ? scan->done : 0};
  if (!debugger->survey || !same_basis(basis, colouring->basis)) forget_map(colouring);
  colouring->basis = basis;
  if (!colouring->colour_map && debugger->survey && debugger->state == RUN_STOPPED)
    colouring->colour_map = make_map(debugger, scan);
  return colouring->colour_map;
}

// A search's answers come before its unknown threads, which are visited only if there is no answer.
static Thread next_odd(Debugger *debugger, bool goes_on) {
  const ColourMap *colour_map = colouring_map(debugger);
  if (!colour_map) return (Thread){0};
  const Thread next = colour_map_next_odd(
      colour_map, goes_on ? gpu_state_find(colour_map->gpu, debugger->focus) : (Thread){0});
  const bool wants_true = debugger->colouring->mode == COLOUR_WHICH && which_matches(debugger)->count;
  return !wants_true || colour_map->classes[colour_map_class(colour_map, next)].kind == CLASS_TRUE
             ? next
             : (Thread){0};
}

static Thread start_over(Debugger *debugger) {
  const size_t count = ranks_count(debugger);
  for (size_t step = 1; debugger->colouring->mode == COLOUR_WHICH && step <= count; step++) {
    const size_t at = (ranks_focus(debugger) + step) % count;
    if (!debugger->which->scans[at].true_count) continue;
    ranks_switch(debugger, at);
    break;
  }
  return next_odd(debugger, false);
}

const ColourClass *colouring_focus_next_odd(Debugger *debugger) {
  Colouring *colouring = colouring_of(debugger);
  Thread next =
      next_odd(debugger, colouring->has_jumped && thread_id_equal(colouring->jumped_to, debugger->focus));
  if (!next.warp) next = start_over(debugger);
  const ColourMap *colour_map = colouring->colour_map;
  if (!next.warp || !colour_map) return NULL;
  colouring->has_jumped = true;
  colouring->jumped_to = thread_id(next);
  debugger_set_focus(debugger, colouring->jumped_to);
  return &colour_map->classes[colour_map_class(colour_map, next)];
}
