#include "tui/terminal/theme.h"

typedef enum { BLACK, RED, GREEN, YELLOW, BLUE, MAGENTA, CYAN, WHITE, OWN = DEFAULT_COLOUR } BasicColour;

typedef struct {
  Colour basic, rich;
  Colour exact;  // 0xRRGGBB, or 0 where the palette's colour is as good and takes fewer bytes to send
} Tint;

// On dark, and on light. The states' colours are Okabe and Ito's, which the colour-blind can tell apart,
// deepened for light backgrounds. Those for dark are mid-tones, which stay legible if that guess is wrong.
static const Tint tints[ROLE_COUNT][2] = {
    [ROLE_TEXT] = {{OWN, OWN, 0}, {OWN, OWN, 0}},
    [ROLE_DIM] = {{OWN, 245, 0}, {OWN, 242, 0}},
    [ROLE_BORDER] = {{OWN, 240, 0}, {OWN, 248, 0}},
    [ROLE_ACCENT] = {{CYAN, 38, 0}, {BLUE, 25, 0}},
    [ROLE_GOOD] = {{GREEN, 41, 0}, {GREEN, 28, 0}},
    [ROLE_WARNING] = {{YELLOW, 178, 0}, {MAGENTA, 94, 0}},
    [ROLE_ERROR] = {{RED, 203, 0}, {RED, 160, 0}},
    [ROLE_ABSENT] = {{OWN, 241, 0}, {OWN, 247, 0}},
    [ROLE_ELSEWHERE] = {{GREEN, 36, 0x009e73}, {GREEN, 29, 0x008561}},
    [ROLE_BARRIER] = {{MAGENTA, 175, 0xcc79a7}, {MAGENTA, 132, 0xb0558a}},
    [ROLE_BREAKPOINT] = {{CYAN, 74, 0x56b4e9}, {BLUE, 32, 0x0072b2}},
    [ROLE_DIVERGED] = {{YELLOW, 214, 0xe69f00}, {YELLOW, 136, 0xb07900}},
    [ROLE_WAITING] = {{MAGENTA, 175, 0xcc79a7}, {MAGENTA, 132, 0xb0558a}},
    [ROLE_FAULT] = {{RED, 202, 0xe8620c}, {RED, 160, 0xc23b00}},
    [ROLE_KEYWORD] = {{MAGENTA, 140, 0}, {MAGENTA, 91, 0}},
    [ROLE_TYPE] = {{CYAN, 73, 0}, {BLUE, 24, 0}},
    [ROLE_NUMBER] = {{YELLOW, 173, 0}, {RED, 130, 0}},
    [ROLE_STRING] = {{GREEN, 107, 0}, {GREEN, 28, 0}},
    [ROLE_COMMENT] = {{OWN, 245, 0}, {OWN, 242, 0}},
    [ROLE_BUILT_IN] = {{YELLOW, 179, 0}, {BLUE, 94, 0}},
    [ROLE_CHANGED] = {{MAGENTA, 207, 0}, {MAGENTA, 163, 0}},
    [ROLE_HEAT_1] = {{BLUE, 68, 0}, {BLUE, 26, 0}},
    [ROLE_HEAT_2] = {{CYAN, 73, 0}, {CYAN, 30, 0}},
    [ROLE_HEAT_3] = {{GREEN, 107, 0}, {GREEN, 64, 0}},
    [ROLE_HEAT_4] = {{YELLOW, 179, 0}, {MAGENTA, 130, 0}},
    [ROLE_HEAT_5] = {{RED, 209, 0}, {RED, 160, 0}}};

Look theme_look(Style style, const Capabilities *capabilities) {
  static const Colour shades[2][SHADE_COUNT] = {{OWN, 235, 237, 236}, {OWN, 255, 253, 254}};
  // The terminal's own could vanish on a shade, if the guess at its background is wrong.
  static const Colour text_on_shade[2] = {253, 234};
  const Tint *tint = &tints[style.role][capabilities->is_light];
  Look look = {.foreground = OWN,
               .background = OWN,
               .bold = style.bold,
               .reverse = style.reverse,
               .underline = style.underline};
  if (capabilities->colours >= 256) {
    look.background = shades[capabilities->is_light][style.shade];
    if (style.shade && style.role == ROLE_TEXT)
      look.foreground = text_on_shade[capabilities->is_light];
    else if (capabilities->colours == TRUE_COLOUR && tint->exact)
      look.foreground = TRUE_COLOUR + tint->exact;
    else
      look.foreground = tint->rich;
    return look;
  }
  // With so few colours, a faint role is dim, and the cursor's row is underlined.
  if (capabilities->colours) look.foreground = tint->basic;
  look.dim = capabilities->can_dim && style.role != ROLE_TEXT && tint->basic == OWN;
  look.underline |= style.shade == SHADE_CURSOR;
  return look;
}

uint32_t theme_glyph(uint32_t character, GlyphChoice glyphs) {
  static const uint32_t shapes[] = U"·○■●◐✖▶▐▸▾…─│┌┐└┘├┤┬┴┼▁▂▃▄▅▆▇█▲◆▼★";
  static const char stand_ins[] = ".o=@%X>|+-~-|+++++++++_.,-=+*#^&v*";
  _Static_assert(COUNT_OF(shapes) == COUNT_OF(stand_ins), "one stand-in for each shape");
  const bool is_line = character >= U'─' && character <= U'┼';
  if (character < 0x80 || glyphs < GLYPHS_LINES || (glyphs == GLYPHS_LINES && is_line)) return character;
  for (size_t i = 0; shapes[i]; i++)
    if (shapes[i] == character) return (uint8_t)stand_ins[i];
  return glyphs == GLYPHS_ASCII ? '?' : character;
}
