// The kernels that are on the GPU. Moving the cursor moves the focus.
#include "backend/symbols/demangle.h"
#include "views/pane.h"
#include "views/rows.h"

// A name leaves room for the facts, until the user scrolls sideways to read all of it.
static int draw_name(const View *view, Canvas line, int x, const char *name, int facts_width, Style style) {
  const Cursor *cursor = &view->cursors[PANE_KERNELS];
  if (cursor->left) return canvas_text(line, x, 0, name, style);
  const int room = MAX(cursor->width - x - facts_width - 1, cursor->width / 3);
  AUTO_FREE char *folded = name_fold(name, (size_t)room);
  return canvas_left(line, x, 0, MIN(room, text_width(folded)), folded, style);
}

static int draw_kernel(const View *view, Canvas line, int x, uint64_t number) {
  const Survey *survey = view->snapshot->survey;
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
  if (has_focus) canvas_put(line, x, 0, U'▶', BOLD(ROLE_GOOD));
  x = canvas_printf(line, x + 2, 0, PLAIN(ROLE_DIM), "%-2lu", number);
  x = canvas_put(line, x + 1, 0, state_glyph(worst), PLAIN(state_role(worst)));
  x = draw_name(view, line, x + 1, survey->kernels[number], text_width(facts.data),
                (Style){.role = ROLE_TYPE, .bold = has_focus});
  return canvas_text(line, x + 1, 0, facts.data, PLAIN(ROLE_TEXT));
}

static void draw(View *view, Canvas canvas, Text *title) {
  Cursor *cursor = &view->cursors[PANE_KERNELS];
  const Survey *survey = view_survey(view, canvas);
  cursor->count = 0;
  if (!survey) return;
  text_printf(title, "%zu", survey->gpu->grid_count);
  cursor->at = (uint64_t)(view_grid(view) - survey->gpu->grids);
  rows_draw(view, PANE_KERNELS, canvas, survey->gpu->grid_count, draw_kernel, title);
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

static const char *row_text(const View *view, uint64_t row) {
  const Survey *survey = view->snapshot->survey;
  return survey && row < survey->gpu->grid_count ? survey->kernels[row] : "";
}

const Pane kernels_pane = {.draw = draw,
                           .cursor_moved = choose,
                           .row_text = row_text,
                           .shows_stop = true,
                           .hints = {ACTION_NEXT_BLOCK, ACTION_SEARCH}};
