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
  int band, column;
} Box;

enum { MOST_BOXES = 9, MOST_COLUMNS = 3 };

typedef struct {
  Box boxes[MOST_BOXES];
  size_t count;
  LayoutChoice plan;
  int width, height;
} Layout;

// Where the borders of one plan are, in ten-thousandths of the screen. Bands with the same number of columns
// share theirs.
typedef struct {
  int bands[MOST_BANDS - 1];
  int columns[MOST_COLUMNS + 1][MOST_COLUMNS - 1];
} Borders;

// What the user has chosen and dragged.
typedef struct {
  LayoutChoice choice;
  Borders borders[LAYOUT_COUNT];
} Arrangement;

Arrangement arrangement_from(const Settings *settings);
// For the whole screen, of which the first and last rows are left free. `alone` is a pane that fills it, or
// NO_PANE.
Layout layout_for(const Arrangement *arrangement, int width, int height, PaneId alone);
Rect box_inside(const Box *box);
// Which of the box's panes it is; their count if it is none of them.
int box_find(const Box *box, PaneId pane);
static inline bool box_has(const Box *box, PaneId pane) { return box_find(box, pane) < box->count; }

// A box's top or left border, while the mouse holds it.
typedef struct {
  enum { GRIP_NONE, GRIP_TOP, GRIP_LEFT } side;
  LayoutChoice plan;
  size_t box;
} Grip;

Grip layout_grip(const Layout *layout, int x, int y);
// Moves the border as near to there as its neighbours allow.
void layout_drag(const Layout *layout, Grip grip, int x, int y, Arrangement *arrangement);
