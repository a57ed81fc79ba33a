#include "tui/screen/content.h"

#include "views/maps.h"

bool content_lacks_lines(const View *view) {
  const Snapshot *snapshot = view->snapshot;
  const Detail *detail = snapshot->detail;
  return detail && !detail->problem && !detail->host_thread && !snapshot->source;
}

bool content_lacks_source(const View *view) {
  const Snapshot *snapshot = view->snapshot;
  return snapshot->source && !snapshot->source->count && snapshot->listing;
}

bool content_needs_wide_threads(const View *view, int width) {
  // On a narrow screen, a few warps need the room for a row of lanes each. Many need it on any.
  enum { FEW_WARPS = 2, MANY_WARPS = 256, NARROW = 100 };
  const Grid *grid = view_grid(view);
  if (!grid || grid->block_dim.x < WARP_SIZE) return false;
  const size_t warps = view->snapshot->survey->gpu->warp_count;
  return (warps > FEW_WARPS || width >= NARROW) && warps <= MANY_WARPS;
}

int content_map_rows(const View *view, const Layout *layout) {
  enum { FOR_A_MESSAGE = 3, LEAST = 2 };
  if (!view->snapshot->arena) return 0;
  if (!view_grid(view)) return FOR_A_MESSAGE;
  int rows = LEAST;
  for (const Box *box = layout->boxes; box < layout->boxes + layout->count; box++) {
    const Rect inside = box_inside(box, layout);
    if (box_has(box, PANE_BLOCKS)) rows = MAX(rows, grid_rows_wanted(view, PANE_BLOCKS, inside));
    if (box_has(box, PANE_THREADS)) rows = MAX(rows, grid_rows_wanted(view, PANE_THREADS, inside));
    if (box_has(box, PANE_WARPS)) rows = MAX(rows, warps_rows_wanted(view, inside));
  }
  // The list of kernels has a heading.
  return MAX(rows, (int)view->snapshot->survey->gpu->grid_count + 1);
}

// The banner has the first row of an explanation, and the last is advice.
static bool has_more_to_explain(const Conclusion *conclusion) {
  enum { ROWS_WITH_NOTHING_NEW = 3 };
  return conclusion->answer->count > ROWS_WITH_NOTHING_NEW;
}

int content_interest(const View *view, PaneId pane) {
  enum { NONE, LITTLE, SOME, FAIR, MUCH, MOST };
  const Snapshot *snapshot = view->snapshot;
  const Detail *detail = snapshot->detail;
  const bool has_trouble = snapshot->conclusion && snapshot->conclusion->answer->kind != TROUBLE_NONE;
  const bool has_only_registers = detail && !detail->problem && !detail->has_variables;
  switch (pane) {
    case PANE_VARIABLES: return has_only_registers ? NONE : MOST;
    case PANE_REGISTERS: return has_only_registers ? MOST : NONE;
    case PANE_EXPLAIN:
      if (!has_trouble) return NONE;
      return has_more_to_explain(snapshot->conclusion) ? MUCH : SOME;
    case PANE_SHARED: return detail && detail->has_shared_memory ? FAIR : NONE;
    case PANE_STACK: return detail && detail->frame_count ? SOME : NONE;
    case PANE_OUTPUT: return snapshot->is_core ? NONE : LITTLE;
    default: return NONE;
  }
}
