// Fits a space of up to three dimensions into a pane. Little gets big cells; much is folded, several places
// to a cell. A line wraps, and the slices of a volume are laid out like words on a page.
#pragma once

#include "backend/target/gpu_state.h"

typedef struct {
  Dim3 size;
  int width, height;
  int zoom;        // how many of the foldings to undo; what then does not fit scrolls
  int name_width;  // of a slice's name
} MosaicSpace;

typedef struct {
  Dim3 fold, cells;
  int cell_width, cell_height;  // with the gap after it, if it is more than one character
  bool is_line;
  uint32_t wrap;                // cells to a row of a slice
  uint32_t across;              // slices side by side
  int ruler_width, name_width;  // before each row, and before each slice; either may be 0
  int64_t slice_width, slice_height, width, height;
  int most_zoom;
} MosaicFit;

typedef struct {
  int64_t x, y;
} Point;

MosaicFit mosaic_fit(MosaicSpace space);
// The top left corner of the cell that holds a place.
Point mosaic_position(const MosaicFit *fit, Dim3 place);
// The first place of the cell that covers a point.
bool mosaic_place_at(const MosaicFit *fit, Point point, Dim3 *place);
