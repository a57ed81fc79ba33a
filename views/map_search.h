// Search in the grids and the heatmap, whose cells have no text. Each thread answers to the words that
// describe it: "block 1,2", "thread 77", "SM3", "warp 4", its state, and its warp's line as in "line 29".
#pragma once

#include "views/view.h"

// Takes search-next and search-previous, which move the focus to the next block, thread of the block, or
// warp.
bool map_search_act(View *view, PaneId pane, Action action);
