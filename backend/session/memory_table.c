// Regions of memory laid out as rows of cells. Only the rows and columns on the screen are read.
#include <math.h>

#include "backend/analysis/regions.h"
#include "backend/session/tables.h"
#include "backend/values/format.h"
#include "backend/values/variables.h"

enum { RECORD_SCALARS = 4, NARROWEST_CELL = 2 };

typedef struct {
  const Context *context;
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
  if (!type_is_scalar(type)) return 30;
  if (hex || type->kind == TYPE_POINTER) return 2 * (uint32_t)type->size;
  return type->kind == TYPE_FLOAT ? 7 : type->size == 1 ? 4 : type->size == 2 ? 6 : 7;
}

static const char *cell_text(const Context *context, Value value, Number number, bool hex) {
  if (hex && type_is_scalar(value.type))
    return format_value(context, value, (Format){FORMAT_PADDED_HEX, 1, false}).text + strlen("0x");
  const char *text = format_value(context, value, (Format){FORMAT_NATURAL, RECORD_SCALARS, false}).text;
  return number.is_real && strlen(text) > 7
             ? arena_format(context->arena,
                            fabs(number.real) >= 1e-2 && fabs(number.real) < 1e4 ? "%.4g" : "%.1e",
                            number.real)
             : text;
}

static void read_cell(Builder *builder, Value value, ValueCell *cell, HeatCells *heat_cells) {
  const Context *context = builder->context;
  const Thread thread = context->stack->thread;
  value = value_prefetch(context, value);
  uint8_t byte;
  cell->availability = value.contents ? KNOWN : value_read(context, value, &byte, 1);
  cell->text = "?";
  if (!value.contents) {
    if (cell->availability == KNOWN) cell->availability = UNKNOWN_READ_FAILED;
    return;
  }
  Number number = {0};
  if (type_is_scalar(value.type)) value_number(context, value, &number);
  cell->text = cell_text(context, value, number, builder->window->hex);
  cell->is_odd = number.is_real && !isfinite(number.real);
  const Space space = value.address.space;
  const uint64_t owner = space == SPACE_LOCAL                                ? key_of_thread(thread)
                         : space == SPACE_SHARED || space == SPACE_PARAMETER ? key_of_block(thread)
                                                                             : 0;
  cell->changed = history_note(
      builder->history, hash_with(hash_with(hash_with(owner, space), value.address.offset), value.type->size),
      bytes_hash((Bytes){value.contents, value.type->size}));
  if (type_is_scalar(value.type) && !cell->is_odd)
    VEC_PUSH(*heat_cells, (HeatCell){cell, number_as_real(number) / 2});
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
  uint32_t label_width;
} Shape;

static Shape shape_of(const Region *region, const MemoryWindow *window) {
  Shape shape = {.per_row = region->columns};
  shape.label_width = (uint32_t)strlen(
      label_format("%lu", region->columns ? (region->count - 1) / region->columns : region->count - 1).text);
  // Each cell is counted with the space before it.
  const uint32_t room = window->width - MIN(window->width, shape.label_width);
  if (!region->columns)
    for (shape.per_row = 1; 2 * shape.per_row * (usual_width(region->element, window->hex) + 1) <= room;)
      shape.per_row *= 2;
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
  const Context *context = builder->context;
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

static void add_region(Builder *builder, const Region *region) {
  if (!region->count) return;
  const RowWindow window = builder->window->rows;
  const Shape shape = shape_of(region, builder->window);
  const uint64_t start = builder->table.total, headings = region->columns ? 2 : 1;
  const size_t first_added = builder->rows.count;
  builder->table.total += headings + shape.row_count;
  builder->table.most_columns = MAX(builder->table.most_columns, region->columns);
  AUTO_FREE HeatCells heat_cells = {0};
  uint32_t width = 1;
  for (uint64_t at = MAX(start, window.first); at < MIN(builder->table.total, window.first + window.count);
       at++) {
    // The headings stay on top while the region scrolls under them.
    const uint64_t line = at - MAX(start, window.first) < headings && at < builder->table.total - 1
                              ? at - MAX(start, window.first)
                              : at - start;
    const MemoryRow row = line == 0 ? (MemoryRow){.kind = ROW_TITLE}
                          : line < headings
                              ? ruler(builder, &shape)
                              : values_row(builder, region, &shape, line - headings, &heat_cells);
    for (size_t i = 0; i < row.count; i++) width = MAX(width, (uint32_t)strlen(row.cells[i].text));
    VEC_PUSH(builder->rows, row);
  }
  for (size_t at = first_added; at < builder->rows.count; at++) {
    MemoryRow *row = &builder->rows.items[at];
    row->title = region->title;
    row->label_width = shape.label_width;
    row->cell_width =
        region->columns ? width : MAX(width, usual_width(region->element, builder->window->hex));
  }
  assign_heat(&heat_cells);
}

static MemoryTable lay_out(const Context *context, const Regions *regions, const MemoryWindow *window,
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

MemoryTable shared_table(const Context *context, const MemoryWindow *window, History *history) {
  AUTO_FREE Regions regions = {0};
  const Availability availability = shared_regions(context, chosen_element(window), &regions);
  if (availability != KNOWN)
    return (MemoryTable){
        .problem = arena_format(context->arena, "Shared memory: %s.", availability_text(availability))};
  if (!regions.count) return (MemoryTable){.problem = "This kernel uses no shared memory."};
  return lay_out(context, &regions, window, history);
}

MemoryTable memory_table(const Context *context, const char *request, const MemoryWindow *window,
                         History *history) {
  Region region;
  Error error;
  if (!region_at(context, request, chosen_element(window), &region, &error))
    return (MemoryTable){.problem = arena_strdup(context->arena, error.message)};
  return lay_out(context, &(Regions){&region, 1, 1}, window, history);
}
