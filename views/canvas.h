// A rectangle of character cells to draw on. Whatever falls outside it is dropped, and control characters
// never get in. Colours are named by role; the terminal decides what they look like.
#pragma once

#include "backend/base/text.h"

typedef enum {
  ROLE_TEXT,
  ROLE_DIM,
  ROLE_BORDER,
  ROLE_ACCENT,
  ROLE_GOOD,
  ROLE_WARNING,
  ROLE_ERROR,
  ROLE_ABSENT,
  ROLE_ELSEWHERE,
  ROLE_BARRIER,
  ROLE_BREAKPOINT,
  ROLE_DIVERGED,
  ROLE_WAITING,
  ROLE_FAULT,  // as ThreadState
  ROLE_KEYWORD,
  ROLE_TYPE,
  ROLE_NUMBER,
  ROLE_STRING,
  ROLE_COMMENT,
  ROLE_BUILT_IN,
  ROLE_CHANGED,
  ROLE_HEAT_1,
  ROLE_HEAT_2,
  ROLE_HEAT_3,
  ROLE_HEAT_4,
  ROLE_HEAT_5,
  ROLE_COUNT
} Role;

typedef enum { SHADE_NONE, SHADE_FAINT, SHADE_CURSOR, SHADE_BAR, SHADE_COUNT } Shade;

typedef struct {
  Role role;
  Shade shade;
  bool bold, reverse, underline;
} Style;

#define PLAIN(which) ((Style){.role = (which)})
#define BOLD(which) ((Style){.role = (which), .bold = true})

enum { MOST_MARKS = 2 };

typedef struct {
  uint32_t character;  // 0 for the right half of a wide one
  Style style;
  uint32_t marks[MOST_MARKS];  // that combine with it, or zeros
} Cell;

typedef struct {
  int x, y, width, height;
} Rect;

bool rect_contains(Rect rect, int x, int y);

typedef struct {
  Cell *cells;
  int stride, width, height;
} Canvas;

// Blank. The caller frees `cells`.
Canvas canvas_create(int width, int height);
Canvas canvas_part(Canvas canvas, Rect rect);
static inline Cell *canvas_cell(Canvas canvas, int x, int y) {
  return &canvas.cells[(ptrdiff_t)y * canvas.stride + x];
}

// Each returns the column after what it drew.
int canvas_put(Canvas canvas, int x, int y, uint32_t character, Style style);
int canvas_text(Canvas canvas, int x, int y, const char *text, Style style);
int canvas_printf(Canvas canvas, int x, int y, Style style, const char *format, ...) PRINTF_LIKE(5, 6);
// In a field of `width`, with an ellipsis if it is too long: at the end when left-aligned, else at the start.
int canvas_left(Canvas canvas, int x, int y, int width, const char *text, Style style);
int canvas_right(Canvas canvas, int x, int y, int width, const char *text, Style style);
// Puts an ellipsis at each end of row `y` where text goes on out of sight.
void canvas_mark_cuts(Canvas canvas, int y, bool left, bool right);
void canvas_shade(Canvas canvas, Rect rect, Shade shade);
// Greys out everything, for a stop that is no longer true.
void canvas_fade(Canvas canvas);
// Wraps text from the top left, and returns how many rows it needs.
int canvas_paragraph(Canvas canvas, const char *text, Style style);
// The same from row `y`, which may lie above the canvas.
int canvas_paragraph_at(Canvas canvas, int y, const char *text, Style style);
// Why a pane is empty, wrapped and centred.
void canvas_message(Canvas canvas, const char *text);
// The same, followed by what to do about it.
void canvas_advice(Canvas canvas, const char *why, const char *format, ...) PRINTF_LIKE(3, 4);
// Blanks the canvas and draws a border around it.
void canvas_frame(Canvas canvas, Role role);

int character_width(uint32_t character);
int text_width(const char *text);
