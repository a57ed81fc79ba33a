// What the terminal can do beyond moving its cursor and changing styles: from the user's settings, the
// environment and terminfo, in that order, and with none of them from what nearly every terminal does.
#pragma once

#include "keymaps/settings.h"

enum { TRUE_COLOUR = 1 << 24 };

typedef struct {
  const char *type;   // the terminal's name in terminfo; not owned
  bool is_described;  // the system has a description of it
  int colours;        // 0, 8, 256 or TRUE_COLOUR
  bool is_light;
  GlyphChoice glyphs;
  bool can_dim;
  bool takes_osc;     // it ignores a request for its colours or its clipboard, if it does not obey
  bool is_in_screen;  // GNU screen
} Capabilities;

// The most of 0, 8, 256 and TRUE_COLOUR that a terminal with `count` colours has.
int colour_depth(int count);
// Fails for a terminal that is known not to move its cursor. This may change the locale, so no other thread
// may be running.
bool capabilities_find(Capabilities *capabilities, const Settings *settings, int descriptor, Error *error);
