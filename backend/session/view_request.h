// What the screen asks for, so that only what is visible gets read.
#pragma once

#include "backend/base/text.h"

typedef struct {
  uint64_t first;
  uint32_t count;  // 0 when the pane is hidden
} RowWindow;

typedef enum { MATCH_NONE, MATCH_FOUND, MATCH_GAVE_UP } MatchOutcome;

// A search among rows that only the worker can read. Its table brings the answer, with the same serial.
typedef struct {
  uint64_t serial;  // 0 while none is under way
  char text[256];
  bool goes_back;
  uint64_t row, column;  // where it starts; this place is looked at last
  // For the screen alone: how the last one ended, and how often its key has been pressed again meanwhile.
  MatchOutcome outcome;
  uint32_t repeats;
} RowSearch;

// As in the other panes, case is ignored unless the text has a capital.
bool row_search_matches(const RowSearch *search, const char *text);

typedef struct {
  RowWindow rows;
  uint64_t first_column;
  uint32_t width;       // in characters
  const char *element;  // a string literal that names a type, or NULL for the memory's own
  bool hex, has_all_digits;
  RowSearch search;
  uint64_t end_serial;     // if not 0, the last row that is not all zeros is wanted
  bool is_at_end_of_data;  // for the screen alone: it has just gone there
} MemoryWindow;

typedef struct {
  RowWindow variables;
  bool variables_in_hex;
  RowSearch variable_search;
  uint64_t search_count;  // gives the searches their serials
  Strings expanded;       // the paths of the unfolded rows
  MemoryWindow shared, memory;
  bool wants_host_rows, wants_launches;
  bool wants_places;      // the picker is open
  uint32_t value_lines;   // how many lines, up to the stop's, get values beside them
  uint32_t browsed_line;  // the source cursor, when SASS should follow it rather than the focus
} ViewRequest;

// The copy has its own `expanded`, which the caller frees.
ViewRequest view_request_copy(const ViewRequest *request);
bool view_request_equal(const ViewRequest *a, const ViewRequest *b);
