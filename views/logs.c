// The two panes of running text: the program's output, and the log of commands. They follow their ends until
// the user scrolls back.
#include "views/pane.h"
#include "views/rows.h"

static const Role roles[] = {
    [LINE_PLAIN] = ROLE_TEXT, [LINE_COMMAND] = ROLE_ACCENT, [LINE_ERROR] = ROLE_ERROR};

static int draw_line(const Scrollback *lines, Canvas line, int x, uint64_t row) {
  return canvas_text(line, x, 0, scrollback_line(lines, row), PLAIN(roles[scrollback_kind(lines, row)]));
}

static int draw_output_line(const View *view, Canvas line, int x, uint64_t row) {
  return draw_line(&view->output, line, x, row);
}

static int draw_log_line(const View *view, Canvas line, int x, uint64_t row) {
  return draw_line(&view->log, line, x, row);
}

static void follow_end(Cursor *cursor, size_t count, int rows, Text *title) {
  const size_t last_top = count - MIN(count, (size_t)rows);
  if (!cursor->has_left_end) cursor->top = count;
  // A match that is among the last lines keeps its place, or the next search would start from the top again.
  if (!cursor->has_left_end && cursor->at + (size_t)rows < count) cursor->at = count;
  cursor_clamp(cursor, count, rows);
  cursor->has_left_end = cursor->top < last_top;
  if (cursor->has_left_end) text_printf(title, "%s more below", with_commas(last_top - cursor->top).text);
}

static void explain_silence(const View *view, Canvas canvas) {
  const Snapshot *snapshot = view->snapshot;
  if (snapshot->is_core)
    canvas_advice(canvas, "A dump holds no output.", "Look in the log of the job that left it.");
  else if (snapshot->is_attached)
    canvas_advice(canvas, "An attached program keeps its own output.", "Look where it was started.");
  else if (snapshot->state == RUN_NOT_STARTED || snapshot->state == RUN_EXITED)
    canvas_advice(canvas, "The program has printed nothing.", "%s runs it.",
                  view_key(view, view_go(view, ACTION_RUN)).text);
  else
    canvas_advice(canvas, "The program has printed nothing yet.",
                  "A kernel's printf appears when the kernel ends.");
}

static void draw_output(View *view, Canvas canvas, Text *title) {
  const size_t count = scrollback_count(&view->output);
  if (!count) explain_silence(view, canvas);
  follow_end(&view->cursors[PANE_OUTPUT], count, canvas.height, title);
  rows_draw(view, PANE_OUTPUT, canvas, count, draw_output_line, title);
}

static void draw_log(View *view, Canvas canvas, Text *title) {
  const size_t count = scrollback_count(&view->log);
  if (!count)
    canvas_advice(canvas, "Commands and their results appear here.", "%s lists them.",
                  view_typed(view, "help").text);
  follow_end(&view->cursors[PANE_LOG], count, canvas.height, title);
  rows_draw(view, PANE_LOG, canvas, count, draw_log_line, title);
}

static void output_moved(View *view) { view->cursors[PANE_OUTPUT].has_left_end = true; }
static void log_moved(View *view) { view->cursors[PANE_LOG].has_left_end = true; }
static const char *output_text(const View *view, uint64_t row) { return scrollback_line(&view->output, row); }
static const char *log_text(const View *view, uint64_t row) { return scrollback_line(&view->log, row); }

const Pane output_pane = {.draw = draw_output,
                          .cursor_moved = output_moved,
                          .row_text = output_text,
                          .scrolls_only = true,
                          .hints = {ACTION_ASK_INPUT, ACTION_SEARCH}};
const Pane log_pane = {.draw = draw_log,
                       .cursor_moved = log_moved,
                       .row_text = log_text,
                       .scrolls_only = true,
                       .hints = {ACTION_SEARCH, ACTION_COPY}};
