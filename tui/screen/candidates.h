// The list of completions above the prompt.
#pragma once

#include "views/canvas.h"

// All zeros is a closed one.
typedef struct {
  Strings lines;  // each is the whole line, completed
  size_t head;    // how many of their bytes are the words before the one that differs
  size_t chosen;  // their count if none is
  // As last drawn.
  Rect area;
  size_t first, columns;
  int column_width;
} Candidates;

// `rows` is the text of the reply to `complete`.
void candidates_fill(Candidates *candidates, const char *typed, const char *rows);
// What they all start with, which the caller frees. There must be some.
char *candidates_common(const Candidates *candidates);
// Drops those that do not start like this.
void candidates_narrow(Candidates *candidates, const char *typed);
void candidates_step(Candidates *candidates, bool forwards);
// Chooses the one that is there, if any is.
bool candidates_click(Candidates *candidates, int x, int y);
// At the foot of the canvas.
void candidates_draw(Candidates *candidates, Canvas canvas);
void candidates_close(Candidates *candidates);
