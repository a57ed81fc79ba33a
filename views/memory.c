// Memory as tables of values, coloured by size: the focused block's shared memory, and any address.
#include "views/lane_columns.h"
#include "views/pane.h"
#include "views/row_search.h"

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

// "0 ■■■■■ 3030" at the right, where the name leaves room. Returns the column at which it starts.
static int draw_legend(Canvas canvas, int y, const MemoryPart *part, int first_free) {
  if (!part->coldest) return canvas.width;
  const int start = canvas.width - (text_width(part->coldest) + HEAT_LEVELS + text_width(part->hottest) + 2);
  if (start < first_free) return canvas.width;
  int x = canvas_text(canvas, start, y, part->coldest, PLAIN(ROLE_DIM)) + 1;
  for (int level = 0; level < HEAT_LEVELS; level++)
    x = canvas_put(canvas, x, y, U'■', PLAIN(ROLE_HEAT_1 + level));
  canvas_text(canvas, x + 1, y, part->hottest, PLAIN(ROLE_DIM));
  return start;
}

static void draw_title(Canvas canvas, int y, const MemoryPart *part) {
  enum { GAP = 2 };
  const int x =
      canvas_left(canvas, 0, y, MIN(text_width(part->name), canvas.width), part->name, BOLD(ROLE_TYPE)) + GAP;
  const int legend_x = draw_legend(canvas, y, part, x + 1 + GAP);
  canvas_left(canvas, x, y, legend_x - x - (legend_x < canvas.width ? GAP : 0), part->details,
              PLAIN(ROLE_DIM));
}

static bool is_match(const RowSearch *search, const MemoryRow *row, size_t at) {
  return search->outcome == MATCH_FOUND && search->row == row->number &&
         search->column == row->part->first_column + at;
}

static void draw_cells(Canvas canvas, int x, int y, const MemoryRow *row, const RowSearch *search) {
  for (size_t at = 0; at < row->count; at++) {
    const ValueCell *cell = &row->cells[at];
    const int width = (int)row->part->widths[at];
    // Only the first can be too wide, and then its start says the most.
    if (x + width > canvas.width)
      canvas_left(canvas, x, y, canvas.width - x, cell->brief, cell_style(row, cell));
    else
      canvas_right(canvas, x, y, width, cell->brief, cell_style(row, cell));
    if (is_match(search, row, at)) canvas_shade(canvas, (Rect){x, y, width, 1}, SHADE_CURSOR);
    x += width + 1;
  }
  if (row->part->is_cut_right && x <= canvas.width)
    canvas_put(canvas, MIN(x, canvas.width - 1), y, U'…', PLAIN(ROLE_DIM));
}

static void draw_row(const View *view, Canvas canvas, int y, const MemoryRow *row, const RowSearch *search) {
  int x = 0;
  if (row->kind == ROW_TITLE) {
    draw_title(canvas, y, row->part);
  } else {
    x = canvas_right(canvas, 0, y, (int)row->part->label_width, row->label, PLAIN(ROLE_DIM));
    x = canvas_put(canvas, x, y, row->kind == ROW_RULER && row->part->first_column ? U'…' : ' ',
                   PLAIN(ROLE_DIM));
    if (is_all_unknown(row))
      canvas_left(canvas, x, y, canvas.width - x,
                  label_format("<%s>", availability_text(row->cells->availability)).text, PLAIN(ROLE_DIM));
    else
      draw_cells(canvas, x, y, row, search);
  }
  if (row->kind != ROW_RULER && search->outcome == MATCH_FOUND && same_text(search->text, view->search))
    search_highlight(view, canvas, x, y);
}

static const MemoryRow *row_numbered(const MemoryTable *table, uint64_t number) {
  for (const MemoryRow *row = table->rows; row < table->rows + table->count; row++)
    if (row->number == number) return row;
  return NULL;
}

// How many columns fit is known only once the match's row has been read.
static void reveal_match(Cursor *cursor, const MemoryTable *table, const RowSearch *search) {
  const MemoryRow *row = row_numbered(table, search->row);
  if (!row || table->first != cursor->top) return;
  cursor->wants_match = false;
  if (row->kind == ROW_VALUES && search->column - row->part->first_column >= row->count)
    cursor->left = (int)MIN(search->column, INT32_MAX);
}

// There is no use in scrolling further right than the rows in view have gone.
static void fit_sideways(Cursor *cursor, const MemoryTable *table) {
  uint64_t furthest = 0;
  for (const MemoryRow *row = table->rows; row < table->rows + table->count; row++) {
    furthest = MAX(furthest, row->part->first_column);
    cursor->cuts.right |= row->part->is_cut_right;
  }
  cursor->cuts.left = furthest;
  if (table->first_column <= (uint64_t)cursor->left && table->first == cursor->top && !cursor->cuts.right)
    cursor->left = (int)furthest;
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
    fit_sideways(cursor, table);
    if (cursor->wants_match) reveal_match(cursor, table, &window->search);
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
  if (window->has_all_digits && !window->hex) title_add(title, "all digits");
  if (table->is_rounded) title_add(title, "rounded");
  if (table->is_rounded && view->active == pane)
    title_add(title, "%s for all digits", view_key(view, ACTION_ZOOM_IN).text);
  if (!table->total) explain_absence(view, pane, table, canvas);
  if (all_missing(table) != UNKNOWN_NOT_IN_DUMP) {
    for (size_t at = 0; at < table->count; at++)
      draw_row(view, canvas, (int)at, &table->rows[at], &window->search);
    return;
  }
  if (table->rows->kind == ROW_TITLE) draw_title(canvas, 0, table->rows->part);
  absence_of_values(view, canvas_part(canvas, (Rect){0, 1, canvas.width, canvas.height}),
                    "This memory is not in this dump.", UNKNOWN_NOT_IN_DUMP);
}

// The values in view with all their digits, as a spreadsheet takes them.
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

// A search goes on from its last match for as long as that is in view, and otherwise from the top of the
// view.
static bool search(View *view, PaneId pane, Action action) {
  RowSearch *own = &window_of(view, pane)->search;
  const Cursor *cursor = &view->cursors[pane];
  if (pane == PANE_MEMORY && !view->snapshot->memory_serial) return false;
  const bool is_in_view = own->row - cursor->top < (uint64_t)cursor->height;
  const bool goes_on = same_text(own->text, view->search) && (own->serial || own->outcome == MATCH_GAVE_UP ||
                                                              (own->outcome == MATCH_FOUND && is_in_view));
  if (!goes_on) *own = (RowSearch){.row = cursor->top};
  return row_search_act(view, own, action);
}

static void follow_match(View *view, PaneId pane) {
  const MemoryTable *table = table_of(view->snapshot->detail, pane);
  RowSearch *own = &window_of(view, pane)->search;
  Cursor *cursor = &view->cursors[pane];
  if (!row_search_has_found(view, own, &table->match)) return;
  cursor->wants_match = true;
  // In the lower half, it is clear of the headings.
  if (!row_numbered(table, own->row))
    cursor->top = own->row - MIN(own->row, (uint64_t)MIN(cursor->height / 2 + 1, cursor->height - 1));
}

// A pointer's memory is mapped in large pieces, and so mostly ends in zeros that were never the program's.
static bool seek_end_of_data(View *view) {
  MemoryWindow *window = &view->request.memory;
  if (view->snapshot->state != RUN_STOPPED || !view->snapshot->memory_serial || window->is_at_end_of_data)
    return false;
  window->end_serial = ++view->request.search_count;
  return true;
}

static void follow_end_of_data(View *view) {
  const MemoryTable *table = table_of(view->snapshot->detail, PANE_MEMORY);
  Cursor *cursor = &view->cursors[PANE_MEMORY];
  MemoryWindow *window = &view->request.memory;
  if (!window->end_serial || table->end_of_data.serial != window->end_serial) return;
  window->end_serial = 0;
  const uint64_t rows = table->end_of_data.row + 1, top = rows - MIN(rows, (uint64_t)cursor->height);
  const bool has_more = top + (uint64_t)cursor->height < table->total;
  window->is_at_end_of_data = table->end_of_data.outcome == MATCH_FOUND && has_more && top >= cursor->top;
  cursor->top = window->is_at_end_of_data ? top : table->total;
  if (window->is_at_end_of_data)
    view_say(view, "Only zeros follow; %s again goes to their end.", view_key(view, ACTION_BOTTOM).text);
}

static bool act(View *view, PaneId pane, Action action) {
  static const char *const types[] = {NULL,   "float",    "int32_t", "double", "int64_t",
                                      "half", "bfloat16", "int16_t", "uint8_t"};
  MemoryWindow *window = window_of(view, pane);
  Cursor *cursor = &view->cursors[pane];
  size_t at = 0;
  // A later key overrules an End that is still on its way.
  if (action != ACTION_BOTTOM) {
    window->end_serial = 0;
    window->is_at_end_of_data = false;
  }
  switch (action) {
    case ACTION_LEFT: cursor->left -= cursor->left > 0; return true;
    case ACTION_RIGHT: cursor->left++; return true;
    case ACTION_CYCLE_FORMAT: window->hex = !window->hex; return true;
    case ACTION_BOTTOM: return pane == PANE_MEMORY && seek_end_of_data(view);
    case ACTION_ZOOM_IN:
    case ACTION_ZOOM_OUT: window->has_all_digits = action == ACTION_ZOOM_IN; return true;
    case ACTION_SEARCH_NEXT:
    case ACTION_SEARCH_PREVIOUS: return search(view, pane, action);
    case ACTION_CYCLE_TYPE:
      while (!same_text(types[at], window->element)) at++;
      window->element = types[(at + 1) % COUNT_OF(types)];
      window->search = (RowSearch){0};
      return true;
    default: return false;
  }
}

// A new address is shown from its start, and as its own type.
static void memory_changed(View *view, const Snapshot *old) {
  follow_match(view, PANE_MEMORY);
  follow_end_of_data(view);
  if (view->snapshot->memory_serial == old->memory_serial) return;
  view->cursors[PANE_MEMORY].top = 0;
  view->cursors[PANE_MEMORY].left = 0;
  view->request.memory.element = NULL;
  view->request.memory.is_at_end_of_data = false;
  view->request.memory.search = (RowSearch){0};
}

static void shared_changed(View *view, const Snapshot *old) {
  if (old->detail != view->snapshot->detail) follow_match(view, PANE_SHARED);
}

static void draw_shared(View *view, Canvas canvas, Text *title) { draw(view, PANE_SHARED, canvas, title); }
static void draw_memory(View *view, Canvas canvas, Text *title) { draw(view, PANE_MEMORY, canvas, title); }
static bool act_on_shared(View *view, Action action) { return act(view, PANE_SHARED, action); }
static bool act_on_memory(View *view, Action action) { return act(view, PANE_MEMORY, action); }
static void copy_shared(const View *view, Text *text) { copy(view, PANE_SHARED, text); }
static void copy_memory(const View *view, Text *text) { copy(view, PANE_MEMORY, text); }

const Pane shared_pane = {
    .draw = draw_shared,
    .act = act_on_shared,
    .copy = copy_shared,
    .snapshot_changed = shared_changed,
    .scrolls_only = true,
    .shows_stop = true,
    .hints = {ACTION_CYCLE_TYPE, ACTION_CYCLE_FORMAT, ACTION_NEXT_BLOCK, ACTION_SEARCH, ACTION_ZOOM_IN}};
const Pane memory_pane = {.draw = draw_memory,
                          .act = act_on_memory,
                          .copy = copy_memory,
                          .snapshot_changed = memory_changed,
                          .scrolls_only = true,
                          .shows_stop = true,
                          .hints = {ACTION_ASK_MEMORY, ACTION_CYCLE_TYPE, ACTION_CYCLE_FORMAT, ACTION_SEARCH,
                                    ACTION_ZOOM_IN, ACTION_COPY}};
