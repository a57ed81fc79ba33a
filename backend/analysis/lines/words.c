#include "backend/analysis/lines/words.h"

#include <ctype.h>

#include "backend/values/expression.h"

bool word_is(const Word *word, const char *choices) {
  while (*choices) {
    const size_t length = strcspn(choices, " ");
    if (length == word->length && memcmp(choices, word->start, length) == 0) return true;
    choices = skip_spaces(choices + length);
  }
  return false;
}

static bool is_name_part(char c) { return expression_is_name_part(c) || (unsigned char)c >= 0x80; }

static size_t name_length(const char *text) {
  const char *end = text;
  while (is_name_part(*end) || starts_with(end, "::")) end += *end == ':' ? 2 : 1;
  return (size_t)(end - text);
}

static size_t number_length(const char *text) {
  size_t length = 1;
  while (is_name_part(text[length]) || text[length] == '.' || text[length] == '\'') length++;
  return length;
}

static size_t quoted_length(const char *text) {
  size_t length = 1;
  while (text[length] && text[length] != *text) length += text[length] == '\\' && text[length + 1] ? 2 : 1;
  return length + (text[length] != '\0');
}

static size_t sign_length(const char *text) {
  if (starts_with(text, "<<=") || starts_with(text, ">>=")) return 3;
  const Word pair = {.start = text, .length = 2};
  return word_is(&pair, "-> ++ -- && || << >> <= >= == != += -= *= /= %= &= |= ^=") ? 2 : 1;
}

static Word word_at(const char *text, uint32_t line) {
  Word word = {.kind = WORD_LITERAL, .start = text, .line = line};
  if (isdigit((unsigned char)*text)) {
    word.length = number_length(text);
  } else if (*text == '"' || *text == '\'') {
    word.length = quoted_length(text);
  } else if (name_length(text)) {
    word.kind = WORD_NAME;
    word.length = name_length(text);
  } else {
    word.kind = WORD_SIGN;
    word.length = sign_length(text);
  }
  return word;
}

// Returns whether a comment is open at the line's end.
static bool add_line(Words *words, const char *text, uint32_t line, bool is_in_comment) {
  while (*text) {
    if (is_in_comment) {
      const char *end = strstr(text, "*/");
      if (!end) break;
      text = end + strlen("*/");
      is_in_comment = false;
    } else if (starts_with(text, "/*")) {
      text += strlen("/*");
      is_in_comment = true;
    } else if (starts_with(text, "//") || *text == '#') {
      break;
    } else if (isspace((unsigned char)*text)) {
      text++;
    } else {
      const Word word = word_at(text, line);
      VEC_PUSH(*words, word);
      text += word.length;
    }
  }
  return is_in_comment;
}

Words words_in(const SourceText *source, uint32_t first_line, uint32_t last_line) {
  Words words = {0};
  bool is_in_comment = false;
  for (uint32_t line = MAX(first_line, 1); line <= MIN(last_line, source->count); line++)
    is_in_comment = add_line(&words, source->lines[line - 1], line, is_in_comment);
  return words;
}
