// What `set` lines in a keymap file choose: theme and layout.
#pragma once

#include "backend/base/error.h"

typedef enum { THEME_AUTO, THEME_DARK, THEME_LIGHT } ThemeChoice;
typedef enum { COLOURS_AUTO, COLOURS_TRUE, COLOURS_256, COLOURS_8, COLOURS_NONE } ColourChoice;
typedef enum { GLYPHS_AUTO, GLYPHS_UNICODE, GLYPHS_LINES, GLYPHS_ASCII } GlyphChoice;
typedef enum {
  LAYOUT_AUTO,
  LAYOUT_FULL,
  LAYOUT_COMPACT,
  LAYOUT_STACKED,
  LAYOUT_PAIR,
  LAYOUT_SINGLE,
  LAYOUT_COUNT
} LayoutChoice;

enum { MOST_BANDS = 4 };

// All zeros leaves everything to gputui.
typedef struct {
  ThemeChoice theme;
  ColourChoice colours;
  GlyphChoice glyphs;
  bool ignores_mouse;
  int tab_width;
  LayoutChoice layout;
  int split;                // the left column's share of the width, in percent
  int heights[MOST_BANDS];  // proportions, for the layouts that have as many bands
} Settings;

// Takes what follows `set`, and cuts it up. On failure nothing has changed.
bool settings_apply(Settings *settings, char *words, Error *error);
