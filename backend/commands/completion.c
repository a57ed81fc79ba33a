// The `complete` command: which part of a line is being typed, and the choices that need no symbols.
#include "backend/commands/completion.h"

#include <ctype.h>
#include <dirent.h>
#include <strings.h>
#include <sys/stat.h>

#include "backend/commands/command_names.h"
#include "backend/commands/keywords.h"
#include "backend/commands/output.h"
#include "backend/commands/settings.h"

enum { MOST_COMPLETIONS = 1000, DEEPEST_COMMAND = 8 };

bool completion_is_full(Completion *completion) {
  const bool is_full = completion->lines.count >= MOST_COMPLETIONS;
  completion->is_cut |= is_full;
  return is_full;
}

static void add(Completion *completion, const char *word, const char *choice) {
  // Names come from files, and a line end in one would pass for two rows.
  for (const char *at = choice; *at;)
    if (is_control(utf8_next(&at))) return;
  const uint64_t key = bytes_hash(bytes_of_text(choice)) + (uintptr_t)word;
  size_t unused;
  if (index_find(&completion->seen, key, &unused) || completion_is_full(completion)) return;
  index_put(&completion->seen, key, 0);
  VEC_PUSH(completion->lines, xformat("%.*s%s", (int)(word - completion->line), completion->line, choice));
}

void completion_offer(Completion *completion, const char *word, const char *choice) {
  if (starts_with(choice, word)) add(completion, word, choice);
}

char completion_take_quote(const char **word) {
  if (**word != '"' && **word != '\'') return '\0';
  return *(*word)++;
}

static void offer_in_any_case(Completion *completion, const char *word, const char *choice) {
  if (*choice && strncasecmp(choice, word, strlen(word)) == 0) add(completion, word, choice);
}

static const char *last_word(const char *text) {
  const char *word = text + strlen(text);
  while (word > text && !isspace((unsigned char)word[-1])) word--;
  return word;
}

static void complete_name(Completion *completion, const char *head, const char *word, bool by_alias) {
  for (const Command *command = commands; command < commands + command_count; command++) {
    const char *pattern = by_alias ? command->alias : command->name, *rest;
    size_t words;
    const Label next = pattern ? command_next_word(pattern, head, &rest, &words) : (Label){""};
    if (*next.text && !*skip_spaces(rest)) offer_in_any_case(completion, word, next.text);
  }
}

// Flags come first. The other keywords follow an operand, if the command has one.
static void complete_keyword(Completion *completion, const Command *command, const char *arguments) {
  const char *word = last_word(arguments);
  const bool is_first = word == arguments,
             has_operand = command->takes == TAKES_PLACE || command->takes == TAKES_BREAKPOINT_PLACE;
  Strings keywords = command_keywords(command);
  VEC_EACH (keyword, keywords) {
    const bool is_choice = strstr(command->usage, "|EXPR");
    const bool fits = **keyword == '-'                     ? is_first && *word
                      : command->takes == TAKES_EXPRESSION ? is_first == is_choice && (is_first || *word)
                                                           : !has_operand || !is_first || *word;
    if (fits) offer_in_any_case(completion, word, *keyword);
  }
  strings_free(&keywords);
}

static void complete_path(Completion *completion, const char *word, bool escapes_spaces) {
  const char quote = completion_take_quote(&word);
  const char *slash = strrchr(word, '/'), *start = slash ? slash + 1 : word;
  escapes_spaces &= !quote;
  AUTO_FREE Text folder = {0};
  for (const char *at = word; at < start; at++)
    if (!escapes_spaces || *at != '\\') text_append(&folder, at, 1);
  DIR *directory = opendir(folder.length ? folder.data : ".");
  for (const struct dirent *entry;
       directory && !completion_is_full(completion) && (entry = readdir(directory));) {
    const char *name = entry->d_name;
    if (*name == '.' && (*start != '.' || strcmp(name, ".") == 0)) continue;
    AUTO_FREE Text choice = {0};
    for (const char *at = name; *at; at++) {
      if (escapes_spaces && strchr(" '\"\\<>", *at)) text_add(&choice, "\\");
      text_append(&choice, at, 1);
    }
    if (!starts_with(text_string(&choice), start)) continue;
    struct stat status;
    const bool is_folder = fstatat(dirfd(directory), name, &status, 0) == 0 && S_ISDIR(status.st_mode);
    text_append(&choice, is_folder ? "/" : &quote, is_folder || quote);
    completion_offer(completion, start, choice.data);
  }
  if (directory) closedir(directory);
}

// As a shell would see it.
static const char *last_argument(const char *text) {
  const char *word = text;
  char quote = '\0';
  for (const char *at = text; *at; at++) {
    if (*at == '\\' && at[1] && quote != '\'')
      at++;
    else if (*at == quote || (!quote && (*at == '"' || *at == '\'')))
      quote = (char)(quote ? '\0' : *at);
    else if (!quote && strchr(" \t<>", *at))
      word = at + 1;
  }
  return word;
}

static void complete_environment(Completion *completion, const char *word) {
  Strings variables = invocation_environment(&completion->debugger->invocation);
  VEC_EACH (variable, variables) {
    (*variable)[strcspn(*variable, "=")] = '\0';
    completion_offer(completion, word, *variable);
  }
  strings_free(&variables);
}

static void complete_breakpoint(Completion *completion, const char *word) {
  VEC_EACH (breakpoint, completion->debugger->breakpoints.list)
    if (breakpoint->id) completion_offer(completion, word, label_format("%u", breakpoint->id).text);
}

static void complete_condition(Completion *completion, const char *arguments) {
  char *rest;
  const uint64_t id = strtoull(arguments, &rest, 10);
  const Breakpoint *breakpoint = id ? breakpoints_find(&completion->debugger->breakpoints, id) : NULL;
  if (*rest)
    complete_expression(completion, rest, breakpoint ? breakpoint->text : NULL);
  else
    complete_breakpoint(completion, arguments);
}

static const char *find_if(const char *arguments) {
  for (const char *at = arguments; (at = strcasestr(at, "if")); at++)
    if ((at == arguments || isspace((unsigned char)at[-1])) && at[2] && strchr(" \t(", at[2])) return at;
  return NULL;
}

static void complete_location(Completion *completion, const Command *command, const char *arguments) {
  const char *condition = strstr(command->usage, "if EXPR") ? find_if(arguments) : NULL;
  if (condition) {
    AUTO_FREE char *place = xstrndup(arguments, (size_t)(condition - arguments));
    complete_expression(completion, condition + strlen("if"), *place ? place : NULL);
    return;
  }
  if (strncasecmp(arguments, "-launch ", strlen("-launch ")) == 0)
    complete_place(completion, skip_spaces(arguments + strlen("-launch ")), true);
  else if (*arguments != '-')
    complete_place(completion, arguments, false);
  // A space may be part of a file's name or of a template's arguments.
  if (!completion->lines.count || last_word(arguments) == arguments)
    complete_keyword(completion, command, arguments);
}

static void complete_line(Completion *completion, const char *line, int depth);

static void complete_list(Completion *completion, const char *arguments, int depth) {
  const char *semicolon = strrchr(arguments, ';'),
             *after_number = arguments + strspn(arguments, "0123456789"),
             *line = skip_spaces(semicolon ? semicolon + 1 : after_number);
  if (!*after_number) complete_breakpoint(completion, arguments);
  if (!*after_number && *arguments) return;
  complete_line(completion, line, depth + 1);
  offer_in_any_case(completion, line, "silent");
}

static void complete_arguments(Completion *completion, const Command *command, const char *arguments,
                               int depth) {
  const char *word = last_word(arguments);
  switch (command->takes) {
    case TAKES_WORDS:
    case TAKES_COORDINATES: complete_keyword(completion, command, arguments); break;
    case TAKES_PLACE:
    case TAKES_BREAKPOINT_PLACE: complete_location(completion, command, arguments); break;
    case TAKES_EXPRESSION:
      complete_expression(completion, arguments, NULL);
      complete_keyword(completion, command, arguments);
      break;
    case TAKES_BREAKPOINT:
      if (word == arguments || strstr(command->usage, "...")) complete_breakpoint(completion, word);
      break;
    case TAKES_CONDITION: complete_condition(completion, arguments); break;
    case TAKES_DISPLAYS:
      VEC_EACH (display, completion->debugger->displays)
        completion_offer(completion, word, label_format("%u", display->id).text);
      break;
    case TAKES_BLOCK:
    case TAKES_TEXT: complete_expression(completion, arguments, NULL); break;
    case TAKES_SETTING:
      for (size_t at = 0; word == arguments && print_option_name(at); at++)
        offer_in_any_case(completion, word, print_option_name(at));
      break;
    case TAKES_OPTIONS: complete_keyword(completion, command, arguments); break;
    case TAKES_PATHS: complete_path(completion, last_argument(arguments), false); break;
    case TAKES_PLACES: complete_place(completion, arguments, false); break;
    case TAKES_REGISTERS: complete_register(completion, word); break;
    case TAKES_PATH: complete_path(completion, arguments, false); break;
    case TAKES_PROGRAM_ARGUMENTS: complete_path(completion, last_argument(arguments), true); break;
    case TAKES_ENVIRONMENT: complete_environment(completion, arguments); break;
    case TAKES_COMMAND:
    case TAKES_LINE: complete_line(completion, arguments, depth + 1); break;
    case TAKES_COMMAND_LIST: complete_list(completion, arguments, depth); break;
  }
}

static void complete_line(Completion *completion, const char *line, int depth) {
  if (depth > DEEPEST_COMMAND) return;
  const char *word = last_word(line), *rest;
  AUTO_FREE char *head = xstrndup(line, (size_t)(word - line));
  complete_name(completion, head, word, false);
  VEC_EACH (defined, completion->debugger->user_commands)
    if (!*skip_spaces(head)) completion_offer(completion, word, defined->name);
  if (!completion->lines.count) complete_name(completion, head, word, true);
  const Command *command = command_find(head, &rest);
  if (!command) return;
  const char *arguments = skip_spaces(line + (rest - head));
  if (*arguments == '/' && starts_with(command->usage, "[/")) {
    arguments += strcspn(arguments, " \t");
    if (!*arguments) return;
  }
  complete_arguments(completion, command, skip_spaces(arguments), depth);
}

static int compare_lines(const void *a, const void *b) {
  return strcmp(*(char *const *)a, *(char *const *)b);
}

bool handle_complete(const Call *call) {
  Completion completion = {.debugger = call->debugger, .line = call->arguments};
  complete_line(&completion, call->arguments, 0);
  // What all the rows of a partial list have in common may not be true of the rest.
  if (completion.is_cut && completion.lines.count &&
      strings_find(&completion.lines, call->arguments) == completion.lines.count)
    VEC_PUSH(completion.lines, xstrdup(call->arguments));
  VEC_SORT(completion.lines, compare_lines);
  json_t *list = json_put_list(call->fields, "completions");
  VEC_EACH (line, completion.lines) {
    json_array_append_new(list, json_of_text(*line));
    text_printf(call->text, "%s\n", *line);
  }
  json_put(call->fields, "partial", json_boolean(completion.is_cut));
  strings_free(&completion.lines);
  index_free(&completion.seen);
  return true;
}
