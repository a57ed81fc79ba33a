#include "backend/control/search/colouring.h"

#include "backend/control/focus.h"

ColourMode colouring_mode(Colouring *colouring, const Inferior *inferior) {
  if (colouring->mode == COLOUR_WHICH && !colouring_can_use(colouring, inferior, COLOUR_WHICH))
    colouring->mode = colouring->mode_before_which;
  return colouring->mode;
}

static void forget_map(Colouring *colouring) {
  if (colouring->colour_map) arena_release(colouring->colour_map->arena);
  colouring->colour_map = NULL;
}

void colouring_deinit(Colouring *colouring) {
  forget_map(colouring);
  scan_deinit(&colouring->scan);
  arena_release(colouring->arena);
}

bool colouring_can_use(const Colouring *colouring, const Inferior *inferior, ColourMode mode) {
  const Which *which = colouring->which;
  if (mode == COLOUR_WHICH)
    return which && which->epoch == inferior_epoch(inferior) && which->state != SEARCH_FAILED;
  return mode != COLOUR_EXPRESSION || colouring->expression;
}

void colouring_set_mode(Colouring *colouring, const Inferior *inferior, ColourMode mode) {
  forget_map(colouring);
  if (colouring_mode(colouring, inferior) != COLOUR_WHICH) colouring->mode_before_which = colouring->mode;
  colouring->mode = mode;
  colouring->has_jumped = false;
  if (mode == COLOUR_EXPRESSION && colouring->state == SEARCH_CANCELLED) colouring->state = SEARCH_GOING;
}

bool colouring_set_expression(Colouring *colouring, const Inferior *inferior, const char *text,
                              Error *error) {
  AUTO_ARENA Arena *arena = arena_create();
  const Expression *expression = scan_parse(arena, text, error);
  if (!expression) return false;
  scan_deinit(&colouring->scan);
  arena_release(colouring->arena);
  colouring->arena = arena_retain(arena);
  colouring->text = arena_strdup(arena, text);
  colouring->expression = expression;
  colouring_set_mode(colouring, inferior, COLOUR_EXPRESSION);
  return true;
}

void colouring_withdraw_expression(Colouring *colouring, const Inferior *inferior, ColourMode mode) {
  scan_deinit(&colouring->scan);
  colouring->expression = NULL;
  colouring->mode = COLOUR_STATE;
  colouring_set_mode(colouring, inferior, colouring_can_use(colouring, inferior, mode) ? mode : COLOUR_STATE);
}

bool colouring_has_work(Colouring *colouring, const Inferior *inferior) {
  if (colouring_mode(colouring, inferior) != COLOUR_EXPRESSION || inferior->state != RUN_STOPPED)
    return false;
  if (!colouring->scan.expression || colouring->scan_epoch != inferior_epoch(inferior) ||
      colouring->scan_stop != inferior->presentation->stop_serial) {
    forget_map(colouring);
    scan_deinit(&colouring->scan);
    scan_init(&colouring->scan, colouring->expression, SCAN_VALUE, inferior->survey);
    colouring->scan_epoch = inferior_epoch(inferior);
    colouring->scan_stop = inferior->presentation->stop_serial;
    colouring->state = SEARCH_GOING;
  }
  return colouring->state == SEARCH_GOING;
}

void colouring_advance(Colouring *colouring, Inferior *inferior, int64_t deadline_ms) {
  Scan *scan = &colouring->scan;
  scan_advance(scan, inferior_inspector(inferior), inferior->progress, deadline_ms);
  if (scan_is_done(scan))
    colouring->state = scan->total && scan->invalid_count == scan->total ? SEARCH_FAILED : SEARCH_DONE;
  else if (progress_cancelled(inferior->progress))
    colouring->state = SEARCH_CANCELLED;
}

static const ColourMap *map_places(const Inferior *inferior, ColourMode mode) {
  static const char *const names[] = {"state", "line", "kernel", "active lanes"};
  AUTO_SAMPLES Samples samples = {0};
  if (mode == COLOUR_KERNEL)
    samples_of_kernels(&samples, inferior->survey);
  else if (mode == COLOUR_LANES)
    samples_of_active_lanes(&samples, inferior->survey->gpu);
  else
    samples_of_lines(&samples, inferior->survey, &inferior->program, mode == COLOUR_STATE);
  return colour_map_create(&samples, names[MIN(mode, COLOUR_LANES)]);
}

// NULL in the modes that read nothing from the GPU.
static const Scan *scan_in_use(const Colouring *colouring, const Inferior *inferior) {
  if (colouring->mode == COLOUR_WHICH) return which_scan_of(colouring->which, inferior);
  return colouring->mode == COLOUR_EXPRESSION ? &colouring->scan : NULL;
}

static bool same_basis(MapBasis a, MapBasis b) {
  return a.mode == b.mode && a.stop_serial == b.stop_serial && a.threads_read == b.threads_read;
}

static const ColourMap *make_map(const Colouring *colouring, const Inferior *inferior, const Scan *scan) {
  if (!scan) return map_places(inferior, colouring->mode);
  return colour_map_create(&scan->samples,
                           colouring->mode == COLOUR_WHICH ? colouring->which->text : colouring->text);
}

const ColourMap *colouring_map(Colouring *colouring, const Inferior *inferior) {
  colouring_has_work(colouring, inferior);
  const Scan *scan = scan_in_use(colouring, inferior);
  const MapBasis basis = {.mode = colouring->mode,
                          .stop_serial = inferior->presentation->stop_serial,
                          .threads_read = scan ? scan->done : 0};
  if (!inferior->survey || !same_basis(basis, colouring->basis)) forget_map(colouring);
  colouring->basis = basis;
  if (!colouring->colour_map && inferior->survey && inferior->state == RUN_STOPPED)
    colouring->colour_map = make_map(colouring, inferior, scan);
  return colouring->colour_map;
}

// A search's answers come before its unknown threads, which are visited only if there is no answer.
static Thread next_odd(Colouring *colouring, const Inferior *inferior, bool goes_on) {
  const ColourMap *colour_map = colouring_map(colouring, inferior);
  if (!colour_map) return (Thread){0};
  const Thread next = colour_map_next_odd(
      colour_map, goes_on ? gpu_state_find(colour_map->gpu, inferior->focus) : (Thread){0});
  const bool wants_true = colouring->mode == COLOUR_WHICH && which_matches(colouring->which)->count;
  return !wants_true || colour_map->classes[colour_map_class(colour_map, next)].kind == CLASS_TRUE
             ? next
             : (Thread){0};
}

Thread colouring_first_odd(Colouring *colouring, const Inferior *inferior) {
  return next_odd(colouring, inferior, false);
}

Thread colouring_next_odd(Colouring *colouring, const Inferior *inferior) {
  const bool goes_on = colouring->has_jumped && thread_id_equal(colouring->jumped_to, inferior->focus);
  return next_odd(colouring, inferior, goes_on);
}

const ColourClass *colouring_jump_to(Colouring *colouring, Inferior *inferior, Thread thread) {
  const ColourMap *colour_map = colouring->colour_map;
  if (!thread.warp || !colour_map) return NULL;
  colouring->has_jumped = true;
  colouring->jumped_to = thread_id(thread);
  inferior_set_focus(inferior, colouring->jumped_to);
  return &colour_map->classes[colour_map_class(colour_map, thread)];
}
