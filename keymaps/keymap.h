// Which key does what. The default keymap is an ordinary keymap file, compiled in; a user's goes on top.
#pragma once

#include "backend/base/error.h"
#include "keymaps/actions.h"
#include "keymaps/key.h"

enum { KEYMAP_VERSION = 1 };

typedef struct {
  PaneId scope;
  Key key;
  Action action;
  char *command;  // instead of an action
} Binding;

typedef struct {
  VEC(Binding) bindings;
  Strings problems;  // "file:line: reason" for each line that was skipped
} Keymap;

// `choice` is NULL, the name of a shipped keymap, or a file. Fails only if there is no such thing.
bool keymap_init(Keymap *keymap, const char *choice, Error *error);
void keymap_deinit(Keymap *keymap);
// Applies the lines of a keymap file. `origin` names it in problems.
void keymap_apply(Keymap *keymap, const char *origin, const char *contents);
// The pane's own binding, or else the global one, or NULL.
const Binding *keymap_lookup(const Keymap *keymap, PaneId pane, Key key);
// The first key that does the action in that pane; its code is 0 if there is none.
Key keymap_key_for(const Keymap *keymap, PaneId pane, Action action);
