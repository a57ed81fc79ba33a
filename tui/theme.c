#include "tui/theme.h"

typedef enum { BLACK, RED, GREEN, YELLOW, BLUE, MAGENTA, CYAN, WHITE } BasicColour;

// The states' colours are Okabe and Ito's, which the colour-blind can tell apart; all are mid-tones that read
// on dark and on light backgrounds.
static const struct {
  short rich, basic;
} colours[ROLE_COUNT] = {[ROLE_TEXT] = {DEFAULT_COLOUR, DEFAULT_COLOUR},
                         [ROLE_DIM] = {245, DEFAULT_COLOUR},
                         [ROLE_BORDER] = {240, DEFAULT_COLOUR},
                         [ROLE_ACCENT] = {38, CYAN},
                         [ROLE_GOOD] = {41, GREEN},
                         [ROLE_WARNING] = {178, YELLOW},
                         [ROLE_ERROR] = {203, RED},
                         [ROLE_ABSENT] = {241, DEFAULT_COLOUR},
                         [ROLE_ELSEWHERE] = {36, GREEN},
                         [ROLE_BARRIER] = {175, MAGENTA},
                         [ROLE_BREAKPOINT] = {74, CYAN},
                         [ROLE_DIVERGED] = {214, YELLOW},
                         [ROLE_FAULT] = {202, RED},
                         [ROLE_KEYWORD] = {140, MAGENTA},
                         [ROLE_TYPE] = {73, CYAN},
                         [ROLE_NUMBER] = {173, YELLOW},
                         [ROLE_STRING] = {107, GREEN},
                         [ROLE_COMMENT] = {244, BLUE},
                         [ROLE_BUILT_IN] = {179, YELLOW},
                         [ROLE_CHANGED] = {207, MAGENTA},
                         [ROLE_HEAT_1] = {68, BLUE},
                         [ROLE_HEAT_2] = {73, CYAN},
                         [ROLE_HEAT_3] = {107, GREEN},
                         [ROLE_HEAT_4] = {179, YELLOW},
                         [ROLE_HEAT_5] = {209, RED}};

Look theme_look(Style style, int colour_count) {
  enum { TEXT_ON_SHADE = 253 };
  static const short shades[SHADE_COUNT] = {DEFAULT_COLOUR, 235, 237, 236};
  Look look = {DEFAULT_COLOUR, DEFAULT_COLOUR, style.bold, false, style.reverse, style.underline};
  if (colour_count >= 256) {
    look.background = shades[style.shade];
    look.foreground =
        (short)(style.shade && style.role == ROLE_TEXT ? TEXT_ON_SHADE : colours[style.role].rich);
    return look;
  }
  if (colour_count >= 8) look.foreground = colours[style.role].basic;
  look.dim = style.role == ROLE_DIM || style.role == ROLE_BORDER || style.role == ROLE_ABSENT;
  look.underline |= style.shade == SHADE_CURSOR;
  return look;
}

char theme_ascii(uint32_t character) {
  static const uint32_t glyphs[] = U"·○■●◐✖▶▐▸▾…─│┌┐└┘├┤┬┴┼▁▂▃▄▅▆▇█▲◆▼★";
  static const char stand_ins[] = ".o=@%X>|+-~-|+++++++++_.,-=+*#^&v*";
  _Static_assert(COUNT_OF(glyphs) == COUNT_OF(stand_ins), "one stand-in for each glyph");
  for (size_t i = 0; glyphs[i]; i++)
    if (glyphs[i] == character) return stand_ins[i];
  return (char)(character < 0x80 ? character : '?');
}
