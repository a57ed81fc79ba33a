#include "tui/terminal/terminal.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#include "backend/base/file.h"
#include "tui/process/crash.h"
#include "tui/terminal/clipboard.h"
#include "tui/terminal/painter.h"

// Curses has no calls for these, and a terminal ignores those that it lacks: bracketed paste, and clicks and
// drags in SGR form.
#define PASTE_ON "\033[?2004h"
#define PASTE_OFF "\033[?2004l"
#define MOUSE_ON "\033[?1000h\033[?1002h\033[?1006h"
#define MOUSE_OFF "\033[?1006l\033[?1002l\033[?1000l"
// GNU screen knows nothing of bracketed paste, but lets the terminal outside be asked for it.
#define PAST_SCREEN(sequence) "\033P" sequence "\033\\"

static struct {
  int output, errors;  // where standard output and error pointed
  Settings settings;
  Capabilities capabilities;
  Painter *painter;
  bool awaits_background;
} terminal;

static void send(int descriptor, const char *text) { write_all(descriptor, text, strlen(text)); }

static void start_reports(void) {
  send(terminal.output, PASTE_ON);
  if (terminal.capabilities.is_in_screen) send(terminal.output, PAST_SCREEN(PASTE_ON));
  if (!terminal.settings.ignores_mouse) send(terminal.output, MOUSE_ON);
}

// Safe in a signal handler.
static void stop_reports(void) {
  if (terminal.capabilities.is_in_screen) send(terminal.output, PAST_SCREEN(PASTE_OFF));
  send(terminal.output, MOUSE_OFF PASTE_OFF);
  // An answer that has come too late must not be typed at the shell.
  if (terminal.awaits_background) tcflush(terminal.output, TCIFLUSH);
}

static void on_crash(void) {
  stop_reports();
  painter_abandon(terminal.painter);
  dup2(terminal.errors, STDERR_FILENO);
  send(STDERR_FILENO,
       "gputui has crashed. An attached program, or one under --on-fault, runs on; any other has been "
       "ended.\n");
}

bool terminal_open(const Settings *settings, int capture, Error *error) {
  if (!capabilities_find(&terminal.capabilities, settings, STDOUT_FILENO, error)) return false;
  terminal.settings = *settings;
  terminal.output = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3);
  terminal.errors = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 3);
  if (terminal.output < 0) return FAIL(error, "Cannot use the terminal: %s.", strerror(errno));
  terminal.painter = painter_open(&terminal.capabilities, terminal.output, error);
  if (!terminal.painter) return false;
  start_reports();
  crash_set_terminal_hook(on_crash);
  dup2(capture, STDOUT_FILENO);
  dup2(capture, STDERR_FILENO);
  return true;
}

void terminal_close(void) {
  stop_reports();
  painter_leave(terminal.painter);
  crash_set_terminal_hook(NULL);
  painter_close(terminal.painter);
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

void terminal_show(Canvas canvas, int cursor_x) { painter_paint(terminal.painter, canvas, cursor_x); }

void terminal_forget_contents(void) { painter_forget(terminal.painter); }

void terminal_suspend(void) {
  stop_reports();
  painter_leave(terminal.painter);
  // The whole job stops, as if the terminal had sent the signal.
  sigset_t stop;
  sigemptyset(&stop);
  sigaddset(&stop, SIGTSTP);
  signal(SIGTSTP, SIG_DFL);
  kill(0, SIGTSTP);
  pthread_sigmask(SIG_UNBLOCK, &stop, NULL);
  pthread_sigmask(SIG_BLOCK, &stop, NULL);
  painter_return(terminal.painter);
  start_reports();
}

void terminal_ask_background(void) {
  const Capabilities *capabilities = &terminal.capabilities;
  // GNU screen takes the question for a setting of its window, and asks it again at each switch.
  if (terminal.settings.theme || !capabilities->colours || !capabilities->takes_osc ||
      capabilities->is_in_screen)
    return;
  send(terminal.output, "\033]11;?\007");
  terminal.awaits_background = true;
}

void terminal_take_background(bool is_light) {
  if (terminal.awaits_background) painter_set_light(terminal.painter, is_light);
  terminal.awaits_background = false;
}

bool terminal_copy(const char *text) {
  const Capabilities *capabilities = &terminal.capabilities;
  if (!capabilities->takes_osc) return false;
  AUTO_FREE char *request = clipboard_request(text, capabilities->is_in_screen);
  send(terminal.output, request);
  clipboard_tell_tmux(text);
  return true;
}
