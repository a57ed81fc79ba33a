// The painter's bytes, played into libvterm, give the canvas, in colours and glyphs that can be read.
#include <locale.h>
#include <math.h>
#include <vterm.h>

#include "tests/support/test.h"
#include "tui/terminal/painter.h"
#include "views/view.h"

enum { WIDTH = 40, HEIGHT = 16, FRAMES = 400 };

static const Capabilities everything = {.colours = 256,
                                        .can_erase = true,
                                        .erases_in_colour = true,
                                        .can_scroll = true,
                                        .can_fill_last_cell = true};

static Colour colour_number(const VTermColor *colour) {
  if (VTERM_COLOR_IS_DEFAULT_FG(colour) || VTERM_COLOR_IS_DEFAULT_BG(colour)) return DEFAULT_COLOUR;
  return VTERM_COLOR_IS_INDEXED(colour)
             ? colour->indexed.idx
             : TRUE_COLOUR | colour->rgb.red << 16 | colour->rgb.green << 8 | colour->rgb.blue;
}

static void assert_cell(VTerm *terminal, const Capabilities *capabilities, Canvas canvas, int x, int y) {
  const Cell *cell = canvas_cell(canvas, x, y);
  const bool has_half = x + 1 < WIDTH && !cell[1].character;
  if (!cell->character && x && character_width(cell[-1].character) == 2) return;
  const uint32_t expected =
      !cell->character || (character_width(cell->character) == 2 && !has_half) ? ' ' : cell->character;
  const Look look = theme_look(cell->style, capabilities);
  VTermScreenCell shown;
  vterm_screen_get_cell(vterm_obtain_screen(terminal), (VTermPos){y, x}, &shown);
  assert_int_equal(shown.chars[0] ? shown.chars[0] : ' ', expected);
  assert_int_equal(colour_number(&shown.bg), look.background);
  assert_int_equal(shown.attrs.reverse, look.reverse);
  assert_int_equal(shown.attrs.underline, look.underline);
  if (expected == ' ') return;
  assert_int_equal(shown.chars[1], cell->marks[0]);
  assert_int_equal(colour_number(&shown.fg), look.foreground);
  assert_int_equal(shown.attrs.bold, look.bold);
}

static void scribble(Canvas canvas) {
  static const uint32_t characters[] = U"   ab●語";
  const Style style = {.role = random_below(ROLE_COUNT),
                       .shade = random_below(2) ? random_below(SHADE_COUNT) : 0,
                       .bold = !random_below(4),
                       .reverse = !random_below(8),
                       .underline = !random_below(8)};
  const uint32_t character = characters[random_below(COUNT_OF(characters) - 1)];
  const int y = (int)random_below(HEIGHT), end = (int)random_below(WIDTH + 4);
  for (int x = (int)random_below(WIDTH); x < end;) {
    x = canvas_put(canvas, x, y, character, style);
    if (character == 'b' && x < WIDTH && !random_below(4)) canvas_put(canvas, x, y, 0x301, style);
  }
}

static void shift_rows(Canvas canvas, int from, int to, int rows) {
  memmove(canvas_cell(canvas, 0, to), canvas_cell(canvas, 0, from), (size_t)rows * WIDTH * sizeof(Cell));
}

static void play(Capabilities capabilities) {
  VTerm *terminal = vterm_new(HEIGHT, WIDTH);
  vterm_set_utf8(terminal, true);
  vterm_screen_reset(vterm_obtain_screen(terminal), true);
  Painter painter = {.capabilities = capabilities};
  AUTO_FREE const Canvas canvas = canvas_create(WIDTH, HEIGHT);
  for (int frame = 0; frame < FRAMES; frame++) {
    if (frame % 3 == 0) shift_rows(canvas, (int)random_below(6), (int)random_below(6), HEIGHT - 5);
    for (uint64_t strokes = random_below(12); strokes; strokes--) scribble(canvas);
    AUTO_FREE Text output = {0}, again = {0};
    const int cursor = (int)random_below(WIDTH);
    painter_paint(&painter, canvas, cursor, &output);
    vterm_input_write(terminal, text_string(&output), output.length);
    for (int at = 0; at < WIDTH * HEIGHT; at++)
      assert_cell(terminal, &capabilities, canvas, at % WIDTH, at / WIDTH);
    VTermPos position;
    vterm_state_get_cursorpos(vterm_obtain_state(terminal), &position);
    assert_true(position.row == HEIGHT - 1 && position.col == cursor);
    painter_paint(&painter, canvas, cursor, &again);
    assert_int_equal(again.length, 0);
  }
  painter_forget(&painter);
  vterm_free(terminal);
}

TEST(any_frame_follows_any_other_on_rich_and_poor_terminals) {
  assert_non_null(setlocale(LC_ALL, "C.UTF-8"));
  play(everything);
  play((Capabilities){
      .colours = TRUE_COLOUR, .is_light = true, .can_erase = true, .can_fill_last_cell = true});
  play((Capabilities){.colours = 8, .can_erase = true, .can_fill_last_cell = true});
  play((Capabilities){.can_scroll = true, .can_fill_last_cell = true});
}

TEST(scrolling_writes_only_the_new_row) {
  Painter painter = {.capabilities = everything};
  AUTO_FREE const Canvas canvas = canvas_create(WIDTH, HEIGHT);
  AUTO_FREE Text output = {0};
  for (int top = 0; top < 2; top++) {
    for (int at = 0; at < WIDTH * HEIGHT; at++)
      canvas_put(canvas, at % WIDTH, at / WIDTH, 'a' + top + at / WIDTH, PLAIN(ROLE_TEXT));
    text_truncate(&output, 0);
    painter_paint(&painter, canvas, 0, &output);
  }
  assert_in_range(output.length, WIDTH, 2 * WIDTH);
  painter_forget(&painter);
}

TEST(columns_of_colours_are_painted_one_colour_after_another) {
  Painter painter = {.capabilities = everything};
  AUTO_FREE const Canvas canvas = canvas_create(WIDTH, HEIGHT);
  AUTO_FREE Text output = {0};
  for (int y = 0; y < HEIGHT; y++)
    canvas_text(canvas, canvas_text(canvas, 0, y, "MOV ", PLAIN(ROLE_KEYWORD)), y, "0x10",
                PLAIN(ROLE_NUMBER));
  painter_paint(&painter, canvas, 0, &output);
  int changes = 0;
  for (const char *at = output.data; (at = strstr(at, "38;5;")); at++) changes++;
  assert_int_equal(changes, 2);
  painter_forget(&painter);
}

// As WCAG defines it, of a colour in xterm's palette or an exact one.
static double luminance(Colour colour) {
  static const double weights[] = {0.0722, 0.7152, 0.2126};
  double sum = 0;
  for (int i = 0, cube = colour - 16; i < 3; i++, cube /= 6) {
    const int level = colour >= TRUE_COLOUR ? colour >> 8 * i & 0xff
                      : colour >= 232       ? 8 + 10 * (colour - 232)
                      : cube % 6            ? 55 + 40 * (cube % 6)
                                            : 0;
    sum += weights[i] * (level <= 10 ? level / 255.0 / 12.92 : pow((level / 255.0 + 0.055) / 1.055, 2.4));
  }
  return sum;
}

TEST(text_stands_out_from_dark_and_from_light_backgrounds) {
  for (int variant = 0; variant < 4; variant++) {
    const Capabilities capabilities = {.colours = variant & 1 ? TRUE_COLOUR : 256, .is_light = variant & 2};
    for (Role role = ROLE_DIM; role < ROLE_COUNT; role++) {
      const double ink = luminance(theme_look(PLAIN(role), &capabilities).foreground) + 0.05,
                   contrast = capabilities.is_light ? 1.05 / ink : ink / 0.05;
      if (contrast < (role == ROLE_BORDER || role == ROLE_ABSENT ? 2 : 3))
        FAIL_TEST("role %d has a contrast of %.1f in variant %d", role, contrast, variant);
    }
  }
}

TEST(glyphs_alone_tell_the_states_apart) {
  for (GlyphChoice glyphs = GLYPHS_UNICODE; glyphs <= GLYPHS_ASCII; glyphs++)
    for (ThreadState a = 0; a < STATE_COUNT; a++)
      for (ThreadState b = 0; b < a; b++)
        assert_int_not_equal(theme_glyph(state_glyph(a), glyphs), theme_glyph(state_glyph(b), glyphs));
}

RUN_TESTS(T(columns_of_colours_are_painted_one_colour_after_another),
          T(text_stands_out_from_dark_and_from_light_backgrounds), T(glyphs_alone_tell_the_states_apart),
          T(any_frame_follows_any_other_on_rich_and_poor_terminals), T(scrolling_writes_only_the_new_row))
