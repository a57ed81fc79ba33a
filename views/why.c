// How a value came to be. It rises over the panes below the source, which its rows move.
#include "views/code.h"
#include "views/pane.h"
#include "views/rows.h"

enum { FEWEST_ROWS = 3, INDENT = 2 };

// NULL if the last answer was to another question.
static const Answer *history_of(const View *view) {
  const Answer *answer = view->snapshot->answer;
  return answer && answer->topic == TOPIC_HISTORY ? answer : NULL;
}

static size_t row_count(const View *view) { return history_of(view) ? history_of(view)->count : 0; }

static int draw_row(const View *view, Canvas line, int x, uint64_t at) {
  const AnswerRow *row = &history_of(view)->rows[at];
  if (row->is_warning) canvas_put(line, x, 0, U'✖', BOLD(ROLE_FAULT));
  x += INDENT * ((int)row->depth + 1);
  if (row->depth) canvas_put(line, x - INDENT, 0, U'└', PLAIN(ROLE_DIM));
  return canvas_text(line, x, 0, row->text, row->is_warning ? BOLD(ROLE_FAULT) : PLAIN(ROLE_TEXT));
}

static int height_for(View *view, int width) {
  (void)width;
  return MAX(FEWEST_ROWS, view->rows_below_code);
}

static void draw(View *view, Canvas canvas, Text *title) {
  if (!history_of(view))
    canvas_advice(canvas, "No value has been followed back.",
                  "%s follows a bad address or a NaN, and %s any register.", view_key(view, ACTION_WHY).text,
                  view_typed(view, "why $R4").text);
  rows_draw(view, PANE_WHY, canvas, row_count(view), draw_row, title);
}

static void follow_cursor(View *view) {
  const uint64_t at = view->cursors[PANE_WHY].at;
  if (at < row_count(view) && history_of(view)->rows[at].place.file)
    code_show_place(view, history_of(view)->rows[at].place);
}

static const char *row_text(const View *view, uint64_t at) {
  return at < row_count(view) ? history_of(view)->rows[at].text : "";
}

static void copy(const View *view, Text *text) {
  for (size_t at = 0; at < row_count(view); at++)
    text_printf(text, "%s%*s%s", at ? "\n" : "", INDENT * (int)history_of(view)->rows[at].depth, "",
                row_text(view, at));
}

static void follow_new_answer(View *view, const Snapshot *old) {
  if (view->snapshot->answer_serial != old->answer_serial) view->cursors[PANE_WHY] = (Cursor){0};
}

const Pane why_pane = {.draw = draw,
                       .height_for = height_for,
                       .cursor_moved = follow_cursor,
                       .snapshot_changed = follow_new_answer,
                       .row_text = row_text,
                       .copy = copy,
                       .shows_stop = true,
                       .hints = {ACTION_SEARCH, ACTION_COPY}};
