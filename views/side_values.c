#include "views/side_values.h"

#include "views/pane.h"

// The last column is kept for the mark of a cut.
enum { MOST_LINES = 12, MOST_BORROWED_LINES = 2, GAP = 2, RULE_WIDTH = 2, MARK_WIDTH = 1 };

// The count does not follow the stop's row in the pane, so that a step needs no second request.
void side_values_request(View *view, int height) {
  const Detail *detail = view->snapshot->detail;
  const uint64_t top = view->cursors[PANE_SOURCE].top, stop = detail ? detail->shown_place.line : 0;
  const bool is_far = stop && (stop <= top || stop > top + (uint64_t)height + MOST_LINES);
  view->request.value_lines = is_far ? 0 : (uint32_t)CLAMP(height, 0, MOST_LINES);
}

// With the rule before it.
static int width_of(const LineValue *value, const char *phrase) {
  return RULE_WIDTH + text_width(value->name) + (int)strlen(" = ") + text_width(phrase);
}

static int code_width(const char *code) {
  size_t length = strlen(code);
  while (length && code[length - 1] == ' ') length--;
  return text_width(code) - (int)strlen(code + length);
}

static bool is_on(const SideValue *value, SideRow row) {
  return value->row.line == row.line && value->row.under == row.under;
}

// What the values on a row take in full, each with the column after it.
static int values_width(const SideValues *values, SideRow row) {
  int width = 0;
  VEC_EACH (each, values->placed)
    if (is_on(each, row)) width += width_of(each->value, each->value->phrase.text) + 1;
  return width;
}

typedef struct {
  const ShownLines *shown;
  SideValues values;
} Placer;

static bool is_shown(const Placer *placer, uint32_t line) {
  return line - placer->shown->first_line < placer->shown->texts->count;
}

static const char *code_of(const Placer *placer, uint32_t line) {
  return placer->shown->texts->items[line - placer->shown->first_line];
}

static int first_free_column(const Placer *placer, SideRow row) {
  return row.under ? 0 : code_width(code_of(placer, row.line)) + GAP;
}

// With no phrase, any row will do. Returns whether it was placed.
static bool try_row(Placer *placer, SideRow row, const LineValue *value, const char *phrase) {
  if (!is_shown(placer, row.line)) return false;
  const int start = first_free_column(placer, row) + values_width(&placer->values, row);
  if (phrase && start + width_of(value, phrase) + MARK_WIDTH > placer->shown->room) return false;
  VEC_PUSH(placer->values.placed, (SideValue){.value = value, .row = row});
  if (row.under > placer->values.last_added.under) placer->values.last_added = row;
  return true;
}

static bool is_named_on(const LineValue *value, uint32_t line) {
  for (size_t at = 0; at < value->line_count; at++)
    if (value->lines[at] == line) return true;
  return false;
}

// Beside one of its lines, or else under the stop's: on a row of its own, or in the room that the next lines
// leave.
static void try_rows(Placer *placer, const LineValue *value, const char *phrase) {
  for (size_t at = 0; at < value->line_count; at++)
    if (try_row(placer, (SideRow){.line = value->lines[at]}, value, phrase)) return;
  if (!is_named_on(value, placer->values.stop_line) && !value->phrase.has_odd_lane) return;
  if (!phrase || !is_shown(placer, placer->values.stop_line)) return;
  for (int under = 1; under <= placer->shown->spare_rows; under++)
    if (try_row(placer, (SideRow){.line = placer->values.stop_line, .under = under}, value, phrase)) return;
  for (uint32_t below = 1; !placer->shown->spare_rows && below <= MOST_BORROWED_LINES; below++)
    if (try_row(placer, (SideRow){.line = placer->values.stop_line + below}, value, phrase)) return;
}

static bool is_placed(const Placer *placer, const LineValue *value) {
  VEC_EACH (each, placer->values.placed)
    if (each->value == value) return true;
  return false;
}

// What is wrong in one lane gets its room first, and then the elements that the stop's line uses.
// An element that cannot be read in some lanes comes last, since its index or pointer says more.
typedef enum { RANK_ODD, RANK_STOP_PATH, RANK_OTHER, RANK_UNREADABLE, RANK_COUNT } Rank;

static Rank rank_of(const Placer *placer, const LineValue *value) {
  if (value->phrase.has_unknown) return RANK_UNREADABLE;
  if (value->phrase.has_odd_lane) return RANK_ODD;
  return value->is_path && is_named_on(value, placer->values.stop_line) ? RANK_STOP_PATH : RANK_OTHER;
}

static void place_all(Placer *placer, const LineValues *all) {
  const LineValue *const end = all->items + all->count;
  for (Rank rank = 0; rank < RANK_COUNT; rank++) {
    for (const LineValue *value = all->items; value < end; value++) {
      if (rank_of(placer, value) != rank) continue;
      try_rows(placer, value, value->phrase.text);
      if (!is_placed(placer, value) && rank == RANK_ODD) try_rows(placer, value, value->phrase.brief);
    }
  }
  for (const LineValue *value = all->items; value < end; value++)
    if (!is_placed(placer, value)) try_rows(placer, value, value->phrase.brief);
  // The rest can be scrolled to.
  for (const LineValue *value = all->items; value < end; value++)
    if (!is_placed(placer, value)) try_rows(placer, value, NULL);
}

// Values that start in one column are easier to tell from the code, but not at the price of a cut.
static void align(Placer *placer) {
  SideValues *values = &placer->values;
  if (values->last_added.under) values->indent = (int)strspn(code_of(placer, placer->values.stop_line), " ");
  VEC_EACH (each, values->placed) {
    const int start = first_free_column(placer, each->row), end = start + values_width(values, each->row);
    values->widest = MAX(values->widest, end);
    if (end <= placer->shown->room) values->column = MAX(values->column, start);
    if (each->row.under) values->indent = CLAMP(placer->shown->room - end, 0, values->indent);
  }
}

SideValues side_values_place(const View *view, const ShownLines *shown) {
  const Snapshot *snapshot = view->snapshot;
  const LineValues *all = snapshot->detail ? &snapshot->detail->line_values : NULL;
  if (!all || !all->count || all->source != snapshot->source || snapshot->state != RUN_STOPPED)
    return (SideValues){0};
  Placer placer = {.shown = shown, .values = {.stop_line = all->stop_line}};
  place_all(&placer, all);
  align(&placer);
  return placer.values;
}

static int draw_value(Canvas field, int x, const LineValue *value, const char *phrase) {
  const bool is_odd = value->phrase.has_odd_lane;
  x = canvas_printf(field, x + RULE_WIDTH, 0, PLAIN(is_odd ? ROLE_WARNING : ROLE_DIM), "%s = ", value->name);
  return canvas_text(field, x, 0, phrase, is_odd ? BOLD(ROLE_WARNING) : PLAIN(ROLE_ACCENT));
}

// Part of a number would be misread, so a value is drawn whole, in brief, or not at all.
static void draw_values(const SideValues *values, Canvas field, int x, SideRow row) {
  const int end = field.width - MARK_WIDTH;
  uint32_t rule = row.line > values->stop_line ? U'▲' : U'│';
  if (row.under) rule = row.under == values->last_added.under ? U'└' : U'├';
  VEC_EACH (each, values->placed) {
    if (!is_on(each, row)) continue;
    const LineValue *value = each->value;
    if (x < end) canvas_put(field, x, 0, rule, PLAIN(ROLE_BORDER));
    rule = U'│';
    if (x + width_of(value, value->phrase.text) <= end) {
      x = draw_value(field, x, value, value->phrase.text) + 1;
      continue;
    }
    if (x + width_of(value, value->phrase.brief) <= end)
      x = draw_value(field, x, value, value->phrase.brief) + 1;
    else
      x += RULE_WIDTH;
    canvas_put(field, MIN(x, end), 0, U'…', PLAIN(ROLE_DIM));
    return;
  }
}

void side_values_draw(const SideValues *values, Canvas field, int left, SideRow row, const char *code) {
  const int width = values_width(values, row);
  // Code that fills the row to its last cell keeps that cell.
  if (!width || code_width(code) - left == field.width) return;
  const int beside = MAX(code_width(code) + GAP, MIN(values->column, left + field.width - width));
  const int start = (row.under ? values->indent : beside) - left;
  draw_values(values, field, start, row);
  canvas_mark_cuts(field, 0, start < 0, false);
}
