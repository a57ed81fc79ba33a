#include "backend/commands/command_names.h"

#include <ctype.h>
#include <strings.h>

#include "backend/base/spelling.h"
#include "backend/values/expression.h"

static Label spell(const char *pattern, bool is_short) {
  Label name = {""};
  size_t length = 0;
  bool is_optional = false;
  for (const char *at = pattern; *at; at++) {
    is_optional = *at == '|' || (is_optional && *at != ' ');
    if (*at != '|' && !(is_short && is_optional)) name.text[length++] = *at;
  }
  return name;
}

Label command_spelling(const char *pattern) { return spell(pattern, false); }

Label command_abbreviation(const char *pattern) { return spell(pattern, true); }

char *command_usage(const Command *command) {
  return xformat("%s%s%s", command_spelling(command->name).text,
                 !*command->usage || starts_with(command->usage, "[/") ? "" : " ", command->usage);
}

static size_t word_length(const char *text) {
  size_t length = 0;
  while (isalnum((unsigned char)text[length]) || text[length] == '_' || text[length] == '-') length++;
  return length;
}

// Returns what is left of the pattern after the words that the line starts with.
static const char *follow(const char *pattern, const char *line, const char **rest, size_t *words) {
  *words = 0;
  for (*rest = line; *pattern; pattern = skip_spaces(pattern + strcspn(pattern, " ")), ++*words) {
    const char *word = skip_spaces(*rest);
    const size_t length = word_length(word), shortest = strcspn(pattern, "| "),
                 longest = strcspn(pattern, " ") - (pattern[shortest] == '|');
    if (length < shortest || length > longest || strncasecmp(word, pattern, shortest) != 0) break;
    if (length > shortest && strncasecmp(word + shortest, pattern + shortest + 1, length - shortest) != 0)
      break;
    *rest = word + length;
  }
  return pattern;
}

Label command_next_word(const char *pattern, const char *line, const char **rest, size_t *words) {
  Label word = command_spelling(follow(pattern, line, rest, words));
  word.text[strcspn(word.text, " ")] = '\0';
  return word;
}

bool command_pattern_fits(const char *pattern, const char *line, const char **rest) {
  size_t words;
  return !*follow(pattern, line, rest, &words);
}

static const Command *find_by_name(const char *line, const char **rest) {
  for (const Command *command = commands; command < commands + command_count; command++)
    if (command_pattern_fits(command->name, line, rest) ||
        (command->alias && command_pattern_fits(command->alias, line, rest)))
      return command;
  return NULL;
}

// After `set`, what names no setting may be an assignment.
static bool is_assignment(const char *text) {
  AUTO_ARENA Arena *arena = arena_create();
  Error ignored;
  if (*text && strchr("$*({", *text)) return true;
  const Expression *expression = expression_parse(arena, text, &ignored);
  return expression && expression_assigns(expression);
}

const Command *command_find(const char *line, const char **rest) {
  const Command *command = find_by_name(line, rest);
  if (command || !command_pattern_fits("set", line, rest) || !is_assignment(skip_spaces(*rest)))
    return command;
  const char *unused;
  return find_by_name("set variable", &unused);
}

// The command that the line has followed furthest, and how far.
static const Command *furthest_followed(const char *line, const char **rest, size_t *most) {
  const Command *furthest = NULL;
  *rest = line;
  *most = 0;
  for (const Command *command = commands; command < commands + command_count; command++) {
    const char *after;
    size_t words;
    follow(command->name, line, &after, &words);
    if (words <= *most) continue;
    furthest = command;
    *rest = after;
    *most = words;
  }
  return furthest;
}

bool no_such_command(const char *line, Error *error) {
  const char *rest;
  size_t most;
  line = skip_spaces(line);
  const Command *furthest = furthest_followed(line, &rest, &most);
  rest = skip_spaces(rest);
  AUTO_FREE char *wrong = xstrndup(rest, word_length(rest));
  AUTO_FREE Text choices = {0}, known = {0};
  Guess guess = {.typed = wrong};
  for (const Command *command = commands; command < commands + command_count; command++) {
    const char *after;
    size_t words;
    const Label next = command_next_word(command->name, line, &after, &words);
    if (words != most) continue;
    guess_offer(&guess, next.text);
    text_printf(&choices, "%s%s", choices.length ? ", " : "", command_spelling(command->name).text);
  }
  for (const char *at = furthest ? furthest->name : ""; most; at++) {
    if (*at != '|') text_append(&known, at, 1);
    most -= *at == ' ';
  }
  if (*guess.best.text)
    return FAIL(error, "There is no command \"%.*s\"; did you mean \"%s%s\"?",
                (int)(rest + strlen(wrong) - line), line, text_string(&known), guess.best.text);
  if (furthest) return FAIL(error, "There is no command \"%s\"; there is %s.", line, choices.data);
  return FAIL(error, "There is no command \"%.*s\"; \"help\" lists them.", (int)strcspn(line, " \t"), line);
}
