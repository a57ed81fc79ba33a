#include "views/lane_columns.h"

#include "views/focus.h"

LaneColumns lane_columns(const View *view, int width, int name_width, int cell_width, int summary_width) {
  const Snapshot *snapshot = view->snapshot;
  LaneColumns columns = {.focus = gpu_state_find(snapshot->survey->gpu, snapshot->detail->focus),
                         .name_width = name_width,
                         .cell_width = MAX(cell_width, 2)};
  // Within one warp the values are all at hand, so the columns need not wait for the worker.
  if (view_thread(view).warp == columns.focus.warp) columns.focus = view_thread(view);
  const LaneMask valid = columns.focus.warp->valid;
  const int total = count_lanes(valid), rank = count_lanes(valid & ((1U << columns.focus.lane) - 1));
  const int room = CLAMP(
      (width - name_width - MIN(summary_width, width * 2 / 5) - 2) / (columns.cell_width + 1), 1, total);
  int skip = MIN(rank - rank % room, total - room);
  EACH_LANE (lane, valid)
    if (skip-- <= 0 && columns.count < room) columns.lanes[columns.count++] = lane;
  columns.summary_x = lane_column_x(&columns, columns.count) + 1;
  return columns;
}

void lane_columns_draw_heading(const LaneColumns *columns, Canvas canvas) {
  canvas_text(canvas, 0, 0, "lane", PLAIN(ROLE_DIM));
  for (int column = 0; column < columns->count; column++) {
    const uint32_t lane = columns->lanes[column];
    const Style style = {.role = lane == columns->focus.lane ? ROLE_ACCENT : ROLE_DIM,
                         .reverse = lane == columns->focus.lane};
    canvas_right(canvas, lane_column_x(columns, column), 0, columns->cell_width,
                 label_format("%u", lane).text, style);
  }
  const int room = canvas.width - columns->summary_x;
  canvas_text(canvas, columns->summary_x, 0,
              room >= 15  ? "across the warp"
              : room >= 4 ? "warp"
                          : "",
              PLAIN(ROLE_DIM));
}

void lane_columns_draw_cell(const LaneColumns *columns, Canvas canvas, int column, int y, ValueCell cell) {
  const uint32_t lane = columns->lanes[column];
  const bool is_dim = cell.availability != KNOWN || !has_lane(columns->focus.warp->active, lane);
  const Role role = cell.is_odd ? ROLE_ERROR : cell.changed ? ROLE_CHANGED : is_dim ? ROLE_DIM : ROLE_TEXT;
  const Style style = {
      .role = role, .bold = lane == columns->focus.lane, .reverse = cell.is_odd, .underline = cell.changed};
  canvas_right(canvas, lane_column_x(columns, column), y, columns->cell_width,
               cell.availability == KNOWN ? cell.text : "?", style);
}

static bool is_bar(uint32_t character) { return character >= U'▁' && character <= U'█'; }

// A sparkline that does not fit shows the higher of each two lanes, or is left out.
static void add_squeezed(Text *text, const char *summary, int room) {
  uint32_t bars[WARP_SIZE];
  int count = 0;
  const char *start = NULL;
  for (const char *at = summary, *next = at; *at && !(start && *at == ';') && count < WARP_SIZE; at = next) {
    const uint32_t character = utf8_next(&next);
    if (!start && is_bar(character)) start = at;
    if (start) bars[count++] = character;
  }
  if (!start || text_width(summary) <= room) {
    text_add(text, summary);
    return;
  }

  text_append(text, summary, (size_t)(start - summary));
  const int left = room - (int)text->length, share = count <= left ? 1 : count <= 2 * left ? 2 : 0;
  if (!share) text_truncate(text, text->length - 1);
  for (int first = 0; share && first < count; first += share) {
    uint32_t highest = ' ';
    for (int at = first; at < MIN(first + share, count); at++) highest = MAX(highest, bars[at]);
    text_add_codepoint(text, highest);
  }
}

void lane_columns_draw_summary(const LaneColumns *columns, Canvas canvas, int y, const char *summary) {
  const int room = canvas.width - columns->summary_x;
  const bool is_odd = strstr(summary, "except") || strstr(summary, "nan ") || strstr(summary, "inf ");
  AUTO_FREE Text text = {0};
  add_squeezed(&text, summary, is_odd ? INT32_MAX : room);
  // The exception is what matters, and it comes last.
  const bool keeps_end = strstr(summary, "except") && text_width(summary) > room;
  (keeps_end ? canvas_right : canvas_left)(canvas, columns->summary_x, y, room, text_string(&text),
                                           PLAIN(is_odd                         ? ROLE_WARNING
                                                 : starts_with(summary, "all ") ? ROLE_DIM
                                                                                : ROLE_STRING));
}

bool lane_columns_act(View *view, Action action) {
  return (action == ACTION_LEFT || action == ACTION_RIGHT) &&
         focus_act(view, action == ACTION_LEFT ? ACTION_PREVIOUS_LANE : ACTION_NEXT_LANE);
}

bool lane_columns_click(View *view, PaneId pane, const LaneColumns *columns, int x, int y) {
  Cursor *cursor = &view->cursors[pane];
  const bool is_on_row = y > 0 && cursor->top + (uint64_t)y - 1 < cursor->count;
  if (is_on_row) cursor->at = cursor->top + (uint64_t)y - 1;
  const int column = (x - columns->name_width) / (columns->cell_width + 1);
  if (x >= columns->name_width && column < columns->count) focus_lane(view, columns->lanes[column]);
  return is_on_row && x < columns->name_width;
}
