// The tables of docs/commands.md and docs/keys.md.
#include "backend/commands/command_names.h"
#include "backend/commands/manual.h"
#include "tui/cli/options.h"
#include "tui/packaging/reference/parts.h"
#include "tui/packaging/reference/shipped_keys.h"

static void add_cell_text(Text *text, const char *words, bool is_code) {
  for (const char *at = words; *at; at++) {
    is_code ^= *at == '`';
    if (*at == '|' || (!is_code && strchr("*<", *at))) text_add(text, "\\");
    text_append(text, at, 1);
  }
}

static void add_code(Text *text, const char *code) {
  const bool has_backquote = strchr(code, '`');
  text_add(text, has_backquote ? "`` " : "`");
  add_cell_text(text, code, true);
  text_add(text, has_backquote ? " ``" : "`");
}

void markdown_usage(Text *text) { text_printf(text, "```\n%s```\n", options_usage); }

void markdown_flags(Text *text) {
  text_add(text, "| Option | Does |\n|---|---|\n");
  for (const Flag *flag = option_flags; flag < option_flags + FLAG_COUNT; flag++) {
    text_add(text, "| ");
    add_code(text, flag_usage(flag).text);
    text_add(text, " | ");
    add_cell_text(text, flag->summary, false);
    text_add(text, " |\n");
  }
}

static void add_command_row(Text *text, const ManualEntry *entry) {
  const Command *command = manual_command(entry);
  AUTO_FREE char *usage = command_usage(command), *description = manual_description(entry);
  const Label shortest = command_abbreviation(command->name);
  text_add(text, "| ");
  add_code(text, usage);
  if (strcmp(shortest.text, entry->name) != 0) text_printf(text, ", `%s`", shortest.text);
  if (command->alias) text_printf(text, ", `%s`", command_abbreviation(command->alias).text);
  text_add(text, " | ");
  add_cell_text(text, description, false);
  if (strcmp(entry->example, entry->name) != 0) {
    text_add(text, " Example: ");
    add_code(text, entry->example);
  }
  text_printf(text, " | %s |\n", entry->fields);
}

void markdown_commands(Text *text) {
  for (const ManualChapter *chapter = manual; chapter < manual + manual_chapter_count; chapter++) {
    text_printf(text, "%s### %s\n\n| Command | Does | Fields |\n|---|---|---|\n",
                chapter == manual ? "" : "\n", chapter->title);
    for (size_t at = 0; at < chapter->count; at++) add_command_row(text, &chapter->entries[at]);
  }
}

static void add_command_bindings(Text *text, const char *name, const Keymap *keymap) {
  VEC_EACH (binding, keymap->bindings) {
    if (!binding->command) continue;
    text_printf(text, "| %s | %s | ", name, scope_name(binding->scope));
    add_code(text, key_name(binding->key).text);
    text_add(text, " | ");
    add_code(text, binding->command);
    text_add(text, " |\n");
  }
}

void markdown_keys(Text *text) {
  Strings names = shipped_keymap_names();
  AUTO_FREE Keymap *keymaps = xcalloc(names.count, sizeof *keymaps);
  text_add(text, "| Action | Does |");
  for (size_t i = 0; i < names.count; i++) {
    shipped_keymap_load(&keymaps[i], names.items[i]);
    text_printf(text, " %s |", names.items[i]);
  }
  text_add(text, "\n|---|---|");
  for (size_t i = 0; i < names.count; i++) text_add(text, "---|");
  for (Action action = ACTION_NONE + 1; action < ACTION_COUNT; action++) {
    text_printf(text, "\n| `%s` | ", action_info(action)->name);
    add_cell_text(text, action_info(action)->description, false);
    for (size_t i = 0; i < names.count; i++) {
      text_add(text, " | ");
      add_keys_of(text, &keymaps[i], action, add_code);
    }
    text_add(text, " |");
  }
  text_add(text, "\n");
  AUTO_FREE Text rows = {0};
  for (size_t i = 0; i < names.count; i++) {
    add_command_bindings(&rows, names.items[i], &keymaps[i]);
    keymap_deinit(&keymaps[i]);
  }
  if (rows.length) text_printf(text, "\n| Keymap | Pane | Key | Runs |\n|---|---|---|---|\n%s", rows.data);
  strings_free(&names);
}
