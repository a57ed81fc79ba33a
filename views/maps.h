// How much room the grids and the heatmap can use. Each takes the most that it could be given, and needs a
// focused kernel.
#pragma once

#include "views/view.h"

int grid_rows_wanted(const View *view, PaneId pane, Rect room);
int warps_rows_wanted(const View *view, Rect room);
