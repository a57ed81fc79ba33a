#include "tui/terminal/terminal.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#include "backend/base/file.h"
#include "tui/crash.h"
#include "tui/terminal/clipboard.h"
#include "tui/terminal/painter.h"

// A terminal ignores the modes that it lacks: the other screen, a hidden cursor, bracketed paste, and clicks
// and drags in SGR form. With no other screen, the shell goes on below the last frame.
#define MODES_ON "\033[?1049h\033[?25l\033[?2004h"
#define MOUSE_ON "\033[?1000h\033[?1002h\033[?1006h"
#define MODES_OFF "\033[?1006l\033[?1002l\033[?1000l\033[?2004l\033[m\033[999H\033[K\033[?25h\033[?1049l"

static struct {
  int output, errors;  // where standard output and error pointed
  Settings settings;
  Painter painter;
  bool shows_cursor, awaits_background;
  struct termios original;
} terminal;

static void send(int descriptor, const char *text) { write_all(descriptor, text, strlen(text)); }

// GNU screen knows nothing of bracketed paste, but lets the terminal outside be asked for it.
static void send_past_screen(const char *wrapped) {
  if (terminal.painter.capabilities.is_in_screen) send(terminal.output, wrapped);
}

static void enter_screen(void) {
  tcgetattr(terminal.output, &terminal.original);
  struct termios modes = terminal.original;
  cfmakeraw(&modes);
  modes.c_cflag = terminal.original.c_cflag;
  tcsetattr(terminal.output, TCSADRAIN, &modes);
  send(terminal.output, terminal.settings.ignores_mouse ? MODES_ON : MODES_ON MOUSE_ON);
  send_past_screen("\033P\033[?2004h\033\\");
  terminal.shows_cursor = false;
}

// Safe in a signal handler.
static void leave_screen(void) {
  send_past_screen("\033P\033[?2004l\033\\");
  send(terminal.output, MODES_OFF);
  // An answer that has come too late must not be typed at the shell.
  if (terminal.awaits_background) tcflush(terminal.output, TCIFLUSH);
  tcsetattr(terminal.output, TCSANOW, &terminal.original);
}

static void on_crash(void) {
  leave_screen();
  dup2(terminal.errors, STDERR_FILENO);
  send(STDERR_FILENO,
       "gputui has crashed. An attached program, or one under --on-fault, runs on; any other has been "
       "ended.\n");
}

bool terminal_open(const Settings *settings, int capture, Error *error) {
  if (!capabilities_find(&terminal.painter.capabilities, settings, STDOUT_FILENO, error)) return false;
  terminal.settings = *settings;
  terminal.output = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3);
  terminal.errors = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 3);
  if (terminal.output < 0) return FAIL(error, "Cannot use the terminal: %s.", strerror(errno));
  enter_screen();
  crash_set_terminal_hook(on_crash);
  dup2(capture, STDOUT_FILENO);
  dup2(capture, STDERR_FILENO);
  return true;
}

void terminal_close(void) {
  leave_screen();
  terminal_forget_contents();
  crash_set_terminal_hook(NULL);
  dup2(terminal.output, STDOUT_FILENO);
  dup2(terminal.errors, STDERR_FILENO);
  close(terminal.output);
  close(terminal.errors);
}

// A serial line has no size of its own.
static int extent(int measured, const char *variable, int usual) {
  enum { LARGEST = 2000 };
  uint64_t number;
  const char *stated = getenv(variable);
  if (measured) return MIN(measured, LARGEST);
  return stated && parse_number(stated, &number) && number && number <= LARGEST ? (int)number : usual;
}

Canvas terminal_canvas(void) {
  struct winsize size = {0};
  ioctl(terminal.output, TIOCGWINSZ, &size);
  return canvas_create(extent(size.ws_col, "COLUMNS", 80), extent(size.ws_row, "LINES", 24));
}

void terminal_show(Canvas canvas, int cursor_x) {
  AUTO_FREE Text output = {0};
  if (terminal.shows_cursor && cursor_x < 0) text_add(&output, "\033[?25l");
  painter_paint(&terminal.painter, canvas, cursor_x, &output);
  if (!terminal.shows_cursor && cursor_x >= 0) text_add(&output, "\033[?25h");
  terminal.shows_cursor = cursor_x >= 0;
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
  enter_screen();
  terminal_forget_contents();
}

void terminal_ask_background(void) {
  const Capabilities *capabilities = &terminal.painter.capabilities;
  // GNU screen takes the question for a setting of its window, and asks it again at each switch.
  if (terminal.settings.theme || !capabilities->colours || !capabilities->takes_osc ||
      capabilities->is_in_screen)
    return;
  send(terminal.output, "\033]11;?\007");
  terminal.awaits_background = true;
}

void terminal_take_background(bool is_light) {
  if (terminal.awaits_background) terminal.painter.capabilities.is_light = is_light;
  terminal.awaits_background = false;
}

bool terminal_copy(const char *text) {
  const Capabilities *capabilities = &terminal.painter.capabilities;
  if (!capabilities->takes_osc) return false;
  AUTO_FREE char *request = clipboard_request(text, capabilities->is_in_screen);
  send(terminal.output, request);
  clipboard_tell_tmux(text);
  return true;
}
