// The registers of the focused warp, one column to a lane.
#include <math.h>

#include "backend/analysis/threads/lane_pattern.h"
#include "views/lane_columns.h"
#include "views/pane.h"

enum { NAME_WIDTH = 4, SUMMARY_WIDTH = 24 };

static const char *const format_names[REGISTER_FORMAT_COUNT] = {"hex", "integer", "float"};

static bool is_predicate(const RegisterRow *row) { return bank_is_predicate(row->name.bank); }

static RegisterFormat format_of(const View *view, const RegisterRow *row) {
  if (is_predicate(row)) return AS_INTEGER;
  // A register's own format is kept as a number of steps from the pane's.
  return (view->register_format + view->register_formats[row->name.bank][row->name.number]) %
         REGISTER_FORMAT_COUNT;
}

static Number number_of(uint32_t bits, RegisterFormat format) {
  static const Type *const types[] = {
      [AS_HEX] = &type_unsigned, [AS_INTEGER] = &type_int, [AS_FLOAT] = &type_float};
  return number_from_bits(types[format], bits);
}

static Label label_of(uint32_t bits, RegisterFormat format) {
  enum { WIDEST_EXACT_FLOAT = 10 };
  const Number number = number_of(bits, format);
  if (format == AS_HEX) return label_format("%08x", bits);
  if (format == AS_INTEGER) return integer_label(number.integer, true);
  const Label exact = real_label(number.real, false);
  return strlen(exact.text) <= WIDEST_EXACT_FLOAT ? exact : label_format("%.4g", number.real);
}

static LaneColumns columns_for(const View *view) {
  const RegisterTable *table = &view->snapshot->detail->registers;
  const Cursor *cursor = &view->cursors[PANE_REGISTERS];
  int widest = 0;
  for (uint64_t at = cursor->top; at < MIN(table->count, cursor->top + (uint64_t)cursor->height); at++)
    EACH_LANE (lane, table->rows[at].known)
      widest =
          MAX(widest,
              (int)strlen(label_of(table->rows[at].values[lane], format_of(view, &table->rows[at])).text));
  return lane_columns(view, cursor->width, NAME_WIDTH, widest, SUMMARY_WIDTH);
}

static Availability availability_in(const View *view, const Warp *warp, const RegisterRow *row,
                                    uint32_t lane) {
  if (has_lane(row->known, lane)) return KNOWN;
  if (!has_lane(warp->valid, lane)) return UNKNOWN_NO_THREAD;
  const Availability missing = view->snapshot->detail->registers.missing;
  return missing == KNOWN ? UNKNOWN_NOT_LIVE : missing;
}

// In a phrase, hex has no leading zeros, and a prefix where it could be taken for decimal.
static Label label_in_summary(uint32_t bits, RegisterFormat format) {
  if (format != AS_HEX) return label_of(bits, format);
  return label_format(bits > 9 ? "0x%x" : "%x", bits);
}

static LanePattern summary_of(const View *view, const Warp *warp, const RegisterRow *row) {
  static const SampleKind kinds[] = {
      [AS_HEX] = SAMPLES_HEX, [AS_INTEGER] = SAMPLES_INTEGER, [AS_FLOAT] = SAMPLES_FLOAT};
  const RegisterFormat format = format_of(view, row);
  Label labels[WARP_SIZE];
  LaneSample samples[WARP_SIZE];
  for (uint32_t lane = 0; lane < WARP_SIZE; lane++) {
    labels[lane] = label_in_summary(row->values[lane], format);
    samples[lane] = (LaneSample){.availability = availability_in(view, warp, row, lane),
                                 .text = labels[lane].text,
                                 .number = number_of(row->values[lane], format)};
  }
  return lane_pattern(samples, is_predicate(row) ? SAMPLES_TEXT : kinds[format]);
}

static void draw_row(const View *view, const LaneColumns *columns, Canvas canvas, int y,
                     const RegisterRow *row) {
  const RegisterFormat format = format_of(view, row);
  canvas_printf(canvas, 0, y, PLAIN(row->changed ? ROLE_CHANGED : ROLE_TYPE), "%s%u",
                bank_prefix(row->name.bank), row->name.number);
  for (int column = 0; column < columns->count; column++) {
    const uint32_t lane = columns->lanes[column];
    const Label label = label_of(row->values[lane], format);
    const ValueCell cell = {.text = label.text,
                            .availability = availability_in(view, columns->focus.warp, row, lane),
                            .changed = has_lane(row->changed, lane),
                            .is_odd = !isfinite(number_as_real(number_of(row->values[lane], format)))};
    lane_columns_draw_cell(columns, canvas, column, y, cell);
  }
  AUTO_FREE const LanePattern summary = summary_of(view, columns->focus.warp, row);
  lane_columns_draw_summary(columns, canvas, y, &summary);
}

static void draw(View *view, Canvas canvas, Text *title) {
  const Detail *detail = view_detail(view, canvas);
  Cursor *cursor = &view->cursors[PANE_REGISTERS];
  if (!detail) return;
  cursor_fit(cursor, detail->registers.count, canvas.height - 1);
  if (!cursor->count) {
    const Availability missing = detail->registers.missing;
    absence_of_values(view, canvas, label_format("Registers: %s.", availability_text(missing)).text, missing);
    return;
  }
  text_add(title, format_names[view->register_format]);
  if (detail->frame) title_add(title, "of frame 0");
  const LaneColumns columns = columns_for(view);
  lane_columns_draw_heading(&columns, canvas);
  for (int y = 1; y < canvas.height && cursor->top + (uint64_t)y - 1 < cursor->count; y++)
    draw_row(view, &columns, canvas, y, &detail->registers.rows[cursor->top + (uint64_t)y - 1]);
  cursor_draw(view, PANE_REGISTERS, canvas, 1);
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
    view_say(view, "%s%u as %s", bank_prefix(row->name.bank), row->name.number,
             format_names[format_of(view, row)]);
  } else {
    return lane_columns_act(view, action);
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
  const RegisterFormat format = format_of(view, row);
  if (!has_lane(row->known, lane)) return;
  if (format == AS_FLOAT)
    text_add(text, real_label(number_of(row->values[lane], format).real, false).text);
  else
    text_printf(text, "%s%s", format == AS_HEX ? "0x" : "", label_of(row->values[lane], format).text);
}

const Pane registers_pane = {
    .draw = draw,
    .act = act,
    .click = click,
    .copy = copy,
    .shows_stop = true,
    .hints = {ACTION_CYCLE_FORMAT, ACTION_NEXT_LANE, ACTION_NEXT_WARP, ACTION_STEPI, ACTION_COPY}};
