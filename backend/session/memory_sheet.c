#include "backend/session/memory_sheet.h"

#include <math.h>

#include "backend/values/format.h"

enum { USUAL_WIDTH = 7, WIDEST_EXACT_REAL = 9, SAMPLE_SIZE = 256, MOST_FIELDS = 4096, DEEPEST_FIELD = 16 };

// `budget` bounds the work, whatever the debug information says. A part that is beyond it stays one cell.
static void add_fields(Sheet *sheet, Member field, int depth, uint64_t *budget) {
  Arena *arena = sheet->context->arena;
  const Type *type = field.type;
  uint64_t count = 0;
  if (type->kind == TYPE_RECORD) count = type->members->count;
  if (type->kind == TYPE_ARRAY) count = type->count;
  if (!count || count > *budget || depth == DEEPEST_FIELD) {
    VEC_PUSH(sheet->fields, field);
    return;
  }
  *budget -= count;
  for (uint64_t at = 0; at < count; at++) {
    Member part;
    if (type->kind == TYPE_ARRAY) {
      part = (Member){.name = arena_format(arena, "%s[%lu]", field.name, at),
                      .type = type->target,
                      .offset = at * type->target->size};
    } else {
      part = type->members->items[at];
      const char *name = part.is_base ? "" : part.name;
      part.name = arena_format(arena, "%s%s%s", field.name, *field.name && *name ? "." : "", name);
    }
    part.offset += field.offset;
    add_fields(sheet, part, depth + 1, budget);
  }
}

uint64_t sheet_columns_in(const Sheet *sheet, uint64_t row) {
  const uint64_t before = (row - sheet->first_row) * sheet->per_row;
  return MIN(sheet->per_row, sheet->region->count - before) * sheet->fields.count;
}

uint32_t sheet_usual_width(const Sheet *sheet) {
  const Type *type = sheet->region->element;
  if (sheet->window->hex || type->kind == TYPE_POINTER) return 2 * (uint32_t)type->size;
  if (type->kind == TYPE_FLOAT || type->size > 2) return USUAL_WIDTH;
  return (uint32_t)strlen(type->size == 1 ? "-128" : "-32768");
}

const char *sheet_column_name(const Sheet *sheet, uint64_t column) {
  const char *field = sheet->fields.items[column % sheet->fields.count].name;
  if (!sheet->region->columns) return field;
  return arena_format(sheet->context->arena, "%lu%s%s", column / sheet->fields.count,
                      *field && *field != '[' ? "." : "", field);
}

static Value elements_at(const Sheet *sheet, const EvalContext *context, uint64_t first, uint64_t count) {
  return region_elements(context, sheet->region, first, count);
}

static EvalContext context_in(const Sheet *sheet, Arena *arena) {
  EvalContext context = *sheet->context;
  context.arena = arena;
  return context;
}

Values sheet_read(const Sheet *sheet, Arena *arena, uint64_t row, uint64_t first_column, uint64_t count) {
  const EvalContext context = context_in(sheet, arena);
  const uint64_t fields = sheet->fields.count, end = MIN(first_column + count, sheet_columns_in(sheet, row));
  Values values = {0};
  if (first_column >= end) return values;
  const uint64_t first = first_column / fields;
  const Value elements = elements_at(sheet, &context, (row - sheet->first_row) * sheet->per_row + first,
                                     (end - 1) / fields + 1 - first);
  for (uint64_t column = first_column; column < end; column++) {
    const Value element = value_element(elements, (int64_t)(column / fields - first));
    VEC_PUSH(values, value_prefetch(&context, value_member(element, &sheet->fields.items[column % fields])));
  }
  return values;
}

static const char *rounded(Arena *arena, double real) {
  const bool needs_exponent = fabs(real) < 1e-3 || fabs(real) >= 1e7;
  if (needs_exponent) return arena_format(arena, "%.3e", real);
  return arena_format(arena, fabs(real) >= 1e4 ? "%.7g" : "%.5g", real);
}

ValueCell sheet_cell(const Sheet *sheet, Arena *arena, Value value) {
  enum { MOST_SCALARS = 4 };
  const EvalContext context = context_in(sheet, arena);
  const bool is_scalar = type_is_scalar(value.type), is_hex = is_scalar && sheet->window->hex;
  const Format format = {.letter = is_hex ? FORMAT_PADDED_HEX : FORMAT_NATURAL, .most_scalars = MOST_SCALARS};
  const Formatted formatted = format_value(&context, value, format);
  if (formatted.availability != KNOWN)
    return (ValueCell){.text = "?", .brief = "?", .availability = formatted.availability};

  Number number = {0};
  if (is_scalar) value_number(&context, value, &number);
  ValueCell cell = {.text = formatted.text + (is_hex ? strlen("0x") : 0),
                    .is_odd = number.is_real && !isfinite(number.real)};
  const bool is_long = number.is_real && !is_hex && strlen(cell.text) > WIDEST_EXACT_REAL;
  cell.brief = is_long && !sheet->window->has_all_digits ? rounded(arena, number.real) : cell.text;
  return cell;
}

// It goes by the region's first values, and not by those in view, so that the rows stay as they are while
// they scroll. A wider value further on makes them scroll sideways.
static uint32_t likely_width(const Sheet *sheet) {
  AUTO_ARENA Arena *arena = arena_create();
  const EvalContext context = context_in(sheet, arena);
  const uint64_t count = MIN(sheet->region->count, SAMPLE_SIZE);
  const Value sample = elements_at(sheet, &context, 0, count);
  uint32_t width = sheet_usual_width(sheet);
  for (uint64_t at = 0; sample.contents && at < count; at++)
    width = MAX(width, (uint32_t)strlen(sheet_cell(sheet, arena, value_element(sample, (int64_t)at)).brief));
  return width;
}

// At a power of two. Each cell is counted with the space before it.
static uint64_t wrapping_length(const Sheet *sheet) {
  const uint32_t room = sheet->window->width - MIN(sheet->window->width, sheet->label_width);
  const uint32_t cell_width = likely_width(sheet) + 1;
  uint64_t length = 1;
  while (2 * length * cell_width <= room) length *= 2;
  return length;
}

static Sheet sheet_of(const EvalContext *context, const Region *region, const MemoryWindow *window,
                      uint64_t title_row) {
  Sheet sheet = {.context = context, .window = window, .region = region, .title_row = title_row};
  uint64_t budget = MOST_FIELDS;
  add_fields(&sheet, (Member){.name = "", .type = region->element}, 0, &budget);
  sheet.has_ruler = region->columns || !type_is_scalar(region->element);
  // A table's rows are labelled by their number, and a flat array's by their first index.
  sheet.label_width =
      (uint32_t)strlen(label_format("%lu", (region->count - 1) / MAX(region->columns, 1)).text);
  sheet.per_row = sheet.has_ruler ? MAX(region->columns, 1) : wrapping_length(&sheet);
  sheet.columns = sheet.per_row * sheet.fields.count;
  sheet.first_row = title_row + 1 + sheet.has_ruler;
  sheet.end_row = sheet.first_row + (region->count + sheet.per_row - 1) / sheet.per_row;
  return sheet;
}

Sheets sheets_of(const EvalContext *context, const Regions *regions, const MemoryWindow *window) {
  Sheets sheets = {0};
  uint64_t row = 0;
  VEC_EACH (region, *regions) {
    if (!region->count) continue;
    const Sheet sheet = sheet_of(context, region, window, row);
    VEC_PUSH(sheets, sheet);
    row = sheet.end_row;
  }
  return sheets;
}

void sheets_free(Sheets *sheets) {
  VEC_EACH (sheet, *sheets) VEC_FREE(sheet->fields);
  VEC_FREE(*sheets);
}
