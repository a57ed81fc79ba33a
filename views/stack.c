// The focused thread's frames, innermost first.
#include "backend/base/file.h"
#include "backend/symbols/demangle.h"
#include "views/pane.h"

static void draw_frame(Canvas canvas, int y, size_t number, const FrameRow *frame, bool is_selected) {
  AUTO_FREE char *place = frame->place.file
                              ? xformat("%s:%u", path_base(frame->place.file), frame->place.line)
                              : xformat("0x%lx", frame->pc);
  if (is_selected) canvas_put(canvas, 0, y, U'▶', BOLD(ROLE_GOOD));
  int x = canvas_printf(canvas, 2, y, PLAIN(ROLE_DIM), "%-2zu ", number);
  const int room = MAX(canvas.width - x - text_width(place) - 2, canvas.width / 3);
  AUTO_FREE char *name = name_fold(frame->function ? frame->function : "??", (size_t)room);
  x = canvas_left(canvas, x, y, MIN(room, text_width(name)), name,
                  (Style){.role = ROLE_TYPE, .bold = is_selected});
  x = canvas_text(canvas, x + 2, y, place, PLAIN(ROLE_TEXT));
  if (frame->inlined) canvas_text(canvas, x + 2, y, "inlined", PLAIN(ROLE_DIM));
}

static void draw(View *view, Canvas canvas, Text *title) {
  Cursor *cursor = &view->cursors[PANE_STACK];
  const Detail *detail = view_detail(view, canvas);
  if (!detail) return;
  if (detail->callers != KNOWN) text_printf(title, "callers: %s", availability_text(detail->callers));
  cursor->at = detail->frame;
  cursor_fit(cursor, detail->frame_count, canvas.height);
  for (size_t at = cursor->top; at < MIN(detail->frame_count, cursor->top + (size_t)canvas.height); at++)
    draw_frame(canvas, (int)(at - cursor->top), at, &detail->frames[at], at == detail->frame);
  cursor_draw(view, PANE_STACK, canvas, 0);
}

// Moves are relative, so that keys typed ahead of the worker add up.
static bool act(View *view, Action action) {
  if (action == ACTION_UP || action == ACTION_DOWN) view_command(view, action == ACTION_UP ? "down" : "up");
  return action == ACTION_UP || action == ACTION_DOWN;
}

static void select_frame(View *view) {
  if (view->cursors[PANE_STACK].count) view_command(view, "frame %lu", view->cursors[PANE_STACK].at);
}

const Pane stack_pane = {.name = "Stack",
                         .draw = draw,
                         .act = act,
                         .cursor_moved = select_frame,
                         .shows_stop = true,
                         .hints = {ACTION_FRAME_UP, ACTION_FRAME_DOWN, ACTION_FINISH}};
