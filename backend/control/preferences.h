// What gdb's `set` commands change, and where `list` and `x` go on from.
#pragma once

#include "backend/values/format.h"

typedef struct {
  PrintStyle style;
  uint64_t elements;  // the most scalars of one value in text
  uint64_t list_size;
} Preferences;

enum { DEFAULT_ELEMENTS = 256, DEFAULT_LIST_SIZE = 10 };

typedef struct {
  char *file;  // NULL before the first `list`
  uint32_t first, last;
  uint64_t focus_serial;    // it holds until the focus moves
  uint64_t command_serial;  // of the `list` that showed it
} ListedLines;

typedef struct {
  Address next;
  int64_t count;  // 0 before the first `x`
  char format;
  Type unit;
} Examined;
