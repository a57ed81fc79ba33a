// Turns one frame into the next in as few bytes as it can, for slow links. curses sends both colours and a
// reset at each change of style, which is most of a highlighted line.
#pragma once

#include "backend/base/text.h"
#include "tui/theme.h"

// What the terminal can do beyond moving its cursor and changing styles.
typedef struct {
  int colours;
  bool ascii, can_dim, can_erase, erases_in_colour, can_scroll, can_fill_last_cell;
} Abilities;

// A cell as the terminal has it. The second half of a wide character has none.
typedef struct {
  uint32_t character;
  int16_t foreground, background;
  uint32_t attributes;
} Ink;

// All zeros but for its abilities is a new one.
typedef struct {
  Abilities abilities;
  Ink *shown;  // NULL if that is not known
  int width, height;
  int x, y;  // of the cursor; x is -1 if that is not known
  Ink pen;
} Painter;

// Appends what makes the terminal show the canvas, with its cursor on the last row: nothing, if it does.
void painter_paint(Painter *painter, Canvas canvas, int cursor_x, Text *output);
// The next frame is painted whole. This also frees all that the painter holds.
void painter_forget(Painter *painter);
