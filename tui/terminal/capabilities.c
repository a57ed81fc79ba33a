#include "tui/terminal/capabilities.h"

#include <langinfo.h>
#include <locale.h>

#include "backend/base/text.h"

// Last, since each capability's name is a macro.
#include <curses.h>
#include <term.h>

static const char *variable(const char *name) {
  const char *value = getenv(name);
  return value ? value : "";
}

int colour_depth(int count) {
  if (count >= TRUE_COLOUR) return TRUE_COLOUR;
  if (count >= 256) return 256;
  return count >= 8 ? 8 : 0;
}

// A server often lacks the description of the terminal that one logs in from, which is like xterm.
static Capabilities guess(const char *type) {
  if (starts_with(type, "vt")) return (Capabilities){.type = "vt100"};
  const bool is_basic = starts_with(type, "linux") || same_text(type, "screen");
  return (Capabilities){.type = "xterm-256color", .colours = is_basic ? 8 : 256, .can_dim = true};
}

static Capabilities read_description(const char *type) {
  // max_colors is too small a type for the direct-colour descriptions.
  return (Capabilities){.type = type,
                        .is_described = true,
                        .colours = colour_depth(tigetnum("colors")),
                        .can_dim = enter_dim_mode != NULL};
}

static int choose_colours(const Capabilities *capabilities, ColourChoice choice) {
  static const int counts[] = {
      [COLOURS_TRUE] = TRUE_COLOUR, [COLOURS_256] = 256, [COLOURS_8] = 8, [COLOURS_NONE] = 0};
  if (choice) return counts[choice];
  if (*variable("NO_COLOR")) return 0;
  // Inside GNU screen the variable is a leftover from the terminal outside.
  const bool claims_more =
      same_text(variable("COLORTERM"), "truecolor") || same_text(variable("COLORTERM"), "24bit");
  if (claims_more && capabilities->colours == 256 && !capabilities->is_in_screen) return TRUE_COLOUR;
  return capabilities->colours;
}

// COLORFGBG ends with the number of the background's colour.
static bool is_said_to_be_light(void) {
  const char *last = strrchr(variable("COLORFGBG"), ';');
  uint64_t colour;
  return last && parse_number(last + 1, &colour) && (colour == 7 || (colour >= 9 && colour <= 15));
}

static bool has_utf8_locale(void) { return strcmp(nl_langinfo(CODESET), "UTF-8") == 0; }

// SSH passes on the name of the client's locale, which the server may not have.
static bool names_utf8_locale(void) {
  const char *name = variable(*variable("LC_ALL") ? "LC_ALL" : *variable("LC_CTYPE") ? "LC_CTYPE" : "LANG");
  return strcasestr(name, "UTF-8") || strcasestr(name, "utf8");
}

static GlyphChoice choose_glyphs(GlyphChoice choice, const char *type) {
  if (choice == GLYPHS_ASCII) return GLYPHS_ASCII;
  // ncurses takes the widths of characters, and their bytes, from the locale.
  if (!has_utf8_locale() && (choice || names_utf8_locale())) setlocale(LC_CTYPE, "C.UTF-8");
  if (!has_utf8_locale()) return GLYPHS_ASCII;
  if (choice) return choice;
  // The console's fonts have the lines, but draw several states as the same box.
  return starts_with(type, "linux") ? GLYPHS_LINES : GLYPHS_UNICODE;
}

bool capabilities_find(Capabilities *capabilities, const Settings *settings, int descriptor, Error *error) {
  const char *type = variable("TERM");
  int found;
  *capabilities = guess(type);
  if (*type && setupterm(type, descriptor, &found) == OK) {
    const bool can_move = cursor_address;
    *capabilities = read_description(type);
    del_curterm(cur_term);
    if (!can_move)
      return FAIL(error,
                  "With TERM=%s the cursor cannot be moved; set TERM=xterm if that is wrong, or use --batch.",
                  type);
  }
  capabilities->is_in_screen = *variable("STY") && starts_with(type, "screen");
  capabilities->takes_osc = !starts_with(type, "linux") && !starts_with(type, "vt");
  capabilities->colours = choose_colours(capabilities, settings->colours);
  capabilities->is_light = settings->theme ? settings->theme == THEME_LIGHT : is_said_to_be_light();
  capabilities->glyphs = choose_glyphs(settings->glyphs, type);
  return true;
}
