#include "tui/input.h"

#include <termkey.h>

#include "backend/base/progress.h"

enum {
  ESCAPE_WAIT_MS = 50,
  PASTE_START = 200,
  PASTE_END = 201,
  WHEEL_UP = 4,
  WHEEL_DOWN = 5,
  WHEEL_ROWS = 3
};

struct Input {
  TermKey *termkey;
  int64_t deadline;  // for a sequence that has begun; 0 if none has
  bool is_pasting;
};

// With terminfo's mouse key, libtermkey misreads SGR clicks; with its high function keys, Shift-F11 is F23.
static const char *hide_troublemakers(const char *name, const char *value, void *unused) {
  (void)unused;
  uint64_t number;
  const bool is_high = starts_with(name, "key_f") && parse_number(name + strlen("key_f"), &number) &&
                       number > FUNCTION_KEY_COUNT;
  // curses sets the keypad mode, so libtermkey must not.
  return is_high || strcmp(name, "key_mouse") == 0 || starts_with(name, "keypad_") ? NULL : value;
}

Input *input_create(int descriptor) {
  TermKey *termkey = termkey_new(
      descriptor, TERMKEY_FLAG_NOSTART | TERMKEY_FLAG_NOTERMIOS | TERMKEY_FLAG_UTF8 | TERMKEY_FLAG_EINTR);
  if (!termkey) return NULL;
  termkey_hook_terminfo_getstr(termkey, hide_troublemakers, NULL);
  termkey_set_canonflags(termkey, TERMKEY_CANON_DELBS);
  termkey_start(termkey);
  Input *input = xcalloc(1, sizeof *input);
  input->termkey = termkey;
  return input;
}

void input_destroy(Input *input) {
  if (input) termkey_destroy(input->termkey);
  free(input);
}

bool input_read(Input *input) { return termkey_advisereadable(input->termkey) == TERMKEY_RES_AGAIN; }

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

static bool translate_mouse(const Input *input, const TermKeyKey *raw, InputEvent *event) {
  TermKeyMouseEvent what;
  int button, line, column;
  if (termkey_interpret_mouse(input->termkey, raw, &what, &button, &line, &column) != TERMKEY_RES_KEY ||
      what != TERMKEY_MOUSE_PRESS)
    return false;
  const bool is_wheel = button == WHEEL_UP || button == WHEEL_DOWN;
  *event = (InputEvent){.kind = is_wheel ? INPUT_WHEEL : INPUT_CLICK,
                        .x = column - 1,
                        .y = line - 1,
                        .rows = button == WHEEL_UP ? -WHEEL_ROWS : WHEEL_ROWS};
  return is_wheel || button == 1;
}

static void follow_paste(Input *input, const TermKeyKey *raw) {
  long arguments[16];
  size_t count = COUNT_OF(arguments);
  unsigned long command;
  if (termkey_interpret_csi(input->termkey, raw, arguments, &count, &command) != TERMKEY_RES_KEY ||
      command != '~' || !count)
    return;
  if (arguments[0] == PASTE_START || arguments[0] == PASTE_END)
    input->is_pasting = arguments[0] == PASTE_START;
}

static bool translate(Input *input, const TermKeyKey *raw, InputEvent *event) {
  if (raw->type == TERMKEY_TYPE_MOUSE) return translate_mouse(input, raw, event);
  if (raw->type == TERMKEY_TYPE_UNKNOWN_CSI) follow_paste(input, raw);
  Key key = {0, raw->modifiers & TERMKEY_KEYMOD_CTRL, raw->modifiers & TERMKEY_KEYMOD_ALT,
             raw->modifiers & TERMKEY_KEYMOD_SHIFT};
  if (raw->type == TERMKEY_TYPE_UNICODE) key.code = (uint32_t)raw->code.codepoint;
  if (raw->type == TERMKEY_TYPE_KEYSYM) key.code = named_code(raw->code.sym);
  if (raw->type == TERMKEY_TYPE_FUNCTION && raw->code.number >= 1 && raw->code.number <= FUNCTION_KEY_COUNT)
    key.code = NAMED_F1 + (uint32_t)raw->code.number - 1;
  // Keys typed before the screen was up have had their Enter turned into a line feed.
  if (key.control && key.code == 'j') key = (Key){.code = NAMED_ENTER};
  *event = (InputEvent){.kind = input->is_pasting ? INPUT_PASTED : INPUT_KEY, .key = key};
  return key.code;
}

bool input_next(Input *input, InputEvent *event) {
  for (;;) {
    TermKeyKey raw;
    TermKeyResult result = termkey_getkey(input->termkey, &raw);
    if (result == TERMKEY_RES_AGAIN && !input->deadline) input->deadline = now_ms() + ESCAPE_WAIT_MS;
    if (result == TERMKEY_RES_AGAIN && now_ms() < input->deadline) return false;
    if (result == TERMKEY_RES_AGAIN) result = termkey_getkey_force(input->termkey, &raw);
    input->deadline = 0;
    if (result != TERMKEY_RES_KEY) return false;
    if (translate(input, &raw, event)) return true;
  }
}

int input_timeout_ms(const Input *input) {
  return input->deadline ? (int)MAX(0, input->deadline - now_ms()) : -1;
}
