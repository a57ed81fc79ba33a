// A list above the prompt, of which one row is chosen. Its owner has the rows, and narrows them as the user
// types.
#pragma once

#include "views/view.h"

// All zeros is an empty one.
typedef struct {
  Cursor cursor;
  Rect area;  // of the rows, as last drawn
} Chooser;

// Chooses the first of that many rows.
void chooser_reset(Chooser *chooser, size_t count);
// Takes the arrows, Tab and the page keys.
bool chooser_key(Chooser *chooser, Key key);
void chooser_move(Chooser *chooser, int rows);
// Chooses the row that is there, if any is.
bool chooser_click(Chooser *chooser, int x, int y);

typedef struct {
  const char *title;
  const char *advice;   // what can be done with the chosen row
  const char *detail;   // about the chosen row, or NULL
  const char *absence;  // why there are no rows
} ChooserWords;

// Draws the box at the foot of the canvas, and gives the room for the rows, from the cursor's `top` on.
Canvas chooser_draw_box(Chooser *chooser, Canvas canvas, ChooserWords words);
// Once the rows have been drawn.
void chooser_draw_choice(const Chooser *chooser, Canvas canvas);
