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

static bool starts_cell(const char *text, size_t at) {
  return strnlen(text, at + 1) > at && starts_with(text + at - 2, "  ") && text[at] != ' ';
}

typedef VEC(const char *) WideLines;

static WideLines lines_wider_than(const Scrollback *lines, int width) {
  WideLines wide = {0};
  for (size_t line = 0; line < scrollback_count(lines); line++) {
    const char *text = scrollback_line(lines, line);
    if (text[line_length(text, width)]) VEC_PUSH(wide, text);
  }
  return wide;
}

static bool starts_column(const WideLines *wide, size_t at) {
  VEC_EACH (text, *wide)
    if (!starts_cell(*text, at)) return false;
  return true;
}

// A table that is too wide is broken before the same column in every line, or a short heading would stay
// above cells that have moved down. Gives the byte where that column starts, or 0 for any other text.
static size_t find_table_break(const Scrollback *lines, int width) {
  AUTO_FREE const WideLines wide = lines_wider_than(lines, width);
  if (wide.count < 2) return 0;
  for (int at = width; at > width / 2 && at > 2; at--)
    if (starts_column(&wide, (size_t)at)) return (size_t)at;
  return 0;
}

void result_text_wrap(ResultText *result, int width) {
  if (width == result->width) return;
  result->width = width;
  result->rows.count = 0;
  const size_t table_break = find_table_break(&result->lines, width);
  for (size_t line = 0; line < scrollback_count(&result->lines); line++) {
    const char *text = scrollback_line(&result->lines, line), *rest = text;
    do {
      // A line's own indent is no place to break it.
      const int indent = rest == text ? (int)strspn(text, " ") : RESULT_INDENT;
      const char *words = skip_spaces(rest), *end = words + line_length(words, width - indent);
      if (table_break && starts_cell(text, table_break) && words < text + table_break)
        end = MIN(end, text + table_break - 2);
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
