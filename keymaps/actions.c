#include "keymaps/actions.h"

#include <stddef.h>
#include <strings.h>

static const ActionInfo actions[ACTION_COUNT] = {
#define DESCRIBE_ACTION(identifier, ...) [ACTION_##identifier] = {__VA_ARGS__},
#define DESCRIBE_SHOW_ACTION(id, pane_name, scope, operations, place, its_name, its_description) \
  [ACTION_SHOW_##id] = {.name = its_name, .hint = scope, .description = its_description},
    ACTIONS(DESCRIBE_ACTION, DESCRIBE_SHOW_ACTION)
#undef DESCRIBE_ACTION
#undef DESCRIBE_SHOW_ACTION
};

const ActionInfo *action_info(Action action) { return &actions[action]; }

Action action_named(const char *name) {
  for (Action action = ACTION_NONE + 1; action < ACTION_COUNT; action++)
    if (strcasecmp(actions[action].name, name) == 0) return action;
  return ACTION_NONE;
}

Action action_opposite(Action action) {
  static const Action opposites[ACTION_COUNT] = {[ACTION_NEXT_WARP] = ACTION_PREVIOUS_WARP,
                                                 [ACTION_NEXT_LANE] = ACTION_PREVIOUS_LANE,
                                                 [ACTION_NEXT_BLOCK] = ACTION_PREVIOUS_BLOCK,
                                                 [ACTION_NEXT_RANK] = ACTION_PREVIOUS_RANK,
                                                 [ACTION_ZOOM_IN] = ACTION_ZOOM_OUT};
  return opposites[action];
}

Action action_showing(PaneId pane) {
  static const Action showing[PANE_COUNT] = {
#define SHOWING(id, ...) [PANE_##id] = ACTION_SHOW_##id,
      PANES(SHOWING)
#undef SHOWING
  };
  return showing[pane];
}

PaneId action_pane(Action action) {
  for (PaneId pane = 0; pane < PANE_COUNT; pane++)
    if (action_showing(pane) == action) return pane;
  return NO_PANE;
}
