// The two panes of running text: the program's output, and the log of commands. They follow their ends until
// the user scrolls back.
#include "views/pane.h"

static void draw_lines(View *view, PaneId pane, const Scrollback *lines, Canvas canvas, Text *title) {
  Cursor *cursor = &view->cursors[pane];
  const size_t count = scrollback_count(lines), last_top = count - MIN(count, (size_t)canvas.height);
  if (!cursor->has_left_end) cursor->at = cursor->top = count;
  cursor_clamp(cursor, count, canvas.height);
  cursor->has_left_end = cursor->top < last_top;
  if (cursor->has_left_end) text_printf(title, "%s more below", with_commas(last_top - cursor->top).text);
  for (int y = 0; y < canvas.height && cursor->top + (size_t)y < count; y++) {
    const char *line = scrollback_line(lines, cursor->top + (size_t)y);
    const Role role = pane != PANE_LOG          ? ROLE_TEXT
                      : starts_with(line, ": ") ? ROLE_ACCENT
                      : starts_with(line, "! ") ? ROLE_ERROR
                                                : ROLE_TEXT;
    if (canvas_text(canvas, -cursor->left, y, line, PLAIN(role)) >= canvas.width &&
        text_width(line) - cursor->left > canvas.width)
      canvas_put(canvas, canvas.width - 1, y, U'…', PLAIN(ROLE_DIM));
    search_highlight(view, canvas, 0, y);
  }
}

static void draw_output(View *view, Canvas canvas, Text *title) {
  if (!scrollback_count(&view->output))
    canvas_message(canvas, view->snapshot->is_core       ? "A dump holds no output."
                           : view->snapshot->is_attached ? "An attached program keeps its own output."
                                                         : "The program has printed nothing yet.");
  draw_lines(view, PANE_OUTPUT, &view->output, canvas, title);
}

static void draw_log(View *view, Canvas canvas, Text *title) {
  if (!scrollback_count(&view->log)) canvas_message(canvas, "Commands and their results appear here.");
  draw_lines(view, PANE_LOG, &view->log, canvas, title);
}

static void output_moved(View *view) { view->cursors[PANE_OUTPUT].has_left_end = true; }
static void log_moved(View *view) { view->cursors[PANE_LOG].has_left_end = true; }
static const char *output_text(const View *view, uint64_t row) { return scrollback_line(&view->output, row); }
static const char *log_text(const View *view, uint64_t row) { return scrollback_line(&view->log, row); }

const Pane output_pane = {.name = "Output",
                          .draw = draw_output,
                          .cursor_moved = output_moved,
                          .row_text = output_text,
                          .scrolls_only = true,
                          .hints = {ACTION_ASK_INPUT, ACTION_SEARCH}};
const Pane log_pane = {.name = "Log",
                       .draw = draw_log,
                       .cursor_moved = log_moved,
                       .row_text = log_text,
                       .scrolls_only = true,
                       .hints = {ACTION_SEARCH}};
