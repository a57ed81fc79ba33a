#include "keymaps/actions.h"

#include <stddef.h>
#include <strings.h>

static const ActionInfo actions[ACTION_COUNT] = {
#define DESCRIBE_ACTION(identifier, ...) [ACTION_##identifier] = {__VA_ARGS__},
    ACTIONS(DESCRIBE_ACTION)
#undef DESCRIBE_ACTION
};

const ActionInfo *action_info(Action action) { return &actions[action]; }

Action action_named(const char *name) {
  for (Action action = ACTION_NONE + 1; action < ACTION_COUNT; action++)
    if (strcasecmp(actions[action].name, name) == 0) return action;
  return ACTION_NONE;
}

const char *scope_name(PaneId scope) {
  static const char *const names[] = {"blocks",    "threads",   "warps",   "kernels", "source", "sass",
                                      "registers", "variables", "stack",   "shared",  "memory", "output",
                                      "which",     "log",       "explain", "help",    "global"};
  return names[scope];
}
