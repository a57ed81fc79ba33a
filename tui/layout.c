#include "tui/layout.h"

// The least distances between two borders, and the least width for a plan that the user has chosen.
enum { WHOLE = 10000, LEAST_ROWS = 2, LEAST_COLUMNS = 8, LEAST_WIDTH = 40 };

typedef struct {
  int count;
  struct {
    PaneId first, last;
  } columns[MOST_COLUMNS];
} Band;

typedef struct {
  int least_width, least_height;
  int count;
  Band bands[MOST_BANDS];
  Borders borders;
} Plan;

// clang-format off
#define GRIDS {3, {{PANE_BLOCKS, PANE_BLOCKS}, {PANE_THREADS, PANE_THREADS}, {PANE_WARPS, PANE_KERNELS}}}
#define CODE {2, {{PANE_SOURCE, PANE_SOURCE}, {PANE_SASS, PANE_SASS}}}
#define COLUMNS(split) {[2] = {split}, [3] = {2300, 4700}}

// Unless one has been chosen, the first that fits is used.
static const Plan plans[LAYOUT_COUNT] = {
    [LAYOUT_FULL] = {100, 38, 4, {GRIDS, CODE,
                                  {2, {{PANE_VARIABLES, PANE_STACK}, {PANE_SHARED, PANE_MEMORY}}},
                                  {2, {{PANE_REGISTERS, PANE_REGISTERS}, {PANE_OUTPUT, PANE_EXPLAIN}}}},
                     {{2400, 5600, 8100}, COLUMNS(5600)}},
    [LAYOUT_COMPACT] = {70, 20, 3, {GRIDS, CODE, {2, {{PANE_REGISTERS, PANE_STACK}, {PANE_SHARED, PANE_EXPLAIN}}}},
                        {{2900, 6700}, COLUMNS(5600)}},
    [LAYOUT_STACKED] = {0, 20, 3, {{1, {{PANE_BLOCKS, PANE_KERNELS}}}, {1, {{PANE_SOURCE, PANE_SASS}}},
                                   {1, {{PANE_REGISTERS, PANE_EXPLAIN}}}},
                        {{3000, 6800}, COLUMNS(0)}},
    [LAYOUT_PAIR] = {100, 0, 1, {{2, {{PANE_BLOCKS, PANE_SASS}, {PANE_REGISTERS, PANE_EXPLAIN}}}}, {{0}, COLUMNS(5000)}},
    [LAYOUT_SINGLE] = {0, 0, 1, {{1, {{PANE_BLOCKS, PANE_EXPLAIN}}}}, {{0}, COLUMNS(0)}},
};
// clang-format on

Arrangement arrangement_from(const Settings *settings) {
  Arrangement arrangement = {.choice = settings->layout};
  int total = 0, count = 0;
  for (; count < MOST_BANDS && settings->heights[count]; count++) total += settings->heights[count];
  for (LayoutChoice plan = LAYOUT_FULL; plan < LAYOUT_COUNT; plan++) {
    Borders *borders = &arrangement.borders[plan];
    *borders = plans[plan].borders;
    if (settings->split) borders->columns[2][0] = settings->split * WHOLE / 100;
    for (int band = 0, above = 0; count == plans[plan].count && band + 1 < count; band++)
      borders->bands[band] = (above += settings->heights[band]) * WHOLE / total;
  }
  return arrangement;
}

static LayoutChoice plan_for(LayoutChoice choice, int width, int height) {
  if (choice && width >= LEAST_WIDTH && height > (LEAST_ROWS + 1) * plans[choice].count + 2) return choice;
  LayoutChoice plan = LAYOUT_FULL;
  while (width < plans[plan].least_width || height < plans[plan].least_height) plan++;
  return plan;
}

// Where part `at` of `count` ends, given where it starts, leaving room for it and for those after it.
static int end_of(const int *borders, int at, int count, int start, int extent, int least) {
  return at + 1 == count
             ? extent
             : CLAMP(extent * borders[at] / WHOLE, start + least, extent - least * (count - at - 1));
}

Layout layout_for(const Arrangement *arrangement, int width, int height, PaneId alone) {
  if (alone != PANE_COUNT)
    return (Layout){{{{0, 1, width, height - 2}, alone, alone, 0, 0}}, 1, LAYOUT_SINGLE, width, height};
  Layout layout = {.plan = plan_for(arrangement->choice, width, height), .width = width, .height = height};
  const Plan *plan = &plans[layout.plan];
  const Borders *borders = &arrangement->borders[layout.plan];
  for (int row = 0, top = 0; row < plan->count; row++) {
    const Band *band = &plan->bands[row];
    const int bottom = end_of(borders->bands, row, plan->count, top, height - 3, LEAST_ROWS);
    for (int column = 0, left = 0; column < band->count; column++) {
      const int right =
          end_of(borders->columns[band->count], column, band->count, left, width - 1, LEAST_COLUMNS);
      layout.boxes[layout.count++] = (Box){{left, 1 + top, right - left + 1, bottom - top + 1},
                                           band->columns[column].first,
                                           band->columns[column].last,
                                           row,
                                           column};
      left = right;
    }
    top = bottom;
  }
  return layout;
}

Rect box_inside(const Box *box) {
  return (Rect){box->frame.x + 1, box->frame.y + 1, box->frame.width - 2, box->frame.height - 2};
}

Grip layout_grip(const Layout *layout, int x, int y) {
  for (size_t at = 0; at < layout->count; at++) {
    const Box *box = &layout->boxes[at];
    if (!rect_contains(box->frame, x, y)) continue;
    if (box->band && y == box->frame.y) return (Grip){GRIP_TOP, layout->plan, at};
    if (box->column && x == box->frame.x && y < box->frame.y + box->frame.height - 1)
      return (Grip){GRIP_LEFT, layout->plan, at};
  }
  return (Grip){.side = GRIP_NONE};
}

// Rounded up, so that end_of comes back to the same cell.
static int share_of(int place, int extent) { return (place * WHOLE + extent - 1) / extent; }

void layout_drag(const Layout *layout, Grip grip, int x, int y, Arrangement *arrangement) {
  if (!grip.side || grip.plan != layout->plan) return;
  Borders *borders = &arrangement->borders[layout->plan];
  const Box *box = &layout->boxes[grip.box];
  const Rect own = box->frame;
  if (grip.side == GRIP_TOP) {
    const Rect above = box[-box->column - 1].frame;
    y = CLAMP(y, above.y + LEAST_ROWS, own.y + own.height - 1 - LEAST_ROWS);
    borders->bands[box->band - 1] = share_of(y - 1, layout->height - 3);
  } else {
    x = CLAMP(x, box[-1].frame.x + LEAST_COLUMNS, own.x + own.width - 1 - LEAST_COLUMNS);
    borders->columns[plans[layout->plan].bands[box->band].count][box->column - 1] =
        share_of(x, layout->width - 1);
  }
}
