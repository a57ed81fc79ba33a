#include "views/canvas.h"

#include <wchar.h>

enum { ELLIPSIS = 0x2026 };

bool rect_contains(Rect rect, int x, int y) {
  return x >= rect.x && x < rect.x + rect.width && y >= rect.y && y < rect.y + rect.height;
}

Canvas canvas_create(int width, int height) {
  const size_t count = (size_t)width * (size_t)height;
  const Canvas canvas = {xcalloc(count, sizeof(Cell)), width, width, height};
  for (size_t i = 0; i < count; i++) canvas.cells[i].character = ' ';
  return canvas;
}

Canvas canvas_part(Canvas canvas, Rect rect) {
  if (!rect_contains((Rect){0, 0, canvas.width, canvas.height}, rect.x, rect.y) || rect.width <= 0 ||
      rect.height <= 0)
    return (Canvas){canvas.cells, canvas.stride, 0, 0};
  return (Canvas){canvas_cell(canvas, rect.x, rect.y), canvas.stride, MIN(rect.width, canvas.width - rect.x),
                  MIN(rect.height, canvas.height - rect.y)};
}

int character_width(uint32_t character) {
  const int width = character < 0x7f || is_control(character) ? 1 : wcwidth((wchar_t)character);
  return width < 0 ? 1 : width;
}

int text_width(const char *text) {
  int width = 0;
  while (*text) width += character_width(utf8_next(&text));
  return width;
}

// Joiners and variation selectors are left out, since terminals disagree on how wide they make things.
static void add_mark(Canvas canvas, int x, int y, uint32_t mark) {
  const bool is_invisible = (mark >= 0x2000 && mark < 0x2070) || (mark >= 0xfe00 && mark < 0xfe10) ||
                            mark == 0xfeff || mark >= 0xe0000;
  if (is_invisible || x < 1 || x > canvas.width) return;
  Cell *base = canvas_cell(canvas, x - 1, y);
  if (!base->character && x > 1) base--;
  size_t at = 0;
  while (at < MOST_MARKS && base->marks[at]) at++;
  if (at < MOST_MARKS) base->marks[at] = mark;
}

int canvas_put(Canvas canvas, int x, int y, uint32_t character, Style style) {
  if (is_control(character)) character = '?';
  const int width = character_width(character);
  if (y < 0 || y >= canvas.height) return x + width;
  if (!width) add_mark(canvas, x, y, character);
  const bool fits = x >= 0 && x + width <= canvas.width;
  for (int at = MAX(x, 0); at < MIN(x + width, canvas.width); at++)
    *canvas_cell(canvas, at, y) = (Cell){!fits ? ' ' : at == x ? character : 0, style, {0}};
  return x + width;
}

int canvas_text(Canvas canvas, int x, int y, const char *text, Style style) {
  while (*text && x < canvas.width) x = canvas_put(canvas, x, y, utf8_next(&text), style);
  return x;
}

int canvas_printf(Canvas canvas, int x, int y, Style style, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  AUTO_FREE char *text = xvformat(format, arguments);
  va_end(arguments);
  return canvas_text(canvas, x, y, text, style);
}

int canvas_left(Canvas canvas, int x, int y, int width, const char *text, Style style) {
  const Canvas field = canvas_part(canvas, (Rect){x, y, width, 1});
  canvas_text(field, 0, 0, text, style);
  if (text_width(text) > field.width) canvas_put(field, field.width - 1, 0, ELLIPSIS, style);
  return x + width;
}

int canvas_right(Canvas canvas, int x, int y, int width, const char *text, Style style) {
  const Canvas field = canvas_part(canvas, (Rect){x, y, width, 1});
  const int start = width - text_width(text);
  canvas_text(field, start, 0, text, style);
  if (start < 0) canvas_put(field, 0, 0, ELLIPSIS, style);
  return x + width;
}

void canvas_mark_cuts(Canvas canvas, int y, bool left, bool right) {
  if (left) canvas_put(canvas, 0, y, ELLIPSIS, PLAIN(ROLE_DIM));
  if (right) canvas_put(canvas, canvas.width - 1, y, ELLIPSIS, PLAIN(ROLE_DIM));
}

void canvas_shade(Canvas canvas, Rect rect, Shade shade) {
  const Canvas part = canvas_part(canvas, rect);
  for (int y = 0; y < part.height; y++)
    for (int x = 0; x < part.width; x++) canvas_cell(part, x, y)->style.shade = shade;
}

void canvas_fade(Canvas canvas) {
  for (int y = 0; y < canvas.height; y++) {
    for (int x = 0; x < canvas.width; x++) {
      Style *style = &canvas_cell(canvas, x, y)->style;
      *style = (Style){.role = ROLE_DIM, .shade = style->shade, .reverse = style->reverse};
    }
  }
}

// The bytes of `text` that go on one line: up to the last space that fits.
static size_t line_length(const char *text, int width) {
  const char *at = text, *last_space = NULL;
  for (int used = 0; *at;) {
    const char *next = at;
    if (*at == ' ') last_space = at;
    used += character_width(utf8_next(&next));
    if (used > width && at > text) return (size_t)((last_space ? last_space : at) - text);
    at = next;
  }
  return (size_t)(at - text);
}

static int wrap(Canvas canvas, int y, int width, bool centres, const char *text, Style style) {
  int rows = 0;
  for (text = skip_spaces(text); *text; rows++) {
    AUTO_FREE char *line = xstrndup(text, line_length(text, width));
    canvas_text(canvas, centres ? MAX(0, (canvas.width - text_width(line)) / 2) : 0, y + rows, line, style);
    text = skip_spaces(text + strlen(line));
  }
  return rows;
}

int canvas_paragraph_at(Canvas canvas, int y, const char *text, Style style) {
  return wrap(canvas, y, canvas.width, false, text, style);
}

int canvas_paragraph(Canvas canvas, const char *text, Style style) {
  return canvas_paragraph_at(canvas, 0, text, style);
}

enum { WIDEST_MESSAGE = 76 };

void canvas_message(Canvas canvas, const char *text) { canvas_advice(canvas, text, "%s", ""); }

void canvas_advice(Canvas canvas, const char *why, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  AUTO_FREE char *advice = xvformat(format, arguments);
  va_end(arguments);
  const int width = MIN(canvas.width, WIDEST_MESSAGE),
            why_rows = wrap((Canvas){0}, 0, width, true, why, PLAIN(ROLE_DIM)),
            rows = why_rows + wrap((Canvas){0}, 0, width, true, advice, PLAIN(ROLE_TEXT));
  if (rows > canvas.height) {
    AUTO_FREE char *both = xformat("%s %s", why, advice);
    if (wrap(canvas, 0, width, true, both, PLAIN(ROLE_DIM)) > canvas.height)
      canvas_put(canvas, canvas.width - 1, canvas.height - 1, ELLIPSIS, PLAIN(ROLE_DIM));
    return;
  }
  const int top = (canvas.height - rows) / 2;
  wrap(canvas, top, width, true, why, PLAIN(ROLE_DIM));
  wrap(canvas, top + why_rows, width, true, advice, PLAIN(ROLE_TEXT));
}

void canvas_frame(Canvas canvas, Role role) {
  const int right = canvas.width - 1, bottom = canvas.height - 1;
  for (int y = 0; y <= bottom; y++) {
    const uint32_t *glyphs = y == 0 ? U"┌─┐" : y == bottom ? U"└─┘" : U"│ │";
    for (int x = 0; x <= right; x++)
      canvas_put(canvas, x, y, glyphs[x == 0 ? 0 : x == right ? 2 : 1], PLAIN(role));
  }
}
