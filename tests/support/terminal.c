#include "tests/support/terminal.h"

#include <poll.h>
#include <pty.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>
#include <vterm.h>

#include "tests/support/job.h"

static struct {
  pid_t pid;
  int master, slave, width, height;
  VTerm *emulator;
  bool on_alternate_screen, reports_mouse, hides_cursor;
  Text bytes, text;
  size_t emulated;  // how many of the bytes the emulator has had
  struct termios modes;
} terminal;

static int note_property(VTermProp property, VTermValue *value, void *unused) {
  if (property == VTERM_PROP_ALTSCREEN) terminal.on_alternate_screen = value->boolean;
  if (property == VTERM_PROP_MOUSE) terminal.reports_mouse = value->number;
  if (property == VTERM_PROP_CURSORVISIBLE) terminal.hides_cursor = !value->boolean;
  return 1;
}

// Clears up after a test that failed half-way, too.
static void discard(void) {
  if (terminal.pid) {
    kill(terminal.pid, SIGKILL);
    waitpid(terminal.pid, NULL, 0);
  }
  if (terminal.emulator) {
    vterm_free(terminal.emulator);
    close(terminal.master);
    close(terminal.slave);
  }
  text_free(&terminal.bytes);
  terminal.emulated = 0;
  text_free(&terminal.text);
  memset(&terminal, 0, sizeof terminal);
}

static _Noreturn void become(const char *environment, const char *const *arguments) {
  close(terminal.master);
  setsid();
  ioctl(terminal.slave, TIOCSCTTY, 0);
  for (int i = 0; i < 3; i++) dup2(terminal.slave, i);
  close(terminal.slave);
  static const char *const inherited[] = {"NO_COLOR", "COLORTERM", "COLORFGBG", "TMUX", "STY"};
  for (size_t i = 0; i < COUNT_OF(inherited); i++) unsetenv(inherited[i]);
  char *cursor = xformat("TERM=xterm-256color LC_ALL=C.UTF-8 %s", environment);
  for (char *setting; (setting = next_word(&cursor));) putenv(setting);
  execvp(arguments[0], (char *const *)arguments);
  _exit(127);
}

void terminal_start(int width, int height, const char *environment, const char *const *arguments) {
  static const VTermScreenCallbacks callbacks = {.settermprop = note_property};
  discard();
  terminal.width = width;
  terminal.height = height;
  assert_int_equal(openpty(&terminal.master, &terminal.slave, NULL, NULL,
                           &(struct winsize){.ws_row = height, .ws_col = width}),
                   0);
  tcgetattr(terminal.slave, &terminal.modes);
  terminal.emulator = vterm_new(height, width);
  vterm_set_utf8(terminal.emulator, true);
  VTermScreen *screen = vterm_obtain_screen(terminal.emulator);
  vterm_screen_set_callbacks(screen, &callbacks, NULL);
  vterm_screen_enable_altscreen(screen, true);
  vterm_screen_reset(screen, true);
  terminal.pid = fork();
  if (terminal.pid == 0) become(environment, arguments);
}

pid_t terminal_pid(void) { return terminal.pid; }

// libvterm can garble a character that reaches it in two parts, and a read may end anywhere.
static size_t end_of_whole_characters(const Text *bytes) {
  for (size_t back = 1; back <= MIN(bytes->length, 3); back++) {
    const uint8_t byte = (uint8_t)bytes->data[bytes->length - back];
    const size_t size = byte >= 0xf0 ? 4 : byte >= 0xe0 ? 3 : byte >= 0xc0 ? 2 : 1;
    if ((byte & 0xc0) != 0x80) return bytes->length - (size > back ? back : 0);
  }
  return bytes->length;
}

static bool pump(int wait_ms) {
  char bytes[16384];
  const ssize_t size = poll(&(struct pollfd){terminal.master, POLLIN, 0}, 1, wait_ms) > 0
                           ? read(terminal.master, bytes, sizeof bytes)
                           : 0;
  if (size <= 0) return false;
  text_append(&terminal.bytes, bytes, (size_t)size);
  const size_t end = end_of_whole_characters(&terminal.bytes);
  vterm_input_write(terminal.emulator, terminal.bytes.data + terminal.emulated, end - terminal.emulated);
  terminal.emulated = end;
  return true;
}

static VTermScreenCell cell_at(int x, int y) {
  VTermScreenCell cell;
  vterm_screen_get_cell(vterm_obtain_screen(terminal.emulator), (VTermPos){y, x}, &cell);
  return cell;
}

// The second half of a wide character adds nothing.
static void add_cell(Text *text, int x, int y) {
  const VTermScreenCell cell = cell_at(x, y);
  if (!cell.chars[0]) text_add(text, " ");
  for (size_t i = 0; i < VTERM_MAX_CHARS_PER_CELL && cell.chars[i] && cell.chars[0] != UINT32_MAX; i++)
    text_add_codepoint(text, cell.chars[i]);
}

const char *screen_text(void) {
  while (pump(0)) continue;
  text_truncate(&terminal.text, 0);
  for (int y = 0; y < terminal.height; y++) {
    for (int x = 0; x < terminal.width; x++) add_cell(&terminal.text, x, y);
    text_add(&terminal.text, "\n");
  }
  return text_string(&terminal.text);
}

static bool has_row_with(const char *first, const char *second) {
  const char *screen = screen_text();
  for (const char *at = screen; (at = strstr(at, first)); at++) {
    const char *start = at, *found;
    while (start > screen && start[-1] != '\n') start--;
    if ((found = strstr(start, second)) && found < strchr(at, '\n')) return true;
  }
  return false;
}

static void await(const char *first, const char *second, bool wanted) {
  for (const int64_t deadline = patience_deadline(); has_row_with(first, second) != wanted; pump(50))
    if (now_ms() > deadline)
      FAIL_TEST("\"%s\" \"%s\" %s:\n%s", first, second, wanted ? "never appeared" : "never went",
                screen_text());
}

void see(const char *text) { await(text, "", true); }
void see_no(const char *text) { await(text, "", false); }
void see_together(const char *first, const char *second) { await(first, second, true); }
void type(const char *keys) { assert_true(write_all(terminal.master, keys, strlen(keys))); }
const char *terminal_bytes(void) { return text_string(&terminal.bytes); }

void resize(int width, int height) {
  screen_text();
  terminal.width = width;
  terminal.height = height;
  vterm_set_size(terminal.emulator, height, width);
  ioctl(terminal.master, TIOCSWINSZ, &(struct winsize){.ws_row = height, .ws_col = width});
}

// Of a place in the screen's text.
static VTermPos position_at(const char *place) {
  const size_t offset = (size_t)(place - terminal.text.data);
  AUTO_FREE Text before = {0};
  for (int y = 0;; y++, text_add(&before, "\n")) {
    for (int x = 0; x < terminal.width; x++) {
      add_cell(&before, x, y);
      if (before.length > offset) return (VTermPos){y, x};
    }
  }
}

static VTermPos position_of(const char *text) {
  see(text);
  return position_at(strstr(terminal.text.data, text));
}

int column_of(const char *text) { return position_of(text).col; }
int row_of(const char *text) { return position_of(text).row; }

void drag_from(const char *text, int right, int down, int by_columns, int by_rows) {
  const VTermPos at = position_of(text);
  const int x = at.col + right + 1, y = at.row + down + 1, to_x = MAX(1, x + by_columns),
            to_y = MAX(1, y + by_rows);
  type(format("\033[<0;%d;%dM\033[<32;%d;%dM\033[<0;%d;%dm", x, y, to_x, to_y, to_x, to_y));
}

void click_at(const char *text, int right, int down) {
  const VTermPos at = position_of(text);
  type(format("\033[<0;%d;%dM\033[<0;%d;%dm", at.col + right + 1, at.row + down + 1, at.col + right + 1,
              at.row + down + 1));
}

void scroll_at(const char *text, bool down) {
  const VTermPos at = position_of(text);
  type(format("\033[<%d;%d;%dM", down ? 65 : 64, at.col + 1, at.row + 1));
}

static VTermScreenCell first_cell(const char *text) {
  const VTermPos at = position_of(text);
  return cell_at(at.col, at.row);
}

static const char *colour_name(VTermColor colour) {
  if (VTERM_COLOR_IS_DEFAULT_FG(&colour) || VTERM_COLOR_IS_DEFAULT_BG(&colour)) return "default";
  return VTERM_COLOR_IS_INDEXED(&colour)
             ? format("%d", colour.indexed.idx)
             : format("#%02x%02x%02x", colour.rgb.red, colour.rgb.green, colour.rgb.blue);
}

bool is_underlined(const char *text) { return first_cell(text).attrs.underline; }

bool is_underlined_anywhere(const char *text) {
  see(text);
  for (const char *at = terminal.text.data; (at = strstr(at, text)); at++) {
    const VTermPos position = position_at(at);
    if (cell_at(position.col, position.row).attrs.underline) return true;
  }
  return false;
}

bool is_reversed(const char *text) { return first_cell(text).attrs.reverse; }
const char *foreground_of(const char *text) { return colour_name(first_cell(text).fg); }
const char *background_of(const char *text) { return colour_name(first_cell(text).bg); }

// A note at the right, after a wide gap, does not count.
static bool shows_prompt(const char *line) {
  VTermPos cursor;
  AUTO_FREE Text shown = {0};
  vterm_state_get_cursorpos(vterm_obtain_state(terminal.emulator), &cursor);
  for (int x = 0; x < terminal.width; x++) {
    if (x == cursor.col && cursor.row == terminal.height - 1 && !terminal.hides_cursor) text_add(&shown, "|");
    add_cell(&shown, x, terminal.height - 1);
  }
  text_add(&shown, "    ");
  return starts_with(shown.data, line) && starts_with(shown.data + strlen(line), "    ");
}

void see_prompt(const char *line) {
  for (const int64_t deadline = patience_deadline(); !shows_prompt(line); pump(50))
    if (now_ms() > deadline) FAIL_TEST("the prompt never was \"%s\":\n%s", line, screen_text());
}

void see_clipboard(const char *text) {
  const char *wanted = run(text, (const char *const[]){"base64", "-w0", NULL}).out;
  for (const int64_t deadline = patience_deadline();; pump(50)) {
    const char *last = "";
    for (const char *at = terminal_bytes(); (at = strstr(at, "\033]52;")); at++)
      if (strchr(at + strlen("\033]52;"), ';')) last = strchr(at + strlen("\033]52;"), ';') + 1;
    if (starts_with(last, wanted) && last[strlen(wanted)] == '\007') return;
    if (now_ms() > deadline)
      FAIL_TEST("the clipboard has \"%s\", not \"%s\":\n%s",
                run(last, (const char *const[]){"base64", "-d", NULL}).out, text, screen_text());
  }
}

static bool has_left(void) {
  siginfo_t child = {0};
  return waitid(P_PID, (id_t)terminal.pid, &child, WEXITED | WNOHANG | WNOWAIT) != 0 || child.si_pid;
}

int terminal_finish(void) {
  int status = 0;
  for (const int64_t deadline = patience_deadline(); waitpid(terminal.pid, &status, WNOHANG) == 0; pump(5))
    if (now_ms() > deadline) FAIL_TEST("it did not end:\n%s", screen_text());
  terminal.pid = 0;
  screen_text();
  struct termios modes;
  assert_int_equal(tcgetattr(terminal.master, &modes), 0);
  assert_int_equal(modes.c_lflag, terminal.modes.c_lflag);
  assert_int_equal(modes.c_oflag, terminal.modes.c_oflag);
  assert_false(terminal.on_alternate_screen || terminal.reports_mouse || terminal.hides_cursor);
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

void terminal_quit(void) {
  type("q");
  for (const int64_t deadline = patience_deadline(); !has_left() && !has_row_with(QUIT_QUESTION, ""); pump(5))
    if (now_ms() > deadline) FAIL_TEST("it neither ended nor asked:\n%s", screen_text());
  if (!has_left()) type("y");
  assert_int_equal(terminal_finish(), 0);
}
