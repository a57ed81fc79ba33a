// The list above the prompt in which any action, or any command that has a key, is found and chosen.
#pragma once

#include "keymaps/keymap.h"
#include "tui/screen/chooser.h"

typedef struct {
  Action action;
  const Binding *command;  // instead of an action
  int rank;
} ListedAction;

// All zeros is an empty one.
typedef struct {
  VEC(ListedAction) entries;
  Chooser chooser;
} ActionList;

// Lists those that have every word of the query in their name, description or keys, the likeliest first.
void action_list_search(ActionList *list, const Keymap *keymap, const char *query);
// NULL if nothing matches.
const ListedAction *action_list_choice(const ActionList *list);
// At the foot of the canvas.
void action_list_draw(ActionList *list, const Keymap *keymap, Canvas canvas);
void action_list_deinit(ActionList *list);
