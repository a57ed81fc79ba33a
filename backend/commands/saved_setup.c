#include "backend/commands/saved_setup.h"

#include <inttypes.h>

#include "backend/base/file.h"
#include "backend/base/state_file.h"
#include "backend/commands/handlers.h"
#include "backend/commands/output.h"
#include "backend/control/run/refresh.h"
#include "backend/values/format.h"

enum { FORMAT_VERSION = 1 };

static const char *const lists[] = {"breakpoints", "watches"};

static const char *program_name(const Identity *identity) {
  return path_base(identity->script && *identity->script == '/' ? identity->script : identity->program);
}

static bool open_file(const Identity *identity, bool will_change, StateFile *file, Error *error) {
  AUTO_FREE char *key = xformat("%s\n%s", identity->program, identity->script ? identity->script : "");
  AUTO_FREE char *name =
      xformat("%.64s-%016" PRIx64 ".json", program_name(identity), bytes_hash(bytes_of_text(key)));
  return state_file_open(file, "programs", name, will_change, error);
}

static json_t *new_document(const Identity *identity) {
  return json_pack("{sisosos[]s[]}", "version", FORMAT_VERSION, "program", json_of_text(identity->program),
                   "script", json_of_text(identity->script), lists[0], lists[1]);
}

// An empty one if there is no file.
static json_t *read_document(const Identity *identity, const StateFile *file, Error *error) {
  AUTO_FREE Text contents = {0};
  if (!state_file_read(file, &contents, error)) return NULL;
  if (!contents.data) return new_document(identity);
  json_error_t why;
  json_auto_t *document = json_loads(contents.data, 0, &why);
  const json_int_t version = json_integer_value(json_object_get(document, "version"));
  if (!document) return FAIL_NULL(error, "%s is damaged at line %d: %s.", file->path, why.line, why.text);
  if (version > FORMAT_VERSION)
    return FAIL_NULL(error, "%s is from a newer gputui: its format is %lld, and this one reads %d.",
                     file->path, version, FORMAT_VERSION);
  if (version < 1 || !json_is_array(json_object_get(document, lists[0])) ||
      !json_is_array(json_object_get(document, lists[1])))
    return FAIL_NULL(error, "%s is damaged: it lacks its version, breakpoints or watches.", file->path);
  return json_incref(document);
}

static size_t position_in(const json_t *list, const json_t *entry) {
  size_t at = 0;
  while (at < json_array_size(list) && !json_equal(json_array_get(list, at), entry)) at++;
  return at;
}

static bool has_entry(const json_t *list, const json_t *entry) {
  return position_in(list, entry) < json_array_size(list);
}

// An address is left out, since the next run loads its code somewhere else. So is a check, which would slow a
// later run unasked.
static json_t *describe_setup(const Debugger *debugger) {
  json_t *setup = json_object(), *breakpoints = json_put_list(setup, lists[0]),
         *watches = json_put_list(setup, lists[1]);
  VEC_EACH (breakpoint, debugger->breakpoints.list) {
    const CodeLocation *location = &breakpoint->location;
    if (!breakpoint->id || breakpoint->temporary || location->kind == AT_ADDRESS ||
        location->kind == AT_CHECK)
      continue;
    AUTO_FREE char *place =
        location->kind == AT_LINE
            ? xformat("%s%s:%" PRIu64, location->is_on_host ? "-host " : "", location->name, location->number)
            : xstrdup(breakpoint->text);
    json_t *row = json_add_row(breakpoints);
    json_put(row, "location", json_of_text(place));
    json_put(row, "condition", json_of_text(breakpoint->condition_text));
    json_put(row, "enabled", json_boolean(breakpoint->enabled));
    json_put(row, "ignore", json_of_count(MIN(breakpoint->ignore_count, INT64_MAX)));
    if (breakpoint->printout) json_put(row, "dprintf", json_of_text(breakpoint->printout_text));
    json_t *commands = json_put_list(row, "commands");
    VEC_EACH (command, breakpoint->commands) json_array_append_new(commands, json_of_text(*command));
  }
  VEC_EACH (display, debugger->displays) {
    json_t *row = json_add_row(watches);
    json_put(row, "expression", json_of_text(display->expression));
    json_put(row, "format", json_of_text(label_format("%.1s", &display->format).text));
  }
  return setup;
}

static bool same_place(const CodeLocation *a, const CodeLocation *b) {
  if (a->kind != b->kind || a->number != b->number || a->is_on_host != b->is_on_host) return false;
  return a->kind == AT_LINE ? path_ends_with(a->name, b->name) || path_ends_with(b->name, a->name)
                            : same_text(a->name, b->name);
}

static bool read_commands(const Debugger *debugger, const json_t *list, Strings *commands, Error *error) {
  for (size_t at = 0; at < json_array_size(list); at++) {
    const char *line = json_string_value(json_array_get(list, at));
    if (!line) return FAIL(error, "A command is not text.");
    if (!add_script_command(debugger, commands, line, error)) return false;
  }
  return true;
}

// The first `given` breakpoints are from the command line, and one of them takes the place of a saved one.
static bool restore_breakpoint(Debugger *debugger, json_t *entry, size_t given, Error *error) {
  const char *text;
  int enabled;
  json_int_t ignore;
  json_t *condition, *commands;
  if (json_unpack(entry, "{sssosbsIso}", "location", &text, "condition", &condition, "enabled", &enabled,
                  "ignore", &ignore, "commands", &commands) != 0 ||
      ignore < 0 || !json_is_array(commands) || !(json_is_string(condition) || json_is_null(condition)))
    return FAIL(error, "It is damaged.");
  Breakpoints *set = &debugger->breakpoints;
  Breakpoint *breakpoint = breakpoints_add(set, &debugger->inferior->program, text, NULL, false, error);
  if (!breakpoint) return false;
  breakpoint->enabled = enabled;
  breakpoint->ignore_count = (uint64_t)ignore;
  const char *printout = json_string_value(json_object_get(entry, "dprintf"));
  const bool ok = breakpoint_set_condition(breakpoint, json_string_value(condition), 0, error) &&
                  (printout ? breakpoint_set_printout(breakpoint, printout, error)
                            : read_commands(debugger, commands, &breakpoint->commands, error));
  bool is_given = false;
  for (const Breakpoint *other = set->list.items; other < set->list.items + given; other++)
    is_given |= !other->temporary && same_place(&other->location, &breakpoint->location);
  if (ok && !is_given) return true;
  breakpoints_remove(set, breakpoint);
  set->last_id--;
  return ok;
}

static bool restore_watch(Debugger *debugger, json_t *entry, Error *error) {
  const char *text, *format;
  if (json_unpack(entry, "{ssss}", "expression", &text, "format", &format) != 0 || strlen(format) > 1 ||
      !strchr(FORMAT_LETTERS, *format))
    return FAIL(error, "It is damaged.");
  AUTO_ARENA Arena *arena = arena_create();
  const Expression *expression = expression_parse(arena, text, error);
  if (!expression) return false;
  if (expression_assigns(expression)) return FAIL(error, "It assigns.");
  VEC_EACH (display, debugger->displays)
    if (display->format == *format && strcmp(display->expression, text) == 0) return true;
  VEC_PUSH(debugger->displays, (Display){++debugger->last_display_id, xstrdup(text), *format});
  return true;
}

static char *restored_words(size_t breakpoints, size_t watches) {
  if (!breakpoints && !watches) return NULL;
  return xformat("Restored %s%s%s from last time; \"forget\" stops that.",
                 breakpoints ? label_format("%zu breakpoint%s", breakpoints, plural(breakpoints)).text : "",
                 breakpoints && watches ? " and " : "",
                 watches ? label_format("%zu watch%s", watches, watches == 1 ? "" : "es").text : "");
}

char *saved_setup_restore(SavedSetup *saved, Debugger *debugger) {
  if (!saved->is_on || saved->known) return NULL;
  AUTO_STATE_FILE StateFile file = {0};
  Error error;
  json_auto_t *document =
      open_file(saved->identity, false, &file, &error) ? read_document(saved->identity, &file, &error) : NULL;
  if (!document) {
    inferior_notice(debugger->inferior,
                    "%s It is left as it is, and breakpoints are neither restored nor saved.", error.message);
    saved->is_on = false;
    return NULL;
  }
  const size_t breakpoints = debugger->breakpoints.list.count, watches = debugger->displays.count;
  saved->known = json_object();
  for (size_t list = 0; list < COUNT_OF(lists); list++) {
    json_t *known = json_put_list(saved->known, lists[list]), *entry;
    size_t at;
    json_array_foreach (json_object_get(document, lists[list]), at, entry) {
      // One that cannot be used does not become known, and so stays in the file.
      if (list ? restore_watch(debugger, entry, &error)
               : restore_breakpoint(debugger, entry, breakpoints, &error))
        json_array_append(known, entry);
      else
        inferior_notice(debugger->inferior, "%s %zu of %s is not restored. %s", list ? "Watch" : "Breakpoint",
                        at + 1, file.path, error.message);
    }
  }
  if (debugger->breakpoints.list.count > breakpoints) run_plant(debugger->inferior);
  return restored_words(debugger->breakpoints.list.count - breakpoints, debugger->displays.count - watches);
}

// Takes out of `stored` what has gone since `before`. This debugger's own entries come first, in its order.
static json_t *merge(const json_t *stored, const json_t *before, const json_t *now) {
  json_t *merged = json_array(), *entry;
  size_t at;
  json_array_foreach (now, at, entry) {
    if ((has_entry(stored, entry) || !has_entry(before, entry)) && !has_entry(merged, entry))
      json_array_append(merged, entry);
  }
  json_array_foreach (stored, at, entry) {
    if (!has_entry(before, entry) && !has_entry(merged, entry)) json_array_append(merged, entry);
  }
  return merged;
}

static bool write_changes(const SavedSetup *saved, const json_t *now, Error *error) {
  AUTO_STATE_FILE StateFile file = {0};
  json_auto_t *document =
      open_file(saved->identity, true, &file, error) ? read_document(saved->identity, &file, error) : NULL;
  if (!document) return false;
  size_t entries = 0;
  for (size_t list = 0; list < COUNT_OF(lists); list++) {
    const char *key = lists[list];
    json_put(
        document, key,
        merge(json_object_get(document, key), json_object_get(saved->known, key), json_object_get(now, key)));
    entries += json_array_size(json_object_get(document, key));
  }
  if (!entries) return state_file_remove(&file, error);
  AUTO_FREE char *dumped = json_dumps(document, JSON_INDENT(2) | JSON_PRESERVE_ORDER);
  if (!dumped) return FAIL(error, "There is no memory to write %s.", file.path);
  AUTO_FREE char *contents = xformat("%s\n", dumped);
  return state_file_write(&file, contents, error);
}

void saved_setup_update(SavedSetup *saved, Debugger *debugger) {
  if (!saved->is_on || !saved->known) return;
  json_auto_t *now = describe_setup(debugger);
  Error error;
  if (json_equal(now, saved->known)) return;
  if (write_changes(saved, now, &error)) {
    json_decref(saved->known);
    saved->known = json_incref(now);
  } else if (!saved->has_complained) {
    saved->has_complained = true;
    inferior_notice(debugger->inferior, "Breakpoints and watches are not saved for next time. %s",
                    error.message);
  }
}

void saved_setup_deinit(SavedSetup *saved) { json_decref(saved->known); }

bool handle_forget(const Call *call) {
  SavedSetup *saved = call->saved;
  if (!saved || !saved->identity->program)
    return FAIL(call->error, "Breakpoints and watches are kept only for a program, and there is none here.");
  AUTO_STATE_FILE StateFile file = {0};
  if (!open_file(saved->identity, true, &file, call->error)) return false;
  json_auto_t *document = read_document(saved->identity, &file, call->error);
  if (!document)
    return FAIL(call->error, "%s Remove it yourself if nothing in it is wanted.", call->error->message);
  if (!state_file_remove(&file, call->error)) return false;
  saved->is_on = false;
  json_put(call->fields, "file", json_of_text(file.path));
  text_printf(call->text, "Next time, %s starts with no breakpoints or watches.\n",
              program_name(saved->identity));
  return true;
}
