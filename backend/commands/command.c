#include "backend/commands/command.h"

#include <ctype.h>

#include "backend/commands/blocks.h"
#include "backend/commands/command_names.h"
#include "backend/commands/keywords.h"
#include "backend/commands/output.h"

CommandTraits command_traits(const char *line) {
  const char *rest;
  const Command *command = command_find(line, &rest);
  return command ? command->traits : COMMAND_ANY_TIME;
}

static Call call_for(Debugger *debugger, Result *result) {
  return (Call){.debugger = debugger,
                .run = command_run,
                .arguments = "",
                .modifier = "",
                .wants_json = result->mode.wants_json,
                .is_script = result->mode.is_script,
                .text = &result->text,
                .fields = result->fields,
                .error = &result->error,
                .saved = result->mode.saved};
}

static const char *take_modifier(char **cursor) {
  char *modifier = next_word(cursor) + 1;
  for (char *at = modifier; *at; at++) *at = (char)tolower((unsigned char)*at);
  return modifier;
}

static bool dispatch(Debugger *debugger, const char *line, Result *result) {
  AUTO_FREE char *copy = xstrdup(line);
  Call call = call_for(debugger, result);
  if (debugger->recording && call.is_script) {
    tidy_list_line(copy);
    call.arguments = trim(copy);
    return record_command(&call);
  }
  const char *rest;
  const Command *command = command_find(line, &rest);
  if (!command) return command_check(line, &result->error);
  char *cursor = copy + (skip_spaces(rest) - line);
  call.variant = command->variant;
  if (*cursor == '/' && starts_with(command->usage, "[/")) call.modifier = take_modifier(&cursor);
  char *arguments = command->takes == TAKES_LINE ? cursor : trim(cursor);
  tidy_arguments(command, arguments);
  call.arguments = arguments;
  if (*call.arguments && !*command->usage)
    return FAIL(call.error, "\"%s\" takes no arguments.", command_spelling(command->name).text);
  result->traits = command->traits;
  if (command->handler(&call)) {
    if (command->traits & COMMAND_COVERS_RANKS && !result->mode.is_for_each_rank)
      describe_unread_ranks(&call);
    return true;
  }
  if (call.is_script && block_opens_list(line)) discard_command_list(&call);
  if (call.error->column) syntax_error_locate(call.error, (size_t)(call.arguments - copy));
  return false;
}

void command_run(Debugger *debugger, const char *line, CommandMode mode, Result *result) {
  *result = (Result){.mode = mode, .fields = json_object()};
  result->ok = dispatch(debugger, line, result);
  if (result->ok) json_put_rank(result->fields, debugger);
  if (result->ok) return;
  result->traits = COMMAND_NEEDS_TURN;
  text_truncate(&result->text, 0);
  json_object_clear(result->fields);
}

void command_describe_stop(Debugger *debugger, Result *result) {
  const Call call = call_for(debugger, result);
  result->ok = describe_stop(&call);
}
