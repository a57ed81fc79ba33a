// The latest launches, the newest last. Moving the cursor shows the line that each came from.
#include "backend/symbols/demangle.h"
#include "views/pane.h"
#include "views/rows.h"

enum { GAP = 2, WIDEST_ORIGIN = 28, SHORTEST_NAME = 16 };

static const LaunchTable *table_of(const View *view) {
  const Snapshot *snapshot = view->snapshot;
  return snapshot->state == RUN_STOPPED && snapshot->detail ? snapshot->detail->launches : NULL;
}

static int origin_width(const LaunchTable *table) {
  int widest = 0;
  for (size_t at = 0; at < table->count; at++) widest = MAX(widest, text_width(table->rows[at].origin));
  return MIN(widest, WIDEST_ORIGIN);
}

static const char *remark_on(const LaunchRow *row) {
  if (row->kind == LAUNCH_CAPTURED) return "  into a graph";
  if (row->site == SITE_BACKWARD || row->site == SITE_BEFORE_BACKWARD) return "  backward";
  if (row->site == SITE_BEFORE) return "  later, by another thread";
  return row->site == SITE_COMPILED ? "  compiled" : "";
}

static int draw_launch(const View *view, Canvas line, int x, uint64_t number) {
  const LaunchTable *table = table_of(view);
  const LaunchRow *row = &table->rows[number];
  const Cursor *cursor = &view->cursors[PANE_LAUNCHES];
  if (row->fits_focus) canvas_put(line, x, 0, U'▶', BOLD(ROLE_GOOD));
  const int width = origin_width(table);
  canvas_right(line, x + GAP, 0, MIN(width, text_width(row->origin)), row->origin, PLAIN(ROLE_TEXT));
  x += GAP + width + GAP;
  if (row->kind == LAUNCH_OF_GRAPH) return canvas_text(line, x, 0, "a graph", PLAIN(ROLE_DIM));

  // A name leaves room for the sizes, until the user scrolls sideways to read all of it.
  AUTO_FREE char *sizes = xformat(" <<<%s, %s>>>%s", dim3_size_label(row->grid_dim).text,
                                  dim3_size_label(row->block_dim).text, remark_on(row));
  const size_t room =
      cursor->left ? SIZE_MAX : (size_t)MAX(cursor->width - x - text_width(sizes), SHORTEST_NAME);
  AUTO_FREE char *name = name_fold(row->function ? row->function : "??", room);
  x = canvas_text(line, x, 0, name, (Style){.role = ROLE_TYPE, .bold = row->fits_focus});
  return canvas_text(line, x, 0, sizes, PLAIN(ROLE_DIM));
}

// The one in focus, or else the newest.
static size_t first_row_to_see(const LaunchTable *table) {
  for (size_t at = table->count; at--;)
    if (table->rows[at].fits_focus) return at;
  return table->count - 1;
}

static void draw(View *view, Canvas canvas, Text *title) {
  Cursor *cursor = &view->cursors[PANE_LAUNCHES];
  const LaunchTable *table = table_of(view);
  view->request.wants_launches = true;
  cursor->count = 0;
  if (!table || !table->count) {
    const char *problem = table && table->problem ? table->problem : "Nothing has been launched.";
    if (view->snapshot->state != RUN_STOPPED) problem = "The latest launches are listed here at a stop.";
    if (table || view->snapshot->state != RUN_STOPPED) canvas_message(canvas, problem);
    return;
  }
  text_printf(title, "%s%zu", table->earlier ? "the last " : "", table->count);
  if (view->launches_stop_serial != view->snapshot->stop_serial) {
    cursor_fit(cursor, table->count, canvas.height);
    cursor_jump(cursor, first_row_to_see(table));
  }
  view->launches_stop_serial = view->snapshot->stop_serial;
  rows_draw(view, PANE_LAUNCHES, canvas, table->count, draw_launch, title);
}

static void show_line(View *view) {
  const LaunchTable *table = table_of(view);
  const uint64_t at = view->cursors[PANE_LAUNCHES].at;
  if (table && at < table->count && table->rows[at].place.file)
    view_command(view, "list \"%s:%u\"", table->rows[at].place.file, table->rows[at].place.line);
}

static bool act(View *view, Action action) {
  if (action == ACTION_SELECT) show_line(view);
  return action == ACTION_SELECT;
}

// It lasts until the next call.
static const char *row_text(const View *view, uint64_t at) {
  static Text text;
  const LaunchTable *table = table_of(view);
  if (!table || at >= table->count) return "";
  const LaunchRow *row = &table->rows[at];
  text_truncate(&text, 0);
  text_printf(&text, "%s  %s", row->origin, row->function ? row->function : "");
  return text.data;
}

const Pane launches_pane = {.draw = draw,
                            .act = act,
                            .cursor_moved = show_line,
                            .row_text = row_text,
                            .shows_stop = true,
                            .hints = {ACTION_SELECT, ACTION_SEARCH}};
