#include "views/focus.h"

#include <ctype.h>

static const GpuState *gpu_of(const View *view) { return view->snapshot->survey->gpu; }

void focus_warp(View *view, const Warp *warp) {
  const uint32_t lane = view_thread(view).lane;
  view_move_focus(view, thread_id(gpu_state_thread(gpu_of(view), warp,
                                                   has_lane(warp->active, lane) ? lane : warp_leader(warp))));
}

void focus_lane(View *view, uint32_t lane) {
  Thread thread = view_thread(view);
  thread.lane = lane;
  if (thread.warp && lane < WARP_SIZE && has_lane(thread.warp->valid, lane))
    view_move_focus(view, thread_id(thread));
}

void focus_block(View *view, ThreadId block) {
  const GpuState *gpu = gpu_of(view);
  const Grid *grid = gpu_state_grid(gpu, block);
  block.thread = (Dim3){0};
  const Warp *first = &gpu->warps[gpu_state_seek(gpu, block)];
  const bool is_resident = first < gpu->warps + gpu->warp_count && &gpu->grids[first->grid] == grid &&
                           dim3_equal(first->block, block.block);
  if (dim3_inside(view->focus.thread, grid->block_dim)) block.thread = view->focus.thread;
  if (is_resident && !gpu_state_find(gpu, block).warp)
    focus_warp(view, first);
  else
    view_move_focus(view, block);
}

static size_t around(size_t at, bool forwards, size_t count) {
  if (forwards) return at + 1 < count ? at + 1 : 0;
  return (at ? at : count) - 1;
}

static void step_warp(View *view, bool forwards) {
  const GpuState *gpu = gpu_of(view);
  const size_t at = gpu_state_seek(gpu, view->focus);
  // From a thread that is not resident, the warp that was found is already the next one.
  const bool is_next = forwards && !view_thread(view).warp && at < gpu->warp_count;
  focus_warp(view, &gpu->warps[is_next ? at : around(at, forwards, gpu->warp_count)]);
}

static void step_block(View *view, bool forwards) {
  const Survey *survey = view->snapshot->survey;
  ThreadId start = view->focus;
  start.thread = (Dim3){0};
  const size_t warp = gpu_state_seek(survey->gpu, start);
  size_t at = 0;
  while (at < survey->block_count && survey->blocks[at].first_warp < warp) at++;
  const bool is_resident =
      at < survey->block_count && dim3_equal(survey->gpu->warps[warp].block, start.block);
  at = forwards && !is_resident && at < survey->block_count ? at : around(at, forwards, survey->block_count);
  const Warp *first = &survey->gpu->warps[survey->blocks[at].first_warp];
  focus_block(view, thread_id(gpu_state_thread(survey->gpu, first, warp_leader(first))));
}

static void step_lane(View *view, bool forwards) {
  const Thread thread = view_thread(view);
  size_t lane = thread.lane;
  do lane = around(lane, forwards, WARP_SIZE);
  while (thread.warp && !has_lane(thread.warp->valid, (uint32_t)lane));
  focus_lane(view, (uint32_t)lane);
}

static void step_group(View *view) {
  const Survey *survey = view->snapshot->survey;
  size_t next = 0;
  for (size_t at = 0; at < survey->group_count; at++)
    if (thread_id_equal(survey->groups[at].first, view->focus)) next = around(at, true, survey->group_count);
  const Group *group = &survey->groups[next];
  view_say(view, "Group %zu of %zu: %s thread%s, %s, in %s%s", next + 1, survey->group_count,
           with_commas(group->threads).text, plural(group->threads), state_word(view->snapshot, group->state),
           group->function ? group->function : "??",
           group->place.line ? label_format(" on line %u", group->place.line).text : "");
  view_move_focus(view, group->first);
}

// Gives the first culprit after the focus, or the first of all, and its number among them from 1.
static Thread culprit_after(const View *view, uint64_t *number) {
  const Survey *survey = view->snapshot->survey;
  const GpuState *gpu = survey->gpu;
  const Thread focus = view_thread(view);
  Thread first = {0};
  *number = 0;
  for (const Warp *warp = gpu->warps; warp < gpu->warps + gpu->warp_count; warp++) {
    EACH_LANE (lane, survey->marks[warp - gpu->warps].guilty) {
      ++*number;
      if (!first.warp) first = gpu_state_thread(gpu, warp, lane);
      const bool is_after = focus.warp && (warp > focus.warp || (warp == focus.warp && lane > focus.lane));
      if (is_after) return gpu_state_thread(gpu, warp, lane);
    }
  }
  *number = 1;
  return first;
}

// With no fault or hang, or under a colouring, the key looks for what stands out there.
static bool step_culprit(View *view) {
  const Conclusion *conclusion = view->snapshot->conclusion;
  if (!view_seeks_culprits(view)) return false;
  const char *word = culprit_word(conclusion);
  uint64_t number;
  const Thread culprit = culprit_after(view, &number);
  if (!culprit.warp) {
    view_say(view, "No %s is left on the GPU.", word);
    return true;
  }
  if (conclusion->culprit_count == 1 && !conclusion->is_cut_short)
    view_say(view, "This is the only %s%s.", word, conclusion->gone_count ? " that is left" : "");
  else
    view_say(view, "%c%s %s of %s%s.", toupper(*word), word + 1, with_commas(number).text,
             conclusion->is_cut_short ? "at least " : "", with_commas(conclusion->culprit_count).text);
  view_move_focus(view, thread_id(culprit));
  return true;
}

void focus_copy(const View *view, Text *text) {
  const Grid *grid = view_grid(view);
  if (grid)
    text_printf(text, "block %s thread %s", dim3_label(view->focus.block, grid->grid_dim).text,
                dim3_label(view->focus.thread, grid->block_dim).text);
}

bool focus_act(View *view, Action action) {
  if (action == ACTION_NEXT_ODD) return step_culprit(view);
  if (action < ACTION_NEXT_WARP || action > ACTION_NEXT_GROUP) return false;
  if (!view_grid(view) || !gpu_of(view)->warp_count)
    view_say(view, "No thread is on the GPU.");
  else if (action == ACTION_NEXT_WARP || action == ACTION_PREVIOUS_WARP)
    step_warp(view, action == ACTION_NEXT_WARP);
  else if (action == ACTION_NEXT_LANE || action == ACTION_PREVIOUS_LANE)
    step_lane(view, action == ACTION_NEXT_LANE);
  else if (action == ACTION_NEXT_BLOCK || action == ACTION_PREVIOUS_BLOCK)
    step_block(view, action == ACTION_NEXT_BLOCK);
  else
    step_group(view);
  return true;
}
