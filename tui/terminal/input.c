#include "tui/terminal/input.h"

#include <ctype.h>
#include <errno.h>
#include <poll.h>
#include <termkey.h>
#include <unistd.h>

#include "backend/base/progress.h"

// A lone Escape is soon taken for the key. More of a sequence than that has been cut up by a slow link.
enum { ESCAPE_WAIT_MS = 50, SEQUENCE_WAIT_MS = 1000, LONGEST_ANSWER = 64 };
enum { WHEEL_UP = 4, WHEEL_DOWN = 5, WHEEL_ROWS = 3 };

// What libtermkey would misread as keys is kept from it: pastes, the terminal's answers, and the Linux
// console's first function keys, which it knows only from terminfo.
typedef enum { OPENS_PASTE, OPENS_ANSWER, OPENS_CONSOLE_KEY, OPENS_NOTHING } Opener;
static const char *const openers[] = {"\033[200~", "\033]11;", "\033[["};
static const char paste_end[] = "\033[201~";

struct Input {
  int descriptor;
  TermKey *termkey;
  Text unread, paste;
  int64_t read_ms;
  int wait_ms;  // after `read_ms`, for the rest of a sequence that has begun; 0 if none has
  bool is_pasting, is_paste_too_long;
  bool follows_escape;  // the last key was an Escape, which may have been the start of a sequence after all
};

// With terminfo's mouse key, libtermkey misreads SGR clicks; with its high function keys, Shift-F11 is F23.
static const char *hide_troublemakers(const char *name, const char *value, void *unused) {
  (void)unused;
  uint64_t number;
  const bool is_high = starts_with(name, "key_f") && parse_number(name + strlen("key_f"), &number) &&
                       number > FUNCTION_KEY_COUNT;
  // The keypad stays in the mode in which it types digits.
  return is_high || strcmp(name, "key_mouse") == 0 || starts_with(name, "keypad_") ? NULL : value;
}

Input *input_create(int descriptor) {
  const char *type = getenv("TERM");
  TermKey *termkey = termkey_new_abstract(type && *type ? type : "xterm",
                                          TERMKEY_FLAG_NOSTART | TERMKEY_FLAG_NOTERMIOS | TERMKEY_FLAG_UTF8);
  if (!termkey) return NULL;
  termkey_hook_terminfo_getstr(termkey, hide_troublemakers, NULL);
  termkey_set_canonflags(termkey, TERMKEY_CANON_DELBS);
  termkey_start(termkey);
  Input *input = xcalloc(1, sizeof *input);
  *input = (Input){.descriptor = descriptor, .termkey = termkey};
  return input;
}

void input_destroy(Input *input) {
  if (!input) return;
  termkey_destroy(input->termkey);
  text_free(&input->unread);
  text_free(&input->paste);
  free(input);
}

bool input_read(Input *input) {
  char bytes[4096];
  const ssize_t size = read(input->descriptor, bytes, sizeof bytes);
  if (size <= 0) return size < 0 && (errno == EINTR || errno == EAGAIN);
  input->read_ms = now_ms();
  // Ctrl-c by itself is the way out of a paste whose end has been lost.
  if (input->is_pasting && size == 1 && *bytes == '\003')
    text_add(&input->unread, paste_end);
  else
    text_append(&input->unread, bytes, (size_t)size);
  return true;
}

static void consume(Input *input, size_t size) {
  Text *unread = &input->unread;
  if (size) memmove(unread->data, unread->data + size, unread->length - size);
  text_truncate(unread, unread->length - size);
}

static uint32_t named_code(TermKeySym symbol) {
  static const uint32_t codes[TERMKEY_N_SYMS] = {[TERMKEY_SYM_ENTER] = NAMED_ENTER,
                                                 [TERMKEY_SYM_KPENTER] = NAMED_ENTER,
                                                 [TERMKEY_SYM_TAB] = NAMED_TAB,
                                                 [TERMKEY_SYM_ESCAPE] = NAMED_ESCAPE,
                                                 [TERMKEY_SYM_BACKSPACE] = NAMED_BACKSPACE,
                                                 [TERMKEY_SYM_DELETE] = NAMED_DELETE,
                                                 [TERMKEY_SYM_INSERT] = NAMED_INSERT,
                                                 [TERMKEY_SYM_UP] = NAMED_UP,
                                                 [TERMKEY_SYM_DOWN] = NAMED_DOWN,
                                                 [TERMKEY_SYM_LEFT] = NAMED_LEFT,
                                                 [TERMKEY_SYM_RIGHT] = NAMED_RIGHT,
                                                 [TERMKEY_SYM_HOME] = NAMED_HOME,
                                                 [TERMKEY_SYM_FIND] = NAMED_HOME,
                                                 [TERMKEY_SYM_END] = NAMED_END,
                                                 [TERMKEY_SYM_SELECT] = NAMED_END,
                                                 [TERMKEY_SYM_PAGEUP] = NAMED_PAGE_UP,
                                                 [TERMKEY_SYM_PAGEDOWN] = NAMED_PAGE_DOWN,
                                                 [TERMKEY_SYM_SPACE] = ' ',
                                                 [TERMKEY_SYM_KPPLUS] = '+',
                                                 [TERMKEY_SYM_KPMINUS] = '-'};
  return symbol > 0 && symbol < TERMKEY_N_SYMS ? codes[symbol] : 0;
}

static InputKind button_kind(TermKeyMouseEvent what) {
  if (what == TERMKEY_MOUSE_PRESS) return INPUT_CLICK;
  return what == TERMKEY_MOUSE_DRAG ? INPUT_DRAG : INPUT_RELEASE;
}

static bool translate_mouse(const Input *input, const TermKeyKey *raw, InputEvent *event) {
  TermKeyMouseEvent what;
  int button, line, column;
  if (termkey_interpret_mouse(input->termkey, raw, &what, &button, &line, &column) != TERMKEY_RES_KEY ||
      what == TERMKEY_MOUSE_UNKNOWN)
    return false;
  const bool is_wheel = what == TERMKEY_MOUSE_PRESS && (button == WHEEL_UP || button == WHEEL_DOWN);
  *event = (InputEvent){.kind = is_wheel ? INPUT_WHEEL : button_kind(what),
                        .x = column - 1,
                        .y = line - 1,
                        .rows = button == WHEEL_UP ? -WHEEL_ROWS : WHEEL_ROWS,
                        .is_sideways = raw->modifiers & TERMKEY_KEYMOD_SHIFT};
  return is_wheel || button == 1 || what == TERMKEY_MOUSE_RELEASE;
}

static bool translate(const Input *input, const TermKeyKey *raw, InputEvent *event) {
  if (raw->type == TERMKEY_TYPE_MOUSE) return translate_mouse(input, raw, event);
  Key key = {.control = raw->modifiers & TERMKEY_KEYMOD_CTRL,
             .alt = raw->modifiers & TERMKEY_KEYMOD_ALT,
             .shift = raw->modifiers & TERMKEY_KEYMOD_SHIFT};
  if (raw->type == TERMKEY_TYPE_UNICODE) key.code = (uint32_t)raw->code.codepoint;
  if (raw->type == TERMKEY_TYPE_KEYSYM) key.code = named_code(raw->code.sym);
  if (raw->type == TERMKEY_TYPE_FUNCTION && raw->code.number >= 1 && raw->code.number <= FUNCTION_KEY_COUNT)
    key.code = NAMED_F1 + (uint32_t)raw->code.number - 1;
  // Keys typed before the screen was up have had their Enter turned into a line feed.
  if (key.control && key.code == 'j') key = (Key){.code = NAMED_ENTER};
  *event = (InputEvent){.kind = INPUT_KEY, .key = key};
  return key.code;
}

// False until the whole of it has come.
static bool take_paste(Input *input, InputEvent *event) {
  const Text *unread = &input->unread;
  const size_t end_size = strlen(paste_end);
  const char *end = memmem(text_string(unread), unread->length, paste_end, end_size);
  // The last bytes stay unread, since they may be the start of the end.
  const size_t size = end ? (size_t)(end - unread->data) : unread->length - MIN(unread->length, end_size);
  input->is_paste_too_long |= input->paste.length + size > LONGEST_PASTE;
  for (size_t at = 0; at < size && !input->is_paste_too_long; at++)
    if (unread->data[at]) text_append(&input->paste, unread->data + at, 1);
  consume(input, size + (end ? end_size : 0));
  input->is_pasting = !end;
  *event =
      (InputEvent){.kind = INPUT_PASTE, .text = input->is_paste_too_long ? NULL : text_string(&input->paste)};
  return end;
}

// "rgb:R/G/B", each of one to four hexadecimal digits.
static bool parse_background(const char *text, InputEvent *event) {
  static const double weights[] = {0.299, 0.587, 0.114};
  const char *at = starts_with(text, "rgb") ? strchr(text, ':') : NULL;
  double brightness = 0;
  for (size_t i = 0; i < COUNT_OF(weights); i++) {
    if (!at || *at != (i ? '/' : ':') || !isxdigit((unsigned char)*++at)) return false;
    char *end;
    const double level = (double)strtoul(at, &end, 16);
    if (end - at > 4) return false;
    brightness += weights[i] * level / ((1 << 4 * (end - at)) - 1);
    at = end;
  }
  *event = (InputEvent){.kind = INPUT_BACKGROUND, .is_light = brightness > 0.5};
  return true;
}

typedef enum { STEP_EVENT, STEP_AGAIN, STEP_WAIT } Step;

static bool should_wait(Input *input, int wait_ms) {
  // The rest may have come while keys were held back.
  const bool may_come =
      now_ms() < input->read_ms + wait_ms || poll(&(struct pollfd){input->descriptor, POLLIN, 0}, 1, 0) > 0;
  input->wait_ms = may_come ? wait_ms : 0;
  return input->wait_ms;
}

// The opener is the first `size` unread bytes.
static Step take_opened(Input *input, Opener opener, size_t size, InputEvent *event) {
  const char *rest = input->unread.data + size;
  const size_t length = opener == OPENS_ANSWER ? strcspn(rest, "\007\033") : 0;
  // An answer ends with a bell, or with Escape and a backslash.
  const size_t needed = opener == OPENS_PASTE ? size : size + length + (rest[length] == '\033' ? 2 : 1);
  if (needed > input->unread.length && length < LONGEST_ANSWER && should_wait(input, SEQUENCE_WAIT_MS))
    return STEP_WAIT;
  bool has_event = false;
  if (opener == OPENS_PASTE) {
    text_truncate(&input->paste, 0);
    input->is_pasting = true;
    input->is_paste_too_long = false;
  } else if (opener == OPENS_ANSWER) {
    has_event = parse_background(rest, event);
  } else if (*rest >= 'A' && *rest <= 'E') {
    *event = (InputEvent){.kind = INPUT_KEY, .key = {.code = NAMED_F1 + (uint32_t)(*rest - 'A')}};
    has_event = true;
  }
  consume(input, MIN(needed, input->unread.length));
  input->follows_escape = false;
  return has_event ? STEP_EVENT : STEP_AGAIN;
}

typedef struct {
  Opener opener;
  size_t size;  // how much of it the unread bytes have
  bool is_whole;
} Opening;

// Which opener the unread bytes start with, or may yet. On a slow link, an opener's Escape can have been
// taken for the key already; the rest must still not be typed, or a paste would run bindings.
static Opening find_opening(const Input *input) {
  const Text *unread = &input->unread;
  if (!unread->length) return (Opening){.opener = OPENS_NOTHING};
  for (Opener opener = 0; opener < OPENS_NOTHING; opener++) {
    const char *text = openers[opener];
    const bool has_lost_escape =
        input->follows_escape && opener != OPENS_CONSOLE_KEY && starts_with(unread->data, text + 1);
    if (has_lost_escape) text++;
    const size_t size = MIN(unread->length, strlen(text));
    if (memcmp(unread->data, text, size) == 0)
      return (Opening){.opener = opener, .size = size, .is_whole = !text[size]};
  }
  return (Opening){.opener = OPENS_NOTHING};
}

// libtermkey is fed one byte at a time, so that an opener is seen before any of it has been misread. The
// start of a sequence that it holds is taken as it is once nothing can complete it: an opener follows, it is
// too long, or the wait is over.
static Step step(Input *input, InputEvent *event) {
  if (input->is_pasting) return take_paste(input, event) ? STEP_EVENT : STEP_WAIT;
  const Opening opening = find_opening(input);
  const bool has_unread = input->unread.length;

  // First, what libtermkey has been fed.
  TermKeyKey raw;
  TermKeyResult result = termkey_getkey(input->termkey, &raw);
  if (result == TERMKEY_RES_AGAIN) {
    const size_t held =
        termkey_get_buffer_size(input->termkey) - termkey_get_buffer_remaining(input->termkey);
    if (!has_unread && should_wait(input, held > 2 ? SEQUENCE_WAIT_MS : ESCAPE_WAIT_MS)) return STEP_WAIT;
    if (!has_unread || opening.is_whole || held > LONGEST_ANSWER)
      result = termkey_getkey_force(input->termkey, &raw);
  }
  if (result == TERMKEY_RES_KEY) {
    input->follows_escape = raw.type == TERMKEY_TYPE_KEYSYM && raw.code.sym == TERMKEY_SYM_ESCAPE;
    return translate(input, &raw, event) ? STEP_EVENT : STEP_AGAIN;
  }

  // Then the unread bytes.
  if (!has_unread) return STEP_WAIT;
  if (opening.is_whole) return take_opened(input, opening.opener, opening.size, event);
  if (opening.opener != OPENS_NOTHING &&
      should_wait(input, opening.size > 1 ? SEQUENCE_WAIT_MS : ESCAPE_WAIT_MS))
    return STEP_WAIT;
  termkey_push_bytes(input->termkey, input->unread.data, 1);
  input->follows_escape = false;
  consume(input, 1);
  return STEP_AGAIN;
}

bool input_next(Input *input, InputEvent *event) {
  Step result;
  input->wait_ms = 0;
  while ((result = step(input, event)) == STEP_AGAIN) continue;
  return result == STEP_EVENT;
}

int input_timeout_ms(const Input *input) {
  return input->wait_ms ? (int)MAX(0, input->read_ms + input->wait_ms - now_ms()) : -1;
}
