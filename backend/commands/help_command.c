// The `help` command.
#include <regex.h>
#include <strings.h>

#include "backend/commands/command_names.h"
#include "backend/commands/foreign_commands.h"
#include "backend/commands/manual.h"
#include "backend/commands/output.h"

enum { WIDTH = 76 };

static void add_paragraph(Text *text, const char *sentences) {
  AUTO_FREE char *copy = xstrdup(sentences);
  for (char *quote = copy; (quote = strchr(quote, '`'));) *quote = '"';
  size_t column = 0;
  char *cursor = copy;
  for (const char *word; (word = next_word(&cursor)); column += 1 + strlen(word)) {
    if (column + strlen(word) >= WIDTH - 2) {
      text_add(text, "\n");
      column = 0;
    }
    text_printf(text, "%s%s", column ? " " : "  ", word);
  }
  text_add(text, "\n");
}

static void put_entry(json_t *list, const ManualEntry *entry) {
  const Command *command = manual_command(entry);
  AUTO_FREE char *usage = command_usage(command);
  json_array_append_new(
      list, json_pack("{ssssssssss}", "name", entry->name, "usage", usage, "summary", command->summary,
                      "details", entry->details, "example", entry->example));
}

static void describe_entry(Text *text, const ManualEntry *entry) {
  const Command *command = manual_command(entry);
  AUTO_FREE char *usage = command_usage(command);
  text_printf(text, "%s\n", usage);
  AUTO_FREE char *description = manual_description(entry);
  add_paragraph(text, description);
  text_printf(text, "  Example: %s\n", entry->example);
  const Label shortest = command_abbreviation(command->name);
  if (strcmp(shortest.text, entry->name) != 0) text_printf(text, "  Shortest: %s\n", shortest.text);
  if (command->alias) text_printf(text, "  Also: %s\n", command_spelling(command->alias).text);
}

static bool is_about(const ManualEntry *entry, const char *topic) {
  const char *rest;
  size_t words;
  command_next_word(manual_command(entry)->name, topic, &rest, &words);
  return !*rest || strncasecmp(entry->name, topic, strlen(topic)) == 0;
}

// Lists the commands that start with the topic, but for `shown`.
static void list_entries(const Call *call, json_t *list, const Command *shown) {
  for (const ManualChapter *chapter = manual; chapter < manual + manual_chapter_count; chapter++) {
    if (!*call->arguments) text_printf(call->text, "%s%s\n", chapter == manual ? "" : "\n", chapter->title);
    const size_t from = call->text->length;
    for (const ManualEntry *entry = chapter->entries; entry < chapter->entries + chapter->count; entry++) {
      const Command *command = manual_command(entry);
      if (shown ? command != shown : !is_about(entry, call->arguments)) continue;
      put_entry(list, entry);
      AUTO_FREE char *usage = command_usage(command);
      if (shown)
        describe_entry(call->text, entry);
      else
        text_printf(call->text, "%s%s\t%s\n", *call->arguments ? "" : "  ", usage, command->summary);
    }
    if (!*call->arguments) text_align_columns(call->text, from);
  }
}

static void describe_user_commands(const Call *call, json_t *list) {
  const UserCommands *defined = &call->debugger->user_commands;
  const UserCommand *named = user_command_named(defined, call->arguments);
  VEC_EACH (command, *defined) {
    if (named ? command != named : !same_text(call->arguments, "user-defined")) continue;
    const char *help = command->help ? command->help : "";
    json_array_append_new(list, json_pack("{sososo}", "name", json_of_text(command->name), "summary",
                                          json_of_text(help), "details", json_of_text(command->body)));
    text_printf(call->text, "%sdefine %s\n%send\n", help, command->name, command->body);
  }
}

bool handle_apropos(const Call *call) {
  regex_t pattern;
  if (!*call->arguments || regcomp(&pattern, call->arguments, REG_NOSUB | REG_ICASE) != 0)
    return FAIL(call->error, "Give a word, or a regular expression.");
  json_t *list = json_put_list(call->fields, "commands");
  for (const ManualChapter *chapter = manual; chapter < manual + manual_chapter_count; chapter++) {
    for (const ManualEntry *entry = chapter->entries; entry < chapter->entries + chapter->count; entry++) {
      AUTO_FREE char *description = manual_description(entry);
      if (regexec(&pattern, entry->name, 0, NULL, 0) != 0 && regexec(&pattern, description, 0, NULL, 0) != 0)
        continue;
      put_entry(list, entry);
      text_printf(call->text, "%s\t%s\n", entry->name, manual_command(entry)->summary);
    }
  }
  regfree(&pattern);
  text_align_columns(call->text, 0);
  if (!json_array_size(list)) text_add(call->text, "No command's help has that.\n");
  return true;
}

bool handle_help(const Call *call) {
  const char *rest;
  const Command *named = command_find(call->arguments, &rest);
  json_t *list = json_put_list(call->fields, "commands");
  list_entries(call, list, named);
  if (!json_array_size(list)) describe_user_commands(call, list);
  if (!json_array_size(list)) return refuse_command(call->arguments, call->error);
  if (!*call->arguments)
    text_add(call->text, "\n\"help COMMAND\" says more, with an example.\n");
  else if (!named)
    text_align_columns(call->text, 0);
  return true;
}
