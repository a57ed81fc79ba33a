// The screen's side of a search among rows that only the worker can read.
#pragma once

#include "views/view.h"

// Takes search-next and search-previous, once there is a text to look for. They go on from the search's own
// row and column, which the pane sets first.
bool row_search_act(View *view, RowSearch *search, Action action);
// Whether a new table has the match that was asked for; the search's row and column are then the match's.
bool row_search_has_found(View *view, RowSearch *search, const RowMatch *match);
