// The last long result of a typed command. It rises over the other panes, as far as its text needs.
#include "views/pane.h"
#include "views/rows.h"

enum { ROWS_WHEN_EMPTY = 3 };

static int draw_row(const View *view, Canvas line, int x, uint64_t at) {
  const ResultText *result = &view->result;
  const ResultRow *row = &result->rows.items[at];
  AUTO_FREE char *text = xstrndup(scrollback_line(&result->lines, row->line) + row->start, row->length);
  if (row->start) x = canvas_put(line, x + RESULT_INDENT - 2, 0, U'…', PLAIN(ROLE_DIM)) + 1;
  const bool is_error = scrollback_kind(&result->lines, row->line) == LINE_ERROR;
  return canvas_text(line, x, 0, text, PLAIN(is_error ? ROLE_ERROR : ROLE_TEXT));
}

static int height_for(View *view, int width) {
  result_text_wrap(&view->result, width);
  return view->result.command ? (int)MIN(view->result.rows.count, INT16_MAX) : ROWS_WHEN_EMPTY;
}

static void draw(View *view, Canvas canvas, Text *title) {
  if (view->result.command)
    title_add(title, "%s", view->result.command);
  else
    canvas_advice(canvas, "A command's result appears here if it is longer than a line.",
                  "%s lists the commands.", view_typed(view, "help").text);
  result_text_wrap(&view->result, canvas.width);
  rows_draw(view, PANE_RESULT, canvas, view->result.rows.count, draw_row, title);
}

// A line's first row stands for all of it, so that a match is found wherever the line is broken.
static const char *row_text(const View *view, uint64_t at) {
  const ResultText *result = &view->result;
  if (at >= result->rows.count || result->rows.items[at].start) return "";
  return scrollback_line(&result->lines, result->rows.items[at].line);
}

static void copy(const View *view, Text *text) {
  for (size_t at = 0; at < scrollback_count(&view->result.lines); at++)
    text_printf(text, "%s%s", at ? "\n" : "", scrollback_line(&view->result.lines, at));
}

const Pane result_pane = {.draw = draw,
                          .height_for = height_for,
                          .row_text = row_text,
                          .copy = copy,
                          .scrolls_only = true,
                          .hints = {ACTION_SEARCH, ACTION_COPY}};
