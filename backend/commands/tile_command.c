// The command that draws a tensor core's accumulators as a matrix.
#include <math.h>

#include "backend/analysis/arrays/tile.h"
#include "backend/commands/handlers.h"
#include "backend/commands/output.h"

enum { WIDEST = 64 };
static const char shades[] = ".:-=+*#@";

typedef struct {
  double least, greatest;  // of the finite values
  size_t nans, infinities, unknown;
  size_t first_nan;
} Range;

static Range range_of(const TileCell *cells, size_t count) {
  Range range = {.least = INFINITY, .greatest = -INFINITY};
  for (size_t at = 0; at < count; at++) {
    const double value = cells[at].value;
    if (!cells[at].is_known) {
      range.unknown++;
    } else if (isfinite(value)) {
      range.least = MIN(range.least, value);
      range.greatest = MAX(range.greatest, value);
    } else if (!isnan(value)) {
      range.infinities++;
    } else if (!range.nans++) {
      range.first_nan = at;
    }
  }
  return range;
}

// Of the cells that share a character, the worst or the greatest shows.
static char shade_of(Range own, Range whole) {
  enum { DARKEST = sizeof shades - 2 };
  if (own.nans) return 'N';
  if (own.infinities) return 'I';
  if (own.least > own.greatest) return '?';
  const double span = whole.greatest / 2 - whole.least / 2;
  return shades[span > 0 ? (size_t)lround((own.greatest / 2 - whole.least / 2) / span * DARKEST) : 0];
}

static void add_heading(const Call *call, const Tile *tile, Range range, uint32_t fold) {
  text_printf(call->text, "%zu x %u", tile_rows(tile), tile->columns);
  if (range.nans)
    text_printf(call->text, ", with %s NaN%s (N), the first in row %zu, column %zu",
                with_commas(range.nans).text, plural(range.nans), range.first_nan / tile->columns,
                range.first_nan % tile->columns);
  if (range.infinities) text_printf(call->text, "; %s infinite (I)", with_commas(range.infinities).text);
  if (range.unknown)
    text_printf(call->text, "; %s overwritten or unread (?)", with_commas(range.unknown).text);
  text_add(call->text, ".\n");
  if (range.least < range.greatest)
    text_printf(call->text, "%s %s %s", real_label(range.least, false).text, shades,
                real_label(range.greatest, false).text);
  else if (range.least == range.greatest)
    text_printf(call->text, "%c is %s", *shades, real_label(range.least, false).text);
  if (fold > 1)
    text_printf(call->text, "%s%u columns to a character", range.least <= range.greatest ? "; " : "", fold);
  text_add(call->text, "\n");
  if (tile->may_be_busy)
    text_add(call->text, "A warp is still in the product's loop, so these sums are partial.\n");
}

static void add_heatmap(const Call *call, const Tile *tile) {
  enum { RULER_STEP = 8 };
  const uint32_t fold = (tile->columns + WIDEST - 1) / WIDEST;
  const Range whole = range_of(tile->cells, tile_rows(tile) * tile->columns);
  add_heading(call, tile, whole, fold);
  text_add(call->text, "     ");
  for (uint32_t column = 0; column < tile->columns; column += RULER_STEP * fold)
    text_printf(call->text, "%-*u", column + RULER_STEP * fold < tile->columns ? RULER_STEP : 0, column);
  for (size_t row = 0; row < tile_rows(tile); row++) {
    text_printf(call->text, "\n%4zu ", row);
    for (uint32_t column = 0; column < tile->columns; column += fold)
      text_printf(
          call->text, "%c",
          shade_of(range_of(tile->cells + row * tile->columns + column, MIN(fold, tile->columns - column)),
                   whole));
    const TileBand *band = &tile->bands.items[row / ACCUMULATOR_ROWS];
    if (row % ACCUMULATOR_ROWS == 0)
      text_printf(call->text, " R%u w%u", band->accumulator.first.number, band->warp);
  }
  text_add(call->text, "\n");
}

// JSON has no NaN, so values are text, as they are for `print`.
static void put_tile(json_t *object, const Tile *tile) {
  json_put(object, "rows", json_of_count(tile_rows(tile)));
  json_put(object, "columns", json_of_count(tile->columns));
  json_put(object, "partial", json_boolean(tile->may_be_busy));
  json_t *rows = json_put_list(object, "values");
  for (size_t row = 0; row < tile_rows(tile); row++) {
    const DataType element = tile->bands.items[row / ACCUMULATOR_ROWS].accumulator.element;
    json_t *values = json_array();
    json_array_append_new(rows, values);
    for (const TileCell *cell = tile->cells + row * tile->columns; json_array_size(values) < tile->columns;
         cell++)
      json_array_append_new(
          values, json_of_text(cell->is_known
                                   ? real_label(cell->value, element == DATA_F64 || element == DATA_S32).text
                                   : NULL));
  }
}

bool handle_tile(const Call *call) {
  Inferior *inferior = call->debugger->inferior;
  Register only;
  Thread focus;
  if (*call->arguments && !register_parse(call->arguments + (*call->arguments == '$'), &only))
    return FAIL(call->error,
                "Give a register of the accumulator, as in \"tile $R24\", or nothing for all of them.");
  if (!inferior_focused_thread(inferior, &focus, call->error)) return false;
  AUTO_CODE_ANALYSIS CodeAnalysis analysis = inferior_analysis(inferior);
  Tile tile;
  const bool is_gathered =
      tile_gather(&analysis, inferior->gpu, focus, *call->arguments ? &only : NULL, &tile, call->error);
  if (is_gathered) add_heatmap(call, &tile);
  if (is_gathered && call->wants_json) put_tile(call->fields, &tile);
  tile_deinit(&tile);
  return is_gathered;
}
