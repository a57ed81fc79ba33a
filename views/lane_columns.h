// The layout that registers and variables share: a name, a column for each lane that fits, and a summary.
#pragma once

#include "views/view.h"

typedef struct {
  Thread focus;
  int name_width, cell_width, summary_x;
  int first_y;  // of the rows: 1 under a heading, or 0
  int count;
  uint32_t lanes[WARP_SIZE];
} LaneColumns;

typedef struct {
  int name, cell, summary;
  bool has_one_lane;  // and so no heading
} LaneWidths;

// The columns are a page of lanes that has the focused one. The summary gets its room before they do.
LaneColumns lane_columns(const View *view, int width, LaneWidths wanted);
static inline int lane_column_x(const LaneColumns *columns, int column) {
  return columns->name_width + column * (columns->cell_width + 1) + 1;
}
// A NaN, an infinity or a change stands out; any other value has the `usual` role.
Role value_role(const ValueCell *cell, Role usual);
void lane_columns_draw_heading(const LaneColumns *columns, Canvas canvas);
void lane_columns_draw_cell(const LaneColumns *columns, Canvas canvas, int column, int y, ValueCell cell);
// Returns whether it was cut.
bool lane_columns_draw_summary(const LaneColumns *columns, Canvas canvas, int y, const LanePattern *summary);

// Zoomed in, a row is its name, the focused lane's value and the summary, with nothing left out. It scrolls
// sideways instead.
typedef struct {
  const char *name, *value;
  const LanePattern *summary;  // or NULL
  int indent;
  Style name_style, value_style;
} WholeRow;

void lane_columns_draw_whole(Cursor *cursor, Canvas canvas, const WholeRow *rows, size_t count, Text *title);
// Tells of the key that zooms in.
void lane_columns_offer_zoom(const View *view, PaneId pane, Text *title);
// Takes the zoom keys; and left and right, which move the focus by a lane unless the pane is zoomed in.
bool lane_columns_act(View *view, PaneId pane, Action action);
// Moves the cursor to the row, and the focus to the lane. Returns whether the click was on a row's name.
bool lane_columns_click(View *view, PaneId pane, const LaneColumns *columns, int x, int y);
