// The last answer: why it faulted or hangs, stacks, or banks. A row that stands for a thread moves the focus.
#include "views/pane.h"

enum { MARGIN = 2, DETAIL_MARGIN = 4 };

static const Answer *answer_of(const View *view) { return view->snapshot->answer; }

static int row_height(const AnswerRow *row, int width) {
  return MAX(1, canvas_paragraph((Canvas){.width = width - (row->is_detail ? DETAIL_MARGIN : MARGIN)},
                                 row->text, PLAIN(ROLE_TEXT)));
}

// Of the cursor's row, how many lines the pane has no room for.
static int overhang(const Cursor *cursor, const Answer *answer) {
  return MAX(0, row_height(&answer->rows[cursor->at], cursor->width) - cursor->height);
}

// Rows wrap, so scrolling is by whole rows, as many as it takes to show the cursor's. One that is taller than
// the pane scrolls by lines, and `left` counts those that have gone.
static void fit(Cursor *cursor, const Answer *answer) {
  cursor->count = answer->count;
  cursor->at = MIN(cursor->at, answer->count - 1);
  cursor->top = MIN(cursor->top, cursor->at);
  int height = 0;
  for (uint64_t at = cursor->at + 1; at-- > cursor->top;) {
    height += row_height(&answer->rows[at], cursor->width);
    if (height > cursor->height && at < cursor->at) cursor->top = at + 1;
  }
  cursor->left = CLAMP(cursor->left, 0, overhang(cursor, answer));
}

static Style row_style(const Answer *answer, uint64_t at) {
  const AnswerRow *row = &answer->rows[at];
  if (!at && answer->kind == TROUBLE_FAULT) return BOLD(ROLE_FAULT);
  if (row->is_warning) return BOLD(ROLE_TEXT);
  return PLAIN(row->has_thread || row->is_detail || !at ? ROLE_TEXT : ROLE_DIM);
}

static void draw(View *view, Canvas canvas, Text *title) {
  Cursor *cursor = &view->cursors[PANE_EXPLAIN];
  const Answer *answer = answer_of(view);
  if (!answer || !answer->count) {
    cursor->count = 0;
    canvas_advice(canvas, "Nothing has been asked yet.",
                  "%s says why the GPU has faulted or hangs; %s shows the warp's next memory access.",
                  view_key(view, ACTION_EXPLAIN).text, view_key(view, ACTION_ACCESS).text);
    return;
  }
  text_add(title, answer->title);
  fit(cursor, answer);
  int y = -cursor->left;
  uint64_t at = cursor->top;
  for (; at < answer->count && y < canvas.height; at++) {
    const AnswerRow *row = &answer->rows[at];
    const int x = row->is_detail ? DETAIL_MARGIN : MARGIN, height = row_height(row, canvas.width);
    if (row->has_thread && view->has_focus && thread_id_equal(row->thread, view->focus))
      canvas_put(canvas, x - MARGIN, y, U'▶', BOLD(ROLE_GOOD));
    canvas_paragraph_at(canvas_part(canvas, (Rect){x, 0, canvas.width - x, canvas.height}), y, row->text,
                        row_style(answer, at));
    if (at == cursor->at && view->active == PANE_EXPLAIN)
      canvas_shade(canvas, (Rect){0, MAX(y, 0), canvas.width, height}, SHADE_CURSOR);
    y += height;
  }
  cursor->cuts =
      (Cuts){.above = cursor->top || cursor->left, .below = y > canvas.height || at < answer->count};
  for (y = 0; y < canvas.height; y++) search_highlight(view, canvas, 0, y);
}

static void follow_cursor(View *view) {
  const Cursor *cursor = &view->cursors[PANE_EXPLAIN];
  if (cursor->at < cursor->count && answer_of(view) && cursor->at < answer_of(view)->count &&
      answer_of(view)->rows[cursor->at].has_thread)
    view_move_focus(view, answer_of(view)->rows[cursor->at].thread);
}

static bool act(View *view, Action action) {
  Cursor *cursor = &view->cursors[PANE_EXPLAIN];
  const Answer *answer = answer_of(view);
  if (!answer || cursor->at >= answer->count) return false;
  if (action == ACTION_SELECT) {
    follow_cursor(view);
  } else if (action == ACTION_DOWN && cursor->left < overhang(cursor, answer)) {
    cursor->left++;
  } else if (action == ACTION_UP && cursor->left) {
    cursor->left--;
  } else {
    const bool stays = action == ACTION_DOWN && cursor->at + 1 == answer->count;
    if (!stays) cursor->left = 0;
    return action == ACTION_LEFT || action == ACTION_RIGHT;
  }
  return true;
}

static void click(View *view, int x, int y) {
  Cursor *cursor = &view->cursors[PANE_EXPLAIN];
  (void)x;
  for (uint64_t at = cursor->top; answer_of(view) && at < answer_of(view)->count && y >= 0; at++) {
    cursor->at = at;
    y -= row_height(&answer_of(view)->rows[at], cursor->width);
  }
  follow_cursor(view);
}

static void copy(const View *view, Text *text) {
  const Answer *answer = answer_of(view);
  for (size_t at = 0; answer && at < answer->count; at++)
    text_printf(text, "%s%s%s", at ? "\n" : "", answer->rows[at].is_detail ? "  " : "",
                answer->rows[at].text);
}

static const char *row_text(const View *view, uint64_t row) {
  const Answer *answer = answer_of(view);
  return answer && row < answer->count ? answer->rows[row].text : "";
}

static void follow_new_answer(View *view, const Snapshot *old) {
  const Snapshot *now = view->snapshot;
  if (now->answer_serial != old->answer_serial || now->stop_serial != old->stop_serial)
    view->cursors[PANE_EXPLAIN].at = 0;
}

const Pane explain_pane = {.draw = draw,
                           .act = act,
                           .click = click,
                           .cursor_moved = follow_cursor,
                           .copy = copy,
                           .row_text = row_text,
                           .snapshot_changed = follow_new_answer,
                           .shows_stop = true,
                           .hints = {ACTION_EXPLAIN, ACTION_COPY, ACTION_ACCESS}};
