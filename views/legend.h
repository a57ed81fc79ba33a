// Says what the glyphs of a colour map stand for.
#pragma once

#include "views/view.h"

// How many of a pane's rows the colour map's legend takes.
int legend_height(const ColourMap *colour_map, int width, int pane_height);
void legend_draw(const ColourMap *colour_map, Canvas canvas);
