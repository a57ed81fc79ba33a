// The list above the prompt in which any action, or any command that has a key, is found and chosen.
#pragma once

#include "keymaps/keymap.h"
#include "views/view.h"

typedef struct {
  Action action;
  const Binding *command;  // instead of an action
  int rank;
} ListedAction;

// All zeros is an empty one.
typedef struct {
  VEC(ListedAction) entries;
  Cursor cursor;
  Rect area;  // of the rows, as last drawn
} ActionList;

// Lists those that have every word of the query in their name, description or keys, the likeliest first.
void action_list_search(ActionList *list, const Keymap *keymap, const char *query);
// Takes the arrows and the page keys.
bool action_list_key(ActionList *list, Key key);
void action_list_move(ActionList *list, int rows);
// Chooses the row that is there, if any is.
bool action_list_click(ActionList *list, int x, int y);
// NULL if nothing matches.
const ListedAction *action_list_choice(const ActionList *list);
// At the foot of the canvas.
void action_list_draw(ActionList *list, const Keymap *keymap, Canvas canvas);
void action_list_deinit(ActionList *list);
