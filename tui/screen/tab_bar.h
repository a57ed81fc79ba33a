// The names of a box's panes, in its border. They are never cut short: with too little room the pane on top
// comes first, the others follow as Tab would reach them, and those left over go on the lower border.
#pragma once

#include "tui/screen/layout.h"
#include "views/view.h"

// `title` is the top pane's. This notes in `tabs`, by pane, where each was drawn.
void tab_bar_draw(const View *view, Canvas screen, const Box *box, PaneId top, const char *title, Rect *tabs);
