// Lays the values around the stop out beside the source's lines. Each is shown once, and never over code.
#pragma once

#include "views/view.h"

// The lines in view, as the source pane has them.
typedef struct {
  uint32_t first_line;
  const Strings *texts;
  int room;        // in columns
  int spare_rows;  // for what does not fit beside the stop's line
} ShownLines;

// A line of code, or one of the rows of values under it.
typedef struct {
  uint32_t line;
  int under;  // 0 for the line itself
} SideRow;

typedef struct {
  const LineValue *value;
  SideRow row;
} SideValue;

typedef struct {
  VEC(SideValue) placed;  // on each row, from left to right
  int column;             // where the values start, on the lines that allow it
  int indent;             // the same for the rows under the stop's line
  int widest;             // of the rows with their values in full
  uint32_t stop_line;
  SideRow last_added;  // the last row under the stop's line
} SideValues;

// Asks the worker for the values, unless the stop is far out of view.
void side_values_request(View *view, int height);
// The caller frees `placed`.
SideValues side_values_place(const View *view, const ShownLines *shown);
// Draws in the field of the row's code, which has been scrolled sideways by `left`.
void side_values_draw(const SideValues *values, Canvas field, int left, SideRow row, const char *code);
