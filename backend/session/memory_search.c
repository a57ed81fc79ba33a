// Finds a text among the titles and the values of memory, also where they are out of view; and where its data
// ends.
#include "backend/session/memory_sheet.h"

// A read counts as so many cells, since on a live GPU it is a call of the driver. A cell that repeats the
// last need not be worded, and counts for little.
enum { MOST_CELLS = 1 << 18, CELLS_IN_A_READ = 8, REPEATS_IN_A_CELL = 16, LONGEST_RUN = 1024 };

typedef struct {
  const Sheets *sheets;
  const RowSearch *search;
  uint64_t row_count, cells_seen;
  RowMatch place;  // the last that was looked at
} Seeker;

static const Sheet *sheet_at(const Seeker *seeker, uint64_t row) {
  const Sheet *sheet = seeker->sheets->items;
  while (row >= sheet->end_row) sheet++;
  return sheet;
}

// A heading is one cell.
static uint64_t columns_in(const Seeker *seeker, uint64_t row) {
  const Sheet *sheet = sheet_at(seeker, row);
  return row < sheet->first_row ? 1 : sheet_columns_in(sheet, row);
}

// Moves to the next cell, round the ends, and returns how many the row has from there on.
static uint64_t advance(Seeker *seeker) {
  RowMatch *place = &seeker->place;
  if (seeker->search->goes_back) {
    if (!place->column) {
      place->row = (place->row + seeker->row_count - 1) % seeker->row_count;
      place->column = columns_in(seeker, place->row);
    }
    return place->column--;
  }
  if (++place->column == columns_in(seeker, place->row)) {
    place->row = (place->row + 1) % seeker->row_count;
    place->column = 0;
  }
  return columns_in(seeker, place->row) - place->column;
}

static bool heading_matches(const Seeker *seeker, const Sheet *sheet) {
  if (seeker->place.row == sheet->title_row)
    return row_search_matches(seeker->search, sheet->region->name) ||
           row_search_matches(seeker->search, sheet->region->details);
  VEC_EACH (field, sheet->fields)
    if (row_search_matches(seeker->search, field->name)) return true;
  return false;
}

static bool is_repeat(const Value *value, const Value *previous) {
  return value->type == previous->type && value->contents && previous->contents && !value->bit_count &&
         !previous->bit_count && memcmp(value->contents, previous->contents, value->type->size) == 0;
}

// Looks at `count` cells of the row, from the present one. It ends on the match, or else on the last.
static bool run_matches(Seeker *seeker, const Sheet *sheet, uint64_t count) {
  RowMatch *place = &seeker->place;
  const bool goes_back = seeker->search->goes_back;
  const uint64_t first = goes_back ? place->column + 1 - count : place->column;
  AUTO_ARENA Arena *arena = arena_create();
  AUTO_FREE const Values values = sheet_read(sheet, arena, place->row, first, count);
  const Value *previous = NULL;
  for (uint64_t step = 0; step < values.count; step++) {
    place->column = first + (goes_back ? count - 1 - step : step);
    const Value *value = &values.items[place->column - first];
    if (previous && is_repeat(value, previous)) continue;
    previous = value;
    seeker->cells_seen++;
    const ValueCell cell = sheet_cell(sheet, arena, *value);
    if (cell.availability != KNOWN)
      seeker->cells_seen += CELLS_IN_A_READ;
    else if (row_search_matches(seeker->search, cell.text) || row_search_matches(seeker->search, cell.brief))
      return true;
  }
  return false;
}

static uint64_t count_cells(const Sheets *sheets) {
  uint64_t count = 0;
  VEC_EACH (sheet, *sheets)
    count += sheet->first_row - sheet->title_row + sheet->region->count * sheet->fields.count;
  return count;
}

RowMatch sheets_search(const Sheets *sheets, const RowSearch *search) {
  Seeker seeker = {.sheets = sheets, .search = search, .place = {.serial = search->serial}};
  RowMatch *place = &seeker.place;
  if (!sheets->count) return *place;
  seeker.row_count = sheets->items[sheets->count - 1].end_row;
  place->row = MIN(search->row, seeker.row_count - 1);
  place->column = MIN(search->column, columns_in(&seeker, place->row) - 1);
  for (uint64_t left = count_cells(sheets); left && place->outcome == MATCH_NONE;) {
    const uint64_t in_row = advance(&seeker), count = MIN(in_row, MIN(left, LONGEST_RUN));
    const Sheet *sheet = sheet_at(&seeker, place->row);
    const bool matches =
        place->row < sheet->first_row ? heading_matches(&seeker, sheet) : run_matches(&seeker, sheet, count);
    left -= count;
    seeker.cells_seen += CELLS_IN_A_READ + count / REPEATS_IN_A_CELL;
    if (matches)
      place->outcome = MATCH_FOUND;
    else if (left && seeker.cells_seen > MOST_CELLS)
      place->outcome = MATCH_GAVE_UP;
  }
  return *place;
}

RowMatch sheet_end_of_data(const Sheet *sheet, uint64_t serial) {
  enum { CHUNK = 1 << 16, MOST_CHUNKS = 64 };
  const Region *region = sheet->region;
  AUTO_FREE uint8_t *bytes = xcalloc(CHUNK, 1);
  uint64_t end = region->is_open_ended ? region->count * region->element->size : 0;
  for (int chunks = 0; end && chunks < MOST_CHUNKS; chunks++) {
    const uint64_t start = end - MIN(end, CHUNK);
    const Value chunk =
        value_at(&type_byte, (Address){region->address.space, region->address.offset + start});
    if (value_read(sheet->context, chunk, bytes, end - start) != KNOWN) break;
    while (end > start && !bytes[end - 1 - start]) end--;
    if (end == start) continue;
    const uint64_t row = sheet->first_row + (end - 1) / region->element->size / sheet->per_row;
    return (RowMatch){.serial = serial, .outcome = MATCH_FOUND, .row = row};
  }
  return (RowMatch){.serial = serial};
}
