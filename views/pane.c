#include "views/pane.h"

#include <ctype.h>

enum { SIDEWAYS_STEP = 8 };

const Pane *pane_of(PaneId id) {
  static const Pane *const panes[PANE_COUNT] = {
#define OPERATIONS(id, name, scope, operations, ...) [PANE_##id] = &operations,
      PANES(OPERATIONS)
#undef OPERATIONS
  };
  return panes[id];
}

void panes_take_snapshot(View *view, const Snapshot *snapshot, bool is_current) {
  const Snapshot *old = view_swap_snapshot(view, snapshot, is_current);
  for (PaneId id = 0; id < PANE_COUNT; id++)
    if (pane_of(id)->snapshot_changed) pane_of(id)->snapshot_changed(view, old);
  arena_release(old->arena);
}

void pane_draw(View *view, PaneId id, Canvas canvas, Text *title) {
  Cursor *cursor = &view->cursors[id];
  cursor->width = canvas.width;
  cursor->height = canvas.height;
  cursor->shown = 0;
  cursor->cuts = (Cuts){0};
  pane_of(id)->draw(view, canvas, title);
  if (pane_of(id)->shows_stop && view->snapshot->state == RUN_RUNNING) canvas_fade(canvas);
}

static uint64_t last_row(uint64_t count) { return count ? count - 1 : 0; }

static uint64_t moved_by(uint64_t from, int64_t rows, uint64_t count) {
  if (rows < 0) return from - MIN(from, (uint64_t)-rows);
  return MIN(from + (uint64_t)rows, last_row(count));
}

static void move(View *view, PaneId id, int64_t rows) {
  const Pane *pane = pane_of(id);
  Cursor *cursor = &view->cursors[id];
  if (pane->scrolls_only)
    cursor->at = cursor->top = moved_by(cursor->top, rows, cursor->count);
  else
    cursor->at = moved_by(cursor->at, rows, cursor->count);
  if (pane->cursor_moved) pane->cursor_moved(view);
}

// As in most editors, a search ignores case unless it has a capital.
static bool ignores_case(const char *search) {
  while (*search && !isupper((unsigned char)*search)) search++;
  return !*search;
}

const char *search_find(const View *view, const char *text) {
  if (!view->search) return NULL;
  return ignores_case(view->search) ? strcasestr(text, view->search) : strstr(text, view->search);
}

static void search(View *view, PaneId id, bool forwards) {
  const Pane *pane = pane_of(id);
  Cursor *cursor = &view->cursors[id];
  if (!pane->row_text || !view->search) {
    view_say(view, view->search ? "This pane cannot be searched." : "Nothing has been searched for yet.");
    return;
  }
  for (uint64_t step = 1; step <= cursor->count; step++) {
    const uint64_t row = (cursor->at + (forwards ? step : cursor->count - step)) % cursor->count;
    if (!search_find(view, pane->row_text(view, row))) continue;
    cursor->wants_match = true;
    cursor_jump(cursor, row);
    if (pane->cursor_moved) pane->cursor_moved(view);
    return;
  }
  view_say(view, "\"%s\" is not in this pane.", view->search);
}

// The column after the match that starts at `x`, or `x` if none does.
static int match_end(const char *wanted, Canvas canvas, int x, int y, bool folds) {
  int end = x;
  while (*wanted) {
    if (end >= canvas.width) return x;
    const uint32_t seen = canvas_cell(canvas, end, y)->character;
    const uint32_t compared = folds && seen < 0x80 ? (uint32_t)tolower((int)seen) : seen;
    if (utf8_next(&wanted) != compared) return x;
    end += MAX(1, character_width(seen));
  }
  return MIN(end, canvas.width);
}

int search_column(const View *view, Canvas canvas) {
  for (int x = 0; view->search && x < canvas.width; x++)
    if (match_end(view->search, canvas, x, 0, ignores_case(view->search)) > x) return x;
  return -1;
}

void search_highlight(const View *view, Canvas canvas, int x, int y) {
  if (!view->search || y < 0 || y >= canvas.height) return;
  const bool folds = ignores_case(view->search);
  for (; x < canvas.width; x++) {
    const int end = match_end(view->search, canvas, x, y, folds);
    for (int at = x; at < end; at++)
      canvas_cell(canvas, at, y)->style = (Style){.role = ROLE_WARNING, .reverse = true};
  }
}

void pane_act(View *view, PaneId id, Action action) {
  const Pane *pane = pane_of(id);
  Cursor *cursor = &view->cursors[id];
  const int page = MAX(1, cursor->height - 2);
  if (pane->act && pane->act(view, action)) return;
  switch (action) {
    case ACTION_UP: move(view, id, -1); break;
    case ACTION_DOWN: move(view, id, 1); break;
    case ACTION_PAGE_UP: move(view, id, -page); break;
    case ACTION_PAGE_DOWN: move(view, id, page); break;
    case ACTION_TOP: move(view, id, -(int64_t)cursor->count); break;
    case ACTION_BOTTOM: move(view, id, (int64_t)cursor->count); break;
    case ACTION_LEFT: cursor->left = MAX(0, cursor->left - SIDEWAYS_STEP); break;
    case ACTION_RIGHT: cursor->left = MIN(FURTHEST_RIGHT, cursor->left + SIDEWAYS_STEP); break;
    case ACTION_SEARCH_NEXT:
    case ACTION_SEARCH_PREVIOUS: search(view, id, action == ACTION_SEARCH_NEXT); break;
    default: view_say(view, "That does nothing in the %s pane.", pane_name(id));
  }
}

void pane_click(View *view, PaneId id, int x, int y) {
  const Pane *pane = pane_of(id);
  const Cursor *cursor = &view->cursors[id];
  if (pane->click)
    pane->click(view, x, y);
  else if (!pane->scrolls_only)
    move(view, id, (int64_t)(cursor->top - cursor->at) + y);
}

void pane_scroll(View *view, PaneId id, int rows) {
  const Pane *pane = pane_of(id);
  Cursor *cursor = &view->cursors[id];
  if (pane->act && pane->act(view, rows < 0 ? ACTION_UP : ACTION_DOWN)) return;
  if (!pane->scrolls_only) cursor->top = moved_by(cursor->top, rows, cursor->count);
  move(view, id, rows);
}

void pane_copy(const View *view, PaneId id, Text *text) {
  const Pane *pane = pane_of(id);
  const Cursor *cursor = &view->cursors[id];
  if (pane->copy) {
    pane->copy(view, text);
  } else if (pane->row_text && pane->scrolls_only) {
    const uint64_t end = MIN(cursor->count, cursor->top + (uint64_t)cursor->height);
    for (uint64_t row = cursor->top; row < end; row++)
      text_printf(text, "%s%s", row > cursor->top ? "\n" : "", pane->row_text(view, row));
  } else if (pane->row_text && cursor->at < cursor->count) {
    text_add(text, skip_spaces(pane->row_text(view, cursor->at)));
  }
}

void title_add(Text *title, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  AUTO_FREE char *part = xvformat(format, arguments);
  va_end(arguments);
  if (title->length) text_add(title, "\t");
  text_add(title, part);
}

void cursor_fit_sideways(Cursor *cursor, int widest, int room, Text *title) {
  cursor->left = CLAMP(cursor->left, 0, widest - room);
  if (cursor->left) title_add(title, "from column %d", cursor->left + 1);
}

void cursor_clamp(Cursor *cursor, uint64_t count, int rows) {
  const uint64_t shown = (uint64_t)MAX(rows, 1), margin = shown / 5;
  if (cursor->wants_centre &&
      (cursor->at < cursor->top + margin || cursor->at + margin >= cursor->top + shown))
    cursor->top = cursor->at - MIN(cursor->at, shown / 2);
  cursor->wants_centre = false;
  cursor->count = count;
  cursor->shown = shown;
  cursor->at = MIN(cursor->at, last_row(count));
  cursor->top = MIN(cursor->top, count - MIN(count, shown));
}

void cursor_fit(Cursor *cursor, uint64_t count, int rows) {
  const uint64_t shown = (uint64_t)MAX(rows, 1);
  cursor_clamp(cursor, count, rows);
  cursor->top = CLAMP(cursor->top, cursor->at - MIN(cursor->at, shown - 1), cursor->at);
}

void cursor_jump(Cursor *cursor, uint64_t row) {
  cursor->at = row;
  cursor->wants_centre = true;
}

void cursor_draw(const View *view, PaneId id, Canvas canvas, int first_y) {
  const Cursor *cursor = &view->cursors[id];
  if (view->active == id && cursor->count)
    canvas_shade(canvas, (Rect){0, first_y + (int)(cursor->at - cursor->top), canvas.width, 1}, SHADE_CURSOR);
}
