// Memory as tables of values, coloured by size: the focused block's shared memory, and any address.
#include "views/lane_columns.h"
#include "views/pane.h"

static MemoryWindow *window_of(View *view, PaneId pane) {
  return pane == PANE_SHARED ? &view->request.shared : &view->request.memory;
}

// An empty one while there is no detail.
static const MemoryTable *table_of(const Detail *detail, PaneId pane) {
  static const MemoryTable empty;
  if (!detail) return &empty;
  return pane == PANE_SHARED ? &detail->shared : &detail->memory;
}

static Style cell_style(const MemoryRow *row, const ValueCell *cell) {
  if (row->kind == ROW_RULER || cell->availability != KNOWN) return PLAIN(ROLE_DIM);
  const Role role = value_role(cell, cell->heat ? ROLE_HEAT_1 + cell->heat - 1 : ROLE_TEXT);
  return (Style){.role = role, .reverse = cell->is_odd, .bold = cell->changed, .underline = cell->changed};
}

static bool is_all_unknown(const MemoryRow *row) {
  for (size_t at = 0; at < row->count; at++)
    if (row->cells[at].availability == KNOWN) return false;
  return row->count;
}

static void draw_row(Canvas canvas, int y, const MemoryRow *row) {
  if (row->kind == ROW_TITLE) {
    const int x = canvas_text(canvas, 0, y, row->name, BOLD(ROLE_TYPE)) + 2;
    canvas_left(canvas, x, y, canvas.width - x, row->details, PLAIN(ROLE_DIM));
    return;
  }
  int x = canvas_right(canvas, 0, y, (int)row->label_width, row->label, PLAIN(ROLE_DIM)) + 1;
  if (is_all_unknown(row)) {
    canvas_printf(canvas, x, y, PLAIN(ROLE_DIM), "<%s>", availability_text(row->cells->availability));
    return;
  }
  const int width = (int)row->cell_width;
  for (size_t at = 0; at < row->count; at++) {
    // Part of a number would be misread, but the first cell is shown however little room there is.
    if (at && x + width > canvas.width) break;
    x = canvas_right(canvas, x, y, width, row->cells[at].text, cell_style(row, &row->cells[at])) + 1;
  }
}

// KNOWN unless there are values in view, and all are missing.
static Availability all_missing(const MemoryTable *table) {
  Availability missing = KNOWN;
  for (size_t y = 0; y < table->count; y++) {
    const MemoryRow *row = &table->rows[y];
    if (row->kind != ROW_VALUES || !row->count) continue;
    if (!is_all_unknown(row)) return KNOWN;
    missing = row->cells[row->count - 1].availability;
  }
  return missing;
}

static void explain_absence(const View *view, PaneId pane, const MemoryTable *table, Canvas canvas) {
  const Label key = view_key(view, ACTION_ASK_MEMORY);
  if (pane == PANE_MEMORY && !view->snapshot->memory_serial)
    canvas_advice(canvas, "No address has been given yet.",
                  "Press %s and give a pointer, an array or an address: out, or out as float by 16.",
                  key.text);
  else if (!table->problem)
    canvas_message(canvas, "Loading");
  else if (table->missing == UNKNOWN_NOT_IN_DUMP)
    absence_of_values(view, canvas, table->problem, UNKNOWN_NOT_IN_DUMP);
  else
    canvas_advice(canvas, table->problem, "%s shows other memory.", key.text);
}

static void draw(View *view, PaneId pane, Canvas canvas, Text *title) {
  Cursor *cursor = &view->cursors[pane];
  MemoryWindow *window = window_of(view, pane);
  const Detail *detail = view_detail(view, canvas);
  const MemoryTable *table = table_of(detail, pane);
  if (table->total) {
    cursor_clamp(cursor, table->total, canvas.height);
    cursor->left = (int)MIN((uint64_t)cursor->left, table->most_columns - (table->most_columns > 0));
  }
  window->rows = (RowWindow){cursor->top, (uint32_t)canvas.height};
  window->first_column = (uint64_t)cursor->left;
  window->width = (uint32_t)canvas.width;
  if (!detail) return;
  if (pane == PANE_SHARED) {
    const Grid *grid = gpu_state_grid(view->snapshot->survey->gpu, detail->focus);
    title_add(title, "block %s", dim3_label(detail->focus.block, grid->grid_dim).text);
  }
  if (window->element) title_add(title, "as %s", window->element);
  if (window->hex) title_add(title, "hex");
  if (!table->total) explain_absence(view, pane, table, canvas);
  if (all_missing(table) != UNKNOWN_NOT_IN_DUMP) {
    for (size_t at = 0; at < table->count; at++) draw_row(canvas, (int)at, &table->rows[at]);
    return;
  }
  if (table->rows->kind == ROW_TITLE) draw_row(canvas, 0, table->rows);
  absence_of_values(view, canvas_part(canvas, (Rect){0, 1, canvas.width, canvas.height}),
                    "This memory is not in this dump.", UNKNOWN_NOT_IN_DUMP);
}

// The values in view, as a spreadsheet takes them.
static void copy(const View *view, PaneId pane, Text *text) {
  const MemoryTable *table = table_of(view_detail(view, (Canvas){0}), pane);
  for (size_t y = 0; y < table->count; y++) {
    const MemoryRow *row = &table->rows[y];
    if (row->kind != ROW_VALUES || !row->count) continue;
    if (text->length) text_add(text, "\n");
    for (size_t x = 0; x < row->count; x++) {
      if (x) text_add(text, "\t");
      text_add(text, row->cells[x].availability == KNOWN ? row->cells[x].text : "?");
    }
  }
}

static bool act(View *view, PaneId pane, Action action) {
  static const char *const types[] = {NULL,   "float",    "int32_t", "double", "int64_t",
                                      "half", "bfloat16", "int16_t", "uint8_t"};
  MemoryWindow *window = window_of(view, pane);
  Cursor *cursor = &view->cursors[pane];
  size_t at = 0;
  switch (action) {
    case ACTION_LEFT: cursor->left -= cursor->left > 0; return true;
    case ACTION_RIGHT: cursor->left++; return true;
    case ACTION_CYCLE_FORMAT: window->hex = !window->hex; return true;
    case ACTION_CYCLE_TYPE:
      while (!same_text(types[at], window->element)) at++;
      window->element = types[(at + 1) % COUNT_OF(types)];
      return true;
    default: return false;
  }
}

// A new address is shown from its start, and as its own type.
static void follow_new_address(View *view, const Snapshot *old) {
  if (view->snapshot->memory_serial == old->memory_serial) return;
  view->cursors[PANE_MEMORY].top = 0;
  view->cursors[PANE_MEMORY].left = 0;
  view->request.memory.element = NULL;
}

static void draw_shared(View *view, Canvas canvas, Text *title) { draw(view, PANE_SHARED, canvas, title); }
static void draw_memory(View *view, Canvas canvas, Text *title) { draw(view, PANE_MEMORY, canvas, title); }
static bool act_on_shared(View *view, Action action) { return act(view, PANE_SHARED, action); }
static bool act_on_memory(View *view, Action action) { return act(view, PANE_MEMORY, action); }
static void copy_shared(const View *view, Text *text) { copy(view, PANE_SHARED, text); }
static void copy_memory(const View *view, Text *text) { copy(view, PANE_MEMORY, text); }

const Pane shared_pane = {.draw = draw_shared,
                          .act = act_on_shared,
                          .copy = copy_shared,
                          .scrolls_only = true,
                          .shows_stop = true,
                          .hints = {ACTION_CYCLE_TYPE, ACTION_CYCLE_FORMAT, ACTION_NEXT_BLOCK}};
const Pane memory_pane = {.draw = draw_memory,
                          .act = act_on_memory,
                          .copy = copy_memory,
                          .snapshot_changed = follow_new_address,
                          .scrolls_only = true,
                          .shows_stop = true,
                          .hints = {ACTION_ASK_MEMORY, ACTION_CYCLE_TYPE, ACTION_CYCLE_FORMAT}};
