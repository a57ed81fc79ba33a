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
} Key;

bool key_equal(Key a, Key b);
// Takes "c", "Ctrl-c", "Shift-F11", "PageUp", "Space" and the like.
bool key_parse(const char *name, Key *key);
Label key_name(Key key);
