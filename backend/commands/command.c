// How a line finds its command, and is run.
#include <ctype.h>
#include <strings.h>

#include "backend/commands/command_table.h"
#include "backend/commands/output.h"

static Label full_name(const Command *command) {
  Label name = {""};
  size_t length = 0;
  for (const char *at = command->name; *at; at++)
    if (*at != '|') name.text[length++] = *at;
  return name;
}

static size_t word_length(const char *text) {
  size_t length = 0;
  while (isalnum((unsigned char)text[length]) || text[length] == '_' || text[length] == '-') length++;
  return length;
}

// How many of the pattern's words the line starts with. `rest` becomes what follows them.
static size_t matching_words(const char *pattern, const char *line, const char **rest, bool *is_whole) {
  size_t words = 0;
  for (*rest = line; *pattern; pattern = skip_spaces(pattern + strcspn(pattern, " ")), words++) {
    const char *word = skip_spaces(*rest);
    const size_t length = word_length(word), shortest = strcspn(pattern, "| "),
                 longest = strcspn(pattern, " ") - (pattern[shortest] == '|');
    if (length < shortest || length > longest || strncasecmp(word, pattern, shortest) != 0) break;
    if (length > shortest && strncasecmp(word + shortest, pattern + shortest + 1, length - shortest) != 0)
      break;
    *rest = word + length;
  }
  *is_whole = !*pattern;
  return words;
}

static const Command *find_command(const char *line, const char **rest) {
  for (const Command *command = commands; command < commands + command_count; command++) {
    bool is_whole;
    matching_words(command->name, line, rest, &is_whole);
    if (!is_whole && command->alias) matching_words(command->alias, line, rest, &is_whole);
    if (is_whole) return command;
  }
  return NULL;
}

// For "info nonsense", names what could have followed "info".
static bool no_such_command(const char *line, Error *error) {
  AUTO_FREE Text choices = {0};
  size_t most = 1;
  for (const Command *command = commands; command < commands + command_count; command++) {
    const char *rest;
    bool is_whole;
    const size_t words = matching_words(command->name, line, &rest, &is_whole);
    if (words > most) text_truncate(&choices, 0);
    most = MAX(most, words);
    if (words == most) text_printf(&choices, "%s%s", choices.length ? ", " : "", full_name(command).text);
  }
  line = skip_spaces(line);
  if (choices.length) return FAIL(error, "There is no command \"%s\"; there is %s.", line, choices.data);
  return FAIL(error, "There is no command \"%.*s\"; \"help\" lists them.", (int)strcspn(line, " \t"), line);
}

bool handle_help(const Call *call) {
  const char *rest;
  const Command *named = find_command(call->arguments, &rest);
  json_t *list = json_put_list(call->fields, "commands");
  for (const Command *command = commands; command < commands + command_count; command++) {
    const Label name = full_name(command);
    if (named ? command != named : !starts_with(name.text, call->arguments)) continue;
    AUTO_FREE char *usage =
        xformat("%s%s%s", name.text, !*command->usage || starts_with(command->usage, "[/") ? "" : " ",
                command->usage);
    text_printf(call->text, "%s\t%s\n", usage, command->summary);
    json_array_append_new(
        list, json_pack("{ssssss}", "name", name.text, "usage", usage, "summary", command->summary));
  }
  text_align_columns(call->text, 0);
  return json_array_size(list) || no_such_command(call->arguments, call->error);
}

bool handle_quit(const Call *call) { return call; }

bool command_check(const char *line, Error *error) {
  const char *rest;
  return find_command(line, &rest) || no_such_command(line, error);
}

CommandTraits command_traits(const char *line) {
  const char *rest;
  const Command *command = find_command(line, &rest);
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
                &result->error};
}

static bool dispatch(Debugger *debugger, const char *line, Result *result) {
  AUTO_FREE char *copy = xstrdup(line);
  Call call = call_for(debugger, result);
  if (debugger->recording && call.is_script) {
    call.arguments = trim(copy);
    return record_command(&call);
  }
  const char *rest;
  const Command *command = find_command(line, &rest);
  if (!command) return no_such_command(line, &result->error);
  char *cursor = copy + (skip_spaces(rest) - line);
  call.variant = command->variant;
  if (*cursor == '/' && starts_with(command->usage, "[/")) call.modifier = next_word(&cursor) + 1;
  call.arguments = trim(cursor);
  if (*call.arguments && !*command->usage)
    return FAIL(call.error, "\"%s\" takes no arguments.", full_name(command).text);
  result->traits = command->traits;
  if (command->handler(&call)) return true;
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
