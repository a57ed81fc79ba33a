// The focused thread's frames, innermost first. Below them come the host frames that launched its kernel,
// and the host's threads. A row's place always stays in sight. Its name is shortened to the room that is
// left, and shown in full once the pane is scrolled sideways.
#include "backend/base/file.h"
#include "backend/symbols/demangle.h"
#include "views/pane.h"

enum { MARGIN = 2, GAP = 2 };

#define INLINED "  inlined"

typedef enum { ROW_FRAME, ROW_LAUNCH, ROW_THREAD } RowKind;

typedef struct {
  RowKind kind;
  const FrameRow *frame;  // but for a thread
  size_t number;          // among the rows of its kind
} Row;

// What the rows in view have in common.
typedef struct {
  int place_x;  // 0 if there is no room to line the places up
  bool tags_inlined;
  bool marks_own;  // the stack has both the user's frames and a library's
} Columns;

static size_t extra_rows(const Detail *detail) {
  return detail->launch_frame_count + detail->host_thread_count;
}

static size_t rows_of_frames(const Detail *detail) {
  return detail->frame_count + detail->launch_frame_count;
}
static size_t selected_row(const Detail *detail) { return detail->frame + detail->launch_level; }

static Row row_at(const Detail *detail, size_t at) {
  if (at < detail->frame_count) return (Row){.kind = ROW_FRAME, .frame = &detail->frames[at], .number = at};
  at -= detail->frame_count;
  if (at < detail->launch_frame_count)
    return (Row){.kind = ROW_LAUNCH, .frame = &detail->launch_frames[at], .number = at};
  at -= detail->launch_frame_count;
  return (Row){.kind = ROW_THREAD, .number = at};
}

// The caller frees it.
static char *place_of(const FrameRow *frame) {
  if (frame->place.file) return xformat("%s:%u", path_base(frame->place.file), frame->place.line);
  return frame->library ? xstrdup(frame->library) : xformat("0x%lx", frame->pc);
}

static const char *name_of(const FrameRow *frame) { return frame->function ? frame->function : "??"; }

static Label label_of(Row row, int width) {
  enum { NARROW = 32 };
  if (row.kind == ROW_FRAME) return label_format("%-2zu ", row.number);
  const char *label = width < NARROW ? "by" : "launched by";
  return label_format("%-*s ", (int)strlen(label), row.number ? "" : label);
}

static int name_x(Row row, int width) { return MARGIN + text_width(label_of(row, width).text); }

static size_t end_of_view(const Cursor *cursor) {
  return MIN(cursor->count, cursor->top + (size_t)cursor->height);
}

static Columns columns_of(const Detail *detail, const Cursor *cursor) {
  enum { LEAST_TO_LINE_UP = 28, LEAST_WITH_TAG = 42 };
  int wanted_x = 0, widest_place = 0;
  bool has_inlined = false;
  for (size_t at = cursor->top; at < end_of_view(cursor); at++) {
    const Row row = row_at(detail, at);
    if (row.kind == ROW_THREAD) continue;
    AUTO_FREE char *place = place_of(row.frame);
    widest_place = MAX(widest_place, text_width(place));
    wanted_x = MAX(wanted_x, name_x(row, cursor->width) + text_width(name_of(row.frame)) + GAP);
    has_inlined |= row.frame->inlined;
  }

  size_t own = 0;
  const size_t counted = detail->frame_count + (detail->launch_level ? detail->launch_frame_count : 0);
  for (size_t at = 0; at < counted; at++) own += row_at(detail, at).frame->is_own;
  Columns columns = {.marks_own = own && own < counted};
  int last_x = cursor->width - widest_place;
  columns.tags_inlined = has_inlined && last_x - text_width(INLINED) >= MIN(wanted_x, LEAST_WITH_TAG);
  if (columns.tags_inlined) last_x -= text_width(INLINED);
  if (last_x >= MIN(wanted_x, LEAST_TO_LINE_UP)) columns.place_x = MIN(wanted_x, last_x);
  return columns;
}

static int name_room(Columns columns, Row row, int width) {
  AUTO_FREE char *place = place_of(row.frame);
  const int place_x = columns.place_x ? columns.place_x : width - text_width(place);
  return MAX(0, place_x - GAP - name_x(row, width));
}

// The canvas is the name's room. Returns how much of that is used.
static int draw_name(Canvas room, const char *name, int left, Style style) {
  const int hidden = MIN(left, text_width(name) - room.width);
  if (hidden <= 0) {
    AUTO_FREE char *folded = name_fold(name, (size_t)room.width);
    return canvas_text(room, 0, 0, folded, style);
  }
  canvas_text(room, -hidden, 0, name, style);
  canvas_mark_cuts(room, 0, true, text_width(name) - hidden > room.width);
  return room.width;
}

static void draw_frame(const View *view, Columns columns, Canvas line, Row row) {
  const FrameRow *frame = row.frame;
  const Detail *detail = view->snapshot->detail;
  const bool is_selected = row.kind == ROW_LAUNCH ? row.number + 1 == detail->launch_level
                                                  : row.number == detail->frame && !detail->launch_level;
  if (is_selected) canvas_put(line, 0, 0, U'▶', BOLD(ROLE_GOOD));
  if (columns.marks_own && frame->is_own) canvas_put(line, 1, 0, '*', BOLD(ROLE_ACCENT));
  int x = canvas_text(line, MARGIN, 0, label_of(row, line.width).text, PLAIN(ROLE_DIM));

  const int room = name_room(columns, row, line.width);
  const Style style = {.role = frame->is_own ? ROLE_TYPE : ROLE_DIM, .bold = is_selected};
  if (room)
    x += draw_name(canvas_part(line, (Rect){x, 0, room, 1}), name_of(frame), view->cursors[PANE_STACK].left,
                   style) +
         GAP;

  // The line matters more than the start of the file's name.
  AUTO_FREE char *place = place_of(frame);
  x = MAX(x, columns.place_x);
  x = canvas_right(line, x, 0, CLAMP(line.width - x, 1, text_width(place)), place,
                   PLAIN(frame->is_own ? ROLE_TEXT : ROLE_DIM));
  if (columns.tags_inlined && frame->inlined) canvas_text(line, x, 0, INLINED, PLAIN(ROLE_DIM));
}

static void draw_row(const View *view, Columns columns, Canvas line, Row row) {
  const Detail *detail = view->snapshot->detail;
  if (row.kind != ROW_THREAD) {
    draw_frame(view, columns, line, row);
  } else {
    const HostThreadRow *thread = &detail->host_threads[row.number];
    const int x = canvas_printf(line, MARGIN, 0, PLAIN(ROLE_DIM), "host thread %-2zu ", row.number + 1);
    canvas_text(line, x, 0, thread->name.text,
                (Style){.role = ROLE_TEXT, .bold = thread->id == detail->host_thread});
  }
  search_highlight(view, line, 0, 0);
}

// The cursor comes to a match only once the worker has selected its frame.
static void reveal_match(View *view, Columns columns) {
  Cursor *cursor = &view->cursors[PANE_STACK];
  const Row row = row_at(view->snapshot->detail, cursor->at);
  const char *match = row.kind != ROW_THREAD ? search_find(view, name_of(row.frame)) : NULL;
  if (!match) return;
  cursor->wants_match = false;
  const int room = name_room(columns, row, cursor->width);
  AUTO_FREE char *folded = name_fold(name_of(row.frame), (size_t)room);
  cursor->left = search_find(view, folded) ? 0 : MAX(1, (int)(match - name_of(row.frame)) - room / 4);
}

// How many columns the longest name in view lacks.
static int overhang(const View *view, Columns columns) {
  const Cursor *cursor = &view->cursors[PANE_STACK];
  int most = 0;
  for (size_t at = cursor->top; at < end_of_view(cursor); at++) {
    const Row row = row_at(view->snapshot->detail, at);
    if (row.kind != ROW_THREAD)
      most = MAX(most, text_width(name_of(row.frame)) - name_room(columns, row, cursor->width));
  }
  return most;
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
  if (detail->lacks_python && canvas.height > 1) {
    canvas_text(canvas, MARGIN, canvas.height - 1, "Python is unread; :bt says why.", BOLD(ROLE_ACCENT));
    canvas = canvas_part(canvas, (Rect){0, 0, canvas.width, canvas.height - 1});
  }
  if (detail->callers != KNOWN) title_add(title, "callers: %s", availability_text(detail->callers));
  view->rows_below_frames = MIN(view->rows_below_frames, detail->host_thread_count);
  cursor->at =
      view->rows_below_frames ? rows_of_frames(detail) + view->rows_below_frames - 1 : selected_row(detail);
  cursor_fit(cursor, detail->frame_count + extra_rows(detail), canvas.height);

  const Columns columns = columns_of(detail, cursor);
  if (columns.marks_own) title_add(title, "* your code");
  if (cursor->wants_match && cursor->count) reveal_match(view, columns);
  cursor_fit_sideways(cursor, canvas.width + overhang(view, columns), canvas.width, title);
  for (size_t at = cursor->top; at < end_of_view(cursor); at++)
    draw_row(view, columns, canvas_part(canvas, (Rect){0, (int)(at - cursor->top), canvas.width, 1}),
             row_at(detail, at));
  cursor_draw(view, PANE_STACK, canvas, 0);
}

// It lasts until the next call.
static const char *row_text(const View *view, uint64_t at) {
  static Text text;
  const Detail *detail = view->snapshot->detail;
  if (!detail || at >= detail->frame_count + extra_rows(detail)) return "";
  const Row row = row_at(detail, at);
  text_truncate(&text, 0);
  if (row.kind != ROW_THREAD) {
    AUTO_FREE char *place = place_of(row.frame);
    text_printf(&text, "%s  %s", name_of(row.frame), place);
  } else {
    text_printf(&text, "host thread %-2zu %s", row.number + 1, detail->host_threads[row.number].name.text);
  }
  return text.data;
}

static void go_to_row(View *view) {
  const Detail *detail = view->snapshot->detail;
  const Cursor *cursor = &view->cursors[PANE_STACK];
  if (!cursor->count || !detail) return;
  view->rows_below_frames = cursor->at < rows_of_frames(detail) ? 0 : cursor->at - rows_of_frames(detail) + 1;
  if (!view->rows_below_frames) view_command(view, "frame %lu", cursor->at);
}

static bool act(View *view, Action action) {
  const Detail *detail = view->snapshot->detail;
  if (!detail || !view->cursors[PANE_STACK].count) return false;
  if (action == ACTION_SELECT && view->rows_below_frames) {
    view_command(view, "thread %zu", view->rows_below_frames);
    view->rows_below_frames = 0;
    return true;
  }
  if (action == ACTION_SELECT) {
    go_to_row(view);
    return true;
  }
  const bool leaves_frames = detail->launch_level || (action == ACTION_DOWN && extra_rows(detail) &&
                                                      detail->frame + 1 >= detail->frame_count);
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
    text_printf(text, "%s#%zu %s", at ? "\n" : "", at, name_of(frame));
    if (frame->place.file) text_printf(text, " at %s:%u", frame->place.file, frame->place.line);
  }
}

static void follow_new_stop(View *view, const Snapshot *old) {
  if (view->snapshot->stop_serial == old->stop_serial) return;
  view->rows_below_frames = 0;
  view->cursors[PANE_STACK].left = 0;
  view->cursors[PANE_STACK].wants_match = false;
}

const Pane stack_pane = {
    .draw = draw,
    .act = act,
    .cursor_moved = go_to_row,
    .row_text = row_text,
    .copy = copy,
    .snapshot_changed = follow_new_stop,
    .shows_stop = true,
    .hints = {ACTION_FRAME_UP, ACTION_FRAME_DOWN, ACTION_FINISH, ACTION_SELECT, ACTION_SEARCH}};
