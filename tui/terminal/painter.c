#include "tui/terminal/painter.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <termios.h>
#include <unistd.h>
#include <wchar.h>

#include "backend/base/file.h"
#include "tui/terminal/description.h"
#include "tui/terminal/theme.h"

#define NCURSES_WIDECHAR 1
#include <curses.h>

// A run of spaces that is shorter than this is cheaper to write in the colour before it than in its own.
enum { SHORTEST_PLAIN_GAP = 8 };
// Below the last row of any terminal, which takes it for its last.
enum { FAR_DOWN = 998 };

struct Painter {
  Capabilities capabilities;
  int descriptor;  // the stream's
  FILE *stream;
  SCREEN *screen;
  Canvas shown;  // what curses has been given; it has no cells if all must be given again
  struct termios shell_modes;
  char *leaving;  // what painter_abandon writes
};

typedef struct {
  attr_t attributes;
  int pair;
} Pen;

static void do_nothing(int signal) { (void)signal; }

// ncurses catches each of these that has no handler yet, and would then ignore SIGTSTP during every frame.
// That drops a Ctrl-z which waits in the event loop's descriptor, and a program that is launched at that
// moment inherits it. So each has a handler while ncurses looks.
static SCREEN *start_without_signals(const char *type, FILE *stream) {
  static const int signals[] = {SIGINT, SIGTERM, SIGTSTP, SIGWINCH};
  struct sigaction before[COUNT_OF(signals)];
  for (size_t i = 0; i < COUNT_OF(signals); i++)
    sigaction(signals[i], &(struct sigaction){.sa_handler = do_nothing}, &before[i]);
  SCREEN *screen = newterm(type, stream, stdin);
  for (size_t i = 0; i < COUNT_OF(signals); i++) sigaction(signals[i], &before[i], NULL);
  return screen;
}

// The program that is debugged must get the user's own TERMINFO.
static SCREEN *start_with_description(const Painter *painter) {
  const char *given = getenv("TERMINFO");
  AUTO_FREE char *original = given ? xstrdup(given) : NULL;
  AUTO_FREE char *description = description_compile(&painter->capabilities, painter->descriptor);
  setenv("TERMINFO", description, true);
  SCREEN *screen = start_without_signals(painter->capabilities.type, painter->stream);
  if (original)
    setenv("TERMINFO", original, true);
  else
    unsetenv("TERMINFO");
  return screen;
}

// Without its padding, which is written as "$<5>".
static void add_sequence(Text *text, const char *sequence) {
  if (!sequence) return;
  const char *padding = strstr(sequence, "$<");
  text_append(text, sequence, padding ? (size_t)(padding - sequence) : strlen(sequence));
}

// With no other screen, the shell goes on below the last frame.
static char *leaving_sequence(void) {
  Text text = {0};
  add_sequence(&text, tigetstr("sgr0"));
  add_sequence(&text, tiparm(tigetstr("cup"), FAR_DOWN, 0));
  add_sequence(&text, tigetstr("el"));
  add_sequence(&text, tigetstr("cnorm"));
  add_sequence(&text, tigetstr("rmcup"));
  return text_take(&text);
}

static void start_colours(Capabilities *capabilities) {
  if (!capabilities->colours) return;
  start_color();
  use_default_colors();
  // Some systems' ncurses ignores TERMINFO for root, and has then taken the description as it is.
  capabilities->colours = MIN(capabilities->colours, colour_depth(COLORS));
}

Painter *painter_open(const Capabilities *capabilities, int descriptor, Error *error) {
  const int own = fcntl(descriptor, F_DUPFD_CLOEXEC, 3);
  FILE *stream = own < 0 ? NULL : fdopen(own, "w");
  if (!stream) {
    error_set(error, "Cannot use the terminal: %s.", strerror(errno));
    return NULL;
  }
  Painter *painter = xcalloc(1, sizeof *painter);
  *painter = (Painter){.capabilities = *capabilities, .descriptor = own, .stream = stream};
  tcgetattr(own, &painter->shell_modes);

  // The size is the canvas's, whatever LINES and COLUMNS say.
  use_env(false);
  use_tioctl(true);
  painter->screen = start_with_description(painter);
  if (!painter->screen) {
    error_set(error, "ncurses cannot draw on TERM=%s; try TERM=xterm, or use --batch.", capabilities->type);
    painter_close(painter);
    return NULL;
  }
  painter->leaving = leaving_sequence();
  start_colours(&painter->capabilities);
  raw();
  noecho();
  nonl();
  // Otherwise a frame is left unfinished when a key is waiting.
  typeahead(-1);
  // Rows may be scrolled. Characters are not shifted sideways, which terminals get wrong beside wide ones.
  idlok(stdscr, true);
  idcok(stdscr, false);
  // Until it has once been left and resumed, ncurses writes after every move of the cursor. A frame would
  // then be hundreds of writes, and tear on a slow link.
  endwin();
  refresh();
  curs_set(0);
  return painter;
}

void painter_close(Painter *painter) {
  if (painter->screen) {
    painter_leave(painter);
    delscreen(painter->screen);
  }
  fclose(painter->stream);
  free(painter->shown.cells);
  free(painter->leaving);
  free(painter);
}

static bool same_style(Style a, Style b) {
  return a.role == b.role && a.shade == b.shade && a.bold == b.bold && a.reverse == b.reverse &&
         a.underline == b.underline;
}

static bool same_cells(const Cell *a, const Cell *b, int count) {
  for (int x = 0; x < count; x++) {
    if (a[x].character != b[x].character || !same_style(a[x].style, b[x].style)) return false;
    if (memcmp(a[x].marks, b[x].marks, sizeof a[x].marks) != 0) return false;
  }
  return true;
}

static int curses_colour(Colour colour) { return colour >= TRUE_COLOUR ? colour - TRUE_COLOUR : colour; }

static Pen pen_for(const Painter *painter, Style style) {
  const Look look = theme_look(style, &painter->capabilities);
  Pen pen = {.attributes = A_NORMAL};
  if (look.bold) pen.attributes |= A_BOLD;
  if (look.dim) pen.attributes |= A_DIM;
  if (look.underline) pen.attributes |= A_UNDERLINE;
  if (look.reverse) pen.attributes |= A_REVERSE;
  if (look.foreground != DEFAULT_COLOUR || look.background != DEFAULT_COLOUR) {
    const int pair = alloc_pair(curses_colour(look.foreground), curses_colour(look.background));
    pen.pair = MAX(pair, 0);
  }
  return pen;
}

// Whether the style's colour shows on a space.
static bool marks_spaces(const Painter *painter, Style style) {
  const Look look = theme_look(style, &painter->capabilities);
  return look.underline || look.reverse;
}

static bool is_space(const Cell *cell) { return cell->character == ' ' && !cell->marks[0]; }

static int count_spaces(const Cell *cells, int x, int width) {
  int end = x + 1;
  while (end < width && is_space(&cells[end]) && same_style(cells[end].style, cells[x].style)) end++;
  return end - x;
}

// Spaces look the same in most styles, but curses does not know that. A short gap takes the style before it,
// which spares two changes of colour between words. A long one is plain, so that it need not be written again
// when only its invisible colour has changed.
static Style style_for_spaces(const Painter *painter, Style own, Style before, int count) {
  if (marks_spaces(painter, own)) return own;
  if (count < SHORTEST_PLAIN_GAP && before.shade == own.shade && !marks_spaces(painter, before))
    return before;
  return (Style){.shade = own.shade};
}

// Fills `text` with what stands for the cell at `x`, and returns how many columns that takes.
static int cell_text(const Painter *painter, const Cell *cells, int x, int width, wchar_t *text) {
  const Cell *cell = &cells[x];
  const GlyphChoice glyphs = painter->capabilities.glyphs;
  uint32_t character = cell->character ? theme_glyph(cell->character, glyphs) : ' ';
  int columns = character < 0x80 ? 1 : wcwidth((wchar_t)character);
  if (columns < 0) {
    // curses would leave a blank for a character that the locale does not know.
    character = 0xfffd;
    columns = 1;
  } else if (columns > 1 && (x + 1 == width || cell[1].character)) {
    // A wide character that has been half drawn over leaves a space.
    character = ' ';
    columns = 1;
  }
  text[0] = (wchar_t)character;
  const bool keeps_marks = glyphs != GLYPHS_ASCII && character == cell->character;
  for (size_t mark = 0; mark < MOST_MARKS; mark++)
    text[1 + mark] = keeps_marks ? (wchar_t)cell->marks[mark] : 0;
  return MAX(columns, 1);
}

// `row` has room for a character in each column.
static void put_row(const Painter *painter, const Cell *cells, int width, int y, cchar_t *row) {
  Style style = PLAIN(ROLE_TEXT);
  Pen pen = pen_for(painter, style);
  int count = 0;
  for (int x = 0; x < width;) {
    const int spaces = is_space(&cells[x]) ? count_spaces(cells, x, width) : 0;
    const Style wanted = spaces ? style_for_spaces(painter, cells[x].style, style, spaces) : cells[x].style;
    if (!same_style(wanted, style)) pen = pen_for(painter, wanted);
    style = wanted;

    wchar_t text[1 + MOST_MARKS + 1] = {0};
    const int columns = cell_text(painter, cells, x, width, text);
    cchar_t character;
    setcchar(&character, text, pen.attributes, 0, &pen.pair);
    for (int copies = MAX(spaces, 1); copies; copies--) {
      row[count++] = character;
      x += columns;
    }
  }
  mvadd_wchnstr(y, 0, row, count);
}

// Returns whether any row has changed.
static bool put_changed_rows(Painter *painter, Canvas canvas) {
  const bool is_new = !painter->shown.cells;
  if (is_new) painter->shown = canvas_create(canvas.width, canvas.height);
  AUTO_FREE cchar_t *row = xcalloc((size_t)canvas.width + 1, sizeof *row);
  bool has_changed = false;
  for (int y = 0; y < canvas.height; y++) {
    const Cell *wanted = canvas_cell(canvas, 0, y);
    Cell *shown = canvas_cell(painter->shown, 0, y);
    if (!is_new && same_cells(shown, wanted, canvas.width)) continue;
    put_row(painter, wanted, canvas.width, y, row);
    memcpy(shown, wanted, (size_t)canvas.width * sizeof *shown);
    has_changed = true;
  }
  return has_changed;
}

// Curses moves the cursor from where it has left it. After stray output, such as a broadcast to all users,
// every later frame would be shifted. mvcur is of no use here, since it writes to standard output.
static void confirm_cursor(const Painter *painter) {
  AUTO_FREE Text text = {0};
  add_sequence(&text, tiparm(tigetstr("cup"), getcury(curscr), getcurx(curscr)));
  write_all(painter->descriptor, text.data, text.length);
}

static void forget_rows(Painter *painter) {
  free(painter->shown.cells);
  painter->shown = (Canvas){0};
}

void painter_forget(Painter *painter) {
  forget_rows(painter);
  clearok(curscr, true);
}

void painter_paint(Painter *painter, Canvas canvas, int cursor_x) {
  if (canvas.width != getmaxx(stdscr) || canvas.height != getmaxy(stdscr)) {
    resize_term(canvas.height, canvas.width);
    painter_forget(painter);
  }
  if (cursor_x < 0) curs_set(0);
  if (put_changed_rows(painter, canvas)) confirm_cursor(painter);
  move(canvas.height - 1, CLAMP(cursor_x, 0, canvas.width - 1));
  refresh();
  if (cursor_x >= 0) curs_set(1);
}

void painter_set_light(Painter *painter, bool is_light) {
  painter->capabilities.is_light = is_light;
  forget_rows(painter);
}

void painter_leave(Painter *painter) {
  if (isendwin()) return;
  forget_rows(painter);
  // With no other screen, the shell's prompt takes the last row.
  move(getmaxy(stdscr) - 1, 0);
  clrtoeol();
  refresh();
  endwin();
}

void painter_return(Painter *painter) {
  // The user may have run stty meanwhile, or changed the window's size, which makes the last frame useless.
  tcgetattr(painter->descriptor, &painter->shell_modes);
  def_shell_mode();
  erase();
  refresh();
  painter_forget(painter);
}

void painter_abandon(const Painter *painter) {
  write_all(painter->descriptor, painter->leaving, strlen(painter->leaving));
  tcsetattr(painter->descriptor, TCSANOW, &painter->shell_modes);
}
