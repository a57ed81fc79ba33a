#include "tui/terminal/painter.h"

// A gap or a blank run that is shorter than these costs less to write than to skip or erase.
enum { SHORTEST_SKIP = 5, SHORTEST_ERASE = 6, FURTHEST_SCROLL = 8, FEWEST_SCROLLED = 3 };

static const Spot blank = {' ', {0}, {DEFAULT_COLOUR, 0, DEFAULT_COLOUR}};

// Cells of one row that one pen can write, and then blank ones that it erases.
typedef struct {
  Pen pen;
  int y, x, written, erased;
  bool is_blank;  // any pen of that background will do
} Stroke;

typedef VEC(Stroke) Strokes;

static bool same_spot(const Spot *a, const Spot *b) { return memcmp(a, b, sizeof *a) == 0; }
static bool is_space(const Spot *spot) {
  return spot->character == ' ' && !spot->marks[0] && !spot->pen.attributes;
}
static Spot *row_of(const Painter *painter, Spot *frame, int y) {
  return frame + (ptrdiff_t)y * painter->width;
}
static size_t row_size(const Painter *painter) { return (size_t)painter->width * sizeof(Spot); }

// A wide character that has been half drawn over leaves a space.
static void fill_row(const Capabilities *capabilities, const Cell *cells, int width, Spot *row) {
  for (int x = 0; x < width; x++) {
    const uint32_t character =
        cells[x].character ? theme_glyph(cells[x].character, capabilities->glyphs) : ' ';
    const bool is_wide = character > 0x7f && character_width(character) > 1;
    const bool is_whole = is_wide && x + 1 < width && !cells[x + 1].character;
    const Look look = theme_look(cells[x].style, capabilities);
    Spot *spot = &row[x];
    spot->character = is_wide && !is_whole ? ' ' : character;
    spot->pen = (Pen){look.background,
                      (look.bold ? IS_BOLD : 0U) | (look.dim ? IS_DIM : 0U) |
                          (look.underline ? IS_UNDERLINED : 0U) | (look.reverse ? IS_REVERSED : 0U),
                      look.foreground};
    if (capabilities->glyphs != GLYPHS_ASCII && spot->character == cells[x].character)
      memcpy(spot->marks, cells[x].marks, sizeof spot->marks);
    // Spaces that look alike are alike.
    if (spot->character == ' ' && !spot->marks[0] && !look.underline && !look.reverse)
      spot->pen = (Pen){look.background, 0, DEFAULT_COLOUR};
    x += is_whole;
  }
}

static bool pen_writes_spaces(Pen pen, Colour background) {
  return pen.background == background && !(pen.attributes & (IS_UNDERLINED | IS_REVERSED));
}

static bool suits(const Stroke *stroke, const Spot *spot) {
  if (is_space(spot)) return pen_writes_spaces(stroke->pen, spot->pen.background);
  return stroke->is_blank ? pen_writes_spaces(spot->pen, stroke->pen.background)
                          : memcmp(&stroke->pen, &spot->pen, sizeof(Pen)) == 0;
}

// Terminals disagree on where the cursor is after these.
static bool loses_cursor(const Painter *painter, const Spot *row, int x) {
  return x + 1 == painter->width || !row[x + 1].character || row[x].marks[0];
}

// How many cells from `x` on could be erased, up to the last that needs it.
static int erasable(const Painter *painter, const Spot *shown, const Spot *wanted, int x) {
  const Capabilities *capabilities = &painter->capabilities;
  if (!capabilities->can_erase || !is_space(&wanted[x]) ||
      (wanted[x].pen.background != DEFAULT_COLOUR && !capabilities->erases_in_colour))
    return 0;
  int length = 0, at = x;
  for (; at < painter->width && same_spot(&wanted[at], &wanted[x]); at++)
    if (!same_spot(&shown[at], &wanted[at])) length = at + 1 - x;
  // An erase leaves the cursor behind, so what follows at once costs a move as well.
  const bool is_followed = x + length == at && at < painter->width && !same_spot(&shown[at], &wanted[at]);
  return length < SHORTEST_ERASE + (is_followed ? SHORTEST_SKIP - 1 : 0) ? 0 : length;
}

// The longest that pays, from a cell that has changed.
static Stroke stroke_from(const Painter *painter, const Spot *shown, const Spot *wanted, int x, int end) {
  Stroke stroke = {.pen = wanted[x].pen, .x = x, .is_blank = true};
  for (int at = x, gap = 0; at < end && (at == x || suits(&stroke, &wanted[at])); at++) {
    const bool is_same = same_spot(&shown[at], &wanted[at]);
    gap = !is_same ? 0 : gap + (wanted[at].character < 0x80 ? 1 : 3);
    if (gap >= SHORTEST_SKIP) break;
    if (!is_space(&wanted[at]) || at == x) {
      stroke.pen = wanted[at].pen;
      stroke.is_blank = is_space(&wanted[at]);
    }
    if (!is_same) stroke.erased = erasable(painter, shown, wanted, at);
    if (!is_same) stroke.written = at - x + !stroke.erased;
    if (stroke.erased || loses_cursor(painter, wanted, at)) break;
  }
  return stroke;
}

static void plan_row(const Painter *painter, int y, const Spot *wanted, Strokes *strokes) {
  const Spot *shown = row_of(painter, painter->shown, y);
  const int end = painter->width - (y == painter->height - 1 && !painter->capabilities.can_fill_last_cell);
  for (int x = 0; x < end; x++) {
    if (!wanted[x].character || same_spot(&shown[x], &wanted[x])) continue;
    Stroke stroke = stroke_from(painter, shown, wanted, x, end);
    stroke.y = y;
    VEC_PUSH(*strokes, stroke);
    x += stroke.written + stroke.erased - 1;
  }
}

static void draw_stroke(const Painter *painter, const Spot *row, const Stroke *stroke, Script *script) {
  script_move(script, stroke->x, stroke->y);
  if (!stroke->is_blank || !pen_writes_spaces(script->pen, stroke->pen.background))
    script_take_pen(script, stroke->pen);
  for (int x = stroke->x; x < stroke->x + stroke->written; x++) {
    text_add_codepoint(&script->bytes, row[x].character);
    for (size_t mark = 0; mark < MOST_MARKS && row[x].marks[mark]; mark++)
      text_add_codepoint(&script->bytes, row[x].marks[mark]);
    script->x = loses_cursor(painter, row, x) ? -1 : x + 1;
  }
  if (stroke->erased) script_erase(script, stroke->erased);
}

static int by_pen(const void *left, const void *right) {
  const Stroke *a = left, *b = right;
  const int order = memcmp(&a->pen, &b->pen, sizeof(Pen));
  return order ? order : a->y != b->y ? COMPARE(a->y, b->y) : COMPARE(a->x, b->x);
}

// Goes on from where `start` leaves the terminal. The caller frees the bytes.
static Script perform(const Painter *painter, Spot *wanted, const Strokes *strokes, const Script *start) {
  Script script = {{0}, start->x, start->y, start->pen};
  VEC_EACH (stroke, *strokes) draw_stroke(painter, row_of(painter, wanted, stroke->y), stroke, &script);
  // Whatever comes next, be it the shell, finds no style set.
  script_take_pen(&script, PLAIN_PEN);
  script_move(&script, painter->cursor_x, painter->height - 1);
  return script;
}

// Rows [first, end) are on the terminal already, `by` rows further down.
typedef struct {
  int first, end, by, saved_rows;
} Scroll;

static Scroll best_scroll(const Painter *painter, Spot *wanted) {
  Scroll best = {0};
  for (int by = -FURTHEST_SCROLL; by <= FURTHEST_SCROLL; by++) {
    Scroll run = {.first = MAX(0, -by), .by = by};
    for (int y = run.first; by && y < MIN(painter->height, painter->height - by); y++) {
      const Spot *row = row_of(painter, wanted, y);
      if (memcmp(row, row_of(painter, painter->shown, y + by), row_size(painter)) != 0) {
        run = (Scroll){.first = y + 1, .by = by};
        continue;
      }
      run.end = y + 1;
      run.saved_rows += memcmp(row, row_of(painter, painter->shown, y), row_size(painter)) != 0;
      if (run.saved_rows > best.saved_rows) best = run;
    }
  }
  return best;
}

static void fill_blank(const Painter *painter, int first, int rows) {
  Spot *cells = row_of(painter, painter->shown, first);
  for (int at = 0; at < rows * painter->width; at++) cells[at] = blank;
}

static void apply_scroll(const Painter *painter, Scroll scroll, Script *script) {
  const int top = scroll.first + MIN(scroll.by, 0), end = scroll.end + MAX(scroll.by, 0);
  script_scroll(script, top, end, scroll.by);
  memmove(row_of(painter, painter->shown, scroll.first),
          row_of(painter, painter->shown, scroll.first + scroll.by),
          (size_t)(scroll.end - scroll.first) * row_size(painter));
  fill_blank(painter, scroll.by > 0 ? scroll.end : top, abs(scroll.by));
}

static void start_afresh(Painter *painter, Canvas canvas, Script *script) {
  painter_forget(painter);
  *painter = (Painter){painter->capabilities, NULL, canvas.width, canvas.height, 0};
  painter->shown = xcalloc((size_t)canvas.height, row_size(painter));
  fill_blank(painter, 0, canvas.height);
  text_add(&script->bytes, "\033[m\033[H\033[2J");
  script->x = script->y = 0;
}

void painter_paint(Painter *painter, Canvas canvas, int cursor_x, Text *output) {
  AUTO_FREE Script start = {{0}, painter->cursor_x, painter->height - 1, PLAIN_PEN};
  if (!painter->shown || painter->width != canvas.width || painter->height != canvas.height)
    start_afresh(painter, canvas, &start);
  painter->cursor_x = CLAMP(cursor_x, 0, canvas.width - 1);
  Spot *wanted = xcalloc((size_t)canvas.height, row_size(painter));
  for (int y = 0; y < canvas.height; y++)
    fill_row(&painter->capabilities, canvas_cell(canvas, 0, y), canvas.width, row_of(painter, wanted, y));
  const Scroll scroll = painter->capabilities.can_scroll ? best_scroll(painter, wanted) : (Scroll){0};
  if (scroll.saved_rows >= FEWEST_SCROLLED) apply_scroll(painter, scroll, &start);
  AUTO_FREE Strokes strokes = {0};
  for (int y = 0; y < canvas.height; y++) plan_row(painter, y, row_of(painter, wanted, y), &strokes);
  // A frame starts from a known place, so that stray output cannot shift all that follow.
  if (strokes.count) start.x = -1;
  AUTO_FREE const Script in_rows = perform(painter, wanted, &strokes, &start);
  VEC_SORT(strokes, by_pen);
  AUTO_FREE const Script in_pens = perform(painter, wanted, &strokes, &start);
  text_add(output, text_string(&start.bytes));
  text_add(output,
           text_string(in_pens.bytes.length < in_rows.bytes.length ? &in_pens.bytes : &in_rows.bytes));
  free(painter->shown);
  painter->shown = wanted;
}

void painter_forget(Painter *painter) {
  free(painter->shown);
  painter->shown = NULL;
}
