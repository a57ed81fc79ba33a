#include "tui/screen/layout.h"

// Borders are kept in parts of WHOLE, so that they survive a resize.
enum { WHOLE = 10000 };
// The least distances between two borders, and the least width for a plan that the user has chosen.
enum { LEAST_ROWS = 2, LEAST_COLUMNS = 8, LEAST_WIDTH = 40 };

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
        .borders = {.bands = {2400, 5600, 8100}, .columns = COLUMNS(5600)}},
    [LAYOUT_COMPACT] = {
        .least_width = 70, .least_height = 20, .count = 3,
        .bands = {GRIDS, CODE, {2, {{PLACE_REGISTERS, PLACE_VARIABLES}, {PLACE_MEMORY, PLACE_LOGS}}}},
        .borders = {.bands = {2900, 6700}, .columns = COLUMNS(5600)}},
    [LAYOUT_STACKED] = {
        .least_height = 20, .count = 3,
        .bands = {{1, {{PLACE_BLOCKS, PLACE_WARPS}}},
                  {1, {{PLACE_SOURCE, PLACE_SASS}}},
                  {1, {{PLACE_REGISTERS, PLACE_LOGS}}}},
        .borders = {.bands = {3000, 6800}, .columns = COLUMNS(0)}},
    [LAYOUT_PAIR] = {
        .least_width = 100, .count = 1,
        .bands = {{2, {{PLACE_BLOCKS, PLACE_SASS}, {PLACE_REGISTERS, PLACE_LOGS}}}},
        .borders = {.columns = COLUMNS(5000)}},
    [LAYOUT_SINGLE] = {
        .count = 1,
        .bands = {{1, {{PLACE_BLOCKS, PLACE_LOGS}}}},
        .borders = {.columns = COLUMNS(0)}},
};
// clang-format on

// Proportions apply only to a plan that has as many bands.
static void apply_heights(const int *heights, const Plan *plan, Borders *borders) {
  int count = 0, total = 0;
  while (count < MOST_BANDS && heights[count]) total += heights[count++];
  if (count != plan->count) return;
  int above = 0;
  for (int band = 0; band + 1 < count; band++) {
    above += heights[band];
    borders->bands[band] = above * WHOLE / total;
  }
}

Arrangement arrangement_from(const Settings *settings) {
  Arrangement arrangement = {.choice = settings->layout};
  for (LayoutChoice plan = LAYOUT_FULL; plan < LAYOUT_COUNT; plan++) {
    Borders *borders = &arrangement.borders[plan];
    *borders = plans[plan].borders;
    if (settings->split) borders->columns[2][0] = settings->split * WHOLE / 100;
    apply_heights(settings->heights, &plans[plan], borders);
  }
  return arrangement;
}

static LayoutChoice plan_for(LayoutChoice choice, int width, int height) {
  const bool has_room = width >= LEAST_WIDTH && height > (LEAST_ROWS + 1) * plans[choice].count + 2;
  if (choice && has_room) return choice;
  LayoutChoice plan = LAYOUT_FULL;
  while (width < plans[plan].least_width || height < plans[plan].least_height) plan++;
  return plan;
}

// From the first border to the last. The status line and the hints take a row each.
static int height_between_borders(const Layout *layout) { return layout->height - 3; }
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

static void add_band(Layout *layout, const Borders *borders, int row, int top, int bottom) {
  const Band *band = &plans[layout->plan].bands[row];
  int left = 0;
  for (int column = 0; column < band->count; column++) {
    const int right = end_of(borders->columns[band->count], column, band->count, left,
                             width_between_borders(layout), LEAST_COLUMNS);
    Box *box = &layout->boxes[layout->count++];
    *box = (Box){.frame = {left, 1 + top, right - left + 1, bottom - top + 1}, .band = row, .column = column};
    fill_box(box, band->columns[column]);
    left = right;
  }
}

Layout layout_for(const Arrangement *arrangement, int width, int height, PaneId alone) {
  Layout layout = {.plan = LAYOUT_SINGLE, .width = width, .height = height};
  if (alone != NO_PANE) {
    layout.boxes[layout.count++] = (Box){.frame = {0, 1, width, height - 2}, .panes = {alone}, .count = 1};
    return layout;
  }
  layout.plan = plan_for(arrangement->choice, width, height);
  const Borders *borders = &arrangement->borders[layout.plan];
  const int bands = plans[layout.plan].count;
  int top = 0;
  for (int row = 0; row < bands; row++) {
    const int bottom = end_of(borders->bands, row, bands, top, height_between_borders(&layout), LEAST_ROWS);
    add_band(&layout, borders, row, top, bottom);
    top = bottom;
  }
  return layout;
}

Rect box_inside(const Box *box) {
  return (Rect){box->frame.x + 1, box->frame.y + 1, box->frame.width - 2, box->frame.height - 2};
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
    if (box->band && y == box->frame.y) return (Grip){.side = GRIP_TOP, .plan = layout->plan, .box = at};
    const bool is_on_lower_border = y == box->frame.y + box->frame.height - 1;
    if (box->column && x == box->frame.x && !is_on_lower_border)
      return (Grip){.side = GRIP_LEFT, .plan = layout->plan, .box = at};
  }
  return (Grip){.side = GRIP_NONE};
}

// Rounded up, so that end_of comes back to the same cell.
static int share_of(int place, int extent) { return (place * WHOLE + extent - 1) / extent; }

static void drag_top(const Layout *layout, const Box *box, int y, Borders *borders) {
  const Box *first_in_band = box - box->column;
  const Rect above = first_in_band[-1].frame, own = box->frame;
  y = CLAMP(y, above.y + LEAST_ROWS, own.y + own.height - 1 - LEAST_ROWS);
  borders->bands[box->band - 1] = share_of(y - 1, height_between_borders(layout));
}

static void drag_left(const Layout *layout, const Box *box, int x, Borders *borders) {
  const Rect before = box[-1].frame, own = box->frame;
  const int columns = plans[layout->plan].bands[box->band].count;
  x = CLAMP(x, before.x + LEAST_COLUMNS, own.x + own.width - 1 - LEAST_COLUMNS);
  borders->columns[columns][box->column - 1] = share_of(x, width_between_borders(layout));
}

void layout_drag(const Layout *layout, Grip grip, int x, int y, Arrangement *arrangement) {
  // A resize may have changed the plan since the border was gripped.
  if (!grip.side || grip.plan != layout->plan) return;
  Borders *borders = &arrangement->borders[layout->plan];
  if (grip.side == GRIP_TOP)
    drag_top(layout, &layout->boxes[grip.box], y, borders);
  else
    drag_left(layout, &layout->boxes[grip.box], x, borders);
}
