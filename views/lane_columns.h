// The layout that registers and variables share: a name, a column for each lane that fits, and a summary.
#pragma once

#include "views/view.h"

typedef struct {
  Thread focus;
  int name_width, cell_width, summary_x;
  int count;
  uint32_t lanes[WARP_SIZE];
} LaneColumns;

// The columns are a page of lanes that has the focused one.
LaneColumns lane_columns(const View *view, int width, int name_width, int cell_width, int summary_width);
static inline int lane_column_x(const LaneColumns *columns, int column) {
  return columns->name_width + column * (columns->cell_width + 1) + 1;
}
// A NaN, an infinity or a change stands out; any other value has the `usual` role.
Role value_role(const ValueCell *cell, Role usual);
void lane_columns_draw_heading(const LaneColumns *columns, Canvas canvas);
void lane_columns_draw_cell(const LaneColumns *columns, Canvas canvas, int column, int y, ValueCell cell);
void lane_columns_draw_summary(const LaneColumns *columns, Canvas canvas, int y, const LanePattern *summary);
// Takes left and right, which move the focus by a lane.
bool lane_columns_act(View *view, Action action);
// Moves the cursor to the row, and the focus to the lane. Returns whether the click was on a row's name.
bool lane_columns_click(View *view, PaneId pane, const LaneColumns *columns, int x, int y);
