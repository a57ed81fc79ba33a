// The words that the shells' completions offer.
#include "backend/commands/command_names.h"
#include "tui/cli/options.h"
#include "tui/packaging/reference/parts.h"
#include "tui/packaging/reference/shipped_keys.h"

// Takes over the words.
static void add_words(Text *text, const char *before, Strings words, const char *after) {
  text_add(text, before);
  VEC_EACH (word, words) text_printf(text, "%s%s", word == words.items ? "" : " ", *word);
  text_add(text, after);
  strings_free(&words);
}

static Strings first_words(void) {
  Strings words = {0};
  for (const Command *command = commands; command < commands + command_count; command++) {
    Label name = command_spelling(command->name);
    name.text[strcspn(name.text, " ")] = '\0';
    if (strings_find(&words, name.text) == words.count) VEC_PUSH(words, xstrdup(name.text));
  }
  return words;
}

static Strings flag_names(bool with_values_only) {
  Strings names = {0};
  for (const Flag *flag = option_flags; flag < option_flags + FLAG_COUNT; flag++)
    if (flag->value || !with_values_only) VEC_PUSH(names, xstrdup(flag->name));
  return names;
}

void bash_words(Text *text) {
  add_words(text, "  local flags='", flag_names(false), "'\n");
  add_words(text, "  local takes_value='", flag_names(true), "'\n");
  add_words(text, "  local commands='", first_words(), "'\n");
  add_words(text, "  local keymaps='", shipped_keymap_names(), "'\n");
}

static const char *zsh_action(FlagId id) {
  switch (id) {
    case FLAG_PROCESS: return "_pids";
    case FLAG_COMMAND: return "->command";
    case FLAG_KEYMAP: return "->keymap";
    case FLAG_CATCH: return "(nan overrun)";
    case FLAG_SOURCE_ENCODING:
    case FLAG_TIMEOUT: return " ";
    default: return "_files";
  }
}

void zsh_words(Text *text) {
  text_add(text, "flags=(\n");
  for (FlagId id = 0; id < FLAG_COUNT; id++) {
    const Flag *flag = &option_flags[id];
    const bool repeats =
        id == FLAG_BREAKPOINT || id == FLAG_COMMAND || id == FLAG_COMMAND_FILE || id == FLAG_SOURCE_MAP;
    text_printf(text, "  \"%s%s%s[", repeats ? "*" : "", flag->name,
                flag->value && flag->name[1] == '-' ? "=" : "");
    for (const char *at = flag->summary; *at; at++)
      text_printf(text, strchr("[]:\"$`", *at) ? "\\%c" : "%c", *at);
    text_add(text, "]");
    if (flag->value) text_printf(text, ":%s:%s", flag->value, zsh_action(id));
    text_add(text, "\"\n");
  }
  add_words(text, ")\ncommands_of_gputui=(", first_words(), ")\n");
  add_words(text, "keymaps_of_gputui=(", shipped_keymap_names(), ")\n");
}
