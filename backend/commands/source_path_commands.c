// Commands that say where source files have moved to.
#include "backend/base/file.h"
#include "backend/commands/handlers.h"
#include "backend/commands/output.h"

char *next_path(char **cursor) {
  char *start = *cursor + (skip_spaces(*cursor) - *cursor), *end = start + span_unquoted(start, " \t");
  if (!*start) return NULL;
  *cursor = end + (*end != '\0');
  *end = '\0';
  return unquote(start);
}

static void read_sources_anew(const Call *call) {
  sources_forget(&call->debugger->sources);
  call->debugger->presentation.focus_serial++;
}

static bool change_mappings(const Call *call) {
  Sources *sources = &call->debugger->sources;
  AUTO_FREE char *words = xstrdup(call->arguments);
  char *cursor = words;
  const char *from = next_path(&cursor), *to = next_path(&cursor);
  if (call->variant == SETTING_UNSET) {
    if (!sources_remove_mappings(sources, from) && from)
      return FAIL(call->error, "There is no rule for %s.", from);
  } else {
    if (!to || !*from || !*to || next_path(&cursor))
      return FAIL(call->error, "Give the folder that the program was built in, and where that is now.");
    sources_remove_mappings(sources, from);
    sources_map(sources, from, to);
  }
  read_sources_anew(call);
  return true;
}

bool handle_substitute_path(const Call *call) {
  if (call->variant != SETTING_SHOW && !change_mappings(call)) return false;
  const bool speaks = call->variant == SETTING_SHOW || !call->is_script;
  json_t *list = json_put_list(call->fields, "rules");
  VEC_EACH (mapping, call->debugger->sources.mappings) {
    json_array_append_new(
        list, json_pack("{soso}", "from", json_of_text(mapping->from), "to", json_of_text(mapping->to)));
    if (speaks) text_printf(call->text, "%s is now %s.\n", mapping->from, mapping->to);
  }
  if (speaks && !json_array_size(list)) text_add(call->text, "No path is substituted.\n");
  return true;
}

static bool add_directories(const Call *call) {
  AUTO_FREE char *words = xstrdup(call->arguments);
  for (char *at = words; *(at += span_unquoted(at, ":"));) *at = ' ';
  AUTO_FREE VEC(const char *) named = {0};
  char *cursor = words;
  for (const char *path; (path = next_path(&cursor));) VEC_PUSH(named, path);
  if (!named.count) return FAIL(call->error, "Name a folder that has source files.");
  while (named.count) sources_look_first_in(&call->debugger->sources, named.items[--named.count]);
  read_sources_anew(call);
  return true;
}

bool handle_directory(const Call *call) {
  if (call->variant == SETTING_SET && !add_directories(call)) return false;
  json_t *list = json_put_list(call->fields, "directories");
  text_add(call->text, "Sources that have moved are looked for in");
  VEC_EACH (directory, call->debugger->sources.directories) {
    text_printf(call->text, "%s %s", json_array_size(list) ? "," : "", *directory);
    json_array_append_new(list, json_of_text(*directory));
  }
  text_add(call->text, "\n");
  return true;
}
