// The watched values and the frame's variables, one column to a lane, unfolding in place.
#include "views/lane_columns.h"
#include "views/pane.h"

enum { INDENT = 2, SUMMARY_WIDTH = 32 };

static const VariableRow *row_at(const VariableTable *table, uint64_t at) {
  return at - table->first < table->count ? &table->rows[at - table->first] : NULL;
}

// A long value that every lane has, such as a kernel's pointer argument, would crowd out the other rows'
// lanes.
static bool is_said_once(const VariableRow *row) {
  const LanePattern *summary = &row->summary;
  const bool is_everywhere = summary->is_constant && !summary->has_exceptions && !summary->has_unknown;
  return !row->is_aggregate && is_everywhere && text_width(summary->text) > WIDEST_CELL;
}

// Such a row gives all the columns to one value.
static bool is_wide(const VariableRow *row) {
  bool any_known = false;
  for (uint32_t lane = 0; row->lanes && lane < WARP_SIZE; lane++)
    any_known |= row->lanes[lane].availability == KNOWN;
  return !any_known || row->is_aggregate || is_said_once(row);
}

static LaneColumns columns_for(const View *view) {
  const VariableTable *table = &view->snapshot->detail->variables;
  const int width = view->cursors[PANE_VARIABLES].width;
  int name_width = 4, cell_width = 0, summary_width = 15;
  for (const VariableRow *row = table->rows; row < table->rows + table->count; row++) {
    name_width = MAX(name_width, INDENT * ((int)row->depth + 1) + text_width(row->name));
    if (is_wide(row)) continue;
    summary_width = MAX(summary_width, text_width(row->summary.text));
    for (uint32_t lane = 0; lane < WARP_SIZE; lane++)
      if (row->lanes[lane].availability == KNOWN)
        cell_width = MAX(cell_width, text_width(row->lanes[lane].brief));
  }
  return lane_columns(view, width, MIN(name_width, width / 3), MIN(cell_width, WIDEST_CELL),
                      MIN(summary_width, SUMMARY_WIDTH));
}

static void draw_wide_value(const LaneColumns *columns, Canvas canvas, int y, const VariableRow *row) {
  const int x = lane_column_x(columns, 0);
  const ValueCell *own = row->lanes ? &row->lanes[columns->focus.lane] : NULL;
  const bool is_known = own && own->availability == KNOWN;
  const char *text = own && !is_said_once(row) ? own->text : row->summary.text;
  canvas_left(canvas, x, y, canvas.width - x, text, PLAIN(is_known ? value_role(own, ROLE_TEXT) : ROLE_DIM));
  if (is_known && row->is_aggregate && x + text_width(own->text) < columns->summary_x)
    lane_columns_draw_summary(columns, canvas, y, &row->summary);
}

static void draw_row(const LaneColumns *columns, Canvas canvas, int y, const VariableRow *row) {
  const int indent = INDENT * (int)row->depth;
  if (row->can_unfold) canvas_put(canvas, indent, y, row->is_unfolded ? U'▾' : U'▸', PLAIN(ROLE_DIM));
  canvas_left(canvas, indent + INDENT, y, columns->name_width - indent - INDENT, row->name,
              PLAIN(row->display_id ? ROLE_BUILT_IN : ROLE_TYPE));
  if (is_wide(row)) {
    draw_wide_value(columns, canvas, y, row);
    return;
  }
  for (int column = 0; column < columns->count; column++) {
    ValueCell cell = row->lanes[columns->lanes[column]];
    cell.text = cell.brief;
    lane_columns_draw_cell(columns, canvas, column, y, cell);
  }
  lane_columns_draw_summary(columns, canvas, y, &row->summary);
}

static void explain_absence(const View *view, const VariableTable *table, Canvas canvas) {
  if (!table)
    canvas_message(canvas, "Loading");
  else if (table->has_debug_info)
    canvas_advice(canvas, "No variables here.", "%s goes to the caller; %s watches an expression.",
                  view_key(view, ACTION_FRAME_UP).text, view_key(view, ACTION_ASK_WATCH).text);
  else
    absence_of_values(view, canvas, "No debug info: variables need -G.", UNKNOWN_NO_DEBUG_INFO);
}

static void draw(View *view, Canvas canvas, Text *title) {
  Cursor *cursor = &view->cursors[PANE_VARIABLES];
  const Detail *detail = view_detail(view, canvas);
  const VariableTable *table = detail && detail->variables.is_read ? &detail->variables : NULL;
  if (table) cursor_fit(cursor, table->total, canvas.height - 1);
  view->request.variables = (RowWindow){cursor->top, (uint32_t)MAX(canvas.height - 1, 1)};
  if (!table || !table->total) {
    if (detail) explain_absence(view, table, canvas);
    return;
  }
  const VariableRow *current = view->active == PANE_VARIABLES ? row_at(table, cursor->at) : NULL;
  if (current && current->type) text_add(title, current->type);
  if (!table->has_debug_info) title_add(title, "names need -G");
  const uint64_t end = cursor->top + (uint64_t)MAX(canvas.height - 1, 0);
  if (end < table->total) title_add(title, "%s more below", with_commas(table->total - end).text);
  const LaneColumns columns = columns_for(view);
  lane_columns_draw_heading(&columns, canvas);
  for (int y = 1; y < canvas.height; y++) {
    const VariableRow *row = row_at(table, cursor->top + (uint64_t)y - 1);
    if (row) draw_row(&columns, canvas, y, row);
  }
  cursor_draw(view, PANE_VARIABLES, canvas, 1);
}

static void toggle(View *view, const VariableRow *row) {
  Strings *expanded = &view->request.expanded;
  const size_t at = strings_find(expanded, row->path);
  if (at == expanded->count) {
    VEC_PUSH(*expanded, xstrdup(row->path));
  } else {
    free(expanded->items[at]);
    VEC_REMOVE(*expanded, at);
  }
}

static bool act(View *view, Action action) {
  const Detail *detail = view_detail(view, (Canvas){0});
  const VariableRow *row = detail ? row_at(&detail->variables, view->cursors[PANE_VARIABLES].at) : NULL;
  if (action == ACTION_CYCLE_FORMAT)
    view->request.variables_in_hex = !view->request.variables_in_hex;
  else if (action == ACTION_SELECT && row && row->can_unfold)
    toggle(view, row);
  else if (action == ACTION_SELECT && row)
    view_say(view, "%s: %s", row->name, row->summary.text);
  else if (action == ACTION_REMOVE_WATCH && row && row->display_id)
    view_command(view, "undisplay %u", row->display_id);
  else if (action == ACTION_REMOVE_WATCH)
    view_say(view, "That row is not a watched expression.");
  else
    return lane_columns_act(view, action);
  return true;
}

static void click(View *view, int x, int y) {
  if (!view_detail(view, (Canvas){0})) return;
  const LaneColumns columns = columns_for(view);
  if (lane_columns_click(view, PANE_VARIABLES, &columns, x, y)) act(view, ACTION_SELECT);
}

static void copy(const View *view, Text *text) {
  const Detail *detail = view_detail(view, (Canvas){0});
  const VariableRow *row = detail ? row_at(&detail->variables, view->cursors[PANE_VARIABLES].at) : NULL;
  const ValueCell *own = row && row->lanes ? &row->lanes[columns_for(view).focus.lane] : NULL;
  if (own && own->availability == KNOWN) text_add(text, own->text);
}

const Pane variables_pane = {.draw = draw,
                             .act = act,
                             .click = click,
                             .copy = copy,
                             .shows_stop = true,
                             .hints = {ACTION_SELECT, ACTION_ASK_WATCH, ACTION_NEXT_LANE, ACTION_CYCLE_FORMAT,
                                       ACTION_COPY, ACTION_REMOVE_WATCH}};
