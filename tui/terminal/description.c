#include "tui/terminal/description.h"

#include <unibilium.h>

#include "backend/base/text.h"

// Last, since each capability's name is a macro.
#include <curses.h>
#include <term.h>

enum { MOST_PAIRS = 0x7fff };

typedef struct {
  enum unibi_string name;
  const char *value;
} StringCapability;

// What is assumed of a terminal that the system does not know: the VT100's sequences, and dim text.
static const StringCapability assumed[] = {{unibi_cursor_address, "\033[%i%p1%d;%p2%dH"},
                                           {unibi_carriage_return, "\r"},
                                           {unibi_cursor_down, "\n"},
                                           {unibi_cursor_left, "\b"},
                                           {unibi_parm_right_cursor, "\033[%p1%dC"},
                                           {unibi_clear_screen, "\033[H\033[2J"},
                                           {unibi_clr_eol, "\033[K"},
                                           {unibi_exit_attribute_mode, "\033[m"},
                                           {unibi_enter_bold_mode, "\033[1m"},
                                           {unibi_enter_dim_mode, "\033[2m"},
                                           {unibi_enter_underline_mode, "\033[4m"},
                                           {unibi_enter_reverse_mode, "\033[7m"}};

// The other screen and a hidden cursor. TERM=vt100 is mostly an emulator that has them, and a terminal that
// lacks them ignores them.
static const StringCapability modes[] = {{unibi_enter_ca_mode, "\033[?1049h"},
                                         {unibi_exit_ca_mode, "\033[?1049l"},
                                         {unibi_cursor_invisible, "\033[?25l"},
                                         {unibi_cursor_normal, "\033[?25h"}};

// Without these, ncurses fills the last cell by inserting a character before it, which splits a wide one.
static const StringCapability wrapping[] = {{unibi_exit_am_mode, "\033[?7l"},
                                            {unibi_enter_am_mode, "\033[?7h"}};

// A number below 8 is a basic colour, one below 256 is in the palette, and any other is 0xRRGGBB.
#define SET_COLOUR(layer)                                               \
  "\033[" layer                                                         \
  "%?%p1%{8}%<%t%p1%d%e%p1%{256}%<%t8;5;%p1%d%e8;2;%p1%{65536}%/%d;%p1" \
  "%{256}%/%{255}%&%d;%p1%{255}%&%d%;m"

// The strings stay ncurses's, in cur_term.
static void copy_system_description(unibi_term *description) {
  for (enum unibi_boolean name = unibi_boolean_begin_ + 1; name < unibi_boolean_end_; name++)
    unibi_set_bool(description, name, tigetflag(unibi_short_name_bool(name)) > 0);
  for (enum unibi_numeric name = unibi_numeric_begin_ + 1; name < unibi_numeric_end_; name++) {
    const int value = tigetnum(unibi_short_name_num(name));
    if (value >= 0) unibi_set_num(description, name, value);
  }
  for (enum unibi_string name = unibi_string_begin_ + 1; name < unibi_string_end_; name++) {
    const char *value = tigetstr(unibi_short_name_str(name));
    const bool is_unknown_name = (intptr_t)value == -1;
    if (!is_unknown_name) unibi_set_str(description, name, value);
  }
}

static void add_missing(unibi_term *description, const StringCapability *strings, size_t count) {
  for (size_t at = 0; at < count; at++)
    if (!unibi_get_str(description, strings[at].name))
      unibi_set_str(description, strings[at].name, strings[at].value);
}

static void make_up_description(unibi_term *description) {
  add_missing(description, assumed, COUNT_OF(assumed));
  unibi_set_bool(description, unibi_auto_right_margin, true);
  unibi_set_bool(description, unibi_eat_newline_glitch, true);
  unibi_set_bool(description, unibi_move_standout_mode, true);
}

static void add_common_modes(unibi_term *description) {
  const char *move = unibi_get_str(description, unibi_cursor_address);
  const bool is_like_vt100 = move && starts_with(move, "\033[");
  if (!is_like_vt100) return;
  add_missing(description, modes, COUNT_OF(modes));
  // Such a terminal does not scroll at its last cell, even if it ignores the mode.
  if (unibi_get_bool(description, unibi_eat_newline_glitch))
    add_missing(description, wrapping, COUNT_OF(wrapping));
}

static void set_colours(unibi_term *description, int colours) {
  unibi_set_num(description, unibi_max_colors, colours);
  unibi_set_num(description, unibi_max_pairs, MOST_PAIRS);
  unibi_set_str(description, unibi_set_a_foreground, SET_COLOUR("3"));
  unibi_set_str(description, unibi_set_a_background, SET_COLOUR("4"));
  unibi_set_str(description, unibi_orig_pair, "\033[39;49m");
  // Without this, ncurses allocates a table with a row for each of the sixteen million.
  if (colours == TRUE_COLOUR) unibi_add_ext_bool(description, "RGB", true);
}

static void remove_harmful(unibi_term *description) {
  // Many terminals that call themselves xterm cannot repeat a character, and show borders with gaps.
  unibi_set_str(description, unibi_repeat_char, NULL);
  // ncurses would reset the palette after a suspend, and the user's own would be lost.
  unibi_set_str(description, unibi_orig_colors, NULL);
  // A scrolling region that is set while the window grows stays too short, and garbles every later frame.
  unibi_set_str(description, unibi_change_scroll_region, NULL);
  // On the Linux console, ncurses would not underline coloured text, and the cursor's row would not show.
  unibi_set_num(description, unibi_no_color_video, -1);
  // Terminals of one name disagree on where the cursor is after the last column, so ncurses must not rely on
  // it.
  unibi_set_bool(description, unibi_eat_newline_glitch, true);
  // No padding: it would only delay frames.
  unibi_set_bool(description, unibi_xon_xoff, true);
}

static char *in_hexadecimal(const unibi_term *description) {
  const size_t size = unibi_dump(description, NULL, 0);
  AUTO_FREE char *bytes = xcalloc(size, 1);
  unibi_dump(description, bytes, size);
  Text text = {0};
  text_add(&text, "hex:");
  for (size_t at = 0; at < size; at++) {
    static const char digits[] = "0123456789abcdef";
    const uint8_t byte = (uint8_t)bytes[at];
    text_append(&text, (const char[]){digits[byte >> 4], digits[byte & 0xf]}, 2);
  }
  return text_take(&text);
}

char *description_compile(const Capabilities *capabilities, int descriptor) {
  unibi_term *description = unibi_dummy();
  if (!description) abort();
  const char *aliases[] = {capabilities->type, NULL};
  unibi_set_aliases(description, aliases);

  int status;
  const bool is_known =
      capabilities->is_described && setupterm(capabilities->type, descriptor, &status) == OK;
  if (is_known)
    copy_system_description(description);
  else
    make_up_description(description);

  add_common_modes(description);
  if (capabilities->colours) set_colours(description, capabilities->colours);
  remove_harmful(description);

  char *compiled = in_hexadecimal(description);
  unibi_destroy(description);
  if (is_known) del_curterm(cur_term);
  return compiled;
}
