// A growing string, and small helpers for text.
#pragma once

#include "backend/base/memory.h"

// All zeros is an empty one. AUTO_FREE releases it.
typedef struct {
  char *data;
  size_t length, capacity;
} Text;

void text_append(Text *text, const char *bytes, size_t length);
void text_add(Text *text, const char *string);
void text_printf(Text *text, const char *format, ...) PRINTF_LIKE(2, 3);
void text_add_codepoint(Text *text, uint32_t codepoint);
// Adds `string` as valid UTF-8 with no control characters but newlines and tabs, safe for a terminal.
void text_add_printable(Text *text, const char *string);
void text_truncate(Text *text, size_t length);
const char *text_string(const Text *text);  // never NULL
char *text_take(Text *text);                // the caller frees it; `text` is left empty
void text_free(Text *text);

// Decodes one character and moves on. A byte that is not UTF-8 counts as Latin-1.
uint32_t utf8_next(const char **cursor);
// Whether a terminal may act on it rather than show it, which includes reordering the text around it.
bool is_control(uint32_t codepoint);

bool starts_with(const char *text, const char *prefix);
// Equality that takes NULL.
bool same_text(const char *a, const char *b);
const char *skip_spaces(const char *text);
char *trim(char *text);  // in place
// Like strcspn, but passes over what is in quotes or follows a backslash.
size_t span_unquoted(const char *text, const char *stops);
// Takes off one pair of quotes, in place, and returns `text`.
char *unquote(char *text);
// Cuts the next word off `*cursor`, in place. NULL at the end.
char *next_word(char **cursor);
// A whole decimal or 0x number, and nothing after it.
bool parse_number(const char *text, uint64_t *number);
const char *plural(uint64_t count);

// A short string returned by value, for use inside one expression.
typedef struct {
  char text[48];
} Label;
Label label_format(const char *format, ...) PRINTF_LIKE(1, 2);
Label with_commas(uint64_t count);
// "512 bytes", "14.7 MB"
Label size_label(uint64_t bytes);
