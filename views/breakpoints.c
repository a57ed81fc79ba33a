// The breakpoints, to switch, edit and delete. The source follows the cursor.
#include "views/breakpoints.h"

#include "backend/base/file.h"
#include "backend/symbols/demangle.h"
#include "views/code.h"
#include "views/pane.h"
#include "views/rows.h"

enum { GAP = 2, WIDEST_ALIGNED = 30 };

// Where it is bound, or why it is not. The caller frees it.
static char *binding_text(const BreakpointRow *row) {
  Text text = {0};
  if (row->pending) text_printf(&text, "pending: %s", row->pending);
  if (!row->pending && !row->is_on_line && row->place.file)
    text_printf(&text, "%s:%u ", path_base(row->place.file), row->place.line);
  AUTO_FREE char *function = name_fold(row->function ? row->function : "??", SHORT_NAME);
  if (row->coverage)
    text_add(&text, row->coverage);
  else if (!row->pending)
    text_printf(&text, "in %s", function);
  if (row->is_on_host) text_add(&text, ", on the host");
  if (row->place_count > 1) text_printf(&text, " (%zu places)", row->place_count);
  if (row->skipped) text_printf(&text, "; %s skipped", with_commas(row->skipped).text);
  if (row->ignore_count) text_printf(&text, "; ignores the next %lu", row->ignore_count);
  if (row->command_count)
    text_printf(&text, "; runs %zu command%s", row->command_count, plural(row->command_count));
  return text_take(&text);
}

static int wish_width(const View *view) {
  const Cursor *cursor = &view->cursors[PANE_BREAKPOINTS];
  const uint64_t end = MIN(view->snapshot->breakpoint_count, cursor->top + (uint64_t)cursor->height);
  int widest = 0;
  for (uint64_t at = cursor->top; at < end; at++) {
    const int width = text_width(view->snapshot->breakpoints[at].wish);
    if (width <= WIDEST_ALIGNED) widest = MAX(widest, width);
  }
  return widest;
}

static const char *switch_text(const BreakpointRow *row) {
  if (!row->enabled) return "off";
  return row->temporary ? "once" : "on";
}

static int draw_row(const View *view, Canvas line, int x, uint64_t at) {
  const Snapshot *snapshot = view->snapshot;
  const BreakpointRow *row = &snapshot->breakpoints[at];
  const bool is_hit =
      snapshot->state == RUN_STOPPED && snapshot->stop && snapshot->stop->breakpoint == row->id;
  const Style style = {.role = row->enabled ? ROLE_TEXT : ROLE_DIM, .bold = is_hit};
  const int id_width =
      text_width(label_format("%u", snapshot->breakpoints[snapshot->breakpoint_count - 1].id).text);
  x = canvas_put(line, x, 0, row->enabled ? U'●' : U'○', PLAIN(row->pending ? ROLE_DIM : ROLE_BREAKPOINT));
  x = canvas_put(line, x, 0, is_hit ? U'▶' : ' ', BOLD(ROLE_GOOD));
  x = canvas_printf(line, x, 0, style, "%*u %-4s ", id_width, row->id, switch_text(row));
  x = MAX(canvas_text(line, x, 0, row->wish, style), x + wish_width(view));
  x = canvas_printf(line, x + GAP, 0, style, "%s hit%-1s", with_commas(row->hits).text, plural(row->hits));
  AUTO_FREE char *binding = binding_text(row);
  return canvas_text(line, x + GAP, 0, binding, PLAIN(row->pending ? ROLE_WARNING : ROLE_DIM));
}

static const BreakpointRow *row_at_cursor(const View *view) {
  const uint64_t at = view->cursors[PANE_BREAKPOINTS].at;
  return at < view->snapshot->breakpoint_count ? &view->snapshot->breakpoints[at] : NULL;
}

// A reason is the end of its row, and so the first thing that a narrow pane loses.
static void draw_reason(const BreakpointRow *row, Canvas spare) {
  if (!row->pending) return;
  AUTO_FREE char *reason = xformat("%u is pending: %s.", row->id, row->pending);
  const bool is_cut = canvas_paragraph(spare, reason, PLAIN(ROLE_WARNING)) > spare.height;
  canvas_mark_cuts(spare, spare.height - 1, false, is_cut);
}

static void draw(View *view, Canvas canvas, Text *title) {
  const size_t count = view->snapshot->breakpoint_count;
  if (count)
    title_add(title, "%zu", count);
  else if (view->snapshot->is_core)
    canvas_message(canvas, "A dump does not run, so it needs no breakpoints.");
  else
    canvas_advice(canvas, "There are no breakpoints.",
                  "%s sets one at the source cursor; %s finds a kernel or a file.",
                  view_key(view, ACTION_TOGGLE_BREAKPOINT).text, view_key(view, ACTION_PICK).text);
  const bool is_cut = rows_draw(view, PANE_BREAKPOINTS, canvas, count, draw_row, title);
  if (is_cut && count < (size_t)canvas.height)
    draw_reason(row_at_cursor(view), canvas_part(canvas, (Rect){0, (int)count, canvas.width, canvas.height}));
}

// False if it has no line to show.
static bool show_place(View *view, const BreakpointRow *row) {
  if (!row->place.file) return false;
  code_show_place(view, row->place);
  return true;
}

static void follow_cursor(View *view) {
  if (row_at_cursor(view)) show_place(view, row_at_cursor(view));
}

const BreakpointRow *breakpoint_at_cursor(View *view) {
  const Snapshot *snapshot = view->snapshot;
  if (view->active == PANE_BREAKPOINTS) {
    if (!row_at_cursor(view)) view_say(view, "There are no breakpoints.");
    return row_at_cursor(view);
  }
  const uint32_t line = (uint32_t)view->cursors[PANE_SOURCE].at + 1;
  const BreakpointMark *mark = snapshot->source ? code_mark_on_line(snapshot, line) : NULL;
  for (size_t at = 0; mark && at < snapshot->breakpoint_count; at++)
    if (snapshot->breakpoints[at].id == mark->id) return &snapshot->breakpoints[at];
  view_say(view, "There is no breakpoint at the source cursor; %s lists them.",
           view_key(view, ACTION_SHOW_BREAKPOINTS).text);
  return NULL;
}

bool breakpoints_act(View *view, Action action) {
  if (action != ACTION_SWITCH_BREAKPOINT && action != ACTION_DELETE_BREAKPOINT) return false;
  const BreakpointRow *row = breakpoint_at_cursor(view);
  if (!row) return true;
  if (action == ACTION_DELETE_BREAKPOINT)
    view_command(view, "delete %u", row->id);
  else
    view_command(view, "%s %u", row->enabled ? "disable" : "enable", row->id);
  view->outbox.holds_keys = true;
  return true;
}

static bool act(View *view, Action action) {
  if (action != ACTION_SELECT) return false;
  const BreakpointRow *row = breakpoint_at_cursor(view);
  if (!row) return true;
  if (show_place(view, row))
    view->outbox.opens_source = view->outbox.holds_keys = true;
  else if (row->pending)
    view_say(view, "Breakpoint %u has no place yet: %s.", row->id, row->pending);
  else
    view_say(view, "Breakpoint %u is in code with no line information.", row->id);
  return true;
}

// Of the texts in the row, the one that the search matches, if any does.
static const char *row_text(const View *view, uint64_t at) {
  if (at >= view->snapshot->breakpoint_count) return "";
  const BreakpointRow *row = &view->snapshot->breakpoints[at];
  const char *const texts[] = {row->function, row->pending,
                               row->place.file ? path_base(row->place.file) : NULL};
  for (size_t i = 0; i < COUNT_OF(texts); i++)
    if (texts[i] && search_find(view, texts[i])) return texts[i];
  return row->wish;
}

static void copy(const View *view, Text *text) {
  if (row_at_cursor(view)) text_add(text, row_at_cursor(view)->wish);
}

const Pane breakpoints_pane = {
    .draw = draw,
    .act = act,
    .cursor_moved = follow_cursor,
    .row_text = row_text,
    .copy = copy,
    .hints = {ACTION_SWITCH_BREAKPOINT, ACTION_EDIT_BREAKPOINT, ACTION_DELETE_BREAKPOINT, ACTION_SELECT}};
