#include "tui/screen/chooser.h"

#include "views/pane.h"

enum { MOST_ROWS = 12, MOST_DETAIL_ROWS = 6, MARGIN = 2, POINTER_WIDTH = 2 };

void chooser_reset(Chooser *chooser, size_t count) { chooser->cursor = (Cursor){.count = count}; }

void chooser_move(Chooser *chooser, int rows) {
  Cursor *cursor = &chooser->cursor;
  cursor->at = (uint64_t)CLAMP((int64_t)cursor->at + rows, 0, (int64_t)cursor->count - 1);
}

bool chooser_key(Chooser *chooser, Key key) {
  const int page = MAX(1, chooser->area.height);
  switch (key.code) {
    case NAMED_UP: chooser_move(chooser, -1); return true;
    case NAMED_DOWN: chooser_move(chooser, 1); return true;
    case NAMED_TAB: chooser_move(chooser, key.shift ? -1 : 1); return true;
    case NAMED_PAGE_UP: chooser_move(chooser, -page); return true;
    case NAMED_PAGE_DOWN: chooser_move(chooser, page); return true;
    default: return false;
  }
}

bool chooser_click(Chooser *chooser, int x, int y) {
  const uint64_t at = chooser->cursor.top + (uint64_t)(y - chooser->area.y);
  if (!rect_contains(chooser->area, x, y) || at >= chooser->cursor.count) return false;
  chooser->cursor.at = at;
  return true;
}

// Above the rows, so that they stay where they are as it comes and goes.
static void draw_detail(Canvas canvas, const char *detail) {
  const bool is_cut = canvas_paragraph(canvas, detail, PLAIN(ROLE_DIM)) > canvas.height;
  canvas_mark_cuts(canvas, canvas.height - 1, false, is_cut);
}

Canvas chooser_draw_box(Chooser *chooser, Canvas canvas, ChooserWords words) {
  Cursor *cursor = &chooser->cursor;
  const Canvas measure = {.width = canvas.width - 2 * MARGIN};
  const int wanted = cursor->count ? (int)MIN(cursor->count, MOST_ROWS)
                                   : canvas_paragraph(measure, words.absence, PLAIN(ROLE_DIM));
  const int rows = MIN(wanted, canvas.height - 2);
  chooser->area = (Rect){MARGIN, canvas.height - rows - 1, measure.width, rows};
  if (rows < 1) return (Canvas){0};
  const int wanted_above = words.detail ? canvas_paragraph(measure, words.detail, PLAIN(ROLE_DIM)) : 0;
  const int above = CLAMP(canvas.height - rows - 3, 0, MIN(wanted_above, MOST_DETAIL_ROWS));
  const int height = above + rows + 2;
  const Canvas box = canvas_part(canvas, (Rect){0, canvas.height - height, canvas.width, height});
  const Canvas inside = canvas_part(canvas, chooser->area);
  canvas_frame(box, ROLE_ACCENT);
  if (above) draw_detail(canvas_part(box, (Rect){MARGIN, 1, measure.width, above}), words.detail);
  const int x = canvas_printf(box, 1, 0, BOLD(ROLE_ACCENT), " %s ", words.title);
  if (!cursor->count) {
    canvas_paragraph(inside, words.absence, PLAIN(ROLE_DIM));
    return (Canvas){0};
  }
  AUTO_FREE char *note = xformat("%s of %s; %s ", with_commas(cursor->at + 1).text,
                                 with_commas(cursor->count).text, words.advice);
  canvas_left(box, x, 0, MIN(text_width(note), box.width - 1 - x), note, PLAIN(ROLE_DIM));
  cursor_fit(cursor, cursor->count, rows);
  return canvas_part(inside, (Rect){POINTER_WIDTH, 0, inside.width, rows});
}

void chooser_draw_choice(const Chooser *chooser, Canvas canvas) {
  if (!chooser->cursor.count) return;
  const Canvas inside = canvas_part(canvas, chooser->area);
  const int y = (int)(chooser->cursor.at - chooser->cursor.top);
  canvas_put(inside, 0, y, U'▶', BOLD(ROLE_GOOD));
  canvas_shade(inside, (Rect){0, y, inside.width, 1}, SHADE_CURSOR);
}
