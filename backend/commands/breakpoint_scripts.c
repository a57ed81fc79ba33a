// The commands that a breakpoint runs when it is hit.
#include "backend/commands/blocks.h"
#include "backend/commands/handlers.h"
#include "backend/commands/output.h"

// For Debugger.recording, while the lines are those of a list that has no breakpoint.
static const uint32_t no_breakpoint = UINT32_MAX;

bool add_script_command(Strings *commands, const char *line, Error *error) {
  if (strcmp(line, "silent") != 0 && !command_check(line, error)) return false;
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
  const bool lines_follow = !*skip_spaces(cursor);
  // On the screen, keys send commands too, and would end up in the list.
  if (lines_follow && !call->is_script)
    return FAIL(call->error,
                "Give them on this line, as in \"commands %lu print x; continue\"; \"commands %lu end\" "
                "removes them.",
                id, id);
  Breakpoint draft = {0};
  for (const char *line; (line = next_command(&cursor)) && strcmp(line, "end") != 0;) {
    if (!*line || add_script_command(&draft.commands, line, call->error)) continue;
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
  if (block_opens_list(call->arguments))
    return FAIL(call->error,
                "A list of commands cannot hold another; the inner one is skipped, up to its \"end\".");
  Breakpoint *breakpoint = need_breakpoint(call, debugger->recording);
  if (breakpoint && strcmp(call->arguments, "end") != 0)
    return add_script_command(&breakpoint->commands, call->arguments, call->error);
  debugger->recording = 0;
  if (breakpoint) describe(call, breakpoint);
  return breakpoint;
}
