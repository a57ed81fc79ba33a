// The focused thread's frames, innermost first. Below them come the host frames that launched its kernel,
// and the host's threads.
#include "backend/base/file.h"
#include "backend/symbols/demangle.h"
#include "views/pane.h"

// The caller frees it.
static char *place_of(const FrameRow *frame) {
  if (frame->place.file) return xformat("%s:%u", path_base(frame->place.file), frame->place.line);
  return frame->library ? xstrdup(frame->library) : xformat("0x%lx", frame->pc);
}

static void draw_frame(Canvas canvas, int y, const char *number, const FrameRow *frame, bool is_selected) {
  AUTO_FREE char *place = place_of(frame);
  if (is_selected) canvas_put(canvas, 0, y, U'▶', BOLD(ROLE_GOOD));
  int x = canvas_printf(canvas, 2, y, PLAIN(ROLE_DIM), "%-2s ", number);
  const int room = MAX(canvas.width - x - text_width(place) - 2, canvas.width / 3);
  AUTO_FREE char *name = name_fold(frame->function ? frame->function : "??", (size_t)room);
  const bool is_foreign = frame->library && !frame->place.file;
  x = canvas_left(canvas, x, y, MIN(room, text_width(name)), name,
                  (Style){.role = is_foreign ? ROLE_DIM : ROLE_TYPE, .bold = is_selected});
  x = canvas_text(canvas, x + 2, y, place, PLAIN(is_foreign ? ROLE_DIM : ROLE_TEXT));
  if (frame->inlined) canvas_text(canvas, x + 2, y, "inlined", PLAIN(ROLE_DIM));
}

static size_t extra_rows(const Detail *detail) {
  return detail->launch_frame_count + detail->host_thread_count;
}

static void draw_row(const Detail *detail, Canvas canvas, int y, size_t row) {
  const size_t launch = row - detail->frame_count, thread = launch - detail->launch_frame_count;
  if (row < detail->frame_count) {
    draw_frame(canvas, y, label_format("%zu", row).text, &detail->frames[row], row == detail->frame);
  } else if (launch < detail->launch_frame_count) {
    draw_frame(canvas, y, launch ? "           " : "launched by", &detail->launch_frames[launch], false);
  } else {
    const HostThreadRow *host = &detail->host_threads[thread];
    const int x = canvas_printf(canvas, 2, y, PLAIN(ROLE_DIM), "host thread %-2zu ", thread + 1);
    canvas_text(canvas, x, y, host->name.text,
                (Style){.role = ROLE_TEXT, .bold = host->id == detail->host_thread});
  }
}

static const Detail *detail_of(const View *view, Canvas canvas) {
  const Detail *detail = view->snapshot->detail;
  return detail && detail->host_thread ? detail : view_detail(view, canvas);
}

static void draw(View *view, Canvas canvas, Text *title) {
  Cursor *cursor = &view->cursors[PANE_STACK];
  view->request.wants_host_rows = true;
  const Detail *detail = detail_of(view, canvas);
  cursor->count = 0;
  if (!detail) return;
  if (detail->host_thread) text_add(title, "host");
  if (detail->callers != KNOWN) text_printf(title, "callers: %s", availability_text(detail->callers));
  view->rows_below_frames = MIN(view->rows_below_frames, extra_rows(detail));
  cursor->at = view->rows_below_frames ? detail->frame_count + view->rows_below_frames - 1 : detail->frame;
  cursor_fit(cursor, detail->frame_count + extra_rows(detail), canvas.height);
  for (size_t at = cursor->top; at < MIN(cursor->count, cursor->top + (size_t)canvas.height); at++)
    draw_row(detail, canvas, (int)(at - cursor->top), at);
  cursor_draw(view, PANE_STACK, canvas, 0);
}

static void go_to_row(View *view) {
  const Detail *detail = view->snapshot->detail;
  const Cursor *cursor = &view->cursors[PANE_STACK];
  if (!cursor->count || !detail) return;
  const size_t launch = cursor->at - detail->frame_count;
  view->rows_below_frames = cursor->at < detail->frame_count ? 0 : launch + 1;
  if (!view->rows_below_frames)
    view_command(view, "frame %lu", cursor->at);
  else if (launch < detail->launch_frame_count && detail->launch_frames[launch].place.file)
    view_command(view, "list \"%s:%u\"", detail->launch_frames[launch].place.file,
                 detail->launch_frames[launch].place.line);
}

static bool act(View *view, Action action) {
  const Detail *detail = view->snapshot->detail;
  if (!detail || !view->cursors[PANE_STACK].count) return false;
  if (action == ACTION_SELECT && view->rows_below_frames > detail->launch_frame_count) {
    view_command(view, "thread %zu", view->rows_below_frames - detail->launch_frame_count);
    view->rows_below_frames = 0;
    return true;
  }
  if (action == ACTION_SELECT) {
    go_to_row(view);
    return true;
  }
  const bool leaves_frames =
      action == ACTION_DOWN && extra_rows(detail) && detail->frame + 1 >= detail->frame_count;
  if ((action != ACTION_UP && action != ACTION_DOWN) || view->rows_below_frames || leaves_frames)
    return false;
  // Moves among the frames are relative, so that keys typed ahead of the worker add up.
  view_command(view, action == ACTION_UP ? "down" : "up");
  return true;
}

static void copy(const View *view, Text *text) {
  const Detail *detail = detail_of(view, (Canvas){0});
  for (size_t at = 0; detail && at < detail->frame_count; at++) {
    const FrameRow *frame = &detail->frames[at];
    text_printf(text, "%s#%zu %s", at ? "\n" : "", at, frame->function ? frame->function : "??");
    if (frame->place.file) text_printf(text, " at %s:%u", frame->place.file, frame->place.line);
  }
}

static void follow_new_stop(View *view, const Snapshot *old) {
  if (view->snapshot->stop_serial != old->stop_serial) view->rows_below_frames = 0;
}

const Pane stack_pane = {.draw = draw,
                         .act = act,
                         .cursor_moved = go_to_row,
                         .copy = copy,
                         .snapshot_changed = follow_new_stop,
                         .shows_stop = true,
                         .hints = {ACTION_FRAME_UP, ACTION_FRAME_DOWN, ACTION_FINISH, ACTION_SELECT}};
