#include "views/hints.h"

#include "views/pane.h"
#include "views/segments.h"

// What an action means in the active pane.
static const char *hint_text(const View *view, Action action) {
  if (view->active == PANE_HELP && action == ACTION_SHOW_HELP) return "close";
  if (view->active == PANE_RESULT && action == ACTION_CANCEL) return "back";
  if (view->active == PANE_BREAKPOINTS && action == ACTION_SELECT) return "show";
  return action_info(action)->hint;
}

static bool is_of_use(const View *view, Action action) {
  const Snapshot *snapshot = view->snapshot;
  // A key that kills somebody's job is not one to suggest.
  if (action == ACTION_KILL && snapshot->is_attached) return false;
  if (action <= ACTION_KILL || action == ACTION_TOGGLE_BREAKPOINT) return action && !snapshot->is_core;
  if (action >= ACTION_NEXT_WARP && action <= ACTION_NEXT_GROUP) return snapshot->state == RUN_STOPPED;
  if (action == ACTION_ASK_INPUT) return !snapshot->is_core && !snapshot->is_attached;
  if (action == ACTION_SHOW_BREAKPOINTS) return snapshot->has_breakpoints && view->active != PANE_BREAKPOINTS;
  const bool needs_row = view->active == PANE_BREAKPOINTS && action == ACTION_SELECT;
  if (needs_row || (action >= ACTION_SWITCH_BREAKPOINT && action <= ACTION_DELETE_BREAKPOINT))
    return snapshot->has_breakpoints;
  return true;
}

static void add_hint(Segments *segments, const View *view, Action action, int rank) {
  const Key key = keymap_key_for(view->keymap, view->active, view_go(view, action));
  if (!key.code || !is_of_use(view, action)) return;
  Text keys = {0};
  const Action opposite = action_opposite(action);
  const Key opposite_key = opposite ? keymap_key_for(view->keymap, view->active, opposite) : (Key){0};
  if (opposite_key.code) text_printf(&keys, "%s ", key_name(opposite_key).text);
  text_add(&keys, key_name(key).text);
  VEC_PUSH(*segments, (Segment){.key = text_take(&keys),
                                .text = xstrdup(hint_text(view, action)),
                                .style = PLAIN(ROLE_TEXT),
                                .rank = rank});
}

static void add_program_hints(Segments *segments, const View *view) {
  static const Action by_state[][3] = {[RUN_NOT_STARTED] = {ACTION_RUN},
                                       [RUN_RUNNING] = {ACTION_INTERRUPT, ACTION_KILL},
                                       [RUN_STOPPED] = {ACTION_CONTINUE, ACTION_NEXT, ACTION_STEP},
                                       [RUN_EXITED] = {ACTION_RUN}};
  const Snapshot *snapshot = view->snapshot;
  for (int i = 0; i < 3; i++) add_hint(segments, view, by_state[snapshot->state][i], 1 + i);
  const Stop *stop = snapshot->state == RUN_STOPPED ? snapshot->stop : NULL;
  if (stop && stop->reason == STOP_INTERRUPT && view->active != PANE_EXPLAIN)
    add_hint(segments, view, ACTION_EXPLAIN, 1);
  if (snapshot->is_attached && snapshot->state != RUN_EXITED) add_hint(segments, view, ACTION_DETACH, 2);
  // A first breakpoint needs a place.
  const bool needs_place = !snapshot->is_core && !snapshot->has_breakpoints;
  add_hint(segments, view, ACTION_PICK, needs_place ? 2 : 8);
  if (snapshot->rank_count > 1) add_hint(segments, view, ACTION_NEXT_RANK, 2);
}

void hints_draw(const View *view, Canvas line) {
  const bool is_in_a_box = pane_place(view->active) != PLACE_OVER_ALL;
  const Pane *pane = pane_of(view->active);
  Segments segments = {0};
  if (view->active == PANE_RESULT) add_hint(&segments, view, ACTION_CANCEL, 0);
  // People who have searched reach for `n`, which steps.
  if (view->search) {
    add_hint(&segments, view, ACTION_SEARCH_NEXT, view->has_just_searched ? 0 : 4);
    add_hint(&segments, view, ACTION_SEARCH_PREVIOUS, view->has_just_searched ? 0 : 8);
  }
  if (is_in_a_box) add_program_hints(&segments, view);
  // The keys of Breakpoints work nowhere else, so nobody knows them.
  for (int i = 0; i < MOST_HINTS; i++)
    add_hint(&segments, view, pane->hints[i], view->active == PANE_BREAKPOINTS ? 1 : 2 + 2 * i);
  if (is_in_a_box) {
    add_hint(&segments, view, ACTION_SHOW_BREAKPOINTS, 6);
    add_hint(&segments, view, ACTION_NEXT_PANE, 5);
    add_hint(&segments, view, ACTION_FULL_SCREEN, 7);
  }
  add_hint(&segments, view, ACTION_PROMPT, 3);
  add_hint(&segments, view, ACTION_LIST_ACTIONS, 4);
  add_hint(&segments, view, ACTION_SHOW_HELP, 0);
  add_hint(&segments, view, ACTION_QUIT, 0);
  segments_draw(&segments, line);
}

void second_keys_draw(const View *view, Canvas line, Key first) {
  Segments segments = {0};
  segments_add(&segments, 0, BOLD(ROLE_TEXT), xformat("%s and then", key_name(first).text));
  VEC_EACH (binding, view->keymap->bindings) {
    Key second = binding->key;
    second.prefix = 0;
    if (keymap_lookup(view->keymap, view->active, key_after(first, second)) != binding) continue;
    VEC_PUSH(segments,
             (Segment){xstrdup(key_name(second).text),
                       xstrdup(binding->command ? binding->command : action_info(binding->action)->name),
                       PLAIN(ROLE_TEXT), 1});
  }
  segments_draw(&segments, line);
}
