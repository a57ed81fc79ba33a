// The commands that scripts are made of: `if`, `while`, `define` and `source`.
#include <ctype.h>

#include "backend/base/encoding.h"
#include "backend/base/file.h"
#include "backend/commands/blocks.h"
#include "backend/commands/command_names.h"
#include "backend/commands/evaluation.h"
#include "backend/commands/output.h"
#include "backend/commands/script.h"

enum { LONGEST_BODY = 1 << 20, SCRIPT_LIMIT_MB = 4 };

static bool test_condition(const Call *call, bool *truth) {
  return evaluate_truth(call, span_of(call->arguments), truth);
}

bool handle_if(const Call *call) {
  bool truth;
  if (!test_condition(call, &truth)) return false;
  Strings lines = block_commands(call->body);
  size_t divide = 0;
  while (divide < lines.count && !line_is_word(lines.items[divide], "else")) divide++;
  const bool ok = truth ? script_enter_branch(call->script, &lines, 0, divide, call->error)
                        : script_enter_branch(call->script, &lines, divide + 1, lines.count, call->error);
  strings_free(&lines);
  return ok;
}

bool handle_while(const Call *call) {
  bool truth;
  if (!test_condition(call, &truth)) return false;
  AUTO_FREE char *again = xformat("while %s\n%send", call->arguments, call->body);
  return !truth || script_enter_loop(call->script, call->body, again, call->error);
}

bool handle_leave_round(const Call *call) {
  return script_leave_round(call->script, call->variant == ROUND_CONTINUE, call->error);
}

bool handle_source(const Call *call) {
  if (!*call->arguments) return FAIL(call->error, "Name a file of commands.");
  if (same_text(strrchr(call->arguments, '.'), ".py"))
    return FAIL(call->error,
                "gputui runs no Python; a Python program can read the results of --batch --json.");
  // A pipe or a terminal could keep the debugger waiting for ever.
  AUTO_CLOSE const int regular = file_open_regular(call->arguments, call->error);
  AUTO_FREE Text contents = {0};
  if (regular < 0) return false;
  if (!file_is_empty(call->arguments) &&
      !file_read_as_saved(call->arguments, SCRIPT_LIMIT_MB, &contents, call->error))
    return false;
  return script_enter(call->script, text_string(&contents), call->error);
}

static bool check_name(const char *name, Error *error) {
  const char *rest;
  for (rest = name; isalnum((unsigned char)*rest) || *rest == '_' || *rest == '-';) rest++;
  if (*rest || !*name) return FAIL(error, "Give one name, of letters, digits, - and _.");
  const Command *taken = command_find(name, &rest);
  if (taken)
    return FAIL(error, "\"%s\" already means \"%s\"; choose another name.", name,
                command_spelling(taken->name).text);
  if (starts_with(name, "hook-") || starts_with(name, "hookpost-"))
    return FAIL(error,
                "gputui runs no hooks; \"display\" shows a value at each stop, and \"commands\" runs at a "
                "breakpoint.");
  const bool is_reserved =
      line_is_word(name, "end") || line_is_word(name, "else") || line_is_word(name, "silent");
  return (!is_reserved && block_refuse(name, error)) ||
         FAIL(error, "\"%s\" has a meaning in scripts; choose another name.", name);
}

bool handle_define(const Call *call) {
  if (!check_name(call->arguments, call->error)) return false;
  user_command_define(&call->debugger->user_commands, call->arguments, call->body);
  json_put(call->fields, "name", json_of_text(call->arguments));
  if (!call->is_script) text_printf(call->text, "\"%s\" is a command now.\n", call->arguments);
  return true;
}

bool handle_document(const Call *call) {
  UserCommand *command = user_command_named(&call->debugger->user_commands, call->arguments);
  if (!command) return FAIL(call->error, "\"define\" has made no command \"%s\".", call->arguments);
  free(command->help);
  command->help = xstrdup(call->body);
  json_put(call->fields, "name", json_of_text(command->name));
  return true;
}

// Spaces in quotes and in parentheses do not divide.
static Strings split_arguments(const char *text) {
  Strings arguments = {0};
  while (*(text = skip_spaces(text))) {
    const char *at = text;
    for (int depth = 0; *(at += span_unquoted(at, " \t()")) && (depth > 0 || *at == '(' || *at == ')'); at++)
      depth += (*at == '(') - (*at == ')');
    VEC_PUSH(arguments, xstrndup(text, (size_t)(at - text)));
    text = at;
  }
  return arguments;
}

// An argument that was not given stays as $argN, which fails only if its line is run.
static void fill_in_arguments(const char *body, const Strings *arguments, Text *filled) {
  for (const char *mark; filled->length <= LONGEST_BODY && (mark = strstr(body, "$arg"));) {
    const char *suffix = mark + strlen("$arg");
    char *end;
    const uint64_t number = strtoull(suffix, &end, 10);
    text_append(filled, body, (size_t)(mark - body));
    if (*suffix == 'c' && !expression_is_name_part(suffix[1])) {
      text_printf(filled, "%zu", arguments->count);
      body = suffix + 1;
    } else if (isdigit((unsigned char)*suffix) && number < arguments->count) {
      text_add(filled, arguments->items[number]);
      body = end;
    } else {
      text_add(filled, "$arg");
      body = suffix;
    }
  }
  text_add(filled, body);
}

bool run_user_command(const Call *call, const UserCommand *command) {
  Strings arguments = split_arguments(call->arguments);
  AUTO_FREE Text lines = {0};
  fill_in_arguments(command->body, &arguments, &lines);
  strings_free(&arguments);
  if (lines.length > LONGEST_BODY)
    return FAIL(call->error, "With its arguments, \"%s\" is longer than %s.", command->name,
                size_label(LONGEST_BODY).text);
  return script_enter(call->script, text_string(&lines), call->error);
}
