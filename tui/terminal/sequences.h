// The shortest escape sequences that move a terminal's cursor and change its pen. They are all the VT100's,
// but for colours and dimness.
#pragma once

#include "tui/terminal/theme.h"

enum { IS_BOLD = 1, IS_DIM = 2, IS_UNDERLINED = 4, IS_REVERSED = 8 };

typedef struct {
  Colour background;
  uint32_t attributes;
  Colour foreground;
} Pen;

#define PLAIN_PEN ((Pen){DEFAULT_COLOUR, 0, DEFAULT_COLOUR})

// What has been written, and where that leaves the terminal.
typedef struct {
  Text bytes;
  int x, y;  // x is -1 if the cursor's place is not known
  Pen pen;
} Script;

// A line feed must reach the terminal as it is, with no carriage return added.
void script_move(Script *script, int x, int y);
void script_take_pen(Script *script, Pen pen);
// Blanks cells from the cursor on, which stays.
void script_erase(Script *script, int count);
// Moves rows [top, end) up, or down if `by` is negative.
void script_scroll(Script *script, int top, int end, int by);
