// Memory as tables of values, coloured by size: the focused block's shared memory, and any address.
#include "views/absence.h"
#include "views/pane.h"

static MemoryWindow *window_of(View *view, PaneId pane) {
  return pane == PANE_SHARED ? &view->request.shared : &view->request.memory;
}

static Style cell_style(const MemoryRow *row, const ValueCell *cell) {
  if (row->kind == ROW_RULER || cell->availability != KNOWN) return PLAIN(ROLE_DIM);
  const Role role = cell->is_odd    ? ROLE_ERROR
                    : cell->changed ? ROLE_CHANGED
                    : cell->heat    ? ROLE_HEAT_1 + cell->heat - 1
                                    : ROLE_TEXT;
  return (Style){.role = role, .reverse = cell->is_odd, .bold = cell->changed, .underline = cell->changed};
}

static void draw_row(Canvas canvas, int y, const MemoryRow *row) {
  if (row->kind == ROW_TITLE) {
    const int name_length = (int)(strstr(row->title, "  ") - row->title);
    const int x = canvas_printf(canvas, 0, y, BOLD(ROLE_TYPE), "%.*s", name_length, row->title);
    canvas_left(canvas, x, y, canvas.width - x, row->title + name_length, PLAIN(ROLE_DIM));
    return;
  }
  const int width = (int)row->cell_width;
  int x = canvas_right(canvas, 0, y, (int)row->label_width, row->label, PLAIN(ROLE_DIM)) + 1;
  size_t unknown = 0;
  while (unknown < row->count && row->cells[unknown].availability != KNOWN) unknown++;
  if (unknown && unknown == row->count)
    canvas_printf(canvas, x, y, PLAIN(ROLE_DIM), "<%s>", availability_text(row->cells->availability));
  for (size_t at = 0; unknown < row->count && at < row->count && (!at || x + width <= canvas.width); at++)
    x = canvas_right(canvas, x, y, width, row->cells[at].text, cell_style(row, &row->cells[at])) + 1;
}

// KNOWN unless there are values in view, and all are missing.
static Availability all_missing(const MemoryTable *table) {
  Availability missing = KNOWN;
  for (const MemoryRow *row = table->rows; row < table->rows + table->count; row++)
    for (size_t at = 0; row->kind == ROW_VALUES && at < row->count; at++)
      if ((missing = row->cells[at].availability) == KNOWN) return KNOWN;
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
  else if (strstr(table->problem, availability_text(UNKNOWN_NOT_IN_DUMP)))
    absence_of_values(view, canvas, table->problem, UNKNOWN_NOT_IN_DUMP);
  else
    canvas_advice(canvas, table->problem, "%s shows other memory.", key.text);
}

static void draw(View *view, PaneId pane, Canvas canvas, Text *title) {
  Cursor *cursor = &view->cursors[pane];
  MemoryWindow *window = window_of(view, pane);
  const Detail *detail = view_detail(view, canvas);
  const MemoryTable *table = !detail               ? &(MemoryTable){0}
                             : pane == PANE_SHARED ? &detail->shared
                                                   : &detail->memory;
  if (table->total) {
    cursor_clamp(cursor, table->total, canvas.height);
    cursor->left = (int)MIN((uint64_t)cursor->left, table->most_columns - (table->most_columns > 0));
  }
  window->rows = (RowWindow){cursor->top, (uint32_t)canvas.height};
  window->first_column = (uint64_t)cursor->left;
  window->width = (uint32_t)canvas.width;
  if (!detail) return;
  if (pane == PANE_SHARED)
    text_printf(
        title, "block %s",
        dim3_label(detail->focus.block, gpu_state_grid(view->snapshot->survey->gpu, detail->focus)->grid_dim)
            .text);
  if (window->element) text_printf(title, "%sas %s", title->length ? "\t" : "", window->element);
  if (window->hex) text_printf(title, "%shex", title->length ? "\t" : "");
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
  const Detail *detail = view_detail(view, (Canvas){0});
  const MemoryTable *table = !detail ? NULL : pane == PANE_SHARED ? &detail->shared : &detail->memory;
  for (size_t y = 0; table && y < table->count; y++) {
    const MemoryRow *row = &table->rows[y];
    for (size_t x = 0; row->kind == ROW_VALUES && x < row->count; x++)
      text_printf(text, "%s%s",
                  x              ? "\t"
                  : text->length ? "\n"
                                 : "",
                  row->cells[x].availability == KNOWN ? row->cells[x].text : "?");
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
                          .scrolls_only = true,
                          .shows_stop = true,
                          .hints = {ACTION_ASK_MEMORY, ACTION_CYCLE_TYPE, ACTION_CYCLE_FORMAT}};
