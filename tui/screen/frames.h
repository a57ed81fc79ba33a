// The lines around the boxes.
#pragma once

#include "tui/screen/layout.h"

// The box that has the `active` pane stands out.
void frames_draw(const Layout *layout, PaneId active, Canvas screen);
