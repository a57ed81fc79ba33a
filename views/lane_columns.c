#include "views/lane_columns.h"

#include "views/focus.h"
#include "views/pane.h"

enum { GAP = 2 };

LaneColumns lane_columns(const View *view, int width, LaneWidths wanted) {
  const Snapshot *snapshot = view->snapshot;
  LaneColumns columns = {.focus = gpu_state_find(snapshot->survey->gpu, snapshot->detail->focus),
                         .name_width = wanted.name,
                         .cell_width = MAX(wanted.cell, 2),
                         .first_y = !wanted.has_one_lane};
  // Within one warp the values are all at hand, so the columns need not wait for the worker.
  if (view_thread(view).warp == columns.focus.warp) columns.focus = view_thread(view);
  const LaneMask valid = columns.focus.warp->valid;
  const int total = count_lanes(valid),
            before_focus = count_lanes(valid & (lane_bit(columns.focus.lane) - 1));
  const int width_for_cells = width - wanted.name - MIN(wanted.summary, width / 2) - 3;
  const int page_size = CLAMP(width_for_cells / (columns.cell_width + 1), 1, wanted.has_one_lane ? 1 : total);
  // The last page is full too, and so overlaps the one before it.
  const int page_start = MIN(before_focus - before_focus % page_size, total - page_size);
  int seen = 0;
  EACH_LANE (lane, valid)
    if (seen++ >= page_start && columns.count < page_size) columns.lanes[columns.count++] = lane;
  columns.summary_x =
      lane_column_x(&columns, columns.count) + (columns.count < total && !wanted.has_one_lane ? 2 : 1);
  return columns;
}

void lane_columns_draw_heading(const LaneColumns *columns, Canvas canvas) {
  if (!columns->first_y) return;
  canvas_text(canvas, 0, 0, "lane", PLAIN(ROLE_DIM));
  for (int column = 0; column < columns->count; column++) {
    const uint32_t lane = columns->lanes[column];
    const Style style = {.role = lane == columns->focus.lane ? ROLE_ACCENT : ROLE_DIM,
                         .reverse = lane == columns->focus.lane};
    canvas_right(canvas, lane_column_x(columns, column), 0, columns->cell_width,
                 label_format("%u", lane).text, style);
  }
  const LaneMask valid = columns->focus.warp->valid;
  if (next_lane(valid, 0) < columns->lanes[0])
    canvas_put(canvas, columns->name_width, 0, U'…', PLAIN(ROLE_DIM));
  if (valid >> columns->lanes[columns->count - 1] > 1)
    canvas_put(canvas, columns->summary_x - 2, 0, U'…', PLAIN(ROLE_DIM));
  const int room = canvas.width - columns->summary_x;
  const char *heading = "across the warp";
  if (text_width(heading) > room) heading = "warp";
  if (text_width(heading) <= room) canvas_text(canvas, columns->summary_x, 0, heading, PLAIN(ROLE_DIM));
}

Role value_role(const ValueCell *cell, Role usual) {
  if (cell->is_odd) return ROLE_ERROR;
  return cell->changed ? ROLE_CHANGED : usual;
}

void lane_columns_draw_cell(const LaneColumns *columns, Canvas canvas, int column, int y, ValueCell cell) {
  const uint32_t lane = columns->lanes[column];
  const bool is_dim = cell.availability != KNOWN || !has_lane(columns->focus.warp->active, lane);
  const Role role = value_role(&cell, is_dim ? ROLE_DIM : ROLE_TEXT);
  const Style style = {
      .role = role, .bold = lane == columns->focus.lane, .reverse = cell.is_odd, .underline = cell.changed};
  canvas_right(canvas, lane_column_x(columns, column), y, columns->cell_width,
               cell.availability == KNOWN ? cell.text : "?", style);
}

// A sparkline that does not fit shows the higher of each two lanes, or is left out. So is what follows it.
static void add_squeezed(Text *text, const LanePattern *summary, int room) {
  const int room_for_bars = room - (int)summary->bars_at;
  if (summary->bar_count > 2 * room_for_bars) {
    text_append(text, summary->text, summary->bars_at - strlen(" "));
    return;
  }
  text_append(text, summary->text, summary->bars_at);
  const int lanes_in_a_bar = summary->bar_count <= room_for_bars ? 1 : 2;
  const char *bars = summary->text + summary->bars_at;
  for (int left = summary->bar_count; left > 0; left -= lanes_in_a_bar) {
    uint32_t highest = ' ';
    for (int at = 0; at < MIN(lanes_in_a_bar, left); at++) {
      const uint32_t bar = utf8_next(&bars);
      highest = MAX(highest, bar);
    }
    text_add_codepoint(text, highest);
  }
}

static Role summary_role(const LanePattern *summary) {
  if (summary->has_exceptions || summary->has_non_finite) return ROLE_WARNING;
  return summary->is_constant ? ROLE_DIM : ROLE_STRING;
}

bool lane_columns_draw_summary(const LaneColumns *columns, Canvas canvas, int y, const LanePattern *summary) {
  const int x = columns->summary_x, room = canvas.width - x;
  const Style style = PLAIN(summary_role(summary));
  const bool is_too_long = text_width(summary->text) > room;
  if (is_too_long && summary->has_exceptions) {
    // The exception is what matters, and it comes last.
    canvas_right(canvas, x, y, room, summary->text, style);
  } else if (is_too_long && summary->bar_count && !summary->has_non_finite) {
    AUTO_FREE Text squeezed = {0};
    add_squeezed(&squeezed, summary, room);
    canvas_left(canvas, x, y, room, text_string(&squeezed), style);
  } else {
    canvas_left(canvas, x, y, room, summary->text, style);
  }
  return is_too_long;
}

// As canvas_text, but it measures what falls outside too.
static int draw_field(Canvas canvas, int x, int y, const char *text, Style style) {
  canvas_text(canvas, x, y, text, style);
  return x + text_width(text);
}

// Where the values and the summaries start.
typedef struct {
  int value, summary;
} Stops;

// Returns the column after it.
static int draw_whole_row(Canvas canvas, int x, int y, const WholeRow *row, Stops stops) {
  const int name_end = draw_field(canvas, x + row->indent, y, row->name, row->name_style);
  const int value_end =
      draw_field(canvas, MAX(x + stops.value, name_end + GAP), y, row->value, row->value_style);
  if (!row->summary) return value_end;
  return draw_field(canvas, MAX(x + stops.summary, value_end + GAP), y, row->summary->text,
                    PLAIN(summary_role(row->summary)));
}

void lane_columns_draw_whole(Cursor *cursor, Canvas canvas, const WholeRow *rows, size_t count, Text *title) {
  // One long name or value does not push all the others out of sight.
  const int widest_aligned = canvas.width / 3;
  int name_width = 0, value_width = 0, widest = 0;
  for (const WholeRow *row = rows; row < rows + count; row++) {
    name_width = MAX(name_width, MIN(row->indent + text_width(row->name), widest_aligned));
    if (text_width(row->value) <= widest_aligned) value_width = MAX(value_width, text_width(row->value));
  }
  const Stops stops = {.value = name_width + GAP, .summary = name_width + GAP + value_width + GAP};
  for (size_t at = 0; at < count; at++)
    widest = MAX(widest, draw_whole_row((Canvas){0}, 0, 0, &rows[at], stops));
  cursor_fit_sideways(cursor, widest, canvas.width, title);
  for (int y = 0; y < (int)count; y++)
    canvas_mark_cuts(canvas, y, cursor->left,
                     draw_whole_row(canvas, -cursor->left, y, &rows[y], stops) > canvas.width);
}

void lane_columns_offer_zoom(const View *view, PaneId pane, Text *title) {
  if (view->active == pane) title_add(title, "%s shows all", view_key(view, ACTION_ZOOM_IN).text);
}

bool lane_columns_act(View *view, PaneId pane, Action action) {
  Cursor *cursor = &view->cursors[pane];
  if (action == ACTION_ZOOM_IN || action == ACTION_ZOOM_OUT) {
    cursor->zoom = action == ACTION_ZOOM_IN;
    cursor->left = 0;
    return true;
  }
  return !cursor->zoom && (action == ACTION_LEFT || action == ACTION_RIGHT) &&
         focus_act(view, action == ACTION_LEFT ? ACTION_PREVIOUS_LANE : ACTION_NEXT_LANE);
}

bool lane_columns_click(View *view, PaneId pane, const LaneColumns *columns, int x, int y) {
  Cursor *cursor = &view->cursors[pane];
  const uint64_t row = cursor->top + (uint64_t)(y - columns->first_y);
  const bool is_on_row = y >= columns->first_y && row < cursor->count;
  if (is_on_row) cursor->at = row;
  const int column = (x - columns->name_width) / (columns->cell_width + 1);
  if (x >= columns->name_width && column < columns->count) focus_lane(view, columns->lanes[column]);
  return is_on_row && x < columns->name_width;
}
