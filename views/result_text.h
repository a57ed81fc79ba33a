// The result of the last typed command that was too long for the last row, wrapped to a width.
#pragma once

#include "views/scrollback.h"

// A line, or a part of one.
typedef struct {
  size_t line, start, length;  // the last two are in bytes
} ResultRow;

// Rows that go on from the one above start this far in.
enum { RESULT_INDENT = 4 };

// All zeros is an empty one.
typedef struct {
  char *command;
  Scrollback lines;
  VEC(ResultRow) rows;
  int width;  // that the rows were made for
} ResultText;

// `error` is empty if there was none.
void result_text_set(ResultText *result, const char *command, const char *text, const char *error);
void result_text_wrap(ResultText *result, int width);
void result_text_deinit(ResultText *result);
