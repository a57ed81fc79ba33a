// One row of words that gives way, piece by piece, as the screen narrows.
#pragma once

#include "views/canvas.h"

// When the row is too short, those with the highest rank go first.
typedef struct {
  char *key, *text;  // the key may be NULL
  Style style;
  int rank;
} Segment;

typedef VEC(Segment) Segments;

// Takes over the text.
void segments_add(Segments *segments, int rank, Style style, char *text);
// Draws those that fit, and frees all.
void segments_draw(Segments *segments, Canvas line);
// Returns how many had room.
size_t segments_draw_right(Segments *segments, Canvas line);
