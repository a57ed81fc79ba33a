// The keymaps in keymaps/, as they are with no file of the user's on top.
#pragma once

#include "keymaps/keymap.h"

// "default" comes first.
Strings shipped_keymap_names(void);
void shipped_keymap_load(Keymap *keymap, const char *name);
// Adds the keys that do an action, each with its pane unless it is global.
void add_keys_of(Text *text, const Keymap *keymap, Action action, void (*add_key)(Text *, const char *));
