// How the heatmap and the grids show threads: by state, or by the classes of a colour map. A higher class
// wins a shared cell, and 0 is a thread that is not resident.
#pragma once

#include "views/view.h"

typedef struct {
  uint32_t glyph;
  Style style;
} Ink;

// With no colour map, a class is a ThreadState.
Ink palette_ink(const ColourMap *colour_map, uint8_t colour_class);
uint8_t palette_lane(const Snapshot *snapshot, size_t warp, uint32_t lane);
uint8_t palette_warps(const Snapshot *snapshot, size_t first, size_t count);
// The thread for which these warps stand out; none if they do not.
Thread palette_culprit(const Snapshot *snapshot, size_t first, size_t count);
