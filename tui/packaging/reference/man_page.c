// The lists of docs/gputui.1.
#include "backend/commands/command_names.h"
#include "backend/commands/manual.h"
#include "tui/cli/options.h"
#include "tui/packaging/reference/parts.h"
#include "tui/packaging/reference/shipped_keys.h"

// What roff would take for its own, or set as something that cannot be pasted.
static void add_character(Text *text, char character) {
  static const char special[] = "\\-'`^~\"";
  static const char *const escapes[] = {"\\e", "\\-", "\\(aq", "\\(ga", "\\(ha", "\\(ti", "\\(dq"};
  if (strchr(special, character))
    text_add(text, escapes[strchr(special, character) - special]);
  else
    text_append(text, &character, 1);
}

static void add_bold(Text *text, const char *words) {
  text_add(text, "\\fB");
  for (const char *at = words; *at; at++) add_character(text, *at);
  text_add(text, "\\fR");
}

// Ends the tag of a paragraph, and gives its text.
static void add_body(Text *text, const char *sentences) {
  bool is_code = false;
  text_add(text, "\n\\&");
  for (const char *at = sentences; *at; at++) {
    is_code ^= *at == '`';
    if (*at == '`')
      text_add(text, is_code ? "\\fB" : "\\fR");
    else
      add_character(text, *at);
  }
  text_add(text, "\n");
}

void man_flags(Text *text) {
  for (const Flag *flag = option_flags; flag < option_flags + FLAG_COUNT; flag++) {
    text_add(text, ".TP\n");
    add_bold(text, flag_usage(flag).text);
    add_body(text, flag->summary);
  }
}

void man_commands(Text *text) {
  for (const ManualChapter *chapter = manual; chapter < manual + manual_chapter_count; chapter++) {
    text_printf(text, ".SS %s\n", chapter->title);
    for (const ManualEntry *entry = chapter->entries; entry < chapter->entries + chapter->count; entry++) {
      AUTO_FREE char *usage = command_usage(manual_command(entry)), *description = manual_description(entry);
      text_add(text, ".TP\n");
      add_bold(text, usage);
      add_body(text, description);
      if (strcmp(entry->example, entry->name) == 0) continue;
      text_add(text, ".br\nExample: ");
      add_bold(text, entry->example);
      text_add(text, "\n");
    }
  }
}

void man_keys(Text *text) {
  Keymap keymap;
  shipped_keymap_load(&keymap, "default");
  for (Action action = ACTION_NONE + 1; action < ACTION_COUNT; action++) {
    AUTO_FREE Text keys = {0};
    add_keys_of(&keys, &keymap, action, add_bold);
    if (!keys.length) continue;
    text_printf(text, ".TP\n%s", keys.data);
    add_body(text, action_info(action)->description);
  }
  keymap_deinit(&keymap);
}
