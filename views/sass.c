// The SASS of the focused function, with the instructions of the source cursor's line marked.
#include "backend/base/index.h"
#include "backend/symbols/demangle.h"
#include "views/code.h"
#include "views/highlight.h"
#include "views/pane.h"

static Gutter gutter_for(const View *view, uint64_t pc) {
  const Snapshot *snapshot = view->snapshot;
  const Survey *survey = snapshot->survey;
  Gutter gutter = {.mark = code_mark_at_pc(snapshot, pc)};
  const size_t after = COUNT_UP_TO(survey->pcs, survey->pc_count, pc, pc);
  if (after && survey->pcs[after - 1].pc == pc) {
    gutter.warps = survey->pcs[after - 1].warps;
    gutter.state = survey->pcs[after - 1].state;
  }
  gutter.is_focus = snapshot->detail && pc == snapshot->detail->shown_pc;
  gutter.has_stopped_here = snapshot->detail && pc == snapshot->detail->pc;
  gutter.is_fault = gutter.state == STATE_FAULT || (gutter.is_focus && code_shows_culprit(view));
  return gutter;
}

static const char *operands_at(const Snapshot *snapshot, uint64_t pc) {
  const Detail *detail = snapshot->detail;
  return detail && detail->pc == pc && detail->operands && *detail->operands ? detail->operands : NULL;
}

// Beside the instruction, or on the pane's last row if there is no room there.
static void draw_operands(const View *view, Canvas canvas, int x, int y, uint64_t pc, Canvas footer) {
  const char *operands = operands_at(view->snapshot, pc);
  if (!operands) return;
  if (x + 2 + text_width(operands) <= canvas.width)
    canvas_text(canvas, x + 2, y, operands, PLAIN(ROLE_GOOD));
  else
    canvas_left(footer, canvas_put(footer, 1, 0, U'▶', BOLD(ROLE_GOOD)) + 1, 0, footer.width - 3, operands,
                PLAIN(ROLE_GOOD));
}

static char *shown_text(const Listing *listing, uint64_t at) {
  const ListingRow *instruction = &listing->instructions[at];
  return at && instruction->function ? xformat("%s  <start of %s>", instruction->text, instruction->function)
                                     : xstrdup(instruction->text);
}

static void draw_row(const View *view, Canvas canvas, int y, uint64_t at, Canvas footer) {
  const Listing *listing = view->snapshot->listing;
  const SourceText *source = view->snapshot->source;
  const ListingRow *instruction = &listing->instructions[at];
  const bool is_of_line =
      source && instruction_has_line(instruction, source->path, (uint32_t)view->cursors[PANE_SOURCE].at + 1);
  int x = code_draw_gutter(view, canvas, y,
                           listing->pc ? gutter_for(view, listing->pc + at * INSTRUCTION_SIZE) : (Gutter){0});
  x = canvas_printf(canvas, x, y, PLAIN(is_of_line ? ROLE_TEXT : ROLE_DIM), "%04lx", at * INSTRUCTION_SIZE);
  x = canvas_put(canvas, x, y, is_of_line ? U'▐' : ' ', PLAIN(ROLE_ACCENT)) + 1;
  AUTO_FREE char *text = shown_text(listing, at);
  const Canvas field = canvas_part(canvas, (Rect){x, y, canvas.width, 1});
  const int left = view->cursors[PANE_SASS].left;
  highlight_sass(field, -left, 0, text);
  canvas_mark_cuts(field, 0, left, text_width(text) - left > field.width);
  draw_operands(view, canvas, x + MAX(0, text_width(instruction->text) - left), y,
                listing->pc + at * INSTRUCTION_SIZE, footer);
  search_highlight(view, canvas, x, y);
}

static int widest_in_view(const Listing *listing, const Cursor *cursor) {
  int widest = 0;
  for (uint64_t at = cursor->top; at < MIN(listing->count, cursor->top + (uint64_t)cursor->height); at++) {
    AUTO_FREE char *text = shown_text(listing, at);
    widest = MAX(widest, text_width(text));
  }
  return widest;
}

static void draw(View *view, Canvas canvas, Text *title) {
  const Snapshot *snapshot = view->snapshot;
  Cursor *cursor = &view->cursors[PANE_SASS];
  if (!snapshot->listing) {
    cursor->count = 0;
    if (snapshot->detail && snapshot->detail->host_thread && snapshot->listing_problem)
      canvas_advice(canvas, snapshot->listing_problem, "%s shows the host's stack.",
                    view_key(view, ACTION_SHOW_STACK).text);
    else if (snapshot->listing_problem && !snapshot->source && code_has_caller_with_line(snapshot->detail))
      canvas_advice(canvas, snapshot->listing_problem, "%s shows the caller, which has source lines.",
                    view_key(view, ACTION_FRAME_UP).text);
    else if (snapshot->listing_problem && !snapshot->source)
      canvas_advice(canvas, "This code has no line information.", "%s", snapshot->listing_problem);
    else if (snapshot->listing_problem)
      canvas_message(canvas, snapshot->listing_problem);
    else if (view_detail(view, canvas))
      canvas_message(canvas, "Loading");
    return;
  }
  AUTO_FREE char *name = name_fold(snapshot->listing->name, (size_t)canvas.width / 2);
  text_add(title, name);
  // At a frame of the launch, the source is the host's, and says nothing of this code.
  const bool lacks_lines = !snapshot->source && !(snapshot->detail && snapshot->detail->launch_level);
  if (lacks_lines) title_add(title, "no source lines");
  if (lacks_lines && code_has_caller_with_line(snapshot->detail))
    title_add(title, "%s shows its caller", view_key(view, ACTION_FRAME_UP).text);
  const uint64_t current =
      snapshot->detail ? (snapshot->detail->pc - snapshot->listing->pc) / INSTRUCTION_SIZE : UINT64_MAX;
  const char *operands =
      current < snapshot->listing->count ? operands_at(snapshot, snapshot->detail->pc) : NULL;
  const int gutter = code_draw_gutter(view, (Canvas){0}, 0, (Gutter){0}) + (int)strlen("0000  ");
  const bool has_footer =
      operands && canvas.height > 3 &&
      gutter + text_width(snapshot->listing->instructions[current].text) + 2 + text_width(operands) >
          canvas.width;
  const Canvas footer = canvas_part(canvas, (Rect){0, canvas.height - 1, canvas.width, has_footer});
  canvas.height -= has_footer;
  cursor_fit(cursor, snapshot->listing->count, canvas.height);
  cursor_fit_sideways(cursor, widest_in_view(snapshot->listing, cursor), canvas.width - gutter, title);
  for (int y = 0; y < canvas.height && cursor->top + (uint64_t)y < cursor->count; y++)
    draw_row(view, canvas, y, cursor->top + (uint64_t)y, footer);
  cursor_draw(view, PANE_SASS, canvas, 0);
}

static const char *row_text(const View *view, uint64_t row) {
  const Listing *listing = view->snapshot->listing;
  return listing && row < listing->count ? listing->instructions[row].text : "";
}

const Pane sass_pane = {.draw = draw,
                        .cursor_moved = code_sass_moved,
                        .row_text = row_text,
                        .shows_stop = true,
                        .hints = {ACTION_STEPI, ACTION_TOGGLE_BREAKPOINT, ACTION_SEARCH, ACTION_GO_TO_PC}};
