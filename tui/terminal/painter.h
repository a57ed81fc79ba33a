// Turns one frame into the next in as few bytes as it can, for slow links. A change of colour costs more than
// a move, so a frame that has many is painted one colour after another.
#pragma once

#include "tui/terminal/sequences.h"

// A cell as the terminal has it. The second half of a wide character is all zeros.
typedef struct {
  uint32_t character, marks[MOST_MARKS];
  Pen pen;
} Spot;

// All zeros but for its capabilities is a new one.
typedef struct {
  Capabilities capabilities;
  Spot *shown;  // NULL if that is not known
  int width, height;
  int cursor_x;
} Painter;

// Appends what makes the terminal show the canvas, with its cursor on the last row: nothing, if it does.
void painter_paint(Painter *painter, Canvas canvas, int cursor_x, Text *output);
// The next frame is painted whole. This also frees all that the painter holds.
void painter_forget(Painter *painter);
