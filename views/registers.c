// The registers of the focused warp, one column to a lane.
#include "views/focus.h"
#include "views/lane_columns.h"
#include "views/pane.h"
#include "views/register_text.h"

enum { NAME_WIDTH = 4, SUMMARY_WIDTH = 31 };

static const char *const format_names[REGISTER_FORMAT_COUNT] = {
    [AS_USED] = "as used", [AS_INTEGER] = "integer", [AS_FLOAT] = "float", [AS_HEX] = "hex"};

static bool is_predicate(const RegisterRow *row) { return bank_is_predicate(row->name.bank); }

static RegisterFormat format_of(const View *view, const RegisterRow *row) {
  if (is_predicate(row)) return AS_INTEGER;
  // A register's own format is kept as a number of steps from the pane's.
  return (view->register_format + view->register_formats[row->name.bank][row->name.number]) %
         REGISTER_FORMAT_COUNT;
}

static RegisterText text_in(const View *view, const RegisterRow *row, uint32_t lane) {
  return register_text(row, lane, format_of(view, row));
}

static Label name_of(const RegisterRow *row) {
  return label_format("%s%u", bank_prefix(row->name.bank), row->name.number);
}

static Label tagged_name(const View *view, const RegisterRow *row) {
  const char *tag = format_of(view, row) == AS_USED ? holding_tag(row->holding) : "";
  return label_format("%s%s%s", name_of(row).text, *tag ? " " : "", tag);
}

static Style name_style(const RegisterRow *row) { return PLAIN(row->changed ? ROLE_CHANGED : ROLE_TYPE); }

static LaneColumns columns_for(const View *view) {
  const RegisterTable *table = &view->snapshot->detail->registers;
  const Cursor *cursor = &view->cursors[PANE_REGISTERS];
  int widest = 0, name_width = NAME_WIDTH;
  for (uint64_t at = cursor->top; at < MIN(table->count, cursor->top + (uint64_t)cursor->height); at++) {
    const RegisterRow *row = &table->rows[at];
    name_width = MAX(name_width, text_width(tagged_name(view, row).text));
    RegisterText texts[WARP_SIZE];
    register_texts(row, format_of(view, row), texts);
    EACH_LANE (lane, row->known) widest = MAX(widest, text_width(texts[lane].shown.text));
  }
  return lane_columns(
      view, cursor->width,
      (LaneWidths){
          .name = name_width, .cell = widest, .summary = SUMMARY_WIDTH, .has_one_lane = cursor->zoom});
}

static Availability availability_in(const View *view, const Warp *warp, const RegisterRow *row,
                                    uint32_t lane) {
  if (has_lane(row->known, lane)) return KNOWN;
  if (!has_lane(warp->valid, lane)) return UNKNOWN_NO_THREAD;
  const Availability missing = view->snapshot->detail->registers.missing;
  return missing == KNOWN ? UNKNOWN_NOT_LIVE : missing;
}

static LanePattern summary_of(const View *view, const Warp *warp, const RegisterRow *row) {
  RegisterText texts[WARP_SIZE];
  LaneSample samples[WARP_SIZE];
  register_texts(row, format_of(view, row), texts);
  for (uint32_t lane = 0; lane < WARP_SIZE; lane++) {
    samples[lane] = (LaneSample){.availability = availability_in(view, warp, row, lane),
                                 .text = texts[lane].in_phrase.text,
                                 .number = texts[lane].number,
                                 .has_non_finite = texts[lane].is_non_finite};
  }
  return lane_pattern(samples, is_predicate(row) ? SAMPLES_TEXT : texts[0].kind);
}

// Returns whether anything was cut or rounded.
static bool draw_row(const View *view, const LaneColumns *columns, Canvas canvas, int y,
                     const RegisterRow *row) {
  bool is_rounded = false;
  canvas_text(canvas, 0, y, tagged_name(view, row).text, PLAIN(ROLE_DIM));
  canvas_text(canvas, 0, y, name_of(row).text, name_style(row));
  for (int column = 0; column < columns->count; column++) {
    const uint32_t lane = columns->lanes[column];
    const RegisterText text = text_in(view, row, lane);
    const ValueCell cell = {.text = text.shown.text,
                            .availability = availability_in(view, columns->focus.warp, row, lane),
                            .changed = has_lane(row->changed, lane),
                            .is_odd = text.is_non_finite};
    lane_columns_draw_cell(columns, canvas, column, y, cell);
    is_rounded |= text.is_rounded;
  }
  AUTO_FREE const LanePattern summary = summary_of(view, columns->focus.warp, row);
  return lane_columns_draw_summary(columns, canvas, y, &summary) || is_rounded;
}

static void draw_columns(const View *view, const RegisterRow *rows, size_t count, Canvas canvas,
                         Text *title) {
  const LaneColumns columns = columns_for(view);
  bool is_cut = false;
  lane_columns_draw_heading(&columns, canvas);
  for (size_t at = 0; at < count; at++) is_cut |= draw_row(view, &columns, canvas, (int)at + 1, &rows[at]);
  if (is_cut) lane_columns_offer_zoom(view, PANE_REGISTERS, title);
}

static void draw_whole(View *view, const RegisterRow *rows, size_t count, Canvas canvas, Text *title) {
  const Thread focus = columns_for(view).focus;
  AUTO_ARENA Arena *arena = arena_create();
  WholeRow *whole = ARENA_NEW(arena, WholeRow, count);
  for (size_t at = 0; at < count; at++) {
    const RegisterRow *row = &rows[at];
    AUTO_FREE const LanePattern summary = summary_of(view, focus.warp, row);
    LanePattern *kept = arena_copy(arena, &summary, 1, sizeof summary);
    kept->text = arena_strdup(arena, summary.text);
    const Label value = text_in(view, row, focus.lane).exact;
    whole[at] = (WholeRow){.name = arena_strdup(arena, tagged_name(view, row).text),
                           .value = has_lane(row->known, focus.lane) ? arena_strdup(arena, value.text) : "?",
                           .summary = kept,
                           .name_style = name_style(row)};
  }
  title_add(title, "lane %u", focus.lane);
  lane_columns_draw_whole(&view->cursors[PANE_REGISTERS], canvas, whole, count, title);
}

static void draw(View *view, Canvas canvas, Text *title) {
  const Detail *detail = view_detail(view, canvas);
  Cursor *cursor = &view->cursors[PANE_REGISTERS];
  if (!detail) return;
  const int first_y = !cursor->zoom;
  cursor_fit(cursor, detail->registers.count, canvas.height - first_y);
  if (!cursor->count) {
    const Availability missing = detail->registers.missing;
    absence_of_values(view, canvas, label_format("Registers: %s.", availability_text(missing)).text, missing);
    return;
  }
  text_add(title, format_names[view->register_format]);
  if (detail->frame) title_add(title, "of frame 0");
  const RegisterRow *rows = detail->registers.rows + cursor->top;
  const size_t count = MIN(cursor->count - cursor->top, cursor->shown);
  if (cursor->zoom)
    draw_whole(view, rows, count, canvas, title);
  else
    draw_columns(view, rows, count, canvas, title);
  cursor_draw(view, PANE_REGISTERS, canvas, first_y);
  for (int y = first_y; view->active == PANE_REGISTERS && y < canvas.height; y++)
    search_highlight(view, canvas, 0, y);
}

// The lane in which it matches, which is the focused one if that will do; WARP_SIZE for none.
static uint32_t matching_lane(const View *view, Thread focus, const RegisterRow *row) {
  AUTO_FREE const LanePattern summary = summary_of(view, focus.warp, row);
  if (search_find(view, name_of(row).text) || search_find(view, summary.text)) return focus.lane;
  for (uint32_t step = 0; step < WARP_SIZE; step++) {
    const uint32_t lane = (focus.lane + step) % WARP_SIZE;
    const RegisterText text = text_in(view, row, lane);
    if (has_lane(row->known, lane) &&
        (search_find(view, text.shown.text) || search_find(view, text.exact.text)))
      return lane;
  }
  return WARP_SIZE;
}

// A value that only another lane has is shown by going there.
static void search(View *view, const RegisterTable *table, bool goes_back) {
  Cursor *cursor = &view->cursors[PANE_REGISTERS];
  const Thread focus = columns_for(view).focus;
  for (uint64_t step = 1; step <= table->count; step++) {
    const uint64_t row = (cursor->at + (goes_back ? table->count - step : step)) % table->count;
    const uint32_t lane = matching_lane(view, focus, &table->rows[row]);
    if (lane == WARP_SIZE) continue;
    cursor_jump(cursor, row);
    if (lane != focus.lane) focus_lane(view, lane);
    return;
  }
  view_say(view, "\"%s\" is not in this pane.", view->search);
}

static bool act(View *view, Action action) {
  const Detail *detail = view_detail(view, (Canvas){0});
  const uint64_t at = view->cursors[PANE_REGISTERS].at;
  if (action == ACTION_CYCLE_FORMAT) {
    view->register_format = (view->register_format + 1) % REGISTER_FORMAT_COUNT;
    memset(view->register_formats, 0, sizeof view->register_formats);
  } else if (action == ACTION_SELECT && detail && at < detail->registers.count) {
    const RegisterRow *row = &detail->registers.rows[at];
    RegisterFormat *offset = &view->register_formats[row->name.bank][row->name.number];
    *offset = (*offset + 1) % REGISTER_FORMAT_COUNT;
    view_say(view, "%s %s%s", name_of(row).text, format_of(view, row) == AS_USED ? "" : "as ",
             format_names[format_of(view, row)]);
  } else if ((action == ACTION_SEARCH_NEXT || action == ACTION_SEARCH_PREVIOUS) && detail && view->search) {
    search(view, &detail->registers, action == ACTION_SEARCH_PREVIOUS);
  } else {
    return lane_columns_act(view, PANE_REGISTERS, action);
  }
  return true;
}

static void click(View *view, int x, int y) {
  if (!view_detail(view, (Canvas){0})) return;
  const LaneColumns columns = columns_for(view);
  lane_columns_click(view, PANE_REGISTERS, &columns, x, y);
}

static void copy(const View *view, Text *text) {
  const Detail *detail = view_detail(view, (Canvas){0});
  const uint64_t at = view->cursors[PANE_REGISTERS].at;
  if (!detail || at >= detail->registers.count) return;
  const RegisterRow *row = &detail->registers.rows[at];
  const uint32_t lane = columns_for(view).focus.lane;
  if (has_lane(row->known, lane)) text_add(text, text_in(view, row, lane).exact.text);
}

const Pane registers_pane = {
    .draw = draw,
    .act = act,
    .click = click,
    .copy = copy,
    .shows_stop = true,
    .hints = {ACTION_CYCLE_FORMAT, ACTION_NEXT_LANE, ACTION_NEXT_WARP, ACTION_STEPI, ACTION_COPY}};
