#include "backend/commands/keywords.h"

#include <ctype.h>
#include <strings.h>

#include "backend/commands/coordinates.h"

Strings command_keywords(const Command *command) {
  Strings words = {0};
  for (const char *at = command->usage; *at;) {
    const size_t length = strspn(at, "abcdefghijklmnopqrstuvwxyz");
    if (length) VEC_PUSH(words, xstrndup(at, length));
    at += MAX(length, 1);
  }
  if (command->takes == TAKES_BREAKPOINT_PLACE) {
    VEC_PUSH(words, xstrdup("-host"));
    VEC_PUSH(words, xstrdup("-launch"));
  }
  if (command->takes == TAKES_OPTIONS && strstr(command->usage, "OPTION")) {
    static const char *const of_logging[] = {"enabled", "file", "overwrite", "redirect", "on", "off"};
    for (size_t i = 0; i < COUNT_OF(of_logging); i++) VEC_PUSH(words, xstrdup(of_logging[i]));
  }
  if (command->takes == TAKES_COORDINATES) {
    for (Coordinate by = 0; by < BY_COUNT; by++) VEC_PUSH(words, xstrdup(coordinate_names[by]));
    VEC_PUSH(words, xstrdup(strstr(command->usage, "FILTER") ? "breakpoint" : "rank"));
  }
  return words;
}

static const char *keyword_at(const Strings *keywords, const char *word, size_t length) {
  VEC_EACH (keyword, *keywords)
    if (strlen(*keyword) == length && strncasecmp(*keyword, word, length) == 0) return *keyword;
  return NULL;
}

// A function or a variable may be called `Block` or `AS`. `before` is the last character of the word before.
static bool may_be_keyword(ArgumentKind takes, const char *word, size_t length, char before) {
  switch (takes) {
    case TAKES_WORDS:
    case TAKES_COORDINATES:
    case TAKES_SETTING:
    case TAKES_BREAKPOINT: return true;
    case TAKES_PLACE:
    case TAKES_BREAKPOINT_PLACE:
      return before || *word == '-' || (length == strlen("if") && *skip_spaces(word + length));
    case TAKES_EXPRESSION:
      return before && (isalnum((unsigned char)before) || strchr("_)]*", before)) &&
             isalnum((unsigned char)*skip_spaces(word + length));
    default: return false;
  }
}

static void tidy_keywords(const Command *command, char *arguments) {
  Strings keywords = command_keywords(command);
  char before = '\0';
  for (char *word = arguments; *word;) {
    const char *quote_end = *word == '\'' || *word == '"' ? strchr(word + 1, *word) : NULL;
    const size_t length = quote_end ? (size_t)(quote_end + 1 - word) : 1 + strcspn(word + 1, " \t(");
    const char *keyword =
        may_be_keyword(command->takes, word, length, before) ? keyword_at(&keywords, word, length) : NULL;
    if (keyword) memcpy(word, keyword, length);
    before = word[length - 1];
    for (word += length; isspace((unsigned char)*word); word++) *word = ' ';
    if (same_text(keyword, "if")) break;
  }
  strings_free(&keywords);
}

static void tidy_list(char *list) {
  for (char *line = list + strspn(list, "0123456789"); line;) {
    char *end = strchr(line, ';');
    if (end) *end = '\0';
    tidy_list_line(line);
    if (end) *end = ';';
    line = end ? end + 1 : NULL;
  }
}

void tidy_arguments(const Command *command, char *arguments) {
  switch (command->takes) {
    case TAKES_PATH: unquote(arguments); break;
    case TAKES_COMMAND_LIST: tidy_list(arguments); break;
    case TAKES_COMMAND:
    case TAKES_LINE:
    case TAKES_BLOCK:
    case TAKES_TEXT:
    case TAKES_OPTIONS:
    case TAKES_PATHS:
    case TAKES_PLACES:
    case TAKES_PROGRAM_ARGUMENTS:
    case TAKES_ENVIRONMENT: break;
    default: tidy_keywords(command, arguments);
  }
}

void drop_comment(const Command *command, char *arguments) {
  const ArgumentKind takes = command->takes;
  if (takes == TAKES_PATH || takes == TAKES_PATHS || takes == TAKES_OPTIONS ||
      takes == TAKES_PROGRAM_ARGUMENTS || takes == TAKES_ENVIRONMENT || takes == TAKES_COMMAND ||
      takes == TAKES_COMMAND_LIST || takes == TAKES_TEXT || takes == TAKES_LINE)
    return;
  for (char *at = arguments; *(at += span_unquoted(at, "#")); at++) {
    // A lambda's name has one too, as in {lambda()#1}.
    if (at > arguments && !isspace((unsigned char)at[-1])) continue;
    *at = '\0';
    return;
  }
}

void tidy_list_line(char *line) {
  static const char *const words[] = {"end", "silent"};
  line += skip_spaces(line) - line;
  for (size_t i = 0; i < COUNT_OF(words); i++)
    if (strncasecmp(line, words[i], strlen(words[i])) == 0 && !*skip_spaces(line + strlen(words[i])))
      memcpy(line, words[i], strlen(words[i]));
}
