// The rows of memory that are on the screen, with the columns that there is room for. No others are read.
#include <math.h>

#include "backend/session/memory_sheet.h"
#include "backend/session/tables.h"

enum { NARROWEST_CELL = 2 };

// A row as it is read, before it is known how many of its cells fit.
typedef struct {
  MemoryRow row;
  ValueCell *cells;
  double *halves;  // of the cells' numbers, so that the difference of two cannot overflow; NaN for no number
} RowDraft;

typedef VEC(RowDraft) RowDrafts;

typedef struct {
  const EvalContext *context;
  const MemoryWindow *window;
  History *history;
  MemoryTable table;
  VEC(MemoryRow) rows;
} Builder;

// Some of a row's columns.
typedef struct {
  uint64_t first, count;
} Columns;

// One address is another cell in each thread's local memory, and in each block's shared memory.
static uint64_t history_key(Thread thread, Value value) {
  const Space space = value.address.space;
  uint64_t owner = 0;
  if (space == SPACE_LOCAL) owner = key_of_thread(thread);
  if (space == SPACE_SHARED || space == SPACE_PARAMETER) owner = key_of_block(thread);
  return hash_with(hash_with(hash_with(owner, space), value.address.offset), value.type->size);
}

static RowDraft draft_values(Builder *builder, const Sheet *sheet, uint64_t row, Columns columns) {
  const EvalContext *context = builder->context;
  AUTO_FREE const Values values = sheet_read(sheet, context->arena, row, columns.first, columns.count);
  const RowDraft draft = {.row = {.kind = ROW_VALUES, .number = row, .count = values.count},
                          .cells = ARENA_NEW(context->arena, ValueCell, values.count),
                          .halves = ARENA_NEW(context->arena, double, values.count)};
  for (size_t at = 0; at < values.count; at++) {
    const Value value = values.items[at];
    ValueCell *cell = &draft.cells[at];
    Number number;
    *cell = sheet_cell(sheet, context->arena, value);
    draft.halves[at] = NAN;
    if (cell->availability != KNOWN || !value.contents) continue;
    if (type_is_scalar(value.type) && value_number(context, value, &number) == KNOWN)
      draft.halves[at] = number_as_real(number) / 2;
    if (value.bit_count) continue;
    cell->changed = history_note(builder->history, history_key(context->stack->thread, value),
                                 bytes_hash((Bytes){value.contents, value.type->size}));
  }
  return draft;
}

static RowDraft draft_row(Builder *builder, const Sheet *sheet, uint64_t row, Columns columns) {
  if (row == sheet->title_row) return (RowDraft){.row = {.kind = ROW_TITLE, .number = row}};
  if (row >= sheet->first_row) return draft_values(builder, sheet, row, columns);
  ValueCell *cells = ARENA_NEW(builder->context->arena, ValueCell, columns.count);
  for (size_t at = 0; at < columns.count; at++) {
    const char *name = sheet_column_name(sheet, columns.first + at);
    cells[at] = (ValueCell){.text = name, .brief = name};
  }
  return (RowDraft){.row = {.kind = ROW_RULER, .number = row, .count = columns.count}, .cells = cells};
}

// The headings stay on top while the region scrolls under them, but never hide its last row, nor the pane's.
static RowDrafts draft_rows(Builder *builder, const Sheet *sheet, Columns columns) {
  const RowWindow window = builder->window->rows;
  const uint64_t first = MAX(sheet->title_row, window.first),
                 end = MIN(sheet->end_row, window.first + window.count);
  RowDrafts drafts = {0};
  for (uint64_t at = first; at < end; at++) {
    const uint64_t heading = sheet->title_row + (at - first);
    const bool is_heading = heading < sheet->first_row && at + 1 < end;
    VEC_PUSH(drafts, draft_row(builder, sheet, is_heading ? heading : at, columns));
  }
  return drafts;
}

static bool has_one_type(const Sheet *sheet) {
  VEC_EACH (field, sheet->fields)
    if (field->type != sheet->fields.items->type) return false;
  return true;
}

static uint32_t column_width(const Sheet *sheet, const RowDrafts *drafts, uint64_t at) {
  uint32_t width = sheet->has_ruler ? 1 : sheet_usual_width(sheet);
  VEC_EACH (draft, *drafts)
    if (draft->cells && at < draft->row.count) width = MAX(width, (uint32_t)strlen(draft->cells[at].brief));
  return width;
}

// How many of the drafted columns fit, from `first` on, and how wide each is. Those of one type are all
// alike.
static uint64_t fit_columns(const Sheet *sheet, const RowDrafts *drafts, Columns drafted, uint32_t *widths) {
  const uint64_t room = sheet->window->width - MIN(sheet->window->width, sheet->label_width);
  const bool is_uniform = has_one_type(sheet);
  uint64_t count = 0, taken = 0;
  uint32_t widest = 0;
  for (; count < drafted.count; count++) {
    widths[count] = column_width(sheet, drafts, drafted.first + count);
    taken = is_uniform ? (count + 1) * (MAX(widest, widths[count]) + 1) : taken + widths[count] + 1;
    // Unless this is the last, the mark of the cut needs a column.
    if (count && taken + (count + 1 < drafted.count) > room) break;
    widest = MAX(widest, widths[count]);
  }
  for (uint64_t at = 0; is_uniform && at < count; at++) widths[at] = widest;
  return count;
}

// A legend needs no more than the size of a long number, unless that is all the same.
static const char *legend_text(const Sheet *sheet, const char *cell, double half, double other_half) {
  enum { WIDEST_END = 8 };
  const Label own = label_format("%.3g", 2 * half), other = label_format("%.3g", 2 * other_half);
  const bool is_bits = sheet->window->hex || sheet->fields.items->type->kind == TYPE_POINTER;
  if (is_bits || strlen(cell) <= WIDEST_END || same_text(own.text, other.text)) return cell;
  return arena_strdup(sheet->context->arena, own.text);
}

// The scale runs from the smallest value in view to the largest.
static void assign_heat(const Sheet *sheet, const RowDrafts *drafts, Columns shown, MemoryPart *part) {
  double low = INFINITY, high = -INFINITY;
  const char *coldest = NULL, *hottest = NULL;
  VEC_EACH (draft, *drafts) {
    for (size_t at = shown.first; draft->halves && at < MIN(draft->row.count, shown.first + shown.count);
         at++) {
      const double half = draft->halves[at];
      if (!isfinite(half)) continue;
      if (half < low) coldest = draft->cells[at].brief;
      if (half > high) hottest = draft->cells[at].brief;
      low = MIN(low, half);
      high = MAX(high, half);
    }
  }
  if (!coldest || !hottest || high <= low) return;
  part->coldest = legend_text(sheet, coldest, low, high);
  part->hottest = legend_text(sheet, hottest, high, low);
  VEC_EACH (draft, *drafts)
    for (size_t at = shown.first; draft->halves && at < MIN(draft->row.count, shown.first + shown.count);
         at++)
      if (isfinite(draft->halves[at]))
        draft->cells[at].heat =
            (uint8_t)(1 + lround((draft->halves[at] - low) / (high - low) * (HEAT_LEVELS - 1)));
}

static const char *row_label(const Sheet *sheet, const MemoryRow *row) {
  if (row->kind != ROW_VALUES) return "";
  const uint64_t number = row->number - sheet->first_row;
  return arena_format(sheet->context->arena, "%lu",
                      sheet->has_ruler ? number : number * sheet->per_row + row->part->first_column);
}

static void add_row(Builder *builder, const Sheet *sheet, const RowDraft *draft, Columns shown,
                    const MemoryPart *part) {
  MemoryRow row = draft->row;
  row.part = part;
  row.label = row_label(sheet, &row);
  row.count = MIN(shown.count, row.count - MIN(row.count, shown.first));
  row.cells = row.count ? draft->cells + shown.first : NULL;
  for (size_t at = 0; at < row.count; at++)
    builder->table.is_rounded |= !same_text(row.cells[at].brief, row.cells[at].text);
  VEC_PUSH(builder->rows, row);
}

static void add_sheet(Builder *builder, const Sheet *sheet) {
  Arena *arena = builder->context->arena;
  const MemoryWindow *window = builder->window;
  // Rows that could fit are drafted whole, so that they are scrolled no further than they need.
  const uint64_t most_fitting = window->width / NARROWEST_CELL + 1,
                 wanted = MIN(window->first_column, sheet->columns - 1);
  const uint64_t first = MIN(wanted, sheet->columns - MIN(sheet->columns, most_fitting));
  const Columns drafted = {.first = first, .count = MIN(sheet->columns - first, most_fitting)};
  AUTO_FREE const RowDrafts drafts = draft_rows(builder, sheet, drafted);

  uint32_t *widths = ARENA_NEW(arena, uint32_t, drafted.count);
  Columns shown = {0};
  for (;; shown.first++) {
    shown.count = fit_columns(sheet, &drafts,
                              (Columns){.first = shown.first, .count = drafted.count - shown.first}, widths);
    if (first + shown.first == wanted || shown.first + shown.count == drafted.count) break;
  }
  MemoryPart *part = ARENA_NEW(arena, MemoryPart, 1);
  *part = (MemoryPart){.name = sheet->region->name,
                       .details = sheet->region->details,
                       .label_width = sheet->label_width,
                       .first_column = first + shown.first,
                       .widths = widths,
                       .is_cut_right = first + shown.first + shown.count < sheet->columns};
  if (has_one_type(sheet)) assign_heat(sheet, &drafts, shown, part);
  VEC_EACH (draft, drafts) add_row(builder, sheet, draft, shown, part);
}

static MemoryTable lay_out(const EvalContext *context, const Regions *regions, const MemoryWindow *window,
                           History *history) {
  Builder builder = {.context = context,
                     .window = window,
                     .history = history,
                     .table = {.first = window->rows.first, .first_column = window->first_column}};
  Sheets sheets = sheets_of(context, regions, window);
  VEC_EACH (sheet, sheets) {
    builder.table.total = sheet->end_row;
    add_sheet(&builder, sheet);
    if (window->end_serial) builder.table.end_of_data = sheet_end_of_data(sheet, window->end_serial);
  }
  if (window->search.serial) builder.table.match = sheets_search(&sheets, &window->search);
  sheets_free(&sheets);
  builder.table.rows = ARENA_COPY_VEC(context->arena, builder.rows);
  builder.table.count = builder.rows.count;
  VEC_FREE(builder.rows);
  return builder.table;
}

static MemoryTable no_table(const MemoryWindow *window, const char *problem, Availability missing) {
  return (MemoryTable){.problem = problem,
                       .missing = missing,
                       .match = {.serial = window->search.serial},
                       .end_of_data = {.serial = window->end_serial}};
}

static const Type *chosen_element(const MemoryWindow *window) {
  return window->element ? type_builtin(window->element) : NULL;
}

MemoryTable shared_table(const EvalContext *context, const MemoryWindow *window, History *history) {
  AUTO_FREE Regions regions = {0};
  const Availability availability = shared_regions(context, chosen_element(window), &regions);
  if (availability != KNOWN)
    return no_table(window,
                    arena_format(context->arena, "Shared memory: %s.", availability_text(availability)),
                    availability);
  if (!regions.count) return no_table(window, "This kernel uses no shared memory.", KNOWN);
  return lay_out(context, &regions, window, history);
}

MemoryTable memory_table(const EvalContext *context, const char *request, const MemoryWindow *window,
                         History *history) {
  Region region;
  Error error;
  if (!region_at(context, request, chosen_element(window), &region, &error))
    return no_table(window, arena_strdup(context->arena, error.message), region.missing);
  region_find_end(context, &region);
  return lay_out(context, &(Regions){&region, 1, 1}, window, history);
}
