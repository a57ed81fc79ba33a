// The commands that a breakpoint runs when it is hit.
#include "backend/commands/blocks.h"
#include "backend/commands/foreign_commands.h"
#include "backend/commands/output.h"

// For Debugger.recording, while the lines are those of a list that has no breakpoint.
static const uint32_t no_breakpoint = UINT32_MAX;

bool add_script_command(const Debugger *debugger, Strings *commands, const char *line, Error *error) {
  if (strcmp(line, "silent") != 0 && !command_check(debugger, line, error)) return false;
  VEC_PUSH(*commands, xstrdup(line));
  return true;
}

// Cuts the text at its first semicolon outside quotes.
static char *next_command(char **cursor) {
  char *start = *cursor, *at = start + span_unquoted(start, ";");
  if (!*start) return NULL;
  *cursor = *at ? at + 1 : at;
  *at = '\0';
  return trim(start);
}

// Up to `end`. The lines of a block count as one command.
static bool read_list(const Call *call, char *cursor, Strings *list) {
  BlockReader reader = {0};
  for (const char *line; (line = next_command(&cursor)) && (reader.depth || strcmp(line, "end") != 0);) {
    AUTO_FREE char *command = *line ? block_reader_take(&reader, line) : NULL;
    if (command && !add_script_command(call->debugger, list, command, call->error)) return false;
  }
  AUTO_FREE char *unfinished = block_reader_finish(&reader);
  return !unfinished || FAIL(call->error, "A block in the list has no \"end\".");
}

// For a `commands` that is inside a block or a file, and so has come with its lines.
static bool read_body(const Call *call, Strings *list) {
  Strings lines = block_commands(call->body);
  bool ok = true;
  VEC_EACH (line, lines) ok = ok && add_script_command(call->debugger, list, *line, call->error);
  strings_free(&lines);
  return ok;
}

static void describe(const Call *call, const Breakpoint *breakpoint) {
  json_put(call->fields, "id", json_of_count(breakpoint->id));
  text_printf(call->text, "Breakpoint %u runs %zu command%s.\n", breakpoint->id, breakpoint->commands.count,
              plural(breakpoint->commands.count));
}

bool handle_commands(const Call *call) {
  Debugger *debugger = call->debugger;
  AUTO_FREE char *copy = xstrdup(call->arguments);
  char *cursor = copy;
  uint64_t id = debugger->breakpoints.last_id;
  if (*cursor >= '0' && *cursor <= '9' && !parse_number(next_word(&cursor), &id))
    return FAIL(call->error, "\"%s\" is not a number.", copy);
  Breakpoint *breakpoint = need_breakpoint(call, id);
  if (!breakpoint) return false;
  if (breakpoint->printout)
    return FAIL(call->error, "Breakpoint %lu is a \"dprintf\", which never stops to run commands.", id);
  const bool lines_follow = !*skip_spaces(cursor) && !call->body;
  // On the screen, keys send commands too, and would end up in the list.
  if (lines_follow && !call->is_script)
    return FAIL(call->error,
                "Give them on this line, as in \"commands %lu print x; continue\"; \"commands %lu end\" "
                "removes them.",
                id, id);
  Breakpoint draft = {0};
  if (!(call->body ? read_body(call, &draft.commands) : read_list(call, cursor, &draft.commands))) {
    strings_free(&draft.commands);
    return false;
  }
  strings_free(&breakpoint->commands);
  breakpoint->commands = draft.commands;
  if (lines_follow)
    debugger->recording = breakpoint->id;
  else
    describe(call, breakpoint);
  return true;
}

void discard_command_list(const Call *call) {
  call->debugger->recording = no_breakpoint;
  error_set(call->error, "%s The list is skipped, up to its \"end\".", call->error->message);
}

bool record_command(const Call *call) {
  Debugger *debugger = call->debugger;
  if (debugger->recording == no_breakpoint) {
    if (strcmp(call->arguments, "end") == 0) debugger->recording = 0;
    json_put(call->fields, "skipped", json_true());
    return true;
  }
  AUTO_FREE char *head = xstrndup(call->arguments, strcspn(call->arguments, "\n"));
  if (block_opens_list(head))
    return FAIL(call->error,
                "A list of commands cannot hold another; the inner one is skipped, up to its \"end\".");
  Breakpoint *breakpoint = need_breakpoint(call, debugger->recording);
  if (breakpoint && strcmp(call->arguments, "end") != 0)
    return add_script_command(debugger, &breakpoint->commands, call->arguments, call->error);
  debugger->recording = 0;
  if (breakpoint) describe(call, breakpoint);
  return breakpoint;
}
