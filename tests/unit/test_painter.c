// What the painter writes, played into libvterm, gives the canvas, in colours and glyphs that can be read.
#include <locale.h>
#include <math.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>
#include <vterm.h>

#include "tests/support/test.h"
#include "tui/terminal/painter.h"
#include "tui/terminal/theme.h"
#include "views/view.h"

enum { WIDTH = 40, HEIGHT = 16, FRAMES = 400 };

static const Capabilities everything = {.type = "xterm-256color", .is_described = true, .colours = 256};

// A painter that writes to a file, and the terminal that is shown what it has written.
typedef struct {
  Painter *painter;
  VTerm *terminal;
  int file;
  off_t shown;
} Easel;

static Easel easel_open(const Capabilities *capabilities) {
  assert_non_null(setlocale(LC_ALL, "C.UTF-8"));
  Easel easel = {.terminal = vterm_new(HEIGHT, WIDTH), .file = memfd_create("terminal", MFD_CLOEXEC)};
  vterm_set_utf8(easel.terminal, true);
  vterm_screen_reset(vterm_obtain_screen(easel.terminal), true);
  Error error;
  easel.painter = painter_open(capabilities, easel.file, &error);
  if (!easel.painter) FAIL_TEST("%s", error.message);
  return easel;
}

static void easel_close(Easel *easel) {
  painter_close(easel->painter);
  vterm_free(easel->terminal);
  close(easel->file);
}

// Returns how many bytes that took.
static size_t paint(Easel *easel, Canvas canvas, int cursor_x) {
  static char bytes[1 << 16];
  painter_paint(easel->painter, canvas, cursor_x);
  const ssize_t size = pread(easel->file, bytes, sizeof bytes, easel->shown);
  assert_in_range(size, 0, sizeof bytes - 1);
  easel->shown += size;
  vterm_input_write(easel->terminal, bytes, size);
  return size;
}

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

static void assert_shown(const Easel *easel, const Capabilities *capabilities, Canvas canvas) {
  for (int at = 0; at < WIDTH * HEIGHT; at++)
    assert_cell(easel->terminal, capabilities, canvas, at % WIDTH, at / WIDTH);
}

static void play(Capabilities capabilities) {
  Easel easel = easel_open(&capabilities);
  AUTO_FREE const Canvas canvas = canvas_create(WIDTH, HEIGHT);
  for (int frame = 0; frame < FRAMES; frame++) {
    if (frame % 3 == 0) shift_rows(canvas, (int)random_below(6), (int)random_below(6), HEIGHT - 5);
    for (uint64_t strokes = random_below(12); strokes; strokes--) scribble(canvas);
    const int cursor = (int)random_below(WIDTH);
    paint(&easel, canvas, cursor);
    assert_shown(&easel, &capabilities, canvas);
    VTermPos position;
    vterm_state_get_cursorpos(vterm_obtain_state(easel.terminal), &position);
    assert_true(position.row == HEIGHT - 1 && position.col == cursor);
    assert_int_equal(paint(&easel, canvas, cursor), 0);
  }
  easel_close(&easel);
}

TEST(any_frame_follows_any_other_on_rich_and_poor_terminals) {
  play(everything);
  play((Capabilities){
      .type = "tmux-256color", .is_described = true, .colours = TRUE_COLOUR, .is_light = true});
  play((Capabilities){.type = "screen", .is_described = true, .colours = 8});
  play((Capabilities){.type = "linux", .is_described = true, .colours = 8});
  play((Capabilities){.type = "vt100", .is_described = true});
  play((Capabilities){.type = "vt100", .is_described = true, .colours = 256});
  play((Capabilities){.type = "unheard-of", .colours = TRUE_COLOUR});
}

TEST(scrolling_writes_only_the_new_row) {
  Easel easel = easel_open(&everything);
  AUTO_FREE const Canvas canvas = canvas_create(WIDTH, HEIGHT);
  size_t size = 0;
  for (int top = 0; top < 2; top++) {
    for (int at = 0; at < WIDTH * HEIGHT; at++)
      canvas_put(canvas, at % WIDTH, at / WIDTH, 'a' + top + at / WIDTH, PLAIN(ROLE_TEXT));
    size = paint(&easel, canvas, 0);
  }
  assert_shown(&easel, &everything, canvas);
  assert_in_range(size, WIDTH, 2 * WIDTH);
  easel_close(&easel);
}

TEST(columns_keep_their_colours_when_the_background_turns_out_light) {
  Capabilities capabilities = everything;
  Easel easel = easel_open(&capabilities);
  AUTO_FREE const Canvas canvas = canvas_create(WIDTH, HEIGHT);
  for (int y = 0; y < HEIGHT; y++)
    canvas_text(canvas, canvas_text(canvas, 0, y, "MOV ", PLAIN(ROLE_KEYWORD)), y, "0x10",
                PLAIN(ROLE_NUMBER));
  paint(&easel, canvas, 0);
  assert_shown(&easel, &capabilities, canvas);
  capabilities.is_light = true;
  painter_set_light(easel.painter, true);
  paint(&easel, canvas, 0);
  assert_shown(&easel, &capabilities, canvas);
  easel_close(&easel);
}

TEST(stray_output_does_not_shift_the_next_frame) {
  Easel easel = easel_open(&everything);
  AUTO_FREE const Canvas canvas = canvas_create(WIDTH, HEIGHT);
  paint(&easel, canvas, 0);
  vterm_input_write(easel.terminal, "\033[3;9H", 6);
  canvas_text(canvas, 0, HEIGHT - 1, "typed", PLAIN(ROLE_TEXT));
  paint(&easel, canvas, 5);
  assert_shown(&easel, &everything, canvas);
  easel_close(&easel);
}

TEST(signals_and_the_environment_stay_as_they_were) {
  static const int signals[] = {SIGINT, SIGTERM, SIGTSTP, SIGWINCH};
  for (size_t i = 0; i < COUNT_OF(signals); i++) signal(signals[i], SIG_DFL);
  setenv("TERMINFO", scratch_path("terminfo"), 1);
  Easel easel = easel_open(&everything);
  AUTO_FREE const Canvas canvas = canvas_create(WIDTH, HEIGHT);
  paint(&easel, canvas, 0);
  assert_string_equal(getenv("TERMINFO"), scratch_path("terminfo"));
  for (size_t i = 0; i < COUNT_OF(signals); i++) assert_true(signal(signals[i], SIG_DFL) == SIG_DFL);
  easel_close(&easel);
  unsetenv("TERMINFO");
  easel = easel_open(&everything);
  assert_null(getenv("TERMINFO"));
  easel_close(&easel);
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

RUN_TESTS(T(columns_keep_their_colours_when_the_background_turns_out_light),
          T(stray_output_does_not_shift_the_next_frame), T(signals_and_the_environment_stay_as_they_were),
          T(text_stands_out_from_dark_and_from_light_backgrounds), T(glyphs_alone_tell_the_states_apart),
          T(any_frame_follows_any_other_on_rich_and_poor_terminals), T(scrolling_writes_only_the_new_row))
