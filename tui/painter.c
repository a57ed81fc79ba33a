#include "tui/painter.h"

enum { IS_BOLD = 1, IS_DIM = 2, IS_UNDERLINED = 4, IS_REVERSED = 8 };
// A gap or a blank run that is shorter than these costs less to write than to skip or erase.
enum { SHORTEST_SKIP = 4, SHORTEST_ERASE = 9, FURTHEST_SCROLL = 8, FEWEST_SCROLLED = 3 };

static const Ink blank = {' ', DEFAULT_COLOUR, DEFAULT_COLOUR, 0};

static bool same_ink(Ink a, Ink b) { return memcmp(&a, &b, sizeof a) == 0; }
static bool is_space(Ink ink) { return ink.character == ' ' && !ink.attributes; }
static Ink *row_of(const Painter *painter, Ink *frame, int y) {
  return frame + (ptrdiff_t)y * painter->width;
}
static size_t row_size(const Painter *painter) { return (size_t)painter->width * sizeof(Ink); }

static Ink ink_of(const Abilities *abilities, uint32_t character, Style style) {
  const Look look = theme_look(style, abilities->colours);
  const uint32_t attributes = (look.bold ? IS_BOLD : 0U) | (look.dim && abilities->can_dim ? IS_DIM : 0U) |
                              (look.underline ? IS_UNDERLINED : 0U) | (look.reverse ? IS_REVERSED : 0U);
  // Spaces that look alike are alike.
  if (character == ' ' && !look.underline && !look.reverse)
    return (Ink){' ', DEFAULT_COLOUR, look.background, 0};
  return (Ink){character, look.foreground, look.background, attributes};
}

// A wide character that has been half drawn over leaves a space.
static void ink_row(const Abilities *abilities, const Cell *cells, int width, Ink *row) {
  for (int x = 0; x < width; x++) {
    uint32_t character = cells[x].character ? cells[x].character : ' ';
    if (abilities->ascii && character > 0x7f) character = (uint8_t)theme_ascii(character);
    const bool is_wide = character > 0x7f && character_width(character) > 1;
    const bool is_whole = is_wide && x + 1 < width && !cells[x + 1].character;
    row[x] = ink_of(abilities, is_wide && !is_whole ? ' ' : character, cells[x].style);
    if (is_whole) row[++x] = (Ink){0};
  }
}

static void add_colour(Text *codes, int base, int colour) {
  if (colour == DEFAULT_COLOUR)
    text_printf(codes, ";%d", base + 9);
  else if (colour < 8)
    text_printf(codes, ";%d", base + colour);
  else
    text_printf(codes, ";%d;5;%d", base + 8, colour);
}

static bool pen_suits(Ink pen, Ink ink) {
  return pen.background == ink.background &&
         (is_space(ink) ? !(pen.attributes & (IS_UNDERLINED | IS_REVERSED))
                        : pen.foreground == ink.foreground && pen.attributes == ink.attributes);
}

static void take_pen(Painter *painter, Ink ink, Text *output) {
  static const char *const turn_on[] = {";1", ";2", ";4", ";7"};
  Ink *pen = &painter->pen;
  if (pen_suits(*pen, ink)) return;
  AUTO_FREE Text codes = {0};
  const bool is_plain =
      ink.foreground == DEFAULT_COLOUR && ink.background == DEFAULT_COLOUR && !ink.attributes;
  // An empty first code resets everything.
  if (is_plain || pen->attributes & ~ink.attributes) {
    text_add(&codes, is_plain ? ";" : ";0");
    *pen = blank;
  }
  if (is_space(ink)) ink.foreground = pen->foreground;
  for (size_t bit = 0; bit < COUNT_OF(turn_on); bit++)
    if ((ink.attributes & ~pen->attributes) >> bit & 1) text_add(&codes, turn_on[bit]);
  if (ink.foreground != pen->foreground) add_colour(&codes, 30, ink.foreground);
  if (ink.background != pen->background) add_colour(&codes, 40, ink.background);
  text_printf(output, "\033[%sm", codes.length ? codes.data + 1 : "");
  *pen = ink;
}

static void move_to(Painter *painter, int x, int y, Text *output) {
  if (painter->x < 0 || painter->y != y || painter->x > x) {
    text_printf(output, "\033[%d;%dH", y + 1, x + 1);
  } else if (painter->x < x) {
    const Ink *row = row_of(painter, painter->shown, y);
    bool is_cheap = x - painter->x < SHORTEST_SKIP;
    for (int at = painter->x; is_cheap && at < x; at++)
      is_cheap = row[at].character && row[at].character < 0x7f && pen_suits(painter->pen, row[at]);
    for (int at = painter->x; is_cheap && at < x; at++) text_add_codepoint(output, row[at].character);
    if (!is_cheap) text_printf(output, "\033[%dC", x - painter->x);
  }
  painter->x = x;
  painter->y = y;
}

// How many cells from `x` on are best erased, or 0.
static int erasable(const Painter *painter, const Ink *shown, const Ink *wanted, int x) {
  const Abilities *abilities = &painter->abilities;
  if (!abilities->can_erase || !is_space(wanted[x]) ||
      (wanted[x].background != DEFAULT_COLOUR && !abilities->erases_in_colour))
    return 0;
  int length = 0;
  for (int at = x; at < painter->width && same_ink(wanted[at], wanted[x]); at++)
    if (!same_ink(shown[at], wanted[at])) length = at + 1 - x;
  return length < SHORTEST_ERASE ? 0 : length;
}

static void paint_row(Painter *painter, int y, const Ink *wanted, Text *output) {
  Ink *shown = row_of(painter, painter->shown, y);
  const int end = painter->width - (y == painter->height - 1 && !painter->abilities.can_fill_last_cell);
  for (int x = 0; x < end; x++) {
    if (same_ink(shown[x], wanted[x])) continue;
    const int erased = erasable(painter, shown, wanted, x);
    const bool is_wide = x + 1 < painter->width && !wanted[x + 1].character;
    if (wanted[x].character) {
      move_to(painter, x, y, output);
      take_pen(painter, wanted[x], output);
    }
    if (erased) {
      text_printf(output, "\033[%dX", erased);
    } else if (wanted[x].character) {
      text_add_codepoint(output, wanted[x].character);
      // Terminals disagree on where the cursor is after these.
      painter->x = is_wide || x + 1 == painter->width ? -1 : x + 1;
    }
    memcpy(shown + x, wanted + x, (size_t)MAX(erased, 1) * sizeof *shown);
  }
}

// Rows [first, end) are on the terminal already, `by` rows further down.
typedef struct {
  int first, end, by, saved_rows;
} Scroll;

static Scroll best_scroll(const Painter *painter, Ink *wanted) {
  Scroll best = {0};
  for (int by = -FURTHEST_SCROLL; by <= FURTHEST_SCROLL; by++) {
    Scroll run = {.first = MAX(0, -by), .by = by};
    for (int y = run.first; by && y < MIN(painter->height, painter->height - by); y++) {
      const Ink *row = row_of(painter, wanted, y);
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
  Ink *cells = row_of(painter, painter->shown, first);
  for (int at = 0; at < rows * painter->width; at++) cells[at] = blank;
}

static void apply_scroll(Painter *painter, Scroll scroll, Text *output) {
  const int top = scroll.first + MIN(scroll.by, 0), end = scroll.end + MAX(scroll.by, 0);
  take_pen(painter, blank, output);
  text_printf(output, "\033[%d;%dr\033[%dH", top + 1, end, scroll.by > 0 ? end : top + 1);
  for (int row = 0; row < abs(scroll.by); row++) text_add(output, scroll.by > 0 ? "\033D" : "\033M");
  text_add(output, "\033[r");
  painter->x = -1;
  memmove(row_of(painter, painter->shown, scroll.first),
          row_of(painter, painter->shown, scroll.first + scroll.by),
          (size_t)(scroll.end - scroll.first) * row_size(painter));
  fill_blank(painter, scroll.by > 0 ? scroll.end : top, abs(scroll.by));
}

static void start_afresh(Painter *painter, Canvas canvas, Text *output) {
  painter_forget(painter);
  *painter = (Painter){painter->abilities, NULL, canvas.width, canvas.height, 0, 0, blank};
  painter->shown = xcalloc((size_t)canvas.height, row_size(painter));
  fill_blank(painter, 0, canvas.height);
  text_add(output, "\033[m\033[H\033[2J");
}

void painter_paint(Painter *painter, Canvas canvas, int cursor_x, Text *output) {
  if (!painter->shown || painter->width != canvas.width || painter->height != canvas.height)
    start_afresh(painter, canvas, output);
  AUTO_FREE Ink *wanted = xcalloc((size_t)canvas.height, row_size(painter));
  for (int y = 0; y < canvas.height; y++)
    ink_row(&painter->abilities, canvas_cell(canvas, 0, y), canvas.width, row_of(painter, wanted, y));
  const Scroll scroll = painter->abilities.can_scroll ? best_scroll(painter, wanted) : (Scroll){0};
  if (scroll.saved_rows >= FEWEST_SCROLLED) apply_scroll(painter, scroll, output);
  for (int y = 0; y < canvas.height; y++) paint_row(painter, y, row_of(painter, wanted, y), output);
  // Whatever comes next, be it the shell, finds no style set.
  if (painter->pen.foreground != DEFAULT_COLOUR || painter->pen.background != DEFAULT_COLOUR ||
      painter->pen.attributes)
    text_add(output, "\033[m");
  painter->pen = blank;
  move_to(painter, CLAMP(cursor_x, 0, canvas.width - 1), canvas.height - 1, output);
}

void painter_forget(Painter *painter) {
  free(painter->shown);
  painter->shown = NULL;
}
