#include "views/map_search.h"

#include <ctype.h>

#include "views/pane.h"

// A number is matched whole, or "7" would find 17 first.
static bool has_match(const View *view, const char *text) {
  const size_t length = strlen(view->search);
  for (const char *at = text; (at = search_find(view, at)); at++) {
    const bool starts_inside = at > text && isdigit((unsigned char)at[-1]) && isdigit((unsigned char)*at);
    const bool ends_inside = isdigit((unsigned char)at[length - 1]) && isdigit((unsigned char)at[length]);
    if (!starts_inside && !ends_inside) return true;
  }
  return false;
}

// A bare number means the pane's own coordinate.
static bool matches(const View *view, PaneId pane, Thread thread) {
  const Survey *survey = view->snapshot->survey;
  const ThreadId id = thread_id(thread);
  AUTO_FREE Text text = {0};
  if (pane == PANE_BLOCKS) text_printf(&text, "block %s", dim3_label(id.block, thread.grid->grid_dim).text);
  if (pane == PANE_THREADS)
    text_printf(&text, "thread %s", dim3_label(id.thread, thread.grid->block_dim).text);
  if (pane == PANE_WARPS)
    text_printf(&text, "SM%s warp %u", warp_sm_label(thread.warp).text, thread.warp->slot);
  if (!isdigit((unsigned char)*view->search))
    text_printf(&text, ", %s, line %u", state_word(view->snapshot, survey_state(survey, thread)),
                survey->warps[thread.warp - survey->gpu->warps].place.line);
  return has_match(view, text.data);
}

// Whether a search in this pane may go from one thread to the other.
static bool is_other_cell(PaneId pane, Thread from, Thread to) {
  if (!from.warp) return true;
  if (pane == PANE_WARPS) return to.warp != from.warp;
  const bool is_same_block = warps_share_block(from.warp, to.warp);
  return pane == PANE_THREADS ? is_same_block : !is_same_block && to.grid == from.grid;
}

// In the maps of blocks and warps, the lanes of a warp differ only by their states.
static bool is_like_lane_before(const Survey *survey, PaneId pane, Thread thread) {
  const uint8_t *lanes = survey->warps[thread.warp - survey->gpu->warps].lanes;
  return pane != PANE_THREADS && thread.lane && lanes[thread.lane] == lanes[thread.lane - 1];
}

static Thread find(const View *view, PaneId pane, bool forwards) {
  const Survey *survey = view->snapshot->survey;
  const GpuState *gpu = survey->gpu;
  const Thread from = view_thread(view);
  const size_t count = gpu->warp_count * WARP_SIZE;
  const size_t start = gpu_state_seek(gpu, view->focus) * WARP_SIZE + from.lane;
  for (size_t step = 1; step <= count; step++) {
    const size_t at = (start + (forwards ? step : count - step)) % count;
    const Thread thread = gpu_state_thread(gpu, &gpu->warps[at / WARP_SIZE], at % WARP_SIZE);
    if (!has_lane(thread.warp->valid, thread.lane) || is_like_lane_before(survey, pane, thread)) continue;
    if (is_other_cell(pane, from, thread) && matches(view, pane, thread)) return thread;
  }
  return from.warp && matches(view, pane, from) ? from : (Thread){0};
}

bool map_search_act(View *view, PaneId pane, Action action) {
  if ((action != ACTION_SEARCH_NEXT && action != ACTION_SEARCH_PREVIOUS) || !view->search) return false;
  const Thread found = find(view, pane, action == ACTION_SEARCH_NEXT);
  if (found.warp)
    view_move_focus(view, thread_id(found));
  else
    view_say(view, "Nothing here is \"%s\". Try a coordinate, a state or \"line 12\".", view->search);
  return true;
}
