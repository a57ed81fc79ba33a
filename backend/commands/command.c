#include "backend/commands/command.h"

#include <ctype.h>

#include "backend/commands/blocks.h"
#include "backend/commands/command_names.h"
#include "backend/commands/foreign_commands.h"
#include "backend/commands/keywords.h"
#include "backend/commands/output.h"
#include "backend/commands/script.h"
#include "backend/commands/shorthands.h"

CommandTraits command_traits(const char *line) {
  const char *rest;
  const Command *command = command_find(line, &rest);
  return command ? command->traits : COMMAND_ANY_TIME;
}

bool command_starts_script(const Debugger *debugger, const char *line) {
  const char *rest;
  const Command *command = command_find(line, &rest);
  while (command && command->handler == handle_rank_apply) {
    line = rest;
    command = command_find(line, &rest);
  }
  if (command) return command->traits & COMMAND_SCRIPTS;
  return user_command_named(&debugger->user_commands, line);
}

static Call call_for(Debugger *debugger, Result *result) {
  return (Call){.debugger = debugger,
                .run = command_run,
                .arguments = "",
                .modifier = "",
                .script = result->mode.script,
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

// What is spelled out lies at the start of the arguments, so a later column is as far from their end as it
// was in the line that was typed.
static void locate_in_line(Error *error, size_t end_in_line, const char *arguments) {
  const size_t length = strlen(arguments);
  error->column = MAX(error->column + end_in_line, length + 1) - length;
  syntax_error_locate(error, 0);
}

static bool run_handler(const Command *command, Call call, const char *line, const char *rest,
                        Result *result) {
  AUTO_FREE char *copy = xstrdup(line);
  const Label name = command_spelling(command->name);
  char *cursor = copy + (skip_spaces(rest) - line);
  call.name = name.text;
  call.variant = command->variant;
  if (*cursor == '/' && starts_with(command->usage, "[/")) call.modifier = take_modifier(&cursor);
  drop_comment(command, cursor);
  char *arguments = command->takes == TAKES_LINE ? cursor : trim(cursor);
  tidy_arguments(command, arguments);
  call.arguments = arguments;
  if (*call.arguments && !*command->usage) return FAIL(call.error, "\"%s\" takes no arguments.", name.text);

  AUTO_FREE char *spelled_out = spell_out_arguments(&call, command);
  if (spelled_out) call.arguments = spelled_out;
  result->traits = command->traits;
  if (spelled_out && command->handler(&call)) {
    if (command->traits & COMMAND_COVERS_RANKS && !result->mode.is_for_each_rank)
      describe_unread_ranks(&call);
    return true;
  }
  if (call.is_script && !call.body && block_opens_list(line)) discard_command_list(&call);
  if (call.error->column)
    locate_in_line(call.error, (size_t)(arguments - copy) + strlen(arguments), call.arguments);
  return false;
}

static bool run_block(const Command *command, Call call, const char *line, Result *result) {
  AUTO_BLOCK Block block = {0};
  if (!block_split(line, &block, call.error)) return false;
  const char *rest;
  if (command_find(block.head, &rest) != command) return no_such_command(block.head, call.error);
  call.body = block.body;
  if (run_handler(command, call, block.head, rest, result)) return true;
  // A caret cannot point into several lines.
  if (strchr(line, '\n')) call.error->column = 0;
  return false;
}

static bool dispatch(Debugger *debugger, const char *line, Result *result) {
  Call call = call_for(debugger, result);
  if (debugger->recording && call.is_script) {
    AUTO_FREE char *copy = xstrdup(line);
    tidy_list_line(copy);
    call.arguments = trim(copy);
    return record_command(&call);
  }
  if (*skip_spaces(line) == '#' && !strchr(line, '\n')) return true;
  const char *rest;
  const Command *command = command_find(line, &rest);
  if (command) {
    const bool is_block =
        command->takes == TAKES_BLOCK || (command->takes == TAKES_COMMAND_LIST && strchr(line, '\n'));
    if (is_block) return run_block(command, call, line, result);
    if (run_handler(command, call, line, rest, result)) return true;
    advise_on_subcommand(line, rest, call.error);
    return false;
  }
  const UserCommand *defined = user_command_named(&debugger->user_commands, line);
  if (!defined) return command_check(debugger, line, call.error) && note_idle_setting(&call, line);
  call.arguments = skip_spaces(line) + strlen(defined->name);
  return run_user_command(&call, defined);
}

// What is redirected is taken out of the result.
static void copy_to_log(Debugger *debugger, Result *result) {
  Transcript *log = &debugger->transcript;
  if (!log->is_on || result->mode.is_for_each_rank || result->traits & COMMAND_COMPLETES) return;
  AUTO_FREE char *text = xformat("%s%s%s", text_string(&result->text),
                                 result->ok ? "" : result->error.message, result->ok ? "" : "\n");
  Error error;
  if (!transcript_add(log, text, &error))
    inferior_notice(debugger->inferior, "%s", error.message);
  else if (log->redirects)
    text_truncate(&result->text, 0);
}

static void run_one(Debugger *debugger, const char *line, CommandMode mode, Result *result) {
  *result = (Result){.mode = mode, .fields = json_object()};
  const uint32_t last_breakpoint = debugger->breakpoints.last_id;
  const bool was_logging = debugger->transcript.is_on;
  result->ok = dispatch(debugger, line, result);
  if (!(result->traits & COMMAND_COMPLETES)) debugger->command_serial++;
  if (debugger->breakpoints.last_id != last_breakpoint)
    user_values_set_integer(&debugger->user_values, "$bpnum", debugger->breakpoints.last_id);
  if (result->ok) {
    json_put_rank(result->fields, debugger);
  } else {
    result->traits = COMMAND_NEEDS_TURN;
    text_truncate(&result->text, 0);
    json_object_clear(result->fields);
  }
  if (was_logging) copy_to_log(debugger, result);
}

void command_add_to_script(Result *script, const Result *part, const char *line) {
  enum { LONGEST_QUOTE = 80, MOST_RESULTS = 100000, LARGEST_RESULTS = 32 << 20 };
  const bool only_steers = part->ok && part->traits & COMMAND_SCRIPTS;
  if (script->mode.wants_json && !only_steers) {
    result_add_inner(script, part, line);
    script->inner_bytes += json_dumpb(part->fields, NULL, 0, 0);
  }
  text_add(&script->text, text_string(&part->text));
  script->traits |= part->traits & COMMAND_QUITS;
  if (result_inner_count(script) > MOST_RESULTS || script->inner_bytes > LARGEST_RESULTS)
    script->ok = FAIL(&script->error,
                      "The script was ended: one line of JSON holds at most %s results, or %s of them.",
                      with_commas(MOST_RESULTS).text, size_label(LARGEST_RESULTS).text);
  if (part->ok) return;
  script->ok = false;
  error_set(&script->error, "%.*s: %s", (int)MIN(strcspn(line, "\n"), LONGEST_QUOTE), line,
            part->error.message);
}

static void run_to_first_move(Debugger *debugger, Script *script, Result *result) {
  enum { LONGEST_TEXT = 64 << 20 };
  CommandMode mode = result->mode;
  mode.is_script = true;
  while (result->ok && !(result->traits & (COMMAND_AWAITS_STOP | COMMAND_QUITS))) {
    AUTO_FREE char *line = script_next_line(script);
    if (!line) return;
    Result part;
    run_one(debugger, line, mode, &part);
    if (part.traits & COMMAND_AWAITS_STOP)
      result->traits |= part.traits;
    else
      command_add_to_script(result, &part, line);
    result_deinit(&part);
    if (progress_cancelled(debugger->progress) && !(result->traits & COMMAND_AWAITS_STOP))
      result->ok = FAIL(&result->error, "The script was interrupted.");
    if (result->text.length > LONGEST_TEXT)
      result->ok =
          FAIL(&result->error, "The script was ended after %s of text.", size_label(LONGEST_TEXT).text);
  }
}

void command_run(Debugger *debugger, const char *line, CommandMode mode, Result *result) {
  Script own = {0};
  if (!mode.script) mode.script = &own;
  run_one(debugger, line, mode, result);
  if (script_is_active(&own)) run_to_first_move(debugger, &own, result);
  script_abandon(&own);
  result->mode.script = NULL;
}

void command_describe_stop(Debugger *debugger, Result *result) {
  const Call call = call_for(debugger, result);
  const Stop *stop = debugger->inferior->stop;
  if (stop->reason == STOP_EXIT && !stop->signal)
    user_values_set_integer(&debugger->user_values, "$_exitcode", stop->exit_code);
  result->ok = describe_stop(&call);
  const bool is_silent = stop->commands.count && same_text(stop->commands.items[0], "silent");
  if (!is_silent) copy_to_log(debugger, result);
}
