// Where the panes go at a given size. Pure functions, so that they can be tested at every size.
#pragma once

#include "keymaps/panes.h"
#include "keymaps/settings.h"
#include "views/canvas.h"

// Panes that share a frame, as tabs. Neighbouring frames overlap by their border.
typedef struct {
  Rect frame;
  PaneId panes[PANE_COUNT];
  int count;
  int band, column, column_count;
} Box;

enum { MOST_BOXES = 9, MOST_COLUMNS = 3 };

// Where the borders of one plan are, in ten-thousandths of the screen. Bands with the same number of columns
// share theirs.
typedef struct {
  int bands[MOST_BANDS - 1];
  int columns[MOST_COLUMNS + 1][MOST_COLUMNS - 1];
  // Whether the user has chosen the bands' heights, and the maps' widths. Until then they follow the
  // contents.
  bool are_bands_chosen, are_maps_chosen;
} Borders;

typedef struct {
  Box boxes[MOST_BOXES];
  size_t count;
  LayoutChoice plan;
  Borders borders;  // as they came out
  int width, height;
  bool is_sass_optional;  // it is beside the source only because that was asked for
  int top;                // the row of the first border
} Layout;

// What the user has chosen and dragged.
typedef struct {
  LayoutChoice choice;
  bool keeps_columns;  // a narrow screen does not join a band's boxes
  Borders borders[LAYOUT_COUNT];
} Arrangement;

typedef enum {
  CODE_SOURCE,  // with SASS beside it only where there is plenty of room
  CODE_BOTH,
  CODE_SASS,  // there are no lines
} CodeWish;

// What there is to show. All zeros is a stop in source, whose maps can use all their room.
typedef struct {
  int banner_rows;
  int map_rows;  // the most that the maps can use; 0 for any number
  bool needs_wide_threads;
  bool has_long_block_size;  // such as 16x16
  CodeWish code;
  bool is_sass_active;
} Content;

Arrangement arrangement_from(const Settings *settings);
// For the whole screen, of which the first row, the banner's and the last are left free. `alone` is a pane
// that fills it, or NO_PANE.
Layout layout_for(const Arrangement *arrangement, Content content, int width, int height, PaneId alone);
// Where its pane is drawn.
Rect box_inside(const Box *box, const Layout *layout);
// Which of the box's panes it is; their count if it is none of them.
int box_find(const Box *box, PaneId pane);
static inline bool box_has(const Box *box, PaneId pane) { return box_find(box, pane) < box->count; }

// A box's top or left border, while the mouse holds it.
typedef struct {
  enum { GRIP_NONE, GRIP_TOP, GRIP_LEFT } side;
  LayoutChoice plan;
  size_t box, box_count;
} Grip;

Grip layout_grip(const Layout *layout, int x, int y);
// Moves the border as near to there as its neighbours allow.
void layout_drag(const Layout *layout, Grip grip, int x, int y, Arrangement *arrangement);
