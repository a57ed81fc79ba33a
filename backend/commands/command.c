// The table of commands, and how a line finds its entry.
#include <ctype.h>
#include <strings.h>

#include "backend/commands/handlers.h"
#include "backend/commands/output.h"
#include "backend/control/step_goal.h"

typedef struct {
  // A `|` in a word marks its shortest abbreviation. The first entry that fits wins, so a new command goes
  // after those that it could shadow, and no script's abbreviation ever changes its meaning.
  const char *name, *alias;
  const char *usage;  // "" for no arguments; one that starts with "[/" takes a modifier
  Handler *handler;
  int variant;
  CommandTraits traits;
  const char *summary;
} Command;

static Handler handle_help, handle_quit;

#define MOVES COMMAND_AWAITS_STOP
#define ANY_TIME COMMAND_ANY_TIME
#define SHOWS COMMAND_CHANGES_PANES

// clang-format off
static const Command commands[] = {
    {"r|un", NULL, "", handle_run, RUN_TO_BREAKPOINT, MOVES | ANY_TIME, "start the program, again if need be"},
    {"star|t", NULL, "", handle_run, RUN_TO_FIRST_KERNEL, MOVES | ANY_TIME, "start it and stop at its first kernel"},
    {"c|ontinue", NULL, "", handle_continue, 0, MOVES, "run on to the next breakpoint or fault"},
    {"n|ext", NULL, "", handle_step, STEP_OVER_LINE, MOVES, "step the focused thread one line, over calls"},
    {"s|tep", NULL, "", handle_step, STEP_LINE, MOVES, "step it one line, into calls"},
    {"stepi", "si", "", handle_step, STEP_INSTRUCTION, MOVES, "step it one instruction"},
    {"nexti", "ni", "", handle_step, STEP_OVER_INSTRUCTION, MOVES, "step it one instruction, over calls"},
    {"fin|ish", NULL, "", handle_step, STEP_OUT, MOVES, "run it until the selected frame returns"},
    {"interr|upt", NULL, "", handle_interrupt, 0, MOVES | ANY_TIME, "stop the running program"},
    {"k|ill", NULL, "", handle_kill, 0, MOVES | ANY_TIME, "end the program"},
    {"i|nfo prog|ram", NULL, "", handle_info_program, 0, 0, "why and where the program, or the dump, stopped"},
    {"gen|erate-core-file", "gcore", "FILE", handle_save_dump, 0, 0, "save this stop as a GPU core dump"},
    {"b|reak", NULL, "[LOCATION] [if EXPR]", handle_break, BREAK_LASTING, ANY_TIME, "stop at FUNCTION, FILE:LINE, FUNCTION+OFFSET or *ADDRESS"},
    {"tb|reak", NULL, "[LOCATION] [if EXPR]", handle_break, BREAK_TEMPORARY, ANY_TIME, "the same, once"},
    {"d|elete", NULL, "[N...]", handle_change_breakpoints, CHANGE_DELETE, ANY_TIME, "remove these breakpoints, or all"},
    {"en|able", NULL, "[N...]", handle_change_breakpoints, CHANGE_ENABLE, ANY_TIME, "switch breakpoints on"},
    {"dis|able", NULL, "[N...]", handle_change_breakpoints, CHANGE_DISABLE, ANY_TIME, "switch breakpoints off"},
    {"i|nfo b|reakpoints", NULL, "", handle_info_breakpoints, 0, ANY_TIME, "list the breakpoints"},
    {"cu|da", NULL, "[COORDINATE VALUE]...", handle_cuda, 0, 0, "move the focus, by kernel, block, thread or device, sm, warp, lane"},
    {"gr|oups", NULL, "", handle_groups, 0, 0, "all resident threads by place and state, smallest group first"},
    {"ba|cktrace", "bt", "[N]", handle_backtrace, 0, 0, "the focused thread's stack"},
    {"whe|re", NULL, "[N]", handle_backtrace, 0, 0, "the same"},
    {"f|rame", NULL, "[N]", handle_frame, 0, SHOWS, "select a frame"},
    {"up", NULL, "[N]", handle_move_frame, 1, SHOWS, "select the caller"},
    {"do|wn", NULL, "[N]", handle_move_frame, -1, SHOWS, "select the callee"},
    {"l|ist", NULL, "[LOCATION]", handle_list, 0, ANY_TIME | SHOWS, "show source"},
    {"disas|semble", NULL, "[LOCATION]", handle_disassemble, 0, 0, "show a function's SASS"},
    {"p|rint", NULL, "[/FORMAT] EXPR", handle_print, 0, 0, "a value in the focused thread"},
    {"lanes", NULL, "[/FORMAT] EXPR", handle_lanes, 0, 0, "a value in each lane of the focused warp"},
    {"x", NULL, "[/NFU] ADDRESS", handle_examine, 0, 0, "N units of memory"},
    {"mem|ory", NULL, "EXPR [as TYPE] [by COLUMNS]", handle_memory, 0, SHOWS, "aim the memory pane"},
    {"disp|lay", NULL, "[/FORMAT] [EXPR]", handle_display, 0, ANY_TIME, "watch a value: in the variables pane, and printed at each stop"},
    {"und|isplay", NULL, "[N...]", handle_undisplay, 0, ANY_TIME, "stop watching these values, or all"},
    {"i|nfo di|splay", NULL, "", handle_info_display, 0, ANY_TIME, "list the watched values"},
    {"set var|iable", NULL, "PLACE = EXPR", handle_set_variable, 0, 0, "change a variable, a register or memory"},
    {"i|nfo lo|cals", NULL, "", handle_info_variables, LIST_LOCALS, 0, "the frame's local variables"},
    {"i|nfo ar|gs", NULL, "", handle_info_variables, LIST_ARGUMENTS, 0, "its arguments; without -G, the kernel's raw parameters"},
    {"i|nfo r|egisters", NULL, "[NAME...]", handle_info_registers, 0, 0, "the focused thread's registers"},
    {"i|nfo cuda d|evices", NULL, "", handle_info_devices, 0, 0, "the GPUs in use"},
    {"i|nfo cuda k|ernels", NULL, "", handle_info_kernels, 0, 0, "the kernels that are on them"},
    {"i|nfo cuda b|locks", NULL, "", handle_info_blocks, 0, 0, "the resident blocks"},
    {"i|nfo cuda w|arps", NULL, "[all]", handle_info_warps, 0, 0, "the warps of the focused SM, or of all"},
    {"i|nfo cuda l|anes", NULL, "", handle_info_lanes, 0, 0, "the lanes of the focused warp"},
    {"i|nfo cuda t|hreads", NULL, "", handle_info_threads, 0, 0, "runs of threads that are at one instruction"},
    {"i|nfo cuda p|rogram", NULL, "[FILE]", handle_info_cuda_program, 0, ANY_TIME, "the GPU code in the program's file, or in a library"},
    {"h|elp", NULL, "[COMMAND]", handle_help, 0, ANY_TIME, "list the commands, or those that start like this"},
    {"q|uit", "exit", "", handle_quit, 0, ANY_TIME | COMMAND_QUITS, "leave, ending a launched program"},
};
// clang-format on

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
  for (const Command *command = commands; command < commands + COUNT_OF(commands); command++) {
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
  for (const Command *command = commands; command < commands + COUNT_OF(commands); command++) {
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

static bool handle_help(const Call *call) {
  const char *rest;
  const Command *named = find_command(call->arguments, &rest);
  json_t *list = json_put_list(call->fields, "commands");
  for (const Command *command = commands; command < commands + COUNT_OF(commands); command++) {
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

static bool handle_quit(const Call *call) { return call; }

CommandTraits command_traits(const char *line) {
  const char *rest;
  const Command *command = find_command(line, &rest);
  return command ? command->traits : COMMAND_ANY_TIME;
}

static Call call_for(Debugger *debugger, Result *result) {
  return (Call){debugger, "", "", 0, result->wants_json, &result->text, result->fields, &result->error};
}

static bool dispatch(Debugger *debugger, const char *line, Result *result) {
  const char *rest;
  const Command *command = find_command(line, &rest);
  if (!command) return no_such_command(line, &result->error);
  AUTO_FREE char *copy = xstrdup(line);
  char *cursor = copy + (skip_spaces(rest) - line);
  Call call = call_for(debugger, result);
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

void command_run(Debugger *debugger, const char *line, bool wants_json, Result *result) {
  *result = (Result){.wants_json = wants_json, .fields = json_object()};
  result->ok = dispatch(debugger, line, result);
  if (result->ok) return;
  result->traits = COMMAND_NEEDS_TURN;
  text_truncate(&result->text, 0);
  json_object_clear(result->fields);
}

void command_describe_stop(Debugger *debugger, Result *result) {
  const Call call = call_for(debugger, result);
  result->ok = describe_stop(&call);
}

char *result_json(const Result *result, const char *line) {
  json_t *object = json_pack("{sosb}", "command", json_of_text(line), "ok", result->ok);
  if (!result->ok) json_put(object, "error", json_of_text(result->error.message));
  if (!result->ok && result->error.column) json_put(object, "column", json_of_count(result->error.column));
  json_object_update(object, result->fields);
  char *text = json_dumps(object, JSON_ENSURE_ASCII | JSON_PRESERVE_ORDER);
  json_decref(object);
  return text;
}

void result_deinit(Result *result) {
  text_free(&result->text);
  json_decref(result->fields);
  result->fields = NULL;
}
