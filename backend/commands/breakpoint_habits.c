// gdb's further commands about breakpoints and signals, in terms of gputui's own.
#include <strings.h>

#include "backend/base/file.h"
#include "backend/commands/evaluation.h"
#include "backend/commands/foreign_commands.h"
#include "backend/commands/output.h"
#include "backend/commands/shorthands.h"
#include "backend/commands/written_files.h"

static bool is_in_file(const char *path, const char *named) {
  return path && (path_ends_with(path, named) || path_ends_with(named, path));
}

// It was set there, or has come to be there.
static bool is_at(const Breakpoint *breakpoint, const CodeLocation *place) {
  const CodeLocation *own = &breakpoint->location;
  if (place->kind == AT_ADDRESS && breakpoint_is_at(breakpoint, place->number)) return true;
  if (place->kind != AT_LINE)
    return own->kind == place->kind && own->number == place->number && same_text(own->name, place->name);
  const SourceLine bound = breakpoint_first_place(breakpoint);
  return (own->kind == AT_LINE && own->number == place->number && is_in_file(own->name, place->name)) ||
         (bound.line == place->number && is_in_file(bound.file, place->name));
}

bool handle_clear(const Call *call) {
  AUTO_ARENA Arena *arena = arena_create();
  AUTO_FREE char *text =
      *call->arguments ? xstrdup(call->arguments) : spell_out_place(call, "+0", strlen("+0"));
  CodeLocation place;
  if (!text || !code_location_parse(arena, text, current_file(call->debugger), &place, call->error))
    return false;
  AUTO_FREE Text numbers = {0};
  VEC_EACH (breakpoint, call->debugger->breakpoints.list)
    if (breakpoint->id && is_at(breakpoint, &place)) text_printf(&numbers, "%u ", breakpoint->id);
  if (!numbers.length) return FAIL(call->error, "There is no breakpoint at %s.", text);

  Call deletion = *call;
  deletion.arguments = numbers.data;
  deletion.variant = CHANGE_DELETE;
  return handle_change_breakpoints(&deletion);
}

// The comma between a place and a format, or NULL.
static const char *comma_before_format(const char *text) {
  const char *comma = text;
  while ((comma = strchr(comma, ',')) && *skip_spaces(comma + 1) != '"') comma++;
  return comma;
}

// The word "if", or else the end.
static const char *start_of_condition(const char *text) {
  while (*text && !condition_after_if(text)) text = skip_spaces(text + span_unquoted(text, " \t"));
  return text;
}

static bool set_format_and_condition(const Call *call, Breakpoint *breakpoint, const char *format) {
  const char *end = start_of_condition(format), *condition = condition_after_if(end);
  AUTO_FREE char *printout = xstrndup(format, (size_t)(end - format));
  if (breakpoint_set_printout(breakpoint, trim(printout), call->error))
    return !condition || breakpoint_set_condition(breakpoint, condition,
                                                  (size_t)(condition - call->arguments), call->error);
  if (call->error->column) call->error->column += (size_t)(format - call->arguments);
  return false;
}

bool handle_dprintf(const Call *call) {
  Debugger *debugger = call->debugger;
  Breakpoints *set = &debugger->breakpoints;
  const char *comma = comma_before_format(call->arguments);
  if (!comma) return FAIL(call->error, "Give a place and a format, as in dprintf 21,\"%%d\\n\",row.");
  if (debugger->inferior->is_core)
    return FAIL(call->error,
                "\"dprintf\" needs a live program; in a core dump, \"lanes\" and \"warps\" show many "
                "threads' values.");
  AUTO_FREE char *place = spell_out_place(call, call->arguments, (size_t)(comma - call->arguments));
  Breakpoint *breakpoint = place ? breakpoints_add(set, &debugger->inferior->program, place,
                                                   current_file(debugger), false, call->error)
                                 : NULL;
  if (!breakpoint) return false;
  if (set_format_and_condition(call, breakpoint, skip_spaces(comma + 1)))
    return start_breakpoint(call, breakpoint);
  breakpoints_remove(set, breakpoint);
  set->last_id--;
  return false;
}

static void add_breakpoint_lines(Text *script, const Breakpoint *breakpoint) {
  const CodeLocation *location = &breakpoint->location;
  const char *command = breakpoint->temporary ? "tbreak " : "break ";
  if (!breakpoint->check.kind) text_add(script, breakpoint->printout ? "dprintf " : command);
  if (location->kind == AT_LINE)
    text_printf(script, "%s\"%s\":%lu", location->is_on_host ? "-host " : "", location->name,
                location->number);
  else
    text_add(script, breakpoint->text);
  if (breakpoint->printout) text_printf(script, ",%s", breakpoint->printout_text);
  if (breakpoint->condition)
    text_printf(script, breakpoint->check.kind ? "\ncondition $bpnum %s" : " if %s",
                breakpoint->condition_text);
  text_add(script, "\n");
  if (breakpoint->ignore_count) text_printf(script, "ignore $bpnum %lu\n", breakpoint->ignore_count);
  if (!breakpoint->enabled) text_add(script, "disable $bpnum\n");
  if (!breakpoint->commands.count || breakpoint->printout) return;
  text_add(script, "commands\n");
  VEC_EACH (line, breakpoint->commands) text_printf(script, "  %s\n", *line);
  text_add(script, "end\n");
}

bool handle_save_breakpoints(const Call *call) {
  if (!*call->arguments) return FAIL(call->error, "Name the file to write.");
  AUTO_FREE Text script = {0};
  VEC_EACH (breakpoint, call->debugger->breakpoints.list) {
    // A file's name comes from the program, and a line end in it would start a command.
    if (breakpoint->location.name && strpbrk(breakpoint->location.name, "\r\n"))
      return FAIL(call->error, "The place of breakpoint %u cannot be written on one line.", breakpoint->id);
    if (breakpoint->id) add_breakpoint_lines(&script, breakpoint);
  }
  return write_whole_file(call, call->arguments, text_string(&script), script.length);
}

bool handle_signal_setting(const Call *call) {
  static const char truth[] = "signals always reach the program, and only a crash stops it";
  AUTO_FREE char *words = xstrdup(call->arguments);
  char *cursor = words;
  if (!next_word(&cursor)) return FAIL(call->error, "Name a signal.");
  for (const char *word; (word = next_word(&cursor));)
    if (strcasecmp(word, "stop") == 0 || strcasecmp(word, "nopass") == 0 || strcasecmp(word, "ignore") == 0)
      return FAIL(call->error, "gputui has no \"%s\": %s; \"break -host\" stops in a handler.", word, truth);
  return describe_as_idle(call, "handle", truth);
}
