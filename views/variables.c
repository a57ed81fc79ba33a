// The watched values and the frame's variables, one column to a lane, unfolding in place.
#include "views/focus.h"
#include "views/lane_columns.h"
#include "views/pane.h"
#include "views/row_search.h"

enum {
  INDENT = 2,
  SUMMARY_WIDTH = 40,
  WIDEST_INTEGER = 20,
  FEWEST_ROWS_FOR_LANES = 7,
  WIDTH_FOR_LONG_TITLE = 72
};

// A low pane has no row to spare for the lanes' numbers, and the summary says what they would.
static bool has_one_lane(const Cursor *cursor) {
  return cursor->zoom || cursor->height < FEWEST_ROWS_FOR_LANES;
}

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
  // A host thread has one lane and no columns, so a click anywhere is on a row's name.
  if (view_is_on_host(view))
    return (LaneColumns){.name_width = view->cursors[PANE_VARIABLES].width, .cell_width = 1};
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
  return lane_columns(view, width,
                      (LaneWidths){.name = MIN(name_width, width / 3),
                                   .cell = MIN(cell_width, WIDEST_INTEGER),
                                   .summary = MIN(summary_width, SUMMARY_WIDTH),
                                   .has_one_lane = has_one_lane(&view->cursors[PANE_VARIABLES])});
}

static Style name_style(const VariableRow *row) { return PLAIN(row->display_id ? ROLE_BUILT_IN : ROLE_TYPE); }

// The focused lane's, or NULL if it is not known.
static const ValueCell *own_cell(const LaneColumns *columns, const VariableRow *row) {
  const ValueCell *own = row->lanes ? &row->lanes[columns->focus.lane] : NULL;
  return own && own->availability == KNOWN ? own : NULL;
}

// The screen's focus can be a lane ahead of the one that was read whole.
static const char *own_text(const View *view, const LaneColumns *columns, const VariableRow *row) {
  const ValueCell *own = own_cell(columns, row);
  if (row->whole &&
      (view_is_on_host(view) || thread_id_equal(thread_id(columns->focus), view->snapshot->detail->focus)))
    return row->whole;
  return own ? own->text : NULL;
}

// Returns whether anything was cut, as does the next.
static bool draw_wide_value(const LaneColumns *columns, Canvas canvas, int y, const VariableRow *row) {
  const int x = lane_column_x(columns, 0);
  const ValueCell *own = own_cell(columns, row);
  const char *text =
      row->lanes && !is_said_once(row) ? row->lanes[columns->focus.lane].text : row->summary.text;
  canvas_left(canvas, x, y, canvas.width - x, text, PLAIN(own ? value_role(own, ROLE_TEXT) : ROLE_DIM));
  if (own && row->is_aggregate && x + text_width(own->text) < columns->summary_x)
    return lane_columns_draw_summary(columns, canvas, y, &row->summary);
  return x + text_width(text) > canvas.width;
}

static bool draw_row(const LaneColumns *columns, Canvas canvas, int y, const VariableRow *row) {
  const int indent = INDENT * (int)row->depth, name_width = columns->name_width - indent - INDENT;
  if (row->can_unfold) canvas_put(canvas, indent, y, row->is_unfolded ? U'▾' : U'▸', PLAIN(ROLE_DIM));
  canvas_left(canvas, indent + INDENT, y, name_width, row->name, name_style(row));
  bool is_cut = text_width(row->name) > name_width;
  if (is_wide(row)) return draw_wide_value(columns, canvas, y, row) || is_cut;
  for (int column = 0; column < columns->count; column++) {
    ValueCell cell = row->lanes[columns->lanes[column]];
    is_cut |= !same_text(cell.text, cell.brief) || text_width(cell.text) > columns->cell_width;
    cell.text = cell.brief;
    lane_columns_draw_cell(columns, canvas, column, y, cell);
  }
  return lane_columns_draw_summary(columns, canvas, y, &row->summary) || is_cut;
}

static void draw_columns(const View *view, const VariableTable *table, Canvas canvas, Text *title) {
  const LaneColumns columns = columns_for(view);
  bool is_cut = false;
  lane_columns_draw_heading(&columns, canvas);
  for (int y = columns.first_y; y < canvas.height; y++) {
    const VariableRow *row =
        row_at(table, view->cursors[PANE_VARIABLES].top + (uint64_t)(y - columns.first_y));
    if (row) is_cut |= draw_row(&columns, canvas, y, row);
  }
  if (is_cut) lane_columns_offer_zoom(view, PANE_VARIABLES, title);
}

// With one lane, a summary only says why there is no value, or where a pointer points.
static void leave_lanes_out(const VariableRow *row, WholeRow *whole) {
  whole->summary = NULL;
  if (!*whole->value) {
    whole->value = row->lanes ? row->lanes[0].text : row->summary.text;
    whole->value_style = PLAIN(ROLE_DIM);
  } else if (row->is_on_device) {
    whole->value = row->summary.text;
  }
}

static void draw_whole(View *view, const VariableTable *table, Canvas canvas, Text *title) {
  Cursor *cursor = &view->cursors[PANE_VARIABLES];
  const LaneColumns columns = columns_for(view);
  AUTO_FREE VEC(WholeRow) rows = {0};
  for (int y = 0; y < canvas.height; y++) {
    const VariableRow *row = row_at(table, cursor->top + (uint64_t)y);
    WholeRow whole = {.name = "", .value = ""};
    if (row) {
      const char *value = row->is_unfolded && row->is_aggregate ? NULL : own_text(view, &columns, row);
      const ValueCell *own = own_cell(&columns, row);
      whole = (WholeRow){.name = row->name,
                         .value = value ? value : "",
                         .summary = &row->summary,
                         .indent = INDENT * ((int)row->depth + 1),
                         .name_style = name_style(row),
                         .value_style = PLAIN(own ? value_role(own, ROLE_TEXT) : ROLE_TEXT)};
      if (view_is_on_host(view)) leave_lanes_out(row, &whole);
      if (row->can_unfold)
        canvas_put(canvas, whole.indent - INDENT - cursor->left, y, row->is_unfolded ? U'▾' : U'▸',
                   PLAIN(ROLE_DIM));
    }
    VEC_PUSH(rows, whole);
  }
  lane_columns_draw_whole(cursor, canvas, rows.items, rows.count, title);
}

static void explain_absence(const View *view, const VariableTable *table, Canvas canvas) {
  if (!table)
    canvas_message(canvas, "Loading");
  else if (table->has_debug_info)
    canvas_advice(canvas, "No variables here.", "%s goes to the caller; %s watches an expression.",
                  view_key(view, ACTION_FRAME_UP).text, view_key(view, ACTION_ASK_WATCH).text);
  else if (view_is_on_host(view))
    canvas_advice(canvas, "No debug info: host variables need -g.", "%s goes to the caller.",
                  view_key(view, ACTION_FRAME_UP).text);
  else
    absence_of_values(view, canvas, "No debug info: variables need -G.", UNKNOWN_NO_DEBUG_INFO);
}

static void draw(View *view, Canvas canvas, Text *title) {
  Cursor *cursor = &view->cursors[PANE_VARIABLES];
  const Detail *detail = view_detail_of_either(view, canvas);
  const VariableTable *table = detail && detail->variables.is_read ? &detail->variables : NULL;
  const int first_y = !has_one_lane(cursor) && !view_is_on_host(view),
            row_count = MAX(canvas.height - first_y, 1);
  if (table) cursor_fit(cursor, table->total, row_count);
  view->request.variables = (RowWindow){cursor->top, (uint32_t)row_count};
  if (!table || !table->total) {
    if (detail) explain_absence(view, table, canvas);
    return;
  }
  const VariableRow *current = view->active == PANE_VARIABLES ? row_at(table, cursor->at) : NULL;
  if (view_is_on_host(view))
    title_add(title, "host");
  else if (!first_y)
    title_add(title, "lane %u%s", columns_for(view).focus.lane,
              canvas.width < WIDTH_FOR_LONG_TITLE ? "" : " and across the warp");
  if (current && current->type) title_add(title, "%s", current->type);
  if (!table->has_debug_info && !view_is_on_host(view))
    title_add(title, "%s", table->has_inferred ? "~ inferred" : "locals need -G");
  const uint64_t end = cursor->top + (uint64_t)row_count;
  if (end < table->total) title_add(title, "%s more below", with_commas(table->total - end).text);
  if (cursor->zoom || view_is_on_host(view))
    draw_whole(view, table, canvas, title);
  else
    draw_columns(view, table, canvas, title);
  cursor_draw(view, PANE_VARIABLES, canvas, first_y);
  for (int y = first_y; same_text(view->request.variable_search.text, view->search) && y < canvas.height; y++)
    search_highlight(view, canvas, 0, y);
}

static bool search(View *view, Action action) {
  RowSearch *own = &view->request.variable_search;
  own->row = view->cursors[PANE_VARIABLES].at;
  return row_search_act(view, own, action);
}

// A value that only another lane has is shown by going there.
static void follow_match(View *view, const Snapshot *old) {
  if (old->detail == view->snapshot->detail) return;
  const Detail *detail = view_detail_of_either(view, (Canvas){0});
  RowSearch *own = &view->request.variable_search;
  if (!detail || !row_search_has_found(view, own, &detail->variables.match)) return;
  cursor_jump(&view->cursors[PANE_VARIABLES], own->row);
  if (!view_is_on_host(view) && own->column != view_thread(view).lane)
    focus_lane(view, (uint32_t)own->column);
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
  const Detail *detail = view_detail_of_either(view, (Canvas){0});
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
  else if (action == ACTION_SEARCH_NEXT || action == ACTION_SEARCH_PREVIOUS)
    return search(view, action);
  else
    return !view_is_on_host(view) && lane_columns_act(view, PANE_VARIABLES, action);
  return true;
}

static void click(View *view, int x, int y) {
  if (!view_detail_of_either(view, (Canvas){0})) return;
  const LaneColumns columns = columns_for(view);
  if (lane_columns_click(view, PANE_VARIABLES, &columns, x, y)) act(view, ACTION_SELECT);
}

static void copy(const View *view, Text *text) {
  const Detail *detail = view_detail_of_either(view, (Canvas){0});
  const VariableRow *row = detail ? row_at(&detail->variables, view->cursors[PANE_VARIABLES].at) : NULL;
  if (!row) return;
  const LaneColumns columns = columns_for(view);
  const char *value = own_text(view, &columns, row);
  if (value) text_add(text, value);
}

const Pane variables_pane = {.draw = draw,
                             .act = act,
                             .click = click,
                             .snapshot_changed = follow_match,
                             .copy = copy,
                             .shows_stop = true,
                             .hints = {ACTION_SELECT, ACTION_ASK_WATCH, ACTION_NEXT_LANE, ACTION_CYCLE_FORMAT,
                                       ACTION_COPY, ACTION_REMOVE_WATCH}};
