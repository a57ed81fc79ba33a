// The two panes of running text: the program's output, and the log of commands. They follow their ends until
// the user scrolls back.
#include "views/pane.h"

static const Role roles[] = {
    [LINE_PLAIN] = ROLE_TEXT, [LINE_COMMAND] = ROLE_ACCENT, [LINE_ERROR] = ROLE_ERROR};

static void draw_lines(View *view, PaneId pane, const Scrollback *lines, Canvas canvas, Text *title) {
  Cursor *cursor = &view->cursors[pane];
  const size_t count = scrollback_count(lines), last_top = count - MIN(count, (size_t)canvas.height);
  if (!cursor->has_left_end) cursor->at = cursor->top = count;
  cursor_clamp(cursor, count, canvas.height);
  cursor->has_left_end = cursor->top < last_top;
  if (cursor->has_left_end) text_printf(title, "%s more below", with_commas(last_top - cursor->top).text);
  int widest = 0;
  for (size_t at = cursor->top; at < MIN(count, cursor->top + (size_t)canvas.height); at++)
    widest = MAX(widest, text_width(scrollback_line(lines, at)));
  cursor_fit_sideways(cursor, widest, canvas.width, title);
  for (int y = 0; y < canvas.height && cursor->top + (size_t)y < count; y++) {
    const char *line = scrollback_line(lines, cursor->top + (size_t)y);
    const Role role = roles[scrollback_kind(lines, cursor->top + (size_t)y)];
    canvas_text(canvas, -cursor->left, y, line, PLAIN(role));
    canvas_mark_cuts(canvas, y, cursor->left && *line, text_width(line) - cursor->left > canvas.width);
    search_highlight(view, canvas, 0, y);
  }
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
  if (!scrollback_count(&view->output)) explain_silence(view, canvas);
  draw_lines(view, PANE_OUTPUT, &view->output, canvas, title);
}

static void draw_log(View *view, Canvas canvas, Text *title) {
  if (!scrollback_count(&view->log))
    canvas_advice(canvas, "Commands and their results appear here.", "%s lists them.",
                  view_typed(view, "help").text);
  draw_lines(view, PANE_LOG, &view->log, canvas, title);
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
