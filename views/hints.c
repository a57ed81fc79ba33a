#include "views/hints.h"

#include "views/pane.h"
#include "views/segments.h"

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
  if (view->search) {
    add_hint(&segments, view, ACTION_SEARCH_NEXT, 0);
    add_hint(&segments, view, ACTION_SEARCH_PREVIOUS, 0);
  }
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
