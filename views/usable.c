#include "views/usable.h"

#include "views/absence.h"

static bool is_stopped_in_kernel(const View *view) {
  return view->snapshot->state == RUN_STOPPED && view_grid(view);
}

static bool is_on_host_line(const View *view) {
  return view_is_on_host(view) && view->snapshot->detail->place.file;
}

static bool can_step(const View *view) {
  const Snapshot *snapshot = view->snapshot;
  if (is_on_host_line(view))
    return snapshot->stop->reason != STOP_FAULT && snapshot->stop->reason != STOP_SIGNAL;
  return is_stopped_in_kernel(view) && snapshot->stop->reason != STOP_FAULT && snapshot->detail &&
         !snapshot->detail->problem;
}

static bool can_move_program(const View *view, Action action) {
  const Snapshot *snapshot = view->snapshot;
  if (snapshot->is_core) return false;
  // Nothing is suggested that would end somebody's job.
  if (action == ACTION_KILL || action == ACTION_RUN) return !snapshot->is_attached;
  return action >= ACTION_NEXT && action <= ACTION_TOGGLE_STEP ? can_step(view) : true;
}

static bool has_odd_one(const View *view) {
  const Snapshot *snapshot = view->snapshot;
  if (!is_stopped_in_kernel(view)) return false;
  return !view_seeks_culprits(view) || snapshot->conclusion->culprit_count;
}

bool action_is_usable(const View *view, Action action) {
  const Snapshot *snapshot = view->snapshot;
  if (action <= ACTION_KILL) return action && can_move_program(view, action);
  if (action >= ACTION_SWITCH_BREAKPOINT && action <= ACTION_DELETE_BREAKPOINT)
    return snapshot->has_breakpoints;
  if (action >= ACTION_NEXT_WARP && action <= ACTION_NEXT_GROUP && !is_stopped_in_kernel(view)) return false;
  switch (action) {
    case ACTION_NEXT_WARP:
    case ACTION_PREVIOUS_WARP: return snapshot->survey->gpu->warp_count > 1 || !view_thread(view).warp;
    case ACTION_NEXT_BLOCK:
    case ACTION_PREVIOUS_BLOCK: return snapshot->survey->block_count > 1 || !view_thread(view).warp;
    case ACTION_NEXT_ODD: return has_odd_one(view);
    case ACTION_TOGGLE_BREAKPOINT: return !snapshot->is_core;
    case ACTION_ASK_INPUT: return !snapshot->is_core && !snapshot->is_attached;
    case ACTION_FRAME_UP:
    case ACTION_FRAME_DOWN: return snapshot->state == RUN_STOPPED;
    case ACTION_ASK_PRINT: return is_stopped_in_kernel(view) || is_on_host_line(view);
    case ACTION_ASK_FOCUS:
    case ACTION_ASK_WHICH:
    case ACTION_ASK_MEMORY:
    case ACTION_ASK_COLOUR:
    case ACTION_CYCLE_COLOUR:
    case ACTION_WHY:
    case ACTION_ACCESS: return is_stopped_in_kernel(view);
    default: return true;
  }
}

static bool is_map(PaneId pane) { return pane == PANE_BLOCKS || pane == PANE_THREADS || pane == PANE_WARPS; }

bool action_is_usable_in_pane(const View *view, Action action) {
  const bool is_empty = is_map(view->active) ? !view_grid(view) : !view->cursors[view->active].count;
  switch (action) {
    case ACTION_TOGGLE_BREAKPOINT: return !is_empty && action_is_usable(view, action);
    case ACTION_SEARCH:
    case ACTION_SELECT:
    case ACTION_COPY:
    case ACTION_ZOOM_IN:
    case ACTION_CYCLE_TYPE:
    case ACTION_CYCLE_FORMAT:
    case ACTION_GO_TO_PC:
    case ACTION_REMOVE_WATCH: return !is_empty;
    default: return action_is_usable(view, action);
  }
}
