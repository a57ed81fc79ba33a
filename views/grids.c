// The two logical grids: the blocks of the focused kernel, and the threads of the focused block.
#include "views/focus.h"
#include "views/legend.h"
#include "views/map_search.h"
#include "views/maps.h"
#include "views/mosaic.h"
#include "views/palette.h"
#include "views/pane.h"

// The id of a tile that is not resident. Any other has the index of its block, or of its warp.
#define GONE UINT32_MAX

enum { LEAST_LEGEND_WIDTH = 46, LEAST_HEIGHT_FOR_SCALE = 3 };

// One block's values can lie within one range of the whole GPU's, so its threads have a scale of their own.
static bool has_own_scale(const View *view, PaneId pane) {
  return pane == PANE_THREADS && view->snapshot->colour_map && view->snapshot->colour_map->numbers;
}

static bool title_has_room(const ColourMap *colour_map, int width) {
  if (!colour_map->lowest) return false;
  AUTO_FREE Text title = {0};
  text_add(&title, "2 Threads  ");
  legend_add_scale(colour_map, &title);
  return text_width(text_string(&title)) <= width;
}

// A narrow grid stands beside the heatmap, whose legend serves both. If it has a scale of its own, that takes
// a row, or in a low one goes into the title.
static int map_height(const View *view, PaneId pane, const ColourMap *colour_map) {
  const Cursor *cursor = &view->cursors[pane];
  const bool is_narrow = cursor->width < LEAST_LEGEND_WIDTH;
  if (!colour_map || (is_narrow && !has_own_scale(view, pane))) return cursor->height;
  if (is_narrow && cursor->height < LEAST_HEIGHT_FOR_SCALE && title_has_room(colour_map, cursor->width))
    return cursor->height;
  const int rows = is_narrow ? 1 : legend_height(colour_map, cursor->width, cursor->height);
  return MAX(1, cursor->height - rows);
}

static void gather_blocks(const View *view, Mosaic *mosaic) {
  const Survey *survey = view->snapshot->survey;
  const Grid *grid = view_grid(view);
  *mosaic = (Mosaic){.size = grid->grid_dim, .cursor = view->focus.block, .has_cursor = true};
  for (uint32_t at = 0; at < survey->block_count; at++) {
    const Warp *warp = &survey->gpu->warps[survey->blocks[at].first_warp];
    if (&survey->gpu->grids[warp->grid] == grid)
      VEC_PUSH(mosaic->tiles, (Tile){warp->block,
                                     palette_warps(view->snapshot, survey->blocks[at].first_warp,
                                                   survey->blocks[at].warp_count),
                                     at});
  }
}

static void gather_threads(const View *view, Mosaic *mosaic) {
  const Survey *survey = view->snapshot->survey;
  const GpuState *gpu = survey->gpu;
  const Grid *grid = view_grid(view);
  *mosaic = (Mosaic){.size = grid->block_dim, .cursor = view->focus.thread, .has_cursor = true};
  ThreadId first = view->focus;
  first.thread = (Dim3){0};
  const size_t start = gpu_state_seek(gpu, first);
  size_t end = start;
  while (end < gpu->warp_count && &gpu->grids[gpu->warps[end].grid] == grid &&
         dim3_equal(gpu->warps[end].block, first.block))
    end++;
  if (has_own_scale(view, PANE_THREADS))
    mosaic->colour_map = mosaic->own_colour_map =
        colour_map_refit(view->snapshot->colour_map, start, end - start);
  for (size_t at = start; at < end; at++) {
    EACH_LANE (lane, gpu->warps[at].valid) {
      const uint8_t colour_class = mosaic->own_colour_map
                                       ? mosaic->own_colour_map->lanes[(at - start) * WARP_SIZE + lane]
                                       : palette_lane(view->snapshot, at, lane);
      VEC_PUSH(mosaic->tiles, (Tile){dim3_unflatten(gpu->warps[at].first_thread + lane, grid->block_dim),
                                     colour_class, (uint32_t)at});
    }
  }
}

// Those that a barrier waits for in vain.
static void gather_gone_culprits(const View *view, PaneId pane, Mosaic *mosaic) {
  const Conclusion *conclusion = view->snapshot->conclusion;
  if (!conclusion || view->snapshot->colour_map) return;
  for (const ThreadId *gone = conclusion->gone; gone < conclusion->gone + conclusion->gone_count; gone++) {
    if (gone->device != view->focus.device || gone->grid != view->focus.grid) continue;
    const bool is_new_block = gone == conclusion->gone || !dim3_equal(gone->block, gone[-1].block);
    if (pane == PANE_BLOCKS && is_new_block) VEC_PUSH(mosaic->tiles, (Tile){gone->block, STATE_FAULT, GONE});
    if (pane == PANE_THREADS && dim3_equal(gone->block, view->focus.block))
      VEC_PUSH(mosaic->tiles, (Tile){gone->thread, STATE_FAULT, GONE});
  }
}

static void gather(const View *view, PaneId pane, Mosaic *mosaic) {
  (pane == PANE_BLOCKS ? gather_blocks : gather_threads)(view, mosaic);
  gather_gone_culprits(view, pane, mosaic);
  if (!mosaic->colour_map) mosaic->colour_map = view->snapshot->colour_map;
}

int grid_rows_wanted(const View *view, PaneId pane, Rect room) {
  const Grid *grid = view_grid(view);
  const Mosaic empty = {.size = pane == PANE_BLOCKS ? grid->grid_dim : grid->block_dim};
  return view->snapshot->colour_map ? room.height : mosaic_rows_wanted(&empty, room);
}

static void draw_legend(const ColourMap *colour_map, Canvas canvas) {
  if (canvas.width < LEAST_LEGEND_WIDTH && colour_map->lowest)
    legend_draw_scale(colour_map, canvas);
  else
    legend_draw(colour_map, canvas);
}

static void draw(View *view, PaneId pane, Canvas canvas, Text *title) {
  if (!view_survey(view, canvas)) return;
  AUTO_MOSAIC Mosaic mosaic;
  gather(view, pane, &mosaic);
  const int height = map_height(view, pane, mosaic.colour_map);
  const uint64_t fold =
      mosaic_draw(&mosaic, &view->cursors[pane], canvas_part(canvas, (Rect){0, 0, canvas.width, height}));
  if (mosaic.colour_map && height < canvas.height)
    draw_legend(mosaic.colour_map, canvas_part(canvas, (Rect){0, height, canvas.width, canvas.height}));
  if (mosaic.own_colour_map && mosaic.own_colour_map->lowest && height == canvas.height)
    legend_add_scale(mosaic.own_colour_map, title);
  const int room = canvas.width - (int)strlen("1  ") - text_width(pane_name(pane));
  if (!mosaic_add_title(title, room, dim3_size_label(mosaic.size).text, fold))
    mosaic_add_title(title, room, NULL, fold);
  uint64_t resident = 0;
  VEC_EACH (tile, mosaic.tiles) resident += tile->id != GONE;
  if (resident < dim3_volume(mosaic.size)) title_add(title, "%s resident", with_commas(resident).text);
}

static void follow(View *view, PaneId pane, MosaicChoice choice) {
  const Survey *survey = view->snapshot->survey;
  ThreadId id = view->focus;
  if (!choice.moved) return;
  *(pane == PANE_BLOCKS ? &id.block : &id.thread) = choice.place;
  const bool is_resident = choice.tile && choice.tile->id != GONE;
  const BlockSurvey *block = pane == PANE_BLOCKS && is_resident ? &survey->blocks[choice.tile->id] : NULL;
  // A block that stands out does so for one of its threads.
  const Thread culprit =
      block ? palette_culprit(view->snapshot, block->first_warp, block->warp_count) : (Thread){0};
  if (culprit.warp)
    view_move_focus(view, thread_id(culprit));
  else if (pane == PANE_BLOCKS)
    focus_block(view, id);
  else
    view_move_focus(view, id);
}

static bool act(View *view, PaneId pane, Action action) {
  if (!view_grid(view)) return false;
  if (map_search_act(view, pane, action)) return true;
  AUTO_MOSAIC Mosaic mosaic;
  MosaicChoice choice;
  gather(view, pane, &mosaic);
  if (!mosaic_act(&mosaic, &view->cursors[pane], map_height(view, pane, mosaic.colour_map), action, &choice))
    return false;
  follow(view, pane, choice);
  return true;
}

static void click(View *view, PaneId pane, int x, int y) {
  if (!view_grid(view)) return;
  AUTO_MOSAIC Mosaic mosaic;
  gather(view, pane, &mosaic);
  follow(view, pane,
         mosaic_click(&mosaic, &view->cursors[pane], map_height(view, pane, mosaic.colour_map), x, y));
}

static void draw_blocks(View *view, Canvas canvas, Text *title) { draw(view, PANE_BLOCKS, canvas, title); }
static void draw_threads(View *view, Canvas canvas, Text *title) { draw(view, PANE_THREADS, canvas, title); }
static bool act_on_blocks(View *view, Action action) { return act(view, PANE_BLOCKS, action); }
static bool act_on_threads(View *view, Action action) { return act(view, PANE_THREADS, action); }
static void click_blocks(View *view, int x, int y) { click(view, PANE_BLOCKS, x, y); }
static void click_threads(View *view, int x, int y) { click(view, PANE_THREADS, x, y); }

const Pane blocks_pane = {
    .draw = draw_blocks,
    .act = act_on_blocks,
    .click = click_blocks,
    .copy = focus_copy,
    .shows_stop = true,
    .hints = {ACTION_NEXT_BLOCK, ACTION_ZOOM_IN, ACTION_ASK_FOCUS, ACTION_NEXT_ODD, ACTION_CYCLE_COLOUR}};
const Pane threads_pane = {
    .draw = draw_threads,
    .act = act_on_threads,
    .click = click_threads,
    .copy = focus_copy,
    .shows_stop = true,
    .hints = {ACTION_NEXT_WARP, ACTION_ZOOM_IN, ACTION_ASK_FOCUS, ACTION_NEXT_ODD, ACTION_CYCLE_COLOUR}};
