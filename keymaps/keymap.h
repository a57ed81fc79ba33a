// Which key does what. The shipped keymaps are ordinary keymap files, compiled in; a user's goes on top.
#pragma once

#include "backend/base/error.h"
#include "keymaps/actions.h"
#include "keymaps/key.h"
#include "keymaps/settings.h"

enum { KEYMAP_VERSION = 1 };

typedef struct {
  PaneId scope;
  Key key;
  Action action;
  char *command;   // instead of an action
  uint32_t layer;  // which file it comes from; later ones are higher
} Binding;

typedef struct {
  VEC(Binding) bindings;
  Settings settings;
  Strings problems;  // "file:line: reason" for each line that was skipped
  uint32_t layer_count;
} Keymap;

// Loads the default keymap, the base on top of it, then the user's own file, and then `choice` if that is a
// file. It may also be NULL, or name the base. Fails only if there is no such thing; deinit it even then.
bool keymap_init(Keymap *keymap, const char *choice, Error *error);
void keymap_deinit(Keymap *keymap);
// Applies the lines of a keymap file, of which `base` is only checked. `origin` names it in problems.
void keymap_apply(Keymap *keymap, const char *origin, const char *contents);

// The pane's own binding, or else the global one, or NULL.
const Binding *keymap_lookup(const Keymap *keymap, PaneId pane, Key key);
// Whether the key waits for a second one in that pane.
bool keymap_is_prefix(const Keymap *keymap, PaneId pane, Key key);
// The binding to show for an action in that pane: the first of the highest layer. NULL if there is none.
const Binding *keymap_binding_for(const Keymap *keymap, PaneId pane, Action action);
// Its key, whose code is 0 if there is none.
Key keymap_key_for(const Keymap *keymap, PaneId pane, Action action);
// What to tell someone in that pane to press. If the action has no key there, it starts with the way to a
// pane in which it has, or else to the list of actions: "4 then x".
Label keymap_phrase_for(const Keymap *keymap, PaneId pane, Action action);
// Adds all the keys of an action, those of higher layers first, as in "F2 M, Enter (memory)".
void keymap_list_keys(const Keymap *keymap, Action action, Text *keys);
