#include "views/status.h"

#include "backend/base/file.h"
#include "backend/symbols/demangle.h"
#include "views/focus.h"
#include "views/pane.h"

enum { GAP = 2, LONGEST_KERNEL = 40 };

// When the line is too short, the segments with the highest rank go first.
typedef struct {
  char *key, *text;
  Style style;
  int rank;
} Segment;

typedef VEC(Segment) Segments;

static int segment_width(const Segment *segment) {
  return (segment->key ? text_width(segment->key) + 1 : 0) + text_width(segment->text) + GAP;
}

static void drop(Segments *segments, size_t at) {
  free(segments->items[at].key);
  free(segments->items[at].text);
  VEC_REMOVE(*segments, at);
}

static void draw_segments(Segments *segments, Canvas line) {
  while (segments->count > 1) {
    int width = 1 - GAP;
    size_t least = 0;
    for (size_t at = 0; at < segments->count; at++) {
      width += segment_width(&segments->items[at]);
      if (segments->items[at].rank >= segments->items[least].rank) least = at;
    }
    if (width <= line.width) break;
    drop(segments, least);
  }
  for (int x = 1; segments->count; drop(segments, 0)) {
    const Segment *segment = segments->items;
    if (segment->key) x = canvas_text(line, x, 0, segment->key, BOLD(ROLE_ACCENT)) + 1;
    x = canvas_text(line, x, 0, segment->text, segment->style) + GAP;
  }
  VEC_FREE(*segments);
}

static void add(Segments *segments, int rank, Style style, char *text) {
  VEC_PUSH(*segments, (Segment){.style = style, .rank = rank});
  segments->items[segments->count - 1].text = text;
}

// `stop` is NULL unless it is still true.
static const char *state_word(const Snapshot *snapshot, const Stop *stop) {
  if (snapshot->state == RUN_RUNNING) return "RUNNING";
  if (!stop) return snapshot->arena ? "NOT STARTED" : "OPENING";
  if (stop->reason == STOP_FAULT) return "FAULT";
  if (snapshot->is_core) return "DUMP";
  if (stop->reason == STOP_DETACH) return "DETACHED";
  return stop->reason == STOP_EXIT ? "EXITED" : "STOPPED";
}

static Role state_word_role(const Snapshot *snapshot, const Stop *stop) {
  if (!stop) return ROLE_GOOD;
  if (stop->reason == STOP_FAULT || stop->reason == STOP_SIGNAL || stop->failed) return ROLE_FAULT;
  return snapshot->state == RUN_EXITED ? ROLE_TEXT : ROLE_BREAKPOINT;
}

static void add_state(Segments *segments, const Snapshot *snapshot) {
  const Stop *stop = snapshot->state == RUN_RUNNING ? NULL : snapshot->stop;
  const char *word = state_word(snapshot, stop);
  add(segments, 0, (Style){.role = state_word_role(snapshot, stop), .bold = true, .reverse = true},
      stop ? xformat(" %s %s ", word, stop->headline) : xformat(" %s ", word));
  if (stop && stop->place.file)
    add(segments, 3, BOLD(ROLE_TEXT), xformat("%s:%u", path_base(stop->place.file), stop->place.line));
  else if (stop && stop->function)
    add(segments, 3, BOLD(ROLE_TEXT), name_fold(stop->function, LONGEST_KERNEL));
  if (stop && stop->reason == STOP_FAULT && stop->stopped_line && stop->stopped_line != stop->place.line)
    add(segments, 4, PLAIN(ROLE_TEXT), xformat("stopped on %u", stop->stopped_line));
  if (!stop && snapshot->is_native)
    add(segments, 2, PLAIN(ROLE_TEXT), xstrdup("at full speed, until a fault"));
  if (snapshot->skipped_hits)
    add(segments, stop ? 6 : 2, PLAIN(ROLE_BREAKPOINT),
        xformat("%s hit%s skipped", with_commas(snapshot->skipped_hits).text,
                plural(snapshot->skipped_hits)));
  if (snapshot->failed_calls)
    add(segments, 5, PLAIN(ROLE_WARNING),
        xformat("%s CUDA error%s", with_commas(snapshot->failed_calls).text, plural(snapshot->failed_calls)));
  if (stop && snapshot->steps_block) add(segments, 4, PLAIN(ROLE_ACCENT), xstrdup("steps: block"));
  if (!stop && snapshot->survey)
    add(segments, 3, PLAIN(ROLE_WARNING), xstrdup("stale: showing the last stop"));
}

static void add_focus(Segments *segments, const View *view) {
  const Grid *grid = view_grid(view);
  const Detail *detail = view->snapshot->state == RUN_STOPPED ? view->snapshot->detail : NULL;
  if (detail && detail->host_thread)
    add(segments, 2, BOLD(ROLE_TEXT), xformat("host thread %d", detail->host_thread));
  if (!grid || (detail && detail->host_thread)) return;
  const Survey *survey = view->snapshot->survey;
  const Thread thread = view_thread(view);
  AUTO_FREE char *kernel = name_fold(survey->kernels[grid - survey->gpu->grids], LONGEST_KERNEL);
  add(segments, 6, PLAIN(ROLE_TYPE),
      xformat("%s <<<%s, %s>>>", kernel, dim3_size_label(grid->grid_dim).text,
              dim3_size_label(grid->block_dim).text));
  Text focus = {0};
  focus_copy(view, &focus);
  add(segments, 2, BOLD(ROLE_TEXT), text_take(&focus));
  if (thread.warp)
    add(segments, 5, PLAIN(ROLE_TEXT),
        xformat("SM %s warp %u lane %u", warp_sm_label(thread.warp).text, thread.warp->slot, thread.lane));
  else
    add(segments, 3, PLAIN(ROLE_WARNING), xstrdup(state_name(STATE_ABSENT)));
}

static void add_rank(Segments *segments, const Snapshot *snapshot) {
  add(segments, 1, BOLD(snapshot->rank_differs ? ROLE_WARNING : ROLE_TEXT),
      xformat("rank %u%s", snapshot->rank, snapshot->rank_differs ? " differs" : ""));
  add(segments, 5, PLAIN(snapshot->lost_rank_count ? ROLE_WARNING : ROLE_TEXT),
      xformat(
          "(%zu rank%s%s)", snapshot->rank_count, plural(snapshot->rank_count),
          snapshot->lost_rank_count ? label_format(", %zu left out", snapshot->lost_rank_count).text : ""));
}

void status_draw(const View *view, Canvas line, const char *target_name, const char *activity) {
  Segments segments = {0};
  add(&segments, 8, BOLD(ROLE_ACCENT), xstrdup("gputui"));
  add(&segments, 7, PLAIN(ROLE_TEXT),
      xstrdup(view->snapshot->rank_dump ? path_base(view->snapshot->rank_dump) : target_name));
  if (view->snapshot->rank_count) add_rank(&segments, view->snapshot);
  add_state(&segments, view->snapshot);
  add_focus(&segments, view);
  if (activity) add(&segments, 1, BOLD(ROLE_WARNING), xstrdup(activity));
  draw_segments(&segments, line);
  canvas_shade(line, (Rect){0, 0, line.width, 1}, SHADE_BAR);
}

static void add_hint(Segments *segments, const View *view, Action action, int rank) {
  const Key key = keymap_key_for(view->keymap, view->active, view_go(view, action));
  const bool moves_program = action <= ACTION_KILL || action == ACTION_TOGGLE_BREAKPOINT;
  // A key that kills somebody's job is not one to suggest.
  if (action == ACTION_KILL && view->snapshot->is_attached) return;
  if (!action || !key.code || (moves_program && view->snapshot->is_core)) return;
  Text keys = {0};
  const Action opposite = action_opposite(action);
  const Key opposite_key = opposite ? keymap_key_for(view->keymap, view->active, opposite) : (Key){0};
  if (opposite_key.code) text_printf(&keys, "%s ", key_name(opposite_key).text);
  text_add(&keys, key_name(key).text);
  const bool closes_help = view->active == PANE_HELP && action == ACTION_SHOW_HELP;
  VEC_PUSH(*segments, (Segment){.key = text_take(&keys),
                                .text = xstrdup(closes_help ? "close" : action_info(action)->hint),
                                .style = PLAIN(ROLE_TEXT),
                                .rank = rank});
}

void hints_draw(const View *view, Canvas line) {
  static const Action by_state[][3] = {[RUN_NOT_STARTED] = {ACTION_RUN},
                                       [RUN_RUNNING] = {ACTION_INTERRUPT, ACTION_KILL},
                                       [RUN_STOPPED] = {ACTION_CONTINUE, ACTION_NEXT, ACTION_STEP},
                                       [RUN_EXITED] = {ACTION_RUN}};
  const bool in_help = view->active == PANE_HELP;
  Segments segments = {0};
  for (int i = 0; i < 3 && !in_help; i++)
    add_hint(&segments, view, by_state[view->snapshot->state][i], 1 + i);
  const Stop *stop = view->snapshot->state == RUN_STOPPED ? view->snapshot->stop : NULL;
  if (!in_help && stop && stop->reason == STOP_INTERRUPT && view->active != PANE_EXPLAIN)
    add_hint(&segments, view, ACTION_EXPLAIN, 1);
  if (!in_help && view->snapshot->is_attached && view->snapshot->state != RUN_EXITED)
    add_hint(&segments, view, ACTION_DETACH, 2);
  if (!in_help && view->snapshot->rank_count > 1) add_hint(&segments, view, ACTION_NEXT_RANK, 2);
  for (int i = 0; i < MOST_HINTS; i++) add_hint(&segments, view, pane_of(view->active)->hints[i], 2 + 2 * i);
  if (!in_help) {
    add_hint(&segments, view, ACTION_NEXT_PANE, 5);
    add_hint(&segments, view, ACTION_FULL_SCREEN, 7);
  }
  add_hint(&segments, view, ACTION_PROMPT, 3);
  add_hint(&segments, view, ACTION_LIST_ACTIONS, 4);
  add_hint(&segments, view, ACTION_SHOW_HELP, 0);
  add_hint(&segments, view, ACTION_QUIT, 0);
  draw_segments(&segments, line);
}

void second_keys_draw(const View *view, Canvas line, Key first) {
  Segments segments = {0};
  add(&segments, 0, BOLD(ROLE_TEXT), xformat("%s and then", key_name(first).text));
  VEC_EACH (binding, view->keymap->bindings) {
    Key second = binding->key;
    second.prefix = 0;
    if (keymap_lookup(view->keymap, view->active, key_after(first, second)) != binding) continue;
    VEC_PUSH(segments,
             (Segment){xstrdup(key_name(second).text),
                       xstrdup(binding->command ? binding->command : action_info(binding->action)->name),
                       PLAIN(ROLE_TEXT), 1});
  }
  draw_segments(&segments, line);
}
