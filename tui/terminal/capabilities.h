// What the terminal can do beyond moving its cursor and changing styles: from the user's settings, the
// environment and terminfo, in that order, and with none of them from what nearly every terminal does.
#pragma once

#include "keymaps/settings.h"

enum { TRUE_COLOUR = 1 << 24 };

typedef struct {
  int colours;  // 0, 8, 256 or TRUE_COLOUR
  bool is_light;
  GlyphChoice glyphs;
  bool can_dim, can_erase, erases_in_colour, can_scroll, can_fill_last_cell;
  bool takes_osc;     // it ignores a request for its colours or its clipboard, if it does not obey
  bool is_in_screen;  // GNU screen
} Capabilities;

// Fails for a terminal that is known not to move its cursor. This may change the locale, so no other thread
// may be running.
bool capabilities_find(Capabilities *capabilities, const Settings *settings, int descriptor, Error *error);
