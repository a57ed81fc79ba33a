// Draws a pane that is a list of one-line rows: it scrolls both ways, marks what is cut, and shows the
// search.
#pragma once

#include "views/view.h"

// Draws on the canvas's first line from column `x`, which may be negative, and returns the column after the
// row's end. It is also called to measure, with a canvas of no height.
typedef int RowDrawer(const View *view, Canvas line, int x, uint64_t row);

// Returns whether any row is cut.
bool rows_draw(View *view, PaneId pane, Canvas canvas, uint64_t count, RowDrawer *draw_row, Text *title);
