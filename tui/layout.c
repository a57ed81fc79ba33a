#include "tui/layout.h"

typedef struct {
  int share;  // of the width, in percent
  PaneId first, last;
} Column;

typedef struct {
  int share;  // of the height
  Column columns[3];
} Band;

typedef struct {
  int least_width, least_height;
  Band bands[4];
} Plan;

// clang-format off
#define GRIDS(height, blocks, threads) \
  {height, {{blocks, PANE_BLOCKS, PANE_BLOCKS}, {threads, PANE_THREADS, PANE_THREADS}, {100 - (blocks) - (threads), PANE_WARPS, PANE_KERNELS}}}
#define CODE(height) {height, {{56, PANE_SOURCE, PANE_SOURCE}, {44, PANE_SASS, PANE_SASS}}}

// The first that fits is used.
static const Plan plans[] = {
    {100, 38, {GRIDS(24, 23, 24), CODE(32),
               {25, {{56, PANE_VARIABLES, PANE_STACK}, {44, PANE_SHARED, PANE_MEMORY}}},
               {19, {{56, PANE_REGISTERS, PANE_REGISTERS}, {44, PANE_OUTPUT, PANE_EXPLAIN}}}}},
    {70, 20, {GRIDS(29, 23, 24), CODE(38),
              {33, {{56, PANE_REGISTERS, PANE_STACK}, {44, PANE_SHARED, PANE_EXPLAIN}}}}},
    {0, 20, {{30, {{100, PANE_BLOCKS, PANE_KERNELS}}}, {38, {{100, PANE_SOURCE, PANE_SASS}}}, {32, {{100, PANE_REGISTERS, PANE_EXPLAIN}}}}},
    {100, 0, {{100, {{50, PANE_BLOCKS, PANE_SASS}, {50, PANE_REGISTERS, PANE_EXPLAIN}}}}},
    {0, 0, {{100, {{100, PANE_BLOCKS, PANE_EXPLAIN}}}}},
};
// clang-format on

Layout layout_for(int width, int height, PaneId alone) {
  const Rect all = {0, 1, width, height - 2};
  if (alone != PANE_COUNT) return (Layout){{{all, alone, alone}}, 1};
  const Plan *plan = plans;
  while (width < plan->least_width || height < plan->least_height) plan++;
  Layout layout = {.count = 0};
  int above = 0;
  for (const Band *band = plan->bands; above < 100; above += band++->share) {
    const int top = (all.height - 1) * above / 100, bottom = (all.height - 1) * (above + band->share) / 100;
    int before = 0;
    for (const Column *column = band->columns; before < 100; before += column++->share) {
      const int left = (width - 1) * before / 100, right = (width - 1) * (before + column->share) / 100;
      layout.boxes[layout.count++] =
          (Box){{left, all.y + top, right - left + 1, bottom - top + 1}, column->first, column->last};
    }
  }
  return layout;
}

Rect box_inside(const Box *box) {
  return (Rect){box->frame.x + 1, box->frame.y + 1, box->frame.width - 2, box->frame.height - 2};
}
