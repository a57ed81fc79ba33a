#include "tui/terminal.h"

#include <curses.h>
#include <fcntl.h>
#include <langinfo.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <term.h>
#include <termios.h>
#include <unistd.h>

#include "backend/base/file.h"
#include "tui/painter.h"

// Clicks in SGR form, and bracketed paste.
#define EXTRA_MODES_ON "\033[?1000h\033[?1006h\033[?2004h"
#define EXTRA_MODES_OFF "\033[?2004l\033[?1006l\033[?1000l"

static const int crash_signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGQUIT};

static struct {
  SCREEN *screen;
  FILE *stream;
  int output, errors;  // where standard output and error pointed
  Painter painter;
  struct termios original;
  struct sigaction handlers[COUNT_OF(crash_signals)];
} terminal;

static void send(int descriptor, const char *text) { write_all(descriptor, text, strlen(text)); }

static void restore_handlers(void) {
  for (size_t i = 0; i < COUNT_OF(crash_signals); i++)
    sigaction(crash_signals[i], &terminal.handlers[i], NULL);
}

// curses is not safe in a signal handler, so this speaks to the terminal directly.
static void on_crash(int signal) {
  send(terminal.output, EXTRA_MODES_OFF "\033[0m\033[?25h\033[?1l\033>\033[?1049l");
  tcsetattr(terminal.output, TCSANOW, &terminal.original);
  dup2(terminal.errors, STDERR_FILENO);
  send(STDERR_FILENO,
       "gputui has crashed. An attached program, or one under --on-fault, runs on; any other has been "
       "ended.\n");
  restore_handlers();
  raise(signal);
}

static Abilities find_abilities(bool ascii) {
  const char *no_colour = getenv("NO_COLOR");
  const int colours = has_colors() && !(no_colour && *no_colour) ? max_colors : 0;
  return (Abilities){.colours = colours > 256 ? 8 : colours,
                     .ascii = ascii || strcmp(nl_langinfo(CODESET), "UTF-8") != 0,
                     .can_dim = enter_dim_mode != NULL,
                     .can_erase = erase_chars != NULL,
                     .erases_in_colour = back_color_erase,
                     .can_scroll = change_scroll_region && scroll_reverse,
                     .can_fill_last_cell = !auto_right_margin || eat_newline_glitch};
}

// curses keeps the terminal's modes, and the painter its contents.
static void start_curses(bool ascii) {
  raw();
  noecho();
  nonl();
  typeahead(-1);
  keypad(stdscr, true);
  refresh();
  terminal.painter = (Painter){.abilities = find_abilities(ascii)};
  send(terminal.output, EXTRA_MODES_ON);
}

// A newterm that fails leaks, so it is not used to ask.
static bool is_described(const char *type) {
  int found;
  return setupterm(type, terminal.output, &found) == OK && del_curterm(cur_term) == OK;
}

bool terminal_open(bool ascii, int capture, Error *error) {
  terminal.output = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3);
  terminal.errors = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 3);
  terminal.stream = fdopen(terminal.output, "w");
  tcgetattr(terminal.output, &terminal.original);
  // A server often lacks the description of the terminal that one logs in from, which is like xterm.
  const char *const types[] = {NULL, "xterm-256color", "xterm", "vt100"};
  for (size_t i = 0; terminal.stream && !terminal.screen && i < COUNT_OF(types); i++)
    if (is_described(types[i])) terminal.screen = newterm(types[i], terminal.stream, stdin);
  if (!terminal.screen)
    return FAIL(error, "No description of this terminal was found; install ncurses-base, or use --batch.");
  start_curses(ascii);
  for (size_t i = 0; i < COUNT_OF(crash_signals); i++)
    sigaction(crash_signals[i], &(struct sigaction){.sa_handler = on_crash}, &terminal.handlers[i]);
  dup2(capture, STDOUT_FILENO);
  dup2(capture, STDERR_FILENO);
  return true;
}

static void leave_screen(void) {
  send(terminal.output, EXTRA_MODES_OFF);
  endwin();
  painter_forget(&terminal.painter);
}

void terminal_close(void) {
  leave_screen();
  restore_handlers();
  dup2(terminal.output, STDOUT_FILENO);
  dup2(terminal.errors, STDERR_FILENO);
  delscreen(terminal.screen);
  fclose(terminal.stream);
  close(terminal.errors);
}

Canvas terminal_canvas(void) {
  struct winsize size;
  if (ioctl(terminal.output, TIOCGWINSZ, &size) == 0 && size.ws_row && size.ws_col &&
      is_term_resized(size.ws_row, size.ws_col)) {
    resizeterm(size.ws_row, size.ws_col);
    terminal_forget_contents();
  }
  return canvas_create(COLS, LINES);
}

void terminal_show(Canvas canvas, int cursor_x) {
  AUTO_FREE Text output = {0};
  painter_paint(&terminal.painter, canvas, cursor_x, &output);
  curs_set(cursor_x >= 0);
  write_all(terminal.output, output.data, output.length);
}

void terminal_forget_contents(void) { painter_forget(&terminal.painter); }

void terminal_suspend(void) {
  leave_screen();
  // The whole job stops, as if the terminal had sent the signal.
  sigset_t stop;
  sigemptyset(&stop);
  sigaddset(&stop, SIGTSTP);
  signal(SIGTSTP, SIG_DFL);
  kill(0, SIGTSTP);
  pthread_sigmask(SIG_UNBLOCK, &stop, NULL);
  pthread_sigmask(SIG_BLOCK, &stop, NULL);
  refresh();
  send(terminal.output, EXTRA_MODES_ON);
}
