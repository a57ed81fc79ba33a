#include "views/status.h"

#include "backend/base/file.h"
#include "backend/symbols/demangle.h"
#include "views/focus.h"
#include "views/segments.h"

// In columns: below WIDE, a kernel is given without its sizes.
enum { WIDE = 120, LONGEST_KERNEL = 40, LONGEST_NARROW_KERNEL = 20, LONGEST_FILE = 32, STATE_AND_FOCUS = 52 };
enum { SHORTEST_NAME = 8 };

// `stop` is NULL unless it is still true.
static const char *run_word(const Snapshot *snapshot, const Stop *stop) {
  if (snapshot->state == RUN_RUNNING) return "RUNNING";
  if (!stop) return snapshot->arena ? "NOT STARTED" : "OPENING";
  if (stop->reason == STOP_FAULT) return "FAULT";
  if (stop->reason == STOP_CATCH) return "CAUGHT";
  if (snapshot->is_core) return "DUMP";
  if (stop->reason == STOP_DETACH) return "DETACHED";
  return stop->reason == STOP_EXIT ? "EXITED" : "STOPPED";
}

static bool shows_hang(const Snapshot *snapshot) {
  return snapshot->state == RUN_STOPPED && snapshot->conclusion &&
         snapshot->conclusion->answer->kind == TROUBLE_HANG;
}

static Role run_word_role(const Snapshot *snapshot, const Stop *stop) {
  if (!stop) return ROLE_GOOD;
  if (stop_is_failure(stop) || stop->reason == STOP_SIGNAL || stop->failed || shows_hang(snapshot))
    return ROLE_FAULT;
  return snapshot->state == RUN_EXITED ? ROLE_TEXT : ROLE_BREAKPOINT;
}

static char *state_text(const Snapshot *snapshot, const Stop *stop) {
  const char *word = run_word(snapshot, stop);
  if (!stop) return xformat(" %s ", word);
  if (!shows_hang(snapshot)) return xformat(" %s %s ", word, stop->headline);
  const char *hang = snapshot->conclusion->is_certain ? "hang" : "likely hang";
  return snapshot->is_core ? xformat(" %s %s ", word, hang)
                           : xformat(" %s %s, %s ", word, stop->headline, hang);
}

static size_t longest_name(int width) { return width < WIDE ? LONGEST_NARROW_KERNEL : LONGEST_KERNEL; }

// After a fault whose warp has gone, the source is at the fault, and the focus is on an innocent thread.
static bool shows_fault_of_no_thread(const Snapshot *snapshot) {
  const Stop *stop = snapshot->state == RUN_STOPPED ? snapshot->stop : NULL;
  return stop && stop->reason == STOP_FAULT && !stop->has_thread && snapshot->listed_line;
}

// The place is that of the thread and the frame that the panes show, and so changes with the focus. It is
// NULL if there is none, and else fits in `room`.
static char *place_text(const Snapshot *snapshot, const Stop *stop, int width, int room) {
  const Detail *detail = snapshot->state == RUN_STOPPED ? snapshot->detail : NULL;
  SourceLine place = stop->place;
  const char *function = stop->function;
  if (detail && !shows_fault_of_no_thread(snapshot)) {
    place = detail->shown_place;
    function = detail->frame_count ? detail->frames[detail->frame].function : NULL;
  }
  if (place.file) {
    const Label line = label_format(":%u", place.line);
    const int for_file = CLAMP(room - text_width(line.text), SHORTEST_NAME, LONGEST_FILE);
    AUTO_FREE char *file = name_fold(path_base(place.file), (size_t)for_file);
    return xformat("%s%s", file, line.text);
  }
  const int longest = CLAMP(width - STATE_AND_FOCUS, LONGEST_NARROW_KERNEL, LONGEST_KERNEL);
  return function ? name_fold(function, (size_t)CLAMP(room, SHORTEST_NAME, longest)) : NULL;
}

// On a narrow screen the reason gives way to the place, since the banner has it too.
static void add_state_and_place(Segments *segments, const Snapshot *snapshot, const Stop *stop, int width) {
  enum { MARGIN_AND_GAP = 3 };
  const Label word = label_format(" %s ", run_word(snapshot, stop));
  const int room = width - MARGIN_AND_GAP;
  char *place = stop ? place_text(snapshot, stop, width, room - text_width(word.text)) : NULL;
  AUTO_FREE char *whole = state_text(snapshot, stop);
  const bool has_room = !place || text_width(whole) + text_width(place) <= room;
  segments_add(segments, 0, (Style){.role = run_word_role(snapshot, stop), .bold = true, .reverse = true},
               xstrdup(has_room ? whole : word.text));
  if (place) segments_add(segments, 0, BOLD(ROLE_TEXT), place);
}

static void add_state(Segments *segments, const Snapshot *snapshot, int width) {
  const Stop *stop = snapshot->state == RUN_RUNNING ? NULL : snapshot->stop;
  add_state_and_place(segments, snapshot, stop, width);
  if (!stop && snapshot->is_native)
    segments_add(segments, 2, PLAIN(ROLE_TEXT), xstrdup("at full speed, until a fault"));
  if (snapshot->skipped_hits)
    segments_add(segments, stop ? 6 : 2, PLAIN(ROLE_BREAKPOINT),
                 xformat("%s hit%s skipped", with_commas(snapshot->skipped_hits).text,
                         plural(snapshot->skipped_hits)));
  if (snapshot->failed_calls)
    segments_add(
        segments, 5, PLAIN(ROLE_WARNING),
        xformat("%s CUDA error%s", with_commas(snapshot->failed_calls).text, plural(snapshot->failed_calls)));
  if (stop && snapshot->steps_block) segments_add(segments, 4, PLAIN(ROLE_ACCENT), xstrdup("steps: block"));
  if (!stop && snapshot->survey)
    segments_add(segments, 3, PLAIN(ROLE_WARNING), xstrdup("stale: showing the last stop"));
}

static void add_kernel(Segments *segments, const View *view, const Grid *grid, int width) {
  const Snapshot *snapshot = view->snapshot;
  const char *name = snapshot->survey->kernels[grid - snapshot->survey->gpu->grids];
  const Detail *detail = snapshot->state == RUN_STOPPED ? snapshot->detail : NULL;
  const bool is_the_place = detail && detail->frame_count && !detail->shown_place.file &&
                            same_text(detail->frames[detail->frame].function, name);
  Text text = {0};
  AUTO_FREE char *folded = name_fold(name, longest_name(width));
  if (!is_the_place) text_add(&text, folded);
  if (width >= WIDE)
    text_printf(&text, "%s<<<%s, %s>>>", text.length ? " " : "", dim3_size_label(grid->grid_dim).text,
                dim3_size_label(grid->block_dim).text);
  if (text.length) segments_add(segments, 4, PLAIN(ROLE_TYPE), text_take(&text));
}

static void add_focus(Segments *segments, const View *view, int width) {
  const Grid *grid = view_grid(view);
  const Detail *detail = view->snapshot->state == RUN_STOPPED ? view->snapshot->detail : NULL;
  if (detail && detail->host_thread)
    segments_add(segments, 2, BOLD(ROLE_TEXT), xformat("host thread %d", detail->host_thread));
  if (!grid || (detail && detail->host_thread)) return;
  const Thread thread = view_thread(view);
  add_kernel(segments, view, grid, width);
  if (shows_fault_of_no_thread(view->snapshot)) return;
  Text focus = {0};
  focus_copy(view, &focus);
  segments_add(segments, 2, BOLD(ROLE_TEXT), text_take(&focus));
  if (thread.warp)
    segments_add(
        segments, 5, PLAIN(ROLE_TEXT),
        xformat("SM %s warp %u lane %u", warp_sm_label(thread.warp).text, thread.warp->slot, thread.lane));
  else
    segments_add(segments, 3, PLAIN(ROLE_WARNING), xstrdup(state_name(STATE_ABSENT)));
}

static void add_rank(Segments *segments, const Snapshot *snapshot) {
  segments_add(segments, 1, BOLD(snapshot->rank_differs ? ROLE_WARNING : ROLE_TEXT),
               xformat("rank %u%s", snapshot->rank, snapshot->rank_differs ? " differs" : ""));
  segments_add(
      segments, 5, PLAIN(snapshot->lost_rank_count ? ROLE_WARNING : ROLE_TEXT),
      xformat(
          "(%zu rank%s%s)", snapshot->rank_count, plural(snapshot->rank_count),
          snapshot->lost_rank_count ? label_format(", %zu left out", snapshot->lost_rank_count).text : ""));
}

void status_draw(const View *view, Canvas line, const char *target_name, const char *activity) {
  Segments segments = {0};
  segments_add(&segments, 8, BOLD(ROLE_ACCENT), xstrdup("gputui"));
  segments_add(&segments, 7, PLAIN(ROLE_TEXT),
               xstrdup(view->snapshot->rank_dump ? path_base(view->snapshot->rank_dump) : target_name));
  if (view->snapshot->rank_count) add_rank(&segments, view->snapshot);
  add_state(&segments, view->snapshot, line.width);
  add_focus(&segments, view, line.width);
  if (activity) segments_add(&segments, 1, BOLD(ROLE_WARNING), xstrdup(activity));
  segments_draw(&segments, line);
  canvas_shade(line, (Rect){0, 0, line.width, 1}, SHADE_BAR);
}
