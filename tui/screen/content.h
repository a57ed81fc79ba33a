// What a stop has to show, and so which panes deserve the room until the user chooses.
#pragma once

#include "tui/screen/layout.h"
#include "views/view.h"

// The stop is in GPU code that has no lines.
bool content_lacks_lines(const View *view);
// The source is named, but cannot be shown.
bool content_lacks_source(const View *view);
// The block is at least a warp wide, and the heatmap can spare the room.
bool content_needs_wide_threads(const View *view, int width);
// How many rows the maps of this layout can use; 0 for any number.
int content_map_rows(const View *view, const Layout *layout);
// Of a box's panes that the user has never brought up, the one with the highest is on top.
int content_interest(const View *view, PaneId pane);
