// Draws a sparse set of classes in a space of up to three dimensions, and moves about in it. The blocks, the
// threads and the warp heatmap are all mosaics. The cost follows the tiles and the pane, never the space.
#pragma once

#include "views/mosaic_fit.h"
#include "views/view.h"

typedef struct {
  Dim3 place;
  uint8_t colour_class;  // see palette.h
  uint32_t id;           // the owner's
} Tile;

typedef struct {
  Dim3 size, cursor;
  bool has_cursor;
  const ColourMap *colour_map;
  const ColourMap *own_colour_map;  // the same, if it goes with the mosaic; or NULL
  VEC(Tile) tiles;
  // For the heatmap, whose slices are SMs and in which only a tile can be chosen.
  VEC(Label) slice_names;
} Mosaic;

void mosaic_deinit(Mosaic *mosaic);
#define AUTO_MOSAIC __attribute__((cleanup(mosaic_deinit)))

// Returns how many places share a cell.
uint64_t mosaic_draw(const Mosaic *mosaic, Cursor *cursor, Canvas canvas);

// The fewest rows of the room in which no cell is shared, and each has a gap or a row is a warp; all of them
// if there are none.
int mosaic_rows_wanted(const Mosaic *mosaic, Rect room);

// Where a key or a click leads: the worst tile of that cell, or with no tile, its first place.
typedef struct {
  bool moved;
  Dim3 place;
  const Tile *tile;
} MosaicChoice;

// Takes the arrows and the zoom keys. `height` is what the mosaic was drawn in.
bool mosaic_act(const Mosaic *mosaic, Cursor *cursor, int height, Action action, MosaicChoice *choice);
MosaicChoice mosaic_click(const Mosaic *mosaic, const Cursor *cursor, int height, int x, int y);
// Adds to the title what the map has, unless that is NULL, and how many share a cell. A title loses its end
// where it is short of `room`, and so this fails, and adds nothing, if `contents` would push the ratio out.
bool mosaic_add_title(Text *title, int room, const char *contents, uint64_t fold);
