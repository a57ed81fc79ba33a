#include "views/result_text.h"

#include "views/canvas.h"

void result_text_set(ResultText *result, const char *command, const char *text, const char *error) {
  result_text_deinit(result);
  *result = (ResultText){.command = xstrdup(command), .lines = {.keeps_all = true}};
  scrollback_print(&result->lines, LINE_PLAIN, text);
  if (!*error) return;
  scrollback_print(&result->lines, LINE_ERROR, error);
  scrollback_print(&result->lines, LINE_ERROR, "\n");
}

// The bytes that go on one row: up to the last space that fits, and at least one character.
static size_t line_length(const char *text, int width) {
  const char *end = text, *last_space = NULL;
  for (const char *next = text; *next; end = next) {
    if (*next == ' ') last_space = next;
    width -= character_width(utf8_next(&next));
    if (width < 0 && end > text) return (size_t)((last_space ? last_space : end) - text);
  }
  return (size_t)(end - text);
}

void result_text_wrap(ResultText *result, int width) {
  if (width == result->width) return;
  result->width = width;
  result->rows.count = 0;
  for (size_t line = 0; line < scrollback_count(&result->lines); line++) {
    const char *text = scrollback_line(&result->lines, line), *rest = text;
    do {
      // A line's own indent is no place to break it.
      const int indent = rest == text ? (int)strspn(text, " ") : RESULT_INDENT;
      const char *words = skip_spaces(rest), *end = words + line_length(words, width - indent);
      VEC_PUSH(result->rows,
               (ResultRow){.line = line, .start = (size_t)(rest - text), .length = (size_t)(end - rest)});
      rest = skip_spaces(end);
    } while (*rest);
  }
}

void result_text_deinit(ResultText *result) {
  free(result->command);
  scrollback_deinit(&result->lines);
  VEC_FREE(result->rows);
}
