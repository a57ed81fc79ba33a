// What roles and glyphs look like on this terminal: true colour, 256, 8, or none; on dark or on light; in
// Unicode or ASCII.
#pragma once

#include "tui/terminal/capabilities.h"
#include "views/canvas.h"

// DEFAULT_COLOUR, a number in the terminal's palette, or TRUE_COLOUR plus 0xRRGGBB.
typedef int32_t Colour;
enum { DEFAULT_COLOUR = -1 };

typedef struct {
  Colour foreground, background;
  bool bold, dim, reverse, underline;
} Look;

Look theme_look(Style style, const Capabilities *capabilities);
// The character itself, or a stand-in if the terminal cannot show it.
uint32_t theme_glyph(uint32_t character, GlyphChoice glyphs);
