#include "tui/screen/layout.h"

// Borders are kept in parts of WHOLE, so that they survive a resize.
enum { WHOLE = 10000 };
// The least distances between two borders, and the least width for a plan that the user has chosen.
enum { LEAST_ROWS = 2, LEAST_COLUMNS = 8, LEAST_WIDTH = 40 };

// The least widths for source beside SASS, unasked and on request, and for two boxes of values.
enum { WIDTH_FOR_SASS = 144, WIDTH_FOR_ASKED_SASS = 50, WIDTH_FOR_TWO_VALUES = 100 };

// One box, which holds the panes of all these places.
typedef struct {
  PanePlace first, last;
} Column;

typedef struct {
  int count;
  Column columns[MOST_COLUMNS];
} Band;

// Bands from top to bottom, each of boxes from left to right.
typedef struct {
  int least_width, least_height;
  int count;
  Band bands[MOST_BANDS];
  Borders borders;
} Plan;

// clang-format off
#define ONLY(place) {place, place}
#define GRIDS {3, {ONLY(PLACE_BLOCKS), ONLY(PLACE_THREADS), ONLY(PLACE_WARPS)}}
#define CODE {2, {ONLY(PLACE_SOURCE), ONLY(PLACE_SASS)}}
#define COLUMNS(split) {[2] = {split}, [3] = {2300, 4700}}

// Unless one has been chosen, the first that fits is used.
static const Plan plans[LAYOUT_COUNT] = {
    [LAYOUT_FULL] = {
        .least_width = 100, .least_height = 38, .count = 4,
        .bands = {GRIDS, CODE,
                  {2, {ONLY(PLACE_VARIABLES), ONLY(PLACE_MEMORY)}},
                  {2, {ONLY(PLACE_REGISTERS), ONLY(PLACE_LOGS)}}},
        .borders = {.bands = {2400, 5800, 8100}, .columns = COLUMNS(5600)}},
    [LAYOUT_COMPACT] = {
        .least_width = 70, .least_height = 20, .count = 3,
        .bands = {GRIDS, CODE, {2, {{PLACE_REGISTERS, PLACE_VARIABLES}, {PLACE_MEMORY, PLACE_LOGS}}}},
        .borders = {.bands = {2400, 7250}, .columns = COLUMNS(5600)}},
    [LAYOUT_STACKED] = {
        .least_height = 20, .count = 3,
        .bands = {{1, {{PLACE_BLOCKS, PLACE_WARPS}}},
                  {1, {{PLACE_SOURCE, PLACE_SASS}}},
                  {1, {{PLACE_REGISTERS, PLACE_LOGS}}}},
        .borders = {.bands = {2400, 7250}, .columns = COLUMNS(5000)}},
    [LAYOUT_PAIR] = {
        .least_width = 100, .count = 1,
        .bands = {{2, {{PLACE_BLOCKS, PLACE_SASS}, {PLACE_REGISTERS, PLACE_LOGS}}}},
        .borders = {.columns = COLUMNS(5000)}},
    [LAYOUT_SINGLE] = {
        .count = 1,
        .bands = {{1, {{PLACE_BLOCKS, PLACE_LOGS}}}},
        .borders = {.columns = COLUMNS(5000)}},
};
// clang-format on

// Proportions apply only to a plan that has as many bands.
static void apply_heights(const int *heights, const Plan *plan, Borders *borders) {
  int count = 0, total = 0;
  while (count < MOST_BANDS && heights[count]) total += heights[count++];
  if (count != plan->count) return;
  borders->are_bands_chosen = true;
  int above = 0;
  for (int band = 0; band + 1 < count; band++) {
    above += heights[band];
    borders->bands[band] = above * WHOLE / total;
  }
}

Arrangement arrangement_from(const Settings *settings) {
  Arrangement arrangement = {.choice = settings->layout,
                             .keeps_columns = settings->layout || settings->split};
  for (LayoutChoice plan = LAYOUT_FULL; plan < LAYOUT_COUNT; plan++) {
    Borders *borders = &arrangement.borders[plan];
    *borders = plans[plan].borders;
    if (settings->split) borders->columns[2][0] = settings->split * WHOLE / 100;
    apply_heights(settings->heights, &plans[plan], borders);
  }
  return arrangement;
}

// A banner changes the plan only where a chosen one would not fit under it.
static LayoutChoice plan_for(LayoutChoice choice, int width, int height, int banner_rows) {
  const bool has_room =
      width >= LEAST_WIDTH && height - banner_rows > (LEAST_ROWS + 1) * plans[choice].count + 2;
  if (choice && has_room) return choice;
  LayoutChoice plan = LAYOUT_FULL;
  while (width < plans[plan].least_width || height < plans[plan].least_height) plan++;
  return plan;
}

// From the first border to the last. The status line and the hints take a row each.
static int height_between_borders(const Layout *layout) { return layout->height - layout->top - 2; }
static int width_between_borders(const Layout *layout) { return layout->width - 1; }

// Where part `at` of `count` ends, given where it starts, leaving room for it and for those after it.
static int end_of(const int *borders, int at, int count, int start, int extent, int least) {
  const int parts_after = count - at - 1;
  if (!parts_after) return extent;
  return CLAMP(extent * borders[at] / WHOLE, start + least, extent - least * parts_after);
}

static void fill_box(Box *box, Column column) {
  for (PaneId pane = 0; pane < PANE_COUNT; pane++)
    if (pane_place(pane) >= column.first && pane_place(pane) <= column.last) box->panes[box->count++] = pane;
}

static Band joined(const Band *band) {
  return (Band){1, {{band->columns[0].first, band->columns[band->count - 1].last}}};
}

static Band parted_before_sass(const Band *band) {
  return (Band){2,
                {{band->columns[0].first, PLACE_SOURCE}, {PLACE_SASS, band->columns[band->count - 1].last}}};
}

static Band code_band(const Band *band, Content content, int width, bool keeps_columns) {
  if (content.code == CODE_SASS) return joined(band);
  if (content.code == CODE_BOTH && width >= WIDTH_FOR_ASKED_SASS) return parted_before_sass(band);
  return keeps_columns || width >= WIDTH_FOR_SASS ? *band : joined(band);
}

// The plan's band, with its boxes joined or parted to suit the width and the contents.
static Band band_for(const Layout *layout, int row, Content content, bool keeps_columns) {
  const Plan *plan = &plans[layout->plan];
  const Band *band = &plan->bands[row];
  const PanePlace first = band->columns[0].first;
  if (plan->count == 1) {
    const bool parts =
        content.is_sass_active && content.code != CODE_SASS && layout->width >= WIDTH_FOR_ASKED_SASS;
    return parts ? parted_before_sass(band) : *band;
  }
  if (first == PLACE_SOURCE) return code_band(band, content, layout->width, keeps_columns);
  const bool is_cramped = first > PLACE_SASS && layout->width < WIDTH_FOR_TWO_VALUES && !keeps_columns;
  return is_cramped ? joined(band) : *band;
}

// Rounded up, so that end_of comes back to the same cell.
static int share_of(int place, int extent) { return (place * WHOLE + extent - 1) / extent; }

// The bands below share what the maps do not need.
static void shrink_maps(Layout *layout, int map_rows) {
  int *bands = layout->borders.bands;
  const int count = plans[layout->plan].count;
  const int extent = height_between_borders(layout);
  const int usual = bands[0], needed = share_of(map_rows + 1, extent);
  const bool has_spare_rows = map_rows && map_rows + 1 < usual * extent / WHOLE;
  if (count == 1 || !has_spare_rows || layout->borders.are_bands_chosen) return;
  for (int at = 0; at + 1 < count; at++)
    bands[at] = needed + (bands[at] - usual) * (WHOLE - needed) / (WHOLE - usual);
}

// The threads need room for a warp to a row, or at least for a title with their number and a ratio.
static int width_for_threads(Content content, int screen_width) {
  enum { TITLE_AND_BORDER = 22, WARP_AND_BORDER = 33, RULER_AND_MARGINS = 7, WIDTH_FOR_RULER = 100 };
  if (!content.needs_wide_threads) return content.has_long_block_size ? TITLE_AND_BORDER : 0;
  return WARP_AND_BORDER + (screen_width >= WIDTH_FOR_RULER ? RULER_AND_MARGINS : 0);
}

// At the cost of both their neighbours.
static void widen_threads(Layout *layout, int wanted) {
  int *borders = layout->borders.columns[MOST_COLUMNS];
  const int extent = width_between_borders(layout);
  const int left = extent * borders[0] / WHOLE, lack = wanted - (extent * borders[1] / WHOLE - left);
  if (layout->borders.are_maps_chosen || lack <= 0 || wanted * 2 > layout->width) return;
  borders[0] = share_of(left - lack / 3, extent);
  borders[1] = share_of(left - lack / 3 + wanted, extent);
}

static void add_band(Layout *layout, const Band *band, int row, int top, int bottom) {
  int left = 0;
  for (int column = 0; column < band->count; column++) {
    const int right = end_of(layout->borders.columns[band->count], column, band->count, left,
                             width_between_borders(layout), LEAST_COLUMNS);
    Box *box = &layout->boxes[layout->count++];
    *box = (Box){.frame = {left, layout->top + top, right - left + 1, bottom - top + 1},
                 .band = row,
                 .column = column,
                 .column_count = band->count};
    fill_box(box, band->columns[column]);
    left = right;
  }
}

Layout layout_for(const Arrangement *arrangement, Content content, int width, int height, PaneId alone) {
  Layout layout = {.plan = LAYOUT_SINGLE, .width = width, .height = height, .top = 1 + content.banner_rows};
  if (alone != NO_PANE) {
    const Rect frame = {0, layout.top, width, height_between_borders(&layout) + 1};
    layout.boxes[layout.count++] = (Box){.frame = frame, .panes = {alone}, .count = 1, .column_count = 1};
    return layout;
  }
  layout.plan = plan_for(arrangement->choice, width, height, content.banner_rows);
  layout.borders = arrangement->borders[layout.plan];
  shrink_maps(&layout, content.map_rows);
  widen_threads(&layout, width_for_threads(content, width));
  const int bands = plans[layout.plan].count;
  int top = 0;
  for (int row = 0; row < bands; row++) {
    const int bottom =
        end_of(layout.borders.bands, row, bands, top, height_between_borders(&layout), LEAST_ROWS);
    const Band band = band_for(&layout, row, content, arrangement->keeps_columns);
    if (band.columns[0].first == PLACE_SOURCE)
      layout.is_sass_optional =
          band.count > band_for(&layout, row, (Content){0}, arrangement->keeps_columns).count;
    add_band(&layout, &band, row, top, bottom);
    top = bottom;
  }
  return layout;
}

Rect box_inside(const Box *box, const Layout *layout) {
  // A margin inside the frames is worth its columns only where there are plenty.
  enum { LEAST_WIDTH_FOR_MARGINS = 100 };
  const int indent = layout->width >= LEAST_WIDTH_FOR_MARGINS ? 2 : 1;
  return (Rect){box->frame.x + indent, box->frame.y + 1, box->frame.width - 2 * indent,
                box->frame.height - 2};
}

int box_find(const Box *box, PaneId pane) {
  int at = 0;
  while (at < box->count && box->panes[at] != pane) at++;
  return at;
}

Grip layout_grip(const Layout *layout, int x, int y) {
  for (size_t at = 0; at < layout->count; at++) {
    const Box *box = &layout->boxes[at];
    if (!rect_contains(box->frame, x, y)) continue;
    if (box->band && y == box->frame.y)
      return (Grip){.side = GRIP_TOP, .plan = layout->plan, .box = at, .box_count = layout->count};
    const bool is_on_lower_border = y == box->frame.y + box->frame.height - 1;
    if (box->column && x == box->frame.x && !is_on_lower_border)
      return (Grip){.side = GRIP_LEFT, .plan = layout->plan, .box = at, .box_count = layout->count};
  }
  return (Grip){.side = GRIP_NONE};
}

static void drag_top(const Layout *layout, const Box *box, int y, Borders *borders) {
  const Box *first_in_band = box - box->column;
  const Rect above = first_in_band[-1].frame, own = box->frame;
  y = CLAMP(y, above.y + LEAST_ROWS, own.y + own.height - 1 - LEAST_ROWS);
  memcpy(borders->bands, layout->borders.bands, sizeof borders->bands);
  borders->bands[box->band - 1] = share_of(y - layout->top, height_between_borders(layout));
  borders->are_bands_chosen = true;
}

static void drag_left(const Layout *layout, const Box *box, int x, Borders *borders) {
  const Rect before = box[-1].frame, own = box->frame;
  x = CLAMP(x, before.x + LEAST_COLUMNS, own.x + own.width - 1 - LEAST_COLUMNS);
  memcpy(borders->columns[box->column_count], layout->borders.columns[box->column_count],
         sizeof *borders->columns);
  borders->columns[box->column_count][box->column - 1] = share_of(x, width_between_borders(layout));
  borders->are_maps_chosen |= box->column_count == MOST_COLUMNS;
}

void layout_drag(const Layout *layout, Grip grip, int x, int y, Arrangement *arrangement) {
  // A resize or a stop may have changed the boxes since the border was gripped.
  if (!grip.side || grip.plan != layout->plan || grip.box_count != layout->count) return;
  Borders *borders = &arrangement->borders[layout->plan];
  if (grip.side == GRIP_TOP)
    drag_top(layout, &layout->boxes[grip.box], y, borders);
  else
    drag_left(layout, &layout->boxes[grip.box], x, borders);
}
