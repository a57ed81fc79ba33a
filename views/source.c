// The source, with breakpoints and the number of warps on each line in its gutter.
#include "backend/base/file.h"
#include "views/code.h"
#include "views/highlight.h"
#include "views/pane.h"

static Gutter gutter_for(const View *view, uint32_t line) {
  const Snapshot *snapshot = view->snapshot;
  const char *path = snapshot->source->path;
  Gutter gutter = {.mark = code_mark_on_line(snapshot, line)};
  for (size_t at = 0; snapshot->survey && at < snapshot->survey->line_count; at++) {
    const LineCount *count = &snapshot->survey->lines[at];
    if (count->place.line != line || !same_text(count->place.file, path)) continue;
    gutter.warps = count->warps;
    gutter.state = count->state;
  }
  if (!snapshot->detail) return gutter;
  const SourceLine shown = snapshot->detail->shown_place,
                   stands = code_shows_fault(view) ? snapshot->detail->place : shown;
  gutter.is_focus = stands.line == line && same_text(stands.file, path);
  gutter.is_fault = gutter.state == STATE_FAULT;
  return gutter;
}

static void explain_absence(const View *view, Canvas canvas) {
  const SourceText *source = view->snapshot->source;
  if (source)
    canvas_message(canvas, source->problem ? source->problem : "The file is empty.");
  else if (view->snapshot->detail && view->snapshot->detail->host_thread)
    canvas_message(canvas, "This host code has no line information. Build it with -g.");
  else if (view_detail(view, canvas))
    canvas_message(
        canvas, "This code has no line information. Build it with -lineinfo, or with -G for variables too.");
}

static void draw(View *view, Canvas canvas, Text *title) {
  const SourceText *source = view->snapshot->source;
  Cursor *cursor = &view->cursors[PANE_SOURCE];
  if (source) text_add(title, path_base(source->path));
  if (!source || !source->count) {
    cursor->count = 0;
    explain_absence(view, canvas);
    return;
  }
  cursor_fit(cursor, source->count, canvas.height);
  const Language language = language_of(source->path);
  const int number_width = (int)strlen(label_format("%zu", source->count).text);
  bool is_open = false;
  for (size_t at = 0; at < cursor->top; at++) is_open = highlight_skip(language, source->lines[at], is_open);
  for (int y = 0; y < canvas.height && cursor->top + (uint64_t)y < source->count; y++) {
    const uint32_t line = (uint32_t)cursor->top + (uint32_t)y + 1;
    const Gutter gutter = gutter_for(view, line);
    const int x =
        1 + canvas_right(canvas, code_draw_gutter(view, canvas, y, gutter), y, number_width,
                         label_format("%u", line).text, gutter.is_focus ? BOLD(ROLE_TEXT) : PLAIN(ROLE_DIM));
    highlight_source(canvas_part(canvas, (Rect){x, y, canvas.width, 1}), -cursor->left, 0, language,
                     source->lines[line - 1], is_open);
    is_open = highlight_skip(language, source->lines[line - 1], is_open);
    if (line == cursor->at + 1)
      canvas_shade(canvas, (Rect){0, y, canvas.width, 1},
                   view->active == PANE_SOURCE ? SHADE_CURSOR : SHADE_FAINT);
    search_highlight(view, canvas, x, y);
  }
}

static void click(View *view, int x, int y) {
  Cursor *cursor = &view->cursors[PANE_SOURCE];
  if (cursor->top + (uint64_t)y >= cursor->count) return;
  cursor->at = cursor->top + (uint64_t)y;
  code_source_moved(view);
  if (x < 2) code_act(view, ACTION_TOGGLE_BREAKPOINT);
}

static const char *row_text(const View *view, uint64_t row) {
  const SourceText *source = view->snapshot->source;
  return source && row < source->count ? source->lines[row] : "";
}

const Pane source_pane = {.name = "Source",
                          .draw = draw,
                          .click = click,
                          .cursor_moved = code_source_moved,
                          .row_text = row_text,
                          .hints = {ACTION_TOGGLE_BREAKPOINT, ACTION_NEXT_WARP, ACTION_SEARCH,
                                    ACTION_ASK_PRINT, ACTION_ASK_RUN_TO}};
