// How a region of memory is cut into rows and columns, and what its cells say. Every cell is one scalar: a
// struct has a column for each of its members.
#pragma once

#include "backend/analysis/threads/regions.h"
#include "backend/session/value_tables.h"
#include "backend/session/view_request.h"

typedef struct {
  const EvalContext *context;
  const MemoryWindow *window;
  const Region *region;
  VEC(Member) fields;  // the scalars of one element
  bool has_ruler;      // if not, it is a flat array that wraps
  uint64_t per_row;    // in elements
  uint64_t columns;
  // Among the rows of all regions: its title, its first values, and the row after its last.
  uint64_t title_row, first_row, end_row;
  uint32_t label_width;
} Sheet;

typedef VEC(Sheet) Sheets;

// The sheets follow each other. They point to the regions.
Sheets sheets_of(const EvalContext *context, const Regions *regions, const MemoryWindow *window);
void sheets_free(Sheets *sheets);

// The last row may have fewer than the others.
uint64_t sheet_columns_in(const Sheet *sheet, uint64_t row);
// The room that a flat array's cells are given at least.
uint32_t sheet_usual_width(const Sheet *sheet);
const char *sheet_column_name(const Sheet *sheet, uint64_t column);

typedef VEC(Value) Values;

// Up to `count` cells of a row, from one read if that works. Those that could be read have their contents.
Values sheet_read(const Sheet *sheet, Arena *arena, uint64_t row, uint64_t first_column, uint64_t count);
ValueCell sheet_cell(const Sheet *sheet, Arena *arena, Value value);

// Looks at the titles and the values, and gives up after so many that the screen would wait.
RowMatch sheets_search(const Sheets *sheets, const RowSearch *search);
// The last row of an open-ended region that has more than zeros, if that is near its end.
RowMatch sheet_end_of_data(const Sheet *sheet, uint64_t serial);
