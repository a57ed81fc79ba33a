#include "backend/base/text.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

void text_append(Text *text, const char *bytes, size_t length) {
  if (text->length + length >= text->capacity) {
    text->capacity = 2 * (text->length + length) + 32;
    text->data = xreallocarray(text->data, text->capacity, 1);
  }
  memcpy(text->data + text->length, bytes, length);
  text->length += length;
  text->data[text->length] = '\0';
}

void text_add(Text *text, const char *string) { text_append(text, string, strlen(string)); }

void text_printf(Text *text, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  AUTO_FREE char *piece = xvformat(format, arguments);
  va_end(arguments);
  text_add(text, piece);
}

void text_add_codepoint(Text *text, uint32_t codepoint) {
  static const uint32_t leads[] = {0, 0xc0, 0xe0, 0xf0};
  const unsigned extra = codepoint < 0x80 ? 0 : codepoint < 0x800 ? 1 : codepoint < 0x10000 ? 2 : 3;
  char bytes[4] = {(char)(leads[extra] | codepoint >> (6 * extra))};
  for (unsigned i = 1; i <= extra; i++) bytes[i] = (char)(0x80 | (codepoint >> (6 * (extra - i)) & 0x3f));
  text_append(text, bytes, extra + 1);
}

bool is_control(uint32_t codepoint) {
  return codepoint < 0x20 || (codepoint >= 0x7f && codepoint < 0xa0) ||
         (codepoint >= 0x2028 && codepoint <= 0x202e) || (codepoint >= 0x2066 && codepoint <= 0x2069);
}

void text_add_printable(Text *text, const char *string) {
  while (*string) {
    const uint32_t codepoint = utf8_next(&string);
    text_add_codepoint(text,
                       is_control(codepoint) && codepoint != '\n' && codepoint != '\t' ? '?' : codepoint);
  }
}

void text_truncate(Text *text, size_t length) {
  if (length < text->length) text->data[text->length = length] = '\0';
}

const char *text_string(const Text *text) { return text->data ? text->data : ""; }

char *text_take(Text *text) {
  char *string = text->data ? text->data : xstrdup("");
  *text = (Text){0};
  return string;
}

void text_free(Text *text) {
  free(text->data);
  *text = (Text){0};
}

uint32_t utf8_next(const char **cursor) {
  static const uint32_t smallest[] = {0, 0x80, 0x800, 0x10000};
  const uint8_t *bytes = (const uint8_t *)(*cursor)++;
  if (bytes[0] < 0xc2 || bytes[0] > 0xf4) return bytes[0];
  const unsigned extra = bytes[0] < 0xe0 ? 1 : bytes[0] < 0xf0 ? 2 : 3;
  uint32_t codepoint = bytes[0] & (0x3fU >> extra);
  for (unsigned i = 1; i <= extra; i++) {
    if ((bytes[i] & 0xc0) != 0x80) return bytes[0];
    codepoint = codepoint << 6 | (bytes[i] & 0x3fU);
  }
  if (codepoint < smallest[extra] || codepoint > 0x10ffff || codepoint >> 11 == 0x1b) return bytes[0];
  *cursor += extra;
  return codepoint;
}

bool starts_with(const char *text, const char *prefix) { return strncmp(text, prefix, strlen(prefix)) == 0; }

bool same_text(const char *a, const char *b) { return a == b || (a && b && strcmp(a, b) == 0); }

const char *skip_spaces(const char *text) {
  while (isspace((unsigned char)*text)) text++;
  return text;
}

char *trim(char *text) {
  text += skip_spaces(text) - text;
  size_t length = strlen(text);
  while (length && isspace((unsigned char)text[length - 1])) length--;
  text[length] = '\0';
  return text;
}

size_t span_unquoted(const char *text, const char *stops) {
  const char *at = text;
  for (char quote = '\0'; *at && (quote || !strchr(stops, *at)); at++) {
    if (*at == '\\' && at[1])
      at++;
    else if (*at == quote || (!quote && (*at == '"' || *at == '\'')))
      quote = (char)(quote ? '\0' : *at);
  }
  return (size_t)(at - text);
}

char *unquote(char *text) {
  const size_t length = strlen(text);
  if (length < 2 || (*text != '"' && *text != '\'') || text[length - 1] != *text) return text;
  memmove(text, text + 1, length - 2);
  text[length - 2] = '\0';
  return text;
}

char *next_word(char **cursor) {
  char *word = *cursor + (skip_spaces(*cursor) - *cursor), *end = word;
  while (*end && !isspace((unsigned char)*end)) end++;
  *cursor = *end ? end + 1 : end;
  *end = '\0';
  return *word ? word : NULL;
}

bool parse_number(const char *text, uint64_t *number) {
  if (!isdigit((unsigned char)*text)) return false;
  char *end;
  errno = 0;
  *number = strtoull(text, &end, starts_with(text, "0x") ? 16 : 10);
  return !errno && !*end;
}

const char *plural(uint64_t count) { return count == 1 ? "" : "s"; }

Label label_format(const char *format, ...) {
  Label label;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(label.text, sizeof label.text, format, arguments);
  va_end(arguments);
  return label;
}

Label with_commas(uint64_t count) {
  if (count < 1000) return label_format("%" PRIu64, count);
  return label_format("%s,%03" PRIu64, with_commas(count / 1000).text, count % 1000);
}

Label size_label(uint64_t bytes) {
  static const char *const units[] = {"kB", "MB", "GB", "TB", "PB", "EB"};
  if (bytes < 1024) return label_format("%" PRIu64 " byte%s", bytes, plural(bytes));
  size_t unit = 0;
  for (; bytes >= 1 << 20; bytes >>= 10) unit++;
  return label_format("%.1f %s", (double)bytes / 1024, units[unit]);
}
