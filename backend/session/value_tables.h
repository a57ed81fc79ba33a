// The rows of the panes that show values, as a snapshot holds them.
#pragma once

#include "backend/analysis/threads/lane_pattern.h"
#include "backend/isa/register_uses.h"
#include "backend/session/view_request.h"
#include "backend/symbols/source.h"
#include "backend/target/target.h"

typedef struct {
  Register name;
  Holding holding;
  LaneMask known, changed;
  uint32_t values[WARP_SIZE];
} RegisterRow;

typedef struct {
  const RegisterRow *rows;
  size_t count;
  Availability missing;  // why some are not there, or KNOWN
} RegisterTable;

enum { WIDEST_CELL = 13 };

typedef struct {
  const char *text;
  const char *brief;  // the same, but a long real is rounded, and a variable's address cut to WIDEST_CELL
  Availability availability;
  bool changed, is_odd;  // odd: NaN or infinite
  uint8_t heat;          // from 1 for the smallest in view to HEAT_LEVELS; 0 for none
} ValueCell;

enum { HEAT_LEVELS = 5 };

// The answer to a RowSearch.
typedef struct {
  uint64_t serial;
  MatchOutcome outcome;
  uint64_t row, column;  // of the match, or as far as it has looked; a variable's column is its lane
} RowMatch;

typedef struct {
  const char *name, *type;
  const char *path;  // an expression for it
  uint32_t depth, display_id;
  bool is_aggregate, can_unfold, is_unfolded;
  bool is_on_device;       // a pointer, whose summary says to which memory
  LanePattern summary;     // or only a text: its type, or why it has no value
  const ValueCell *lanes;  // WARP_SIZE of them; NULL for a row that is only its summary
  const char *whole;       // of an aggregate: the focused lane's value with all its members, or NULL
} VariableRow;

typedef struct {
  uint64_t total, first;
  const VariableRow *rows;
  size_t count;
  bool is_read, has_inferred, has_debug_info;
  RowMatch match;
} VariableTable;

// A variable or a path that the lines around the stop name.
typedef struct {
  const char *name;
  bool is_path;
  LanePhrase phrase;
  const uint32_t *lines;  // that it can stand beside, the best first
  size_t line_count;
} LineValue;

typedef struct {
  const SourceText *source;  // only to be compared
  uint32_t stop_line;
  const LineValue *items;  // those of the stop's line first
  size_t count;
} LineValues;

typedef enum { ROW_TITLE, ROW_RULER, ROW_VALUES } MemoryRowKind;

// What the rows in view of one region have in common.
typedef struct {
  const char *name, *details;
  const char *coldest, *hottest;  // the ends of the scale of its colours, or NULL
  uint32_t label_width;
  uint64_t first_column;
  const uint32_t *widths;  // of the columns in view
  bool is_cut_right;
} MemoryPart;

typedef struct {
  MemoryRowKind kind;
  uint64_t number;  // among all the table's rows
  const MemoryPart *part;
  const char *label;
  const ValueCell *cells;  // those that there is room for, and at least one
  size_t count;
} MemoryRow;

typedef struct {
  const char *problem;   // why there are no rows
  Availability missing;  // the same, if it is that something could not be read
  uint64_t total, first, first_column;
  const MemoryRow *rows;
  size_t count;
  bool is_rounded;  // some value in view is
  RowMatch match, end_of_data;
} MemoryTable;
