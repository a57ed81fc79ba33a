#include "views/banner.h"

#include "backend/symbols/demangle.h"
#include "views/segments.h"

enum { MOST_ROWS = 3, MARGIN = 1, LONGEST_CALLEE = 18 };

bool banner_has_remark(const Snapshot *snapshot) {
  const Stop *stop = snapshot->stop;
  return snapshot->state == RUN_STOPPED && (stop->reason == STOP_FAULT || stop->reason == STOP_SIGNAL);
}

// NULL for none.
static const char *sentence(const Snapshot *snapshot) {
  if (snapshot->state != RUN_STOPPED) return NULL;
  const Conclusion *conclusion = snapshot->conclusion;
  if (conclusion && conclusion->answer->kind != TROUBLE_NONE && snapshot->stop->reason != STOP_SIGNAL)
    return conclusion->answer->rows->text;
  if (banner_has_remark(snapshot)) return snapshot->stop->remark;
  if (snapshot->stop->reason != STOP_INTERRUPT) return NULL;
  if (conclusion) return conclusion->answer->rows->text;
  return snapshot->awaits_conclusion ? "Looking for threads that wait for others…" : NULL;
}

static void add_key(Segments *keys, const View *view, Action action, const char *meaning) {
  const Key key = keymap_key_for(view->keymap, view->active, action);
  if (!key.code) return;
  VEC_PUSH(*keys, (Segment){.key = xstrdup(key_name(key).text),
                            .text = xstrdup(meaning),
                            .style = PLAIN(ROLE_DIM),
                            .rank = (int)keys->count});
}

static void add_culprit_key(Segments *keys, const View *view) {
  const Conclusion *conclusion = view->snapshot->conclusion;
  if (!conclusion || !conclusion->culprit_count || view->snapshot->colour_map) return;
  if (conclusion->culprit_count > 1)
    add_key(keys, view, ACTION_NEXT_ODD, "next culprit");
  else if (survey_state(conclusion->survey, view_thread(view)) != STATE_FAULT)
    add_key(keys, view, ACTION_NEXT_ODD, "to the culprit");
}

static void add_callee_key(Segments *keys, const View *view) {
  const Detail *detail = view->snapshot->detail;
  if (!detail || detail->frame <= detail->cause_frame) return;
  const FrameRow *callee = &detail->frames[detail->frame - 1];
  AUTO_FREE char *name = name_fold(callee->function ? callee->function : "the call", LONGEST_CALLEE);
  add_key(keys, view, ACTION_FRAME_DOWN, label_format("into %s", name).text);
}

static Segments keys_for(const View *view) {
  const Snapshot *snapshot = view->snapshot;
  // Asked to explain an interrupt, gputui lets the program run a little, which tells a hang from work.
  const bool can_watch = !snapshot->is_core && snapshot->stop->reason == STOP_INTERRUPT && view_grid(view) &&
                         !(snapshot->conclusion && snapshot->conclusion->is_certain);
  Segments keys = {0};
  if (snapshot->stop->reason == STOP_SIGNAL)
    add_key(&keys, view, ACTION_SHOW_STACK, "stack");
  else
    add_key(&keys, view, ACTION_EXPLAIN, can_watch ? "watch it" : "more");
  add_culprit_key(&keys, view);
  add_callee_key(&keys, view);
  return keys;
}

static int most_rows(int screen_height) {
  enum { FOR_ALL_ROWS = 22, FOR_TWO_ROWS = 14, FOR_ONE_ROW = 8 };
  if (screen_height >= FOR_ALL_ROWS) return MOST_ROWS;
  if (screen_height >= FOR_TWO_ROWS) return 2;
  return screen_height >= FOR_ONE_ROW;
}

// The height does not depend on the keys, which change with the focus, so that the panes hold still.
int banner_height(const View *view, Canvas screen) {
  enum { ROOM_FOR_KEYS = 24 };
  const char *text = sentence(view->snapshot);
  if (!text) return 0;
  AUTO_FREE char *padded = xformat("%s %0*d", text, ROOM_FOR_KEYS, 0);
  const int rows = canvas_paragraph((Canvas){.width = screen.width - 2 * MARGIN}, padded, PLAIN(ROLE_TEXT));
  return MIN(rows, most_rows(screen.height));
}

// What stands in backquotes is code, and mostly the heart of the matter.
static void pick_out_code(Canvas text, Role role) {
  bool is_code = false;
  for (int y = 0; y < text.height; y++) {
    for (int x = 0; x < text.width; x++) {
      Cell *cell = canvas_cell(text, x, y);
      if (cell->character == '`') {
        is_code = !is_code;
        cell->style = PLAIN(ROLE_DIM);
      } else if (is_code && cell->character != ' ') {
        cell->style = BOLD(role);
      }
    }
  }
}

static int end_of_text(Canvas row) {
  int end = row.width;
  while (end && canvas_cell(row, end - 1, 0)->character == ' ') end--;
  return end;
}

// Ends the row at a word, with a mark, so that no more than `width` is taken.
static void cut_row(Canvas row, int width) {
  int end = MIN(end_of_text(row), MAX(0, width - 1));
  while (end && canvas_cell(row, end, 0)->character != ' ') end--;
  for (int x = end; x < row.width; x++) canvas_put(row, x, 0, x == end ? U'…' : ' ', PLAIN(ROLE_TEXT));
}

void banner_draw(const View *view, Canvas canvas) {
  enum { ROOM_FOR_ONE_KEY = 12 };
  const char *words = sentence(view->snapshot);
  if (!words || !canvas.height) return;
  const Conclusion *conclusion = view->snapshot->conclusion;
  const bool is_trouble =
      banner_has_remark(view->snapshot) || (conclusion && conclusion->answer->kind != TROUBLE_NONE);
  const Canvas text = canvas_part(canvas, (Rect){MARGIN, 0, canvas.width - 2 * MARGIN, canvas.height});
  const int rows = canvas_paragraph(text, words, is_trouble ? BOLD(ROLE_TEXT) : PLAIN(ROLE_TEXT));
  pick_out_code(text, ROLE_FAULT);

  // The keys share the last row with the sentence, which gives way only to the one that shows the rest of it.
  const Canvas last = canvas_part(text, (Rect){0, text.height - 1, text.width, 1});
  if (rows > text.height || end_of_text(last) > last.width - ROOM_FOR_ONE_KEY)
    cut_row(last, last.width - ROOM_FOR_ONE_KEY);
  const int start = end_of_text(last) + MARGIN;
  Segments keys = keys_for(view);
  segments_draw_right(&keys, canvas_part(last, (Rect){start, 0, last.width - start, 1}));
}
