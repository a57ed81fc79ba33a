// Where the panes go at a given size. A pure function, so that it can be tested at every size.
#pragma once

#include "keymaps/actions.h"
#include "views/canvas.h"

// Panes that share a frame, as tabs. Neighbouring frames overlap by their border.
typedef struct {
  Rect frame;
  PaneId first, last;
} Box;

enum { MOST_BOXES = 9 };

typedef struct {
  Box boxes[MOST_BOXES];
  size_t count;
} Layout;

// For the whole screen, of which the first and last rows are left free. `alone` is a pane that fills it, or
// PANE_COUNT.
Layout layout_for(int width, int height, PaneId alone);
Rect box_inside(const Box *box);
