#include "views/status.h"

#include "backend/base/file.h"
#include "backend/symbols/demangle.h"
#include "views/focus.h"
#include "views/segments.h"

enum { LONGEST_KERNEL = 40 };

// `stop` is NULL unless it is still true.
static const char *state_word(const Snapshot *snapshot, const Stop *stop) {
  if (snapshot->state == RUN_RUNNING) return "RUNNING";
  if (!stop) return snapshot->arena ? "NOT STARTED" : "OPENING";
  if (stop->reason == STOP_FAULT) return "FAULT";
  if (snapshot->is_core) return "DUMP";
  if (stop->reason == STOP_DETACH) return "DETACHED";
  return stop->reason == STOP_EXIT ? "EXITED" : "STOPPED";
}

static Role state_word_role(const Snapshot *snapshot, const Stop *stop) {
  if (!stop) return ROLE_GOOD;
  if (stop->reason == STOP_FAULT || stop->reason == STOP_SIGNAL || stop->failed) return ROLE_FAULT;
  return snapshot->state == RUN_EXITED ? ROLE_TEXT : ROLE_BREAKPOINT;
}

static void add_state(Segments *segments, const Snapshot *snapshot) {
  const Stop *stop = snapshot->state == RUN_RUNNING ? NULL : snapshot->stop;
  const char *word = state_word(snapshot, stop);
  segments_add(segments, 0, (Style){.role = state_word_role(snapshot, stop), .bold = true, .reverse = true},
               stop ? xformat(" %s %s ", word, stop->headline) : xformat(" %s ", word));
  if (stop && stop->place.file)
    segments_add(segments, 3, BOLD(ROLE_TEXT),
                 xformat("%s:%u", path_base(stop->place.file), stop->place.line));
  else if (stop && stop->function)
    segments_add(segments, 3, BOLD(ROLE_TEXT), name_fold(stop->function, LONGEST_KERNEL));
  if (stop && stop->reason == STOP_FAULT && stop->stopped_line && stop->stopped_line != stop->place.line)
    segments_add(segments, 4, PLAIN(ROLE_TEXT), xformat("stopped on %u", stop->stopped_line));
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

static void add_focus(Segments *segments, const View *view) {
  const Grid *grid = view_grid(view);
  const Detail *detail = view->snapshot->state == RUN_STOPPED ? view->snapshot->detail : NULL;
  if (detail && detail->host_thread)
    segments_add(segments, 2, BOLD(ROLE_TEXT), xformat("host thread %d", detail->host_thread));
  if (!grid || (detail && detail->host_thread)) return;
  const Survey *survey = view->snapshot->survey;
  const Thread thread = view_thread(view);
  AUTO_FREE char *kernel = name_fold(survey->kernels[grid - survey->gpu->grids], LONGEST_KERNEL);
  segments_add(segments, 6, PLAIN(ROLE_TYPE),
               xformat("%s <<<%s, %s>>>", kernel, dim3_size_label(grid->grid_dim).text,
                       dim3_size_label(grid->block_dim).text));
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
  add_state(&segments, view->snapshot);
  add_focus(&segments, view);
  if (activity) segments_add(&segments, 1, BOLD(ROLE_WARNING), xstrdup(activity));
  segments_draw(&segments, line);
  canvas_shade(line, (Rect){0, 0, line.width, 1}, SHADE_BAR);
}
