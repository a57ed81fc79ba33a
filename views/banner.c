#include "views/banner.h"

#include "backend/symbols/demangle.h"
#include "views/segments.h"

enum { MOST_ROWS = 3, MARGIN = 1, LONGEST_CALLEE = 18 };
// In columns: for the key that explains, and for the culprits' too.
enum { ROOM_FOR_ONE_KEY = 12, ROOM_FOR_TWO_KEYS = 24 };

bool banner_has_remark(const Snapshot *snapshot) {
  const Stop *stop = snapshot->stop;
  return snapshot->state == RUN_STOPPED &&
         (stop_is_failure(stop) || stop->reason == STOP_SIGNAL || stop->reason == STOP_WATCH);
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

static void add_key(BannerKeys *keys, const View *view, Action action, Label meaning) {
  if (keymap_key_for(view->keymap, view->active, action).code)
    keys->items[keys->count++] = (BannerKey){.action = action, .meaning = meaning};
}

static void add_culprit_key(BannerKeys *keys, const View *view) {
  const Conclusion *conclusion = view->snapshot->conclusion;
  if (!view_seeks_culprits(view) || !conclusion->culprit_count) return;
  if (conclusion->culprit_count > 1)
    add_key(keys, view, ACTION_NEXT_ODD, label_format("next %s", culprit_word(conclusion)));
  else if (survey_state(conclusion->survey, view_thread(view)) != STATE_FAULT)
    add_key(keys, view, ACTION_NEXT_ODD, label_format("to the %s", culprit_word(conclusion)));
}

static void add_callee_key(BannerKeys *keys, const View *view) {
  const Detail *detail = view->snapshot->detail;
  if (detail && detail->launch_level) add_key(keys, view, ACTION_FRAME_DOWN, (Label){"into the kernel"});
  if (!detail || detail->launch_level || detail->frame <= detail->cause_frame) return;
  const FrameRow *callee = &detail->frames[detail->frame - 1];
  AUTO_FREE char *name = name_fold(callee->function ? callee->function : "the call", LONGEST_CALLEE);
  add_key(keys, view, ACTION_FRAME_DOWN, label_format("into %s", name));
}

static void add_caller_key(BannerKeys *keys, const View *view) {
  const Detail *detail = view->snapshot->detail;
  if (!detail || detail->frame >= detail->frame_count || detail->frames[detail->frame].is_own) return;
  for (size_t at = detail->frame + 1; at < detail->frame_count; at++) {
    if (!detail->frames[at].is_own) continue;
    add_key(keys, view, ACTION_FRAME_UP, (Label){"out to your code"});
    return;
  }
}

BannerKeys banner_keys(const View *view) {
  const Snapshot *snapshot = view->snapshot;
  BannerKeys keys = {0};
  if (!sentence(snapshot)) return keys;
  // Asked to explain an interrupt, gputui lets the program run a little, which tells a hang from work.
  const bool can_watch = !snapshot->is_core && snapshot->stop->reason == STOP_INTERRUPT && view_grid(view) &&
                         !(snapshot->conclusion && snapshot->conclusion->is_certain);
  if (snapshot->stop->reason == STOP_SIGNAL)
    add_key(&keys, view, ACTION_SHOW_STACK, (Label){"stack"});
  else
    add_key(&keys, view, ACTION_EXPLAIN, can_watch ? (Label){"watch it"} : (Label){"more"});
  add_culprit_key(&keys, view);
  add_caller_key(&keys, view);
  add_callee_key(&keys, view);
  if (snapshot->conclusion && snapshot->conclusion->has_bad_value)
    add_key(&keys, view, ACTION_WHY, (Label){"why"});
  return keys;
}

static Segments key_segments(const View *view) {
  const BannerKeys keys = banner_keys(view);
  Segments segments = {0};
  for (size_t at = 0; at < keys.count; at++) {
    const Key key = keymap_key_for(view->keymap, view->active, keys.items[at].action);
    VEC_PUSH(segments, (Segment){.key = xstrdup(key_name(key).text),
                                 .text = xstrdup(keys.items[at].meaning.text),
                                 .style = PLAIN(ROLE_DIM),
                                 .rank = (int)at});
  }
  return segments;
}

static int most_rows(int screen_height) {
  enum { FOR_ALL_ROWS = 22, FOR_TWO_ROWS = 14, FOR_ONE_ROW = 8 };
  if (screen_height >= FOR_ALL_ROWS) return MOST_ROWS;
  if (screen_height >= FOR_TWO_ROWS) return 2;
  return screen_height >= FOR_ONE_ROW;
}

// The height does not depend on the keys, which change with the focus, so that the panes hold still.
int banner_height(const View *view, Canvas screen) {
  const char *text = sentence(view->snapshot);
  if (!text) return 0;
  const Conclusion *conclusion = view->snapshot->conclusion;
  const int for_keys = conclusion && conclusion->culprit_count ? ROOM_FOR_TWO_KEYS : ROOM_FOR_ONE_KEY;
  AUTO_FREE char *padded = xformat("%s %0*d", text, for_keys, 0);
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
  int end = MIN(end_of_text(row), MAX(0, width - 2));
  while (end && canvas_cell(row, end, 0)->character != ' ') end--;
  if (end && canvas_cell(row, end - 1, 0)->character == '.') end++;
  for (int x = end; x < row.width; x++) canvas_put(row, x, 0, x == end ? U'…' : ' ', PLAIN(ROLE_TEXT));
}

// A sentence that is cut anyway also gives way to the key for the next culprit, unless little of it would
// stay.
static int room_after_cut(const View *view, Canvas text) {
  enum { AMPLE_CELLS = 200 };
  const bool has_several = view_seeks_culprits(view) && view->snapshot->conclusion->culprit_count > 1;
  return has_several && text.width * text.height >= AMPLE_CELLS ? ROOM_FOR_TWO_KEYS : ROOM_FOR_ONE_KEY;
}

size_t banner_draw(const View *view, Canvas canvas) {
  const char *words = sentence(view->snapshot);
  if (!words || !canvas.height) return 0;
  const Conclusion *conclusion = view->snapshot->conclusion;
  const bool is_trouble =
      banner_has_remark(view->snapshot) || (conclusion && conclusion->answer->kind != TROUBLE_NONE);
  const Canvas text = canvas_part(canvas, (Rect){MARGIN, 0, canvas.width - 2 * MARGIN, canvas.height});
  const int rows = canvas_paragraph(text, words, is_trouble ? BOLD(ROLE_TEXT) : PLAIN(ROLE_TEXT));
  pick_out_code(text, ROLE_FAULT);

  // The keys share the last row with the sentence, which gives way to the one that shows the rest of it.
  const Canvas last = canvas_part(text, (Rect){0, text.height - 1, text.width, 1});
  if (rows > text.height || end_of_text(last) > last.width - ROOM_FOR_ONE_KEY)
    cut_row(last, last.width - room_after_cut(view, text));
  const int start = end_of_text(last) + MARGIN;
  Segments keys = key_segments(view);
  return segments_draw_right(&keys, canvas_part(last, (Rect){start, 0, last.width - start, 1}));
}
