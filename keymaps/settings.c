#include "keymaps/settings.h"

#include <strings.h>

#include "backend/base/text.h"

// The index of `word` among choices that are separated by `|`, in any letter case.
static bool choose_word(const char *what, const char *choices, const char *word, int *choice, Error *error) {
  AUTO_FREE char *copy = xstrdup(choices);
  AUTO_FREE Text listed = {0};
  char *rest = copy;
  for (int at = 0; rest; at++) {
    const char *name = strsep(&rest, "|");
    if (strcasecmp(name, word) == 0) {
      *choice = at;
      return true;
    }
    text_printf(&listed, "%s%s", !at ? "" : rest ? ", " : " or ", name);
  }
  return FAIL(error, "%s is %s, not \"%s\"", what, listed.data, word);
}

static bool take_number(const char *name, const char *word, int least, int most, int *value, Error *error) {
  uint64_t number;
  if (!parse_number(word, &number) || number < (uint64_t)least || number > (uint64_t)most)
    return FAIL(error, "%s takes a number from %d to %d, not \"%s\"", name, least, most, word);
  *value = (int)number;
  return true;
}

static bool set_heights(Settings *settings, char *words, Error *error) {
  int heights[MOST_BANDS] = {0};
  size_t count = 0;
  for (const char *word; (word = next_word(&words)); count++)
    if (count < MOST_BANDS && !take_number("heights", word, 1, 100, &heights[count], error)) return false;
  if (count < MOST_BANDS - 1 || count > MOST_BANDS)
    return FAIL(error, "heights takes 3 or 4 numbers, one for each band of panes");
  memcpy(settings->heights, heights, sizeof heights);
  return true;
}

bool settings_apply(Settings *settings, char *words, Error *error) {
  enum { THEME, COLOURS, GLYPHS, MOUSE, LAYOUT, SPLIT, HEIGHTS, TAB_WIDTH };
  static const char *const choices[] = {[THEME] = "auto|dark|light",
                                        [COLOURS] = "auto|true|256|8|none",
                                        [GLYPHS] = "auto|unicode|lines|ascii",
                                        [MOUSE] = "on|off",
                                        [LAYOUT] = "auto|full|compact|stacked|pair|single"};
  const char *name = next_word(&words);
  char *value = trim(words);
  if (!name || !*value) return FAIL(error, "the form is \"set NAME VALUE\"");
  int setting = COLOURS, choice = 0;
  if (strcasecmp(name, "colors") != 0 &&
      !choose_word("a setting", "theme|colours|glyphs|mouse|layout|split|heights|tab-width", name, &setting,
                   error))
    return false;
  if (setting <= LAYOUT && !choose_word(name, choices[setting], value, &choice, error)) return false;
  switch (setting) {
    case THEME: settings->theme = (ThemeChoice)choice; return true;
    case COLOURS: settings->colours = (ColourChoice)choice; return true;
    case GLYPHS: settings->glyphs = (GlyphChoice)choice; return true;
    case MOUSE: settings->ignores_mouse = choice; return true;
    case LAYOUT: settings->layout = (LayoutChoice)choice; return true;
    case SPLIT: return take_number(name, value, 10, 90, &settings->split, error);
    case HEIGHTS: return set_heights(settings, value, error);
    default: return take_number(name, value, 1, 16, &settings->tab_width, error);
  }
}
