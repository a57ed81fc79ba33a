// A key press, and its name in keymap files.
#pragma once

#include "backend/base/text.h"

// Beyond Unicode, so that any character is its own code.
typedef enum {
  NAMED_ENTER = 0x110000,
  NAMED_TAB,
  NAMED_ESCAPE,
  NAMED_BACKSPACE,
  NAMED_DELETE,
  NAMED_INSERT,
  NAMED_UP,
  NAMED_DOWN,
  NAMED_LEFT,
  NAMED_RIGHT,
  NAMED_HOME,
  NAMED_END,
  NAMED_PAGE_UP,
  NAMED_PAGE_DOWN,
  NAMED_F1,  // and the eleven after it
} NamedKey;

enum { FUNCTION_KEY_COUNT = 12 };

typedef struct {
  uint32_t code;  // 0 for no key
  bool control, alt, shift;
  uint32_t prefix;  // for the second of two keys, the first, packed by key_after; otherwise 0
} Key;

bool key_equal(Key a, Key b);
// One key and then another, as a single Key.
Key key_after(Key first, Key second);
// The first of two keys; its code is 0 if there is only one.
Key key_prefix(Key key);
// Takes "c", "Ctrl-c", "Shift-F11", "PageUp", "Space" and the like, or two of them as in "Ctrl-x,o".
bool key_parse(const char *name, Key *key);
Label key_name(Key key);
