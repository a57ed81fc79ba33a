// The keys that matter most in the state that the program is in, for the top of the help.
#pragma once

#include "views/view.h"

enum { FIRST_KEY_COUNT = 10 };

typedef struct {
  Action action;
  Action partner;  // shares its row, or ACTION_NONE
  const char *meaning;
} FirstKey;

typedef struct {
  const char *heading;
  // Only those that are bound, and can work.
  const FirstKey *keys[FIRST_KEY_COUNT];
  size_t count;
} FirstKeys;

FirstKeys first_keys_for(const View *view);
// As they are bound now: "[ ]".
Label first_key_names(const View *view, const FirstKey *key);
