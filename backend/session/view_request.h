// What the screen asks for, so that only what is visible gets read.
#pragma once

#include "backend/base/text.h"

typedef struct {
  uint64_t first;
  uint32_t count;  // 0 when the pane is hidden
} RowWindow;

typedef struct {
  RowWindow rows;
  uint64_t first_column;
  uint32_t width;       // in characters
  const char *element;  // a string literal that names a type, or NULL for the memory's own
  bool hex;
} MemoryWindow;

typedef struct {
  RowWindow variables;
  bool variables_in_hex;
  Strings expanded;  // the paths of the unfolded rows
  MemoryWindow shared, memory;
  bool wants_host_rows;
  bool wants_places;      // the picker is open
  uint32_t value_lines;   // how many lines, up to the stop's, get values beside them
  uint32_t browsed_line;  // the source cursor, when SASS should follow it rather than the focus
} ViewRequest;

// The copy has its own `expanded`, which the caller frees.
ViewRequest view_request_copy(const ViewRequest *request);
bool view_request_equal(const ViewRequest *a, const ViewRequest *b);
