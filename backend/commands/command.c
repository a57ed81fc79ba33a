// How a line is run, and what becomes of its result.
#include <ctype.h>

#include "backend/commands/blocks.h"
#include "backend/commands/command_names.h"
#include "backend/commands/keywords.h"
#include "backend/commands/output.h"

bool handle_quit(const Call *call) { return call; }

bool command_check(const char *line, Error *error) {
  const char *rest;
  return command_find(line, &rest) || (block_refuse(line, error) && no_such_command(line, error));
}

CommandTraits command_traits(const char *line) {
  const char *rest;
  const Command *command = command_find(line, &rest);
  return command ? command->traits : COMMAND_ANY_TIME;
}

static Call call_for(Debugger *debugger, Result *result) {
  return (Call){debugger,
                "",
                "",
                0,
                result->mode.wants_json,
                result->mode.is_script,
                &result->text,
                result->fields,
                &result->error,
                result->mode.saved};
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
  const size_t column = call.error->column ? call.error->column + (size_t)(call.arguments - copy) : 0;
  if (column) error_set(call.error, "Syntax error at column %zu%s", column, strchr(call.error->message, ':'));
  call.error->column = column;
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

void result_forget_stop(Result *result) {
  json_t *inner = json_incref(json_object_get(result->fields, "commands"));
  json_object_clear(result->fields);
  if (inner) json_put(result->fields, "commands", inner);
  text_truncate(&result->text, 0);
}

static json_t *result_object(const Result *result, const char *line) {
  json_t *object = json_pack("{sosb}", "command", json_of_text(line), "ok", result->ok);
  if (!result->ok) json_put(object, "error", json_of_text(result->error.message));
  if (!result->ok && result->error.column) json_put(object, "column", json_of_count(result->error.column));
  json_object_update(object, result->fields);
  return object;
}

void result_add_inner(Result *outer, const Result *inner, const char *line) {
  json_t *list = json_object_get(outer->fields, "commands");
  json_array_append_new(list ? list : json_put_list(outer->fields, "commands"), result_object(inner, line));
}

char *result_json(const Result *result, const char *line) {
  json_t *object = result_object(result, line);
  char *text = json_dumps(object, JSON_ENSURE_ASCII | JSON_PRESERVE_ORDER);
  json_decref(object);
  return text;
}

void result_deinit(Result *result) {
  text_free(&result->text);
  json_decref(result->fields);
  result->fields = NULL;
}
