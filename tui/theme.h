// What roles and glyphs look like on this terminal: 256 colours, 8, or none; Unicode or ASCII.
#pragma once

#include "views/canvas.h"

enum { DEFAULT_COLOUR = -1 };

typedef struct {
  short foreground, background;
  bool bold, dim, reverse, underline;
} Look;

Look theme_look(Style style, int colour_count);
// A stand-in for a character that the terminal cannot show.
char theme_ascii(uint32_t character);
