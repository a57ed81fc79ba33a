#include "backend/values/source/words.h"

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
  bool is_in_comment = false, is_in_directive = false;
  for (uint32_t line = MAX(first_line, 1); line <= MIN(last_line, source->count); line++) {
    const char *text = source->lines[line - 1];
    if (!is_in_directive) is_in_comment = add_line(&words, text, line, is_in_comment);
    is_in_directive = (is_in_directive || *skip_spaces(text) == '#') && line_goes_on(text);
  }
  return words;
}

Words words_of(const char *text) {
  Words words = {0};
  add_line(&words, text, 0, false);
  return words;
}

bool line_goes_on(const char *line) { return *line && line[strlen(line) - 1] == '\\'; }

const Word *words_at(const Words *words, size_t at) {
  static const Word none = {.kind = WORD_SIGN, .start = "", .length = SIZE_MAX};
  return at < words->count ? &words->items[at] : &none;
}

bool word_spells(const Word *word, const char *name) {
  return word->length == strlen(name) && memcmp(word->start, name, word->length) == 0;
}

size_t words_closing(const Words *words, size_t opening) {
  size_t depth = 0;
  for (size_t at = opening; at < words->count; at++) {
    depth += word_is(&words->items[at], "( [ {");
    if (word_is(&words->items[at], ") ] }") && --depth == 0) return at;
  }
  return words->count;
}

size_t words_closing_angle(const Words *words, size_t opening) {
  int depth = 0;
  for (size_t at = opening; at < words->count && !word_is(&words->items[at], "; { ) ] }"); at++) {
    const Word *word = &words->items[at];
    if (word_is(word, "( [")) at = words_closing(words, at);
    depth += word_is(word, "<");
    if (word_is(word, "> >>")) depth -= (int)word->length;
    if (depth <= 0) return at;
  }
  return words->count;
}

size_t words_find(const Words *words, WordRange range, const char *choices) {
  for (size_t at = range.first; at < range.end; at++) {
    if (word_is(&words->items[at], choices)) return at;
    if (word_is(&words->items[at], "( [ {")) at = words_closing(words, at);
  }
  return range.end;
}

WordRanges words_split_declarations(const Words *words, WordRange list) {
  WordRanges parts = {0};
  size_t first = list.first;
  for (size_t at = first; at < list.end; at++) {
    at = words_find(words, (WordRange){at, list.end}, ", <");
    if (at < list.end && word_is(&words->items[at], "<")) {
      const size_t closing = words_closing_angle(words, at);
      if (closing < list.end) at = closing;
    } else if (at < list.end) {
      VEC_PUSH(parts, (WordRange){first, at});
      first = at + 1;
    }
  }
  if (first < list.end) VEC_PUSH(parts, (WordRange){first, list.end});
  return parts;
}
