// The lines around the boxes.
#pragma once

#include "tui/screen/layout.h"
#include "views/view.h"

// The box that has the `active` pane stands out.
void frames_draw(const Layout *layout, PaneId active, Canvas screen);
// Marks on a box's frame where its pane goes on out of sight.
void frames_mark_cuts(Canvas screen, const Box *box, const Cursor *cursor);
