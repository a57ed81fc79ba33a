#include "views/rows.h"

#include "views/pane.h"

static int row_width(const View *view, RowDrawer *draw_row, uint64_t row) {
  return draw_row(view, (Canvas){.width = FURTHEST_RIGHT}, 0, row);
}

static void reveal_match(const View *view, Cursor *cursor, RowDrawer *draw_row, int room) {
  AUTO_FREE const Canvas whole = canvas_create(row_width(view, draw_row, cursor->at) + 1, 1);
  draw_row(view, whole, 0, cursor->at);
  const int start = search_column(view, whole);
  if (start < 0) return;
  const int end = start + text_width(view->search);
  if (start <= cursor->left || end >= cursor->left + room) cursor->left = end < room ? 0 : start - room / 3;
}

bool rows_draw(View *view, PaneId pane, Canvas canvas, uint64_t count, RowDrawer *draw_row, Text *title) {
  Cursor *cursor = &view->cursors[pane];
  const bool has_cursor = !pane_of(pane)->scrolls_only;
  if (has_cursor)
    cursor_fit(cursor, count, canvas.height);
  else
    cursor_clamp(cursor, count, canvas.height);
  if (cursor->wants_match && count) reveal_match(view, cursor, draw_row, canvas.width);
  cursor->wants_match = false;

  const uint64_t end = MIN(count, cursor->top + (uint64_t)canvas.height);
  int widest = 0;
  for (uint64_t row = cursor->top; row < end; row++) widest = MAX(widest, row_width(view, draw_row, row));
  cursor_fit_sideways(cursor, widest, canvas.width, title);
  for (uint64_t row = cursor->top; row < end; row++) {
    const Canvas line = canvas_part(canvas, (Rect){0, (int)(row - cursor->top), canvas.width, 1});
    const int width = row_width(view, draw_row, row);
    draw_row(view, line, -cursor->left, row);
    search_highlight(view, line, 0, 0);
    canvas_mark_cuts(line, 0, cursor->left && width, width - cursor->left > line.width);
  }
  if (has_cursor) cursor_draw(view, pane, canvas, 0);
  return widest > canvas.width;
}
