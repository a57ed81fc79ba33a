// Regions of memory laid out as rows of cells. Only the rows and columns on the screen are read.
#include <math.h>

#include "backend/analysis/threads/regions.h"
#include "backend/session/tables.h"
#include "backend/values/format.h"
#include "backend/values/variables.h"

enum { RECORD_SCALARS = 4, NARROWEST_CELL = 2, NUMBER_WIDTH = 7, RECORD_WIDTH = 30 };

typedef struct {
  const EvalContext *context;
  const MemoryWindow *window;
  History *history;
  MemoryTable table;
  VEC(MemoryRow) rows;
} Builder;

// A cell, with what is needed to colour it once the others are known.
typedef struct {
  ValueCell *cell;
  double half_value;  // so that the difference of two cannot overflow
} HeatCell;

typedef VEC(HeatCell) HeatCells;

static uint32_t usual_width(const Type *type, bool hex) {
  if (!type_is_scalar(type)) return RECORD_WIDTH;
  if (hex || type->kind == TYPE_POINTER) return 2 * (uint32_t)type->size;
  if (type->kind == TYPE_FLOAT || type->size > 2) return NUMBER_WIDTH;
  return (uint32_t)strlen(type->size == 1 ? "-128" : "-32768");
}

static const char *cell_text(const EvalContext *context, Value value, Number number, bool hex) {
  if (hex && type_is_scalar(value.type))
    return format_value(context, value, (Format){.letter = FORMAT_PADDED_HEX, .most_scalars = 1}).text +
           strlen("0x");
  const char *text = format_value(context, value, (Format){.most_scalars = RECORD_SCALARS}).text;
  if (!number.is_real || strlen(text) <= NUMBER_WIDTH) return text;
  const bool needs_exponent = fabs(number.real) < 1e-2 || fabs(number.real) >= 1e4;
  return arena_format(context->arena, needs_exponent ? "%.1e" : "%.4g", number.real);
}

// One address is another cell in each thread's local memory, and in each block's shared memory.
static uint64_t history_key(Thread thread, Value value) {
  const Space space = value.address.space;
  uint64_t owner = 0;
  if (space == SPACE_LOCAL) owner = key_of_thread(thread);
  if (space == SPACE_SHARED || space == SPACE_PARAMETER) owner = key_of_block(thread);
  return hash_with(hash_with(hash_with(owner, space), value.address.offset), value.type->size);
}

// Its first byte may be there although the whole is not.
static Availability why_unread(const EvalContext *context, Value value) {
  uint8_t byte;
  const Availability availability = value_read(context, value, &byte, 1);
  return availability == KNOWN ? UNKNOWN_READ_FAILED : availability;
}

static void read_cell(Builder *builder, Value value, ValueCell *cell, HeatCells *heat_cells) {
  const EvalContext *context = builder->context;
  value = value_prefetch(context, value);
  if (!value.contents) {
    *cell = (ValueCell){.text = "?", .availability = why_unread(context, value)};
    return;
  }
  Number number = {0};
  if (type_is_scalar(value.type)) value_number(context, value, &number);
  const uint64_t key = history_key(context->stack->thread, value);
  *cell = (ValueCell){
      .text = cell_text(context, value, number, builder->window->hex),
      .is_odd = number.is_real && !isfinite(number.real),
      .changed = history_note(builder->history, key, bytes_hash((Bytes){value.contents, value.type->size}))};
  if (type_is_scalar(value.type) && !cell->is_odd)
    VEC_PUSH(*heat_cells, (HeatCell){.cell = cell, .half_value = number_as_real(number) / 2});
}

static void assign_heat(const HeatCells *heat_cells) {
  double low = INFINITY, high = -INFINITY;
  VEC_EACH (each, *heat_cells) {
    low = MIN(low, each->half_value);
    high = MAX(high, each->half_value);
  }
  VEC_EACH (each, *heat_cells)
    if (high > low)
      each->cell->heat = (uint8_t)(1 + lround((each->half_value - low) / (high - low) * (HEAT_LEVELS - 1)));
}

// How one region is cut into rows.
typedef struct {
  uint64_t per_row, row_count, first_column, columns;
  uint64_t headings;  // the title, and for a table with columns their numbers
  uint32_t label_width;
} Shape;

static Shape shape_of(const Region *region, const MemoryWindow *window) {
  Shape shape = {.per_row = region->columns, .headings = region->columns ? 2 : 1};
  // A table's rows are labelled by their number, and a flat array's by their first index.
  const uint64_t last_label = (region->count - 1) / MAX(region->columns, 1);
  shape.label_width = (uint32_t)strlen(label_format("%lu", last_label).text);
  const uint32_t room = window->width - MIN(window->width, shape.label_width);
  if (!region->columns) {
    // It wraps at a power of two. Each cell is counted with the space before it.
    const uint32_t cell_width = usual_width(region->element, window->hex) + 1;
    shape.per_row = 1;
    while (2 * shape.per_row * cell_width <= room) shape.per_row *= 2;
  }
  shape.row_count = (region->count + shape.per_row - 1) / shape.per_row;
  shape.first_column = region->columns ? MIN(window->first_column, region->columns - 1) : 0;
  shape.columns = MIN(shape.per_row - shape.first_column, room / NARROWEST_CELL + 1);
  return shape;
}

static MemoryRow ruler(Builder *builder, const Shape *shape) {
  Arena *arena = builder->context->arena;
  const size_t count = shape->columns;
  ValueCell *cells = ARENA_NEW(arena, ValueCell, count);
  for (size_t at = 0; at < count; at++) cells[at].text = arena_format(arena, "%lu", shape->first_column + at);
  return (MemoryRow){.kind = ROW_RULER, .label = "", .cells = cells, .count = count};
}

static MemoryRow values_row(Builder *builder, const Region *region, const Shape *shape, uint64_t number,
                            HeatCells *heat_cells) {
  const EvalContext *context = builder->context;
  const uint64_t first = number * shape->per_row + shape->first_column,
                 count = first < region->count ? MIN(shape->columns, region->count - first) : 0;
  const Address address = {region->address.space, region->address.offset + first * region->element->size};
  const Value array =
      value_prefetch(context, value_at(type_array(context->arena, region->element, count), address));
  ValueCell *cells = ARENA_NEW(context->arena, ValueCell, count);
  for (uint64_t at = 0; at < count; at++)
    read_cell(builder, value_element(array, (int64_t)at), &cells[at], heat_cells);
  return (MemoryRow){.kind = ROW_VALUES,
                     .label = arena_format(context->arena, "%lu", region->columns ? number : first),
                     .cells = cells,
                     .count = count};
}

// `line` counts from the region's title.
static MemoryRow region_row(Builder *builder, const Region *region, const Shape *shape, uint64_t line,
                            HeatCells *heat_cells) {
  if (line == 0) return (MemoryRow){.kind = ROW_TITLE};
  if (line < shape->headings) return ruler(builder, shape);
  return values_row(builder, region, shape, line - shape->headings, heat_cells);
}

// Gives the rows from `first` on their region's name, and one width for all their cells.
static void align_rows(Builder *builder, size_t first, const Region *region, const Shape *shape) {
  MemoryRow *rows = builder->rows.items;
  uint32_t width = region->columns ? 1 : usual_width(region->element, builder->window->hex);
  for (size_t y = first; y < builder->rows.count; y++)
    for (size_t x = 0; x < rows[y].count; x++) width = MAX(width, (uint32_t)strlen(rows[y].cells[x].text));
  for (size_t y = first; y < builder->rows.count; y++) {
    rows[y].name = region->name;
    rows[y].details = region->details;
    rows[y].label_width = shape->label_width;
    rows[y].cell_width = width;
  }
}

static void add_region(Builder *builder, const Region *region) {
  if (!region->count) return;
  const RowWindow window = builder->window->rows;
  const Shape shape = shape_of(region, builder->window);
  const uint64_t start = builder->table.total, end = start + shape.headings + shape.row_count;
  builder->table.total = end;
  builder->table.most_columns = MAX(builder->table.most_columns, region->columns);

  const size_t first_added = builder->rows.count;
  const uint64_t first_shown = MAX(start, window.first), end_shown = MIN(end, window.first + window.count);
  AUTO_FREE HeatCells heat_cells = {0};
  for (uint64_t at = first_shown; at < end_shown; at++) {
    // The headings stay on top while the region scrolls under them, but never hide its last row.
    const bool is_heading = at - first_shown < shape.headings && at + 1 < end;
    const MemoryRow row =
        region_row(builder, region, &shape, at - (is_heading ? first_shown : start), &heat_cells);
    VEC_PUSH(builder->rows, row);
  }
  align_rows(builder, first_added, region, &shape);
  assign_heat(&heat_cells);
}

static MemoryTable lay_out(const EvalContext *context, const Regions *regions, const MemoryWindow *window,
                           History *history) {
  Builder builder = {
      .context = context, .window = window, .history = history, .table = {.first = window->rows.first}};
  VEC_EACH (region, *regions) add_region(&builder, region);
  builder.table.rows = ARENA_COPY_VEC(context->arena, builder.rows);
  builder.table.count = builder.rows.count;
  VEC_FREE(builder.rows);
  return builder.table;
}

static const Type *chosen_element(const MemoryWindow *window) {
  return window->element ? type_builtin(window->element) : NULL;
}

MemoryTable shared_table(const EvalContext *context, const MemoryWindow *window, History *history) {
  AUTO_FREE Regions regions = {0};
  const Availability availability = shared_regions(context, chosen_element(window), &regions);
  if (availability != KNOWN)
    return (MemoryTable){
        .problem = arena_format(context->arena, "Shared memory: %s.", availability_text(availability)),
        .missing = availability};
  if (!regions.count) return (MemoryTable){.problem = "This kernel uses no shared memory."};
  return lay_out(context, &regions, window, history);
}

MemoryTable memory_table(const EvalContext *context, const char *request, const MemoryWindow *window,
                         History *history) {
  Region region;
  Error error;
  if (!region_at(context, request, chosen_element(window), &region, &error))
    return (MemoryTable){.problem = arena_strdup(context->arena, error.message), .missing = region.missing};
  return lay_out(context, &(Regions){&region, 1, 1}, window, history);
}
