#include "views/hints.h"

#include "views/banner.h"
#include "views/pane.h"
#include "views/segments.h"
#include "views/usable.h"

// What an action means in the active pane.
static const char *hint_text(const View *view, Action action) {
  if (view->active == PANE_HELP && action == ACTION_SHOW_HELP) return "close";
  if (pane_of(view->active)->height_for && action == ACTION_CANCEL) return "back";
  if (view->active == PANE_BREAKPOINTS && action == ACTION_SELECT) return "show";
  if (view->active == PANE_HELP && action == ACTION_PAGE_DOWN) return "more";
  return action_info(action)->hint;
}

static bool is_banner_key(const View *view, Action action) {
  const BannerKeys keys = banner_keys(view);
  for (size_t at = 0; at < keys.count; at++)
    if (keys.items[at].action == action) return true;
  return false;
}

static bool is_of_use(const View *view, Action action) {
  if (action == ACTION_SHOW_BREAKPOINTS)
    return view->snapshot->has_breakpoints && view->active != PANE_BREAKPOINTS;
  return action_is_usable_in_pane(view, action) && !is_banner_key(view, action);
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

static void add_keys_that_banner_lacks(Segments *segments, const View *view) {
  const BannerKeys keys = banner_keys(view);
  for (size_t at = view->keys_in_banner; at < keys.count; at++) {
    const BannerKey *key = &keys.items[at];
    // Away from the sentence, "more" would say nothing.
    const char *text = key->action == ACTION_EXPLAIN ? action_info(key->action)->hint : key->meaning.text;
    VEC_PUSH(*segments,
             (Segment){.key = xstrdup(key_name(keymap_key_for(view->keymap, view->active, key->action)).text),
                       .text = xstrdup(text),
                       .style = PLAIN(ROLE_TEXT),
                       .rank = 1});
  }
}

static void add_program_hints(Segments *segments, const View *view) {
  static const Action by_state[][3] = {[RUN_NOT_STARTED] = {ACTION_RUN},
                                       [RUN_RUNNING] = {ACTION_INTERRUPT, ACTION_KILL},
                                       [RUN_STOPPED] = {ACTION_CONTINUE, ACTION_NEXT, ACTION_STEP},
                                       [RUN_EXITED] = {ACTION_RUN}};
  const Snapshot *snapshot = view->snapshot;
  for (int i = 0; i < 3; i++) add_hint(segments, view, by_state[snapshot->state][i], 1 + i);
  const Stop *stop = snapshot->state == RUN_STOPPED ? snapshot->stop : NULL;
  if (stop && (stop->reason == STOP_FAULT || stop->reason == STOP_SIGNAL))
    add_hint(segments, view, ACTION_RUN, 2);
  add_keys_that_banner_lacks(segments, view);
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
  if (pane_of(view->active)->height_for) add_hint(&segments, view, ACTION_CANCEL, 0);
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
