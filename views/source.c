// The source, with breakpoints and the number of warps on each line in its gutter, and values beside it.
#include "backend/base/file.h"
#include "views/code.h"
#include "views/highlight.h"
#include "views/pane.h"
#include "views/side_values.h"

// A word at the edge is read to its end, since that decides its colour.
enum { LONGEST_WORD = 32 };
// Values get rows of their own only as long as the code keeps enough.
enum { FEWEST_CODE_ROWS = 7, MOST_VALUE_ROWS = 2 };

// The lines in view, with spaces for their tabs.
typedef struct {
  Strings texts;
  SideValues values;
} Page;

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
  const SourceLine shown = snapshot->detail->shown_place;
  gutter.is_focus = shown.line == line && same_text(shown.file, path);
  gutter.is_fault = gutter.state == STATE_FAULT || (gutter.is_focus && code_shows_culprit(view)) ||
                    code_line_is_blamed(snapshot, line);
  return gutter;
}

static void explain_lack_of_lines(const View *view, Canvas canvas) {
  enum { FOR_STATE_AND_ADVICE = 5 };
  const Detail *detail = view_detail(view, canvas);
  if (!view_grid(view) && view->snapshot->arena && !view->snapshot->is_core &&
      canvas.height >= FOR_STATE_AND_ADVICE)
    canvas_message(canvas_part(canvas, (Rect){0, canvas.height - 1, canvas.width, 1}),
                   label_format("%s finds a kernel or a file.", view_key(view, ACTION_PICK).text).text);
  if (code_has_caller_with_line(detail))
    canvas_advice(canvas, "This function has no line information.", "%s shows its caller.",
                  view_key(view, ACTION_FRAME_UP).text);
  else if (detail)
    canvas_advice(canvas, "This code has no line information.",
                  "Build it with -lineinfo, or with -G for variables too.");
}

static void explain_absence(const View *view, Canvas canvas) {
  const SourceText *source = view->snapshot->source;
  if (source && source->problem)
    canvas_message(canvas, source->problem);
  else if (source)
    canvas_advice(canvas, "The file is empty.",
                  "If that is the wrong file, name its folder with --source-map.");
  else if (view->snapshot->detail && view->snapshot->detail->host_thread)
    canvas_advice(canvas, "This host code has no line information.", "Build it with -g.");
  else
    explain_lack_of_lines(view, canvas);
}

// As much of a line as can be scrolled to, with spaces for its tabs. The caller frees it.
static char *expanded(const View *view, const char *line, int most_columns) {
  enum { USUAL_TAB_WIDTH = 4 };
  const int chosen = view->keymap->settings.tab_width, tab_width = chosen ? chosen : USUAL_TAB_WIDTH;
  Text text = {0};
  for (int column = 0; *line && column <= most_columns;) {
    const uint32_t character = utf8_next(&line);
    const int width = character == '\t' ? tab_width - column % tab_width : character_width(character);
    if (character == '\t')
      text_printf(&text, "%*s", width, "");
    else
      text_add_codepoint(&text, character);
    column += width;
  }
  return text_take(&text);
}

static void reveal_match(View *view, int room) {
  Cursor *cursor = &view->cursors[PANE_SOURCE];
  AUTO_FREE char *line = expanded(view, view->snapshot->source->lines[cursor->at], FURTHEST_RIGHT);
  const char *match = search_find(view, line);
  cursor->wants_match = false;
  if (!match) return;
  line[match - line] = '\0';
  const int start = text_width(line), end = start + text_width(view->search);
  if (start <= cursor->left || end >= cursor->left + room) cursor->left = end < room ? 0 : start - room / 3;
}

// The column where the lines start.
static int text_x(const View *view) {
  return code_draw_gutter(view, (Canvas){0}, 0, (Gutter){0}) +
         (int)strlen(label_format("%zu ", view->snapshot->source->count).text);
}

static Page page_in_view(const View *view) {
  const SourceText *source = view->snapshot->source;
  const Cursor *cursor = &view->cursors[PANE_SOURCE];
  Page page = {0};
  for (size_t at = cursor->top; at < source->count && (int)page.texts.count < cursor->height; at++)
    VEC_PUSH(page.texts, expanded(view, source->lines[at], cursor->left + cursor->width + LONGEST_WORD));
  const ShownLines shown = {.first_line = (uint32_t)cursor->top + 1,
                            .texts = &page.texts,
                            .room = cursor->width - text_x(view),
                            .spare_rows = CLAMP(cursor->height - FEWEST_CODE_ROWS, 0, MOST_VALUE_ROWS)};
  page.values = side_values_place(view, &shown);
  return page;
}

static void page_deinit(Page *page) {
  strings_free(&page->texts);
  VEC_FREE(page->values.placed);
}

// Rows of values must not push the cursor's line out of sight, nor be out of sight under that line.
static uint64_t rows_pushed_out(const Cursor *cursor, const Page *page) {
  const SideRow added = page->values.last_added;
  const uint64_t end = cursor->top + (uint64_t)cursor->height,
                 needed = cursor->at + 1 + (uint64_t)added.under;
  return added.under && cursor->at + 1 >= added.line && needed > end ? needed - end : 0;
}

static void draw_line(const View *view, Canvas canvas, int y, uint32_t line, const Page *page, bool is_open) {
  const Cursor *cursor = &view->cursors[PANE_SOURCE];
  const char *text = page->texts.items[line - 1 - cursor->top];
  const int x = text_x(view);
  const Gutter gutter = gutter_for(view, line);
  const int number_x = code_draw_gutter(view, canvas, y, gutter), width = text_width(text);
  const Canvas field = canvas_part(canvas, (Rect){x, y, canvas.width, 1});
  canvas_right(canvas, number_x, y, x - 1 - number_x, label_format("%u", line).text,
               gutter.is_focus ? BOLD(ROLE_TEXT) : PLAIN(ROLE_DIM));
  highlight_source(field, -cursor->left, 0, language_of(view->snapshot->source->path), text, is_open);
  side_values_draw(&page->values, field, cursor->left, (SideRow){.line = line}, text);
  canvas_mark_cuts(field, 0, (int)strspn(text, " ") < MIN(cursor->left, width),
                   width - cursor->left > field.width);
  if (line == cursor->at + 1)
    canvas_shade(canvas, (Rect){0, y, canvas.width, 1},
                 view->active == PANE_SOURCE ? SHADE_CURSOR : SHADE_FAINT);
  search_highlight(view, canvas, x, y);
}

static void draw_page(const View *view, Canvas canvas, const Page *page) {
  const SourceText *source = view->snapshot->source;
  const Cursor *cursor = &view->cursors[PANE_SOURCE];
  const Language language = language_of(source->path);
  bool is_open = false;
  const SideRow added = page->values.last_added;
  int y = 0;
  for (uint32_t line = 1; line <= cursor->top + page->texts.count; line++) {
    if (line > cursor->top) draw_line(view, canvas, y++, line, page, is_open);
    for (int under = 1; line == added.line && under <= added.under; under++)
      side_values_draw(&page->values, canvas_part(canvas, (Rect){text_x(view), y++, canvas.width, 1}),
                       cursor->left, (SideRow){.line = line, .under = under}, "");
    is_open = highlight_skip(language, source->lines[line - 1], is_open);
  }
}

// A thread that is shown at its fault may have gone on to a call on a later line.
static const char *callee_on_shown_line(const Detail *detail) {
  if (!detail || !detail->frame || detail->launch_level) return NULL;
  const FrameRow *callee = &detail->frames[detail->frame - 1];
  return callee->inlined || detail->pc == detail->shown_pc ? callee->function : NULL;
}

static void draw(View *view, Canvas canvas, Text *title) {
  const SourceText *source = view->snapshot->source;
  Cursor *cursor = &view->cursors[PANE_SOURCE];
  if (source) text_add(title, path_base(source->path));
  if (source && source->note) title_add(title, "needs --source-encoding");
  const char *callee =
      source && !view->snapshot->listed_line ? callee_on_shown_line(view->snapshot->detail) : NULL;
  if (callee) title_add(title, "calling %s", callee);
  if (!source || !source->count) {
    cursor->count = 0;
    side_values_request(view, canvas.height);
    explain_absence(view, canvas);
    return;
  }
  cursor_fit(cursor, source->count, canvas.height);
  const int x = text_x(view);
  if (cursor->wants_match) reveal_match(view, canvas.width - x);
  Page page = page_in_view(view);
  const uint64_t overflow = rows_pushed_out(cursor, &page);
  if (overflow) {
    cursor->top += overflow;
    page_deinit(&page);
    page = page_in_view(view);
  }
  side_values_request(view, canvas.height);
  cursor->shown -= (uint64_t)page.values.last_added.under;
  int widest = page.values.widest;
  VEC_EACH (text, page.texts) widest = MAX(widest, text_width(*text));
  cursor_fit_sideways(cursor, widest, canvas.width - x, title);
  draw_page(view, canvas, &page);
  page_deinit(&page);
}

static void click(View *view, int x, int y) {
  Cursor *cursor = &view->cursors[PANE_SOURCE];
  if (!cursor->count || !view->snapshot->source) return;
  Page page = page_in_view(view);
  uint64_t row = cursor->top + (uint64_t)y;
  const SideRow added = page.values.last_added;
  if (added.under && row >= added.line) row -= MIN((uint64_t)added.under, row + 1 - added.line);
  page_deinit(&page);
  if (row >= cursor->count) return;
  cursor->at = row;
  code_source_moved(view);
  if (x < 2) code_act(view, ACTION_TOGGLE_BREAKPOINT);
}

static const char *row_text(const View *view, uint64_t row) {
  const SourceText *source = view->snapshot->source;
  return source && row < source->count ? source->lines[row] : "";
}

const Pane source_pane = {.draw = draw,
                          .click = click,
                          .cursor_moved = code_source_moved,
                          .snapshot_changed = code_take_snapshot,
                          .row_text = row_text,
                          .hints = {ACTION_TOGGLE_BREAKPOINT, ACTION_NEXT_WARP, ACTION_SEARCH,
                                    ACTION_ASK_PRINT, ACTION_ASK_RUN_TO}};
