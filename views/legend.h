// Says what the glyphs of a colour map stand for.
#pragma once

#include "views/view.h"

// How many of a pane's rows the colour map's legend takes.
int legend_height(const ColourMap *colour_map, int width, int pane_height);
void legend_draw(const ColourMap *colour_map, Canvas canvas);
// Only the ranges, which the colour map must have: "0 ▁▃▅▇ 3030".
void legend_draw_scale(const ColourMap *colour_map, Canvas canvas);
// The same for a title, where no row can be spared.
void legend_add_scale(const ColourMap *colour_map, Text *text);
