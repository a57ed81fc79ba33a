// The kernels that are on the GPU. Moving the cursor moves the focus.
#include "backend/symbols/demangle.h"
#include "views/pane.h"

static void draw_kernel(const View *view, const Survey *survey, Canvas canvas, int y, uint32_t number) {
  const Grid *grid = &survey->gpu->grids[number];
  ThreadState worst = STATE_ABSENT;
  uint64_t resident = 0;
  for (const BlockSurvey *block = survey->blocks; block < survey->blocks + survey->block_count; block++) {
    if (survey->gpu->warps[block->first_warp].grid != number) continue;
    worst = MAX(worst, block->state);
    resident++;
  }
  AUTO_FREE Text facts = {0};
  text_printf(&facts, "<<<%s, %s>>>  %s resident", dim3_size_label(grid->grid_dim).text,
              dim3_size_label(grid->block_dim).text, with_commas(resident).text);
  if (survey->gpu->device_count > 1) text_printf(&facts, ", device %u", grid->device);
  if (grid_has_clusters(grid))
    text_printf(&facts, ", clusters of %s", dim3_size_label(grid->cluster_dim).text);
  if (grid->is_launched_by_gpu) text_add(&facts, ", launched by a kernel");
  const bool has_focus = grid == view_grid(view);
  if (has_focus) canvas_put(canvas, 0, y, U'▶', BOLD(ROLE_GOOD));
  int x = canvas_printf(canvas, 2, y, PLAIN(ROLE_DIM), "%-2u", number);
  x = canvas_put(canvas, x + 1, y, state_glyph(worst), PLAIN(state_role(worst))) + 1;
  const int room = MAX(canvas.width - x - text_width(facts.data) - 1, canvas.width / 3);
  AUTO_FREE char *name = name_fold(survey->kernels[number], (size_t)room);
  x = canvas_left(canvas, x, y, MIN(room, text_width(name)), name,
                  (Style){.role = ROLE_TYPE, .bold = has_focus});
  canvas_text(canvas, x + 1, y, facts.data, PLAIN(ROLE_TEXT));
}

static void draw(View *view, Canvas canvas, Text *title) {
  Cursor *cursor = &view->cursors[PANE_KERNELS];
  const Survey *survey = view_survey(view, canvas);
  cursor->count = 0;
  if (!survey) return;
  text_printf(title, "%zu", survey->gpu->grid_count);
  cursor->at = (uint64_t)(view_grid(view) - survey->gpu->grids);
  cursor_fit(cursor, survey->gpu->grid_count, canvas.height);
  for (uint64_t at = cursor->top; at < MIN(cursor->count, cursor->top + (uint64_t)canvas.height); at++)
    draw_kernel(view, survey, canvas, (int)(at - cursor->top), (uint32_t)at);
  cursor_draw(view, PANE_KERNELS, canvas, 0);
}

static void choose(View *view) {
  const Survey *survey = view->snapshot->survey;
  if (!survey || !view->cursors[PANE_KERNELS].count) return;
  const GpuState *gpu = survey->gpu;
  size_t first = 0, end = 0;
  for (; end < gpu->warp_count && gpu->warps[end].grid <= view->cursors[PANE_KERNELS].at; end++)
    first += gpu->warps[end].grid < view->cursors[PANE_KERNELS].at;
  if (end > first) view_move_focus(view, thread_id(survey_oddest(survey, first, end - first)));
}

static void copy(const View *view, Text *text) {
  const Survey *survey = view->snapshot->survey;
  if (view_grid(view)) text_add(text, survey->kernels[view_grid(view) - survey->gpu->grids]);
}

const Pane kernels_pane = {
    .draw = draw, .cursor_moved = choose, .copy = copy, .shows_stop = true, .hints = {ACTION_NEXT_BLOCK}};
