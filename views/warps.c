// The heatmap of every warp on every SM that has one. A few warps get a row each, with their lanes.
#include "backend/base/file.h"
#include "backend/base/index.h"
#include "views/focus.h"
#include "views/legend.h"
#include "views/map_search.h"
#include "views/maps.h"
#include "views/mosaic.h"
#include "views/palette.h"
#include "views/pane.h"

enum { LEGEND_GAP = 2 };

static uint64_t sm_key(const GpuState *gpu, const Warp *warp) {
  return (uint64_t)gpu->grids[warp->grid].device << 32 | warp->sm;
}
static int compare_keys(const void *a, const void *b) {
  return COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

static bool starts_sm(const GpuState *gpu, const Warp *warp) {
  return warp == gpu->warps || sm_key(gpu, warp) != sm_key(gpu, warp - 1);
}

static void gather(const View *view, Mosaic *mosaic) {
  const Survey *survey = view->snapshot->survey;
  const GpuState *gpu = survey->gpu;
  const Warp *focus = view_thread(view).warp;
  AUTO_FREE Addresses sms = {0};
  AUTO_FREE Index ranks = {0};
  size_t rank = 0;
  for (const Warp *warp = gpu->warps; warp < gpu->warps + gpu->warp_count; warp++) {
    if (!starts_sm(gpu, warp) || index_find(&ranks, sm_key(gpu, warp), &rank)) continue;
    VEC_PUSH(sms, sm_key(gpu, warp));
    index_put(&ranks, sm_key(gpu, warp), 0);
  }
  VEC_SORT(sms, compare_keys);
  *mosaic = (Mosaic){.size = {1, 1, (uint32_t)MAX(sms.count, 1)},
                     .has_cursor = focus,
                     .colour_map = view->snapshot->colour_map};
  VEC_EACH (key, sms) {
    index_put(&ranks, *key, mosaic->slice_names.count);
    VEC_PUSH(mosaic->slice_names, gpu->device_count > 1 ? label_format("%lu:SM%u", *key >> 32, (uint32_t)*key)
                                                        : label_format("SM%u", (uint32_t)*key));
  }
  for (uint32_t at = 0; at < gpu->warp_count; at++) {
    if (starts_sm(gpu, &gpu->warps[at])) index_find(&ranks, sm_key(gpu, &gpu->warps[at]), &rank);
    const Dim3 place = {gpu->warps[at].slot, 0, (uint32_t)rank};
    mosaic->size.x = MAX(mosaic->size.x, place.x + 1);
    if (&gpu->warps[at] == focus) mosaic->cursor = place;
    VEC_PUSH(mosaic->tiles, (Tile){place, palette_warps(view->snapshot, at, 1), at});
  }
}

// The legend takes the last rows.
static int map_height(const View *view) {
  const Cursor *cursor = &view->cursors[PANE_WARPS];
  const ColourMap *colour_map = view->snapshot->colour_map;
  return MAX(1, cursor->height - (colour_map ? legend_height(colour_map, cursor->width, cursor->height) : 1));
}

enum { ROW_NAME_WIDTH = 10 };

static bool has_row_each(const View *view) {
  return view->snapshot->survey->gpu->warp_count <= (size_t)map_height(view) &&
         view->cursors[PANE_WARPS].width >= ROW_NAME_WIDTH + WARP_SIZE - 1;
}

int warps_rows_wanted(const View *view, Rect room) {
  const size_t count = view->snapshot->survey->gpu->warp_count;
  const bool is_crowded = count >= (size_t)room.width * (size_t)room.height;
  if (view->snapshot->colour_map || is_crowded) return room.height;
  if (count < (size_t)room.height && room.width >= ROW_NAME_WIDTH + WARP_SIZE - 1) return (int)count + 1;
  AUTO_MOSAIC Mosaic mosaic;
  gather(view, &mosaic);
  return mosaic_rows_wanted(&mosaic, room) + 1;
}

// How many lanes the rows need room for, and how wide each can be.
static int lane_count(const GpuState *gpu) {
  LaneMask any = 1;
  for (size_t at = 0; at < gpu->warp_count; at++) any |= gpu->warps[at].valid;
  return WARP_SIZE - __builtin_clz(any);
}

static int lane_width(const View *view) {
  enum { ROOM_FOR_WORDS = 30 };
  return ROW_NAME_WIDTH + 2 * lane_count(view->snapshot->survey->gpu) + ROOM_FOR_WORDS <=
                 view->cursors[PANE_WARPS].width
             ? 2
             : 1;
}

// The names give up their gap where the lanes need it.
static int lanes_start(const View *view) {
  return MIN(ROW_NAME_WIDTH,
             view->cursors[PANE_WARPS].width - lane_count(view->snapshot->survey->gpu) * lane_width(view));
}

// The lanes of a resident warp that are blamed for having exited.
static LaneMask gone_culprits(const Snapshot *snapshot, const Warp *warp) {
  const Conclusion *conclusion = snapshot->conclusion;
  if (!conclusion || snapshot->colour_map) return 0;
  const Thread leader = gpu_state_thread(snapshot->survey->gpu, warp, warp_leader(warp));
  const ThreadId id = thread_id(leader);
  LaneMask lanes = 0;
  for (const ThreadId *gone = conclusion->gone; gone < conclusion->gone + conclusion->gone_count; gone++) {
    if (gone->device != id.device || gone->grid != id.grid || !dim3_equal(gone->block, id.block)) continue;
    const uint64_t lane = dim3_flatten(gone->thread, leader.grid->block_dim) - warp->first_thread;
    if (lane < WARP_SIZE) lanes |= lane_bit((uint32_t)lane);
  }
  return lanes;
}

// A bare number would be taken for a line of the focused warp's file. Another file's is empty if it lacks
// room.
static Label line_label(SourceLine place, const char *focused_file, int room) {
  if (!place.line) return label_format("no line");
  if (!focused_file || same_text(place.file, focused_file)) return label_format("line %u", place.line);
  const Label whole = label_format("%s:%u", path_base(place.file), place.line);
  const bool is_cut = strlen(whole.text) + 1 == sizeof whole.text;
  return !is_cut && text_width(whole.text) <= room ? whole : (Label){""};
}

static void draw_rows(const View *view, Canvas canvas) {
  const Survey *survey = view->snapshot->survey;
  const Thread focus = view_thread(view);
  const int lanes = lane_count(survey->gpu), step = lane_width(view), start = lanes_start(view);
  const ptrdiff_t focused = focus.warp ? focus.warp - survey->gpu->warps : -1;
  const char *focused_file = focus.warp ? survey->warps[focused].place.file : NULL;
  for (int y = 0; y < (int)survey->gpu->warp_count; y++) {
    const Warp *warp = &survey->gpu->warps[y];
    const WarpSurvey *about = &survey->warps[y];
    canvas_printf(canvas, 0, y, y == focused ? BOLD(ROLE_TEXT) : PLAIN(ROLE_DIM), "SM%s w%u",
                  warp_sm_label(warp).text, warp->slot);
    const LaneMask gone = gone_culprits(view->snapshot, warp);
    for (int lane = 0; lane < lanes; lane++) {
      const uint8_t colour_class = has_lane(gone, (uint32_t)lane)
                                       ? STATE_FAULT
                                       : palette_lane(view->snapshot, (size_t)y, (uint32_t)lane);
      Ink ink = palette_ink(view->snapshot->colour_map, colour_class);
      ink.style.reverse = y == focused && (uint32_t)lane == focus.lane;
      canvas_put(canvas, start + lane * step, y, ink.glyph, ink.style);
    }
    int x = start + lanes * step + 1;
    const char *state = state_word(view->snapshot, about->state);
    const Label line =
        line_label(about->place, focused_file, canvas.width - x - LEGEND_GAP - text_width(state));
    const Label block =
        label_format("block %s", dim3_label(warp->block, survey->gpu->grids[warp->grid].grid_dim).text);
    const char *const words[] = {line.text, state, block.text};
    for (size_t i = *line.text ? 0 : 1; i < COUNT_OF(words) && x + text_width(words[i]) <= canvas.width; i++)
      x = canvas_text(canvas, x, y, words[i], PLAIN(i == 1 ? state_role(about->state) : ROLE_DIM)) +
          LEGEND_GAP;
  }
}

typedef enum { LEGEND_WHOLE, LEGEND_TERSE, LEGEND_COUNTS, LEGEND_STYLES } LegendStyle;

static Label legend_words(const Snapshot *snapshot, ThreadState state, LegendStyle style) {
  static const char *const short_names[STATE_COUNT] = {
      [STATE_ELSEWHERE] = "other", [STATE_BREAKPOINT] = "break"};
  const uint64_t count = snapshot->survey->warps_in[state];
  const char *name = state_word(snapshot, state);
  if (style == LEGEND_COUNTS) return label_format("%lu", count);
  if (style == LEGEND_TERSE)
    return label_format("%s %lu", short_names[state] ? short_names[state] : name, count);
  return label_format(" %s %s", name, with_commas(count).text);
}

// Returns its width; draws nothing on an empty canvas.
static int draw_legend(const Snapshot *snapshot, Canvas canvas, int y, LegendStyle style) {
  static const ThreadState order[] = {STATE_FAULT,   STATE_BREAKPOINT, STATE_BARRIER,
                                      STATE_WAITING, STATE_DIVERGED,   STATE_ELSEWHERE};
  int x = 0;
  for (const ThreadState *state = order; state < order + COUNT_OF(order); state++) {
    if (!snapshot->survey->warps_in[*state]) continue;
    const Label words = legend_words(snapshot, *state, style);
    canvas_put(canvas, x, y, state_glyph(*state), PLAIN(state_role(*state)));
    canvas_text(canvas, x + 1, y, words.text, PLAIN(ROLE_TEXT));
    x += 1 + text_width(words.text) + LEGEND_GAP;
  }
  return x - LEGEND_GAP;
}

static void name_colour_map(const ColourMap *colour_map, uint64_t total, Text *title) {
  title_add(title, "by %s", colour_map->name);
  for (const ColourClass *colour_class = colour_map->classes;
       colour_class < colour_map->classes + colour_map->class_count; colour_class++)
    if (colour_class->kind == CLASS_PENDING)
      title_add(title, "%lu%% read", 100 * (total - colour_class->threads) / total);
}

static void name_counts(const Survey *survey, size_t sms, uint64_t fold, int width, Text *title) {
  const Label warps = with_commas(survey->gpu->warp_count);
  const Label both = label_format("%s on %zu SM%s", warps.text, sms, plural(sms));
  const int room = width - (int)strlen("3 Warps  v Kernels");
  if (!mosaic_add_title(title, room, both.text, fold) && !mosaic_add_title(title, room, warps.text, fold))
    mosaic_add_title(title, room, NULL, fold);
}

static void draw(View *view, Canvas canvas, Text *title) {
  const Survey *survey = view_survey(view, canvas);
  if (!survey) return;
  AUTO_MOSAIC Mosaic mosaic;
  gather(view, &mosaic);
  uint64_t fold = 1;
  if (has_row_each(view))
    draw_rows(view, canvas);
  else
    fold = mosaic_draw(&mosaic, &view->cursors[PANE_WARPS],
                       canvas_part(canvas, (Rect){0, 0, canvas.width, map_height(view)}));
  if (mosaic.colour_map) name_colour_map(mosaic.colour_map, survey->thread_count, title);
  name_counts(survey, mosaic.slice_names.count, fold, canvas.width, title);
  if (mosaic.colour_map) {
    legend_draw(mosaic.colour_map,
                canvas_part(canvas, (Rect){0, map_height(view), canvas.width, canvas.height}));
    return;
  }
  LegendStyle style = LEGEND_WHOLE;
  while (style + 1 < LEGEND_STYLES && draw_legend(view->snapshot, (Canvas){0}, 0, style) > canvas.width)
    style++;
  draw_legend(view->snapshot, canvas, map_height(view), style);
}

static void follow(View *view, MosaicChoice choice) {
  const Survey *survey = view->snapshot->survey;
  const Thread culprit = choice.tile ? palette_culprit(view->snapshot, choice.tile->id, 1) : (Thread){0};
  if (culprit.warp)
    view_move_focus(view, thread_id(culprit));
  else if (choice.tile)
    focus_warp(view, &survey->gpu->warps[choice.tile->id]);
}

static bool act(View *view, Action action) {
  if (!view_grid(view)) return false;
  if (map_search_act(view, PANE_WARPS, action)) return true;
  if (has_row_each(view) && action >= ACTION_UP && action <= ACTION_RIGHT) {
    static const Action meanings[] = {ACTION_PREVIOUS_WARP, ACTION_NEXT_WARP, ACTION_PREVIOUS_LANE,
                                      ACTION_NEXT_LANE};
    return focus_act(view, meanings[action - ACTION_UP]);
  }
  AUTO_MOSAIC Mosaic mosaic;
  MosaicChoice choice;
  gather(view, &mosaic);
  if (!mosaic_act(&mosaic, &view->cursors[PANE_WARPS], map_height(view), action, &choice)) return false;
  follow(view, choice);
  return true;
}

static void click(View *view, int x, int y) {
  if (!view_grid(view)) return;
  const GpuState *gpu = view->snapshot->survey->gpu;
  if (!has_row_each(view)) {
    AUTO_MOSAIC Mosaic mosaic;
    gather(view, &mosaic);
    follow(view, mosaic_click(&mosaic, &view->cursors[PANE_WARPS], map_height(view), x, y));
  } else if ((size_t)y < gpu->warp_count) {
    focus_warp(view, &gpu->warps[y]);
    if (x >= lanes_start(view)) focus_lane(view, (uint32_t)((x - lanes_start(view)) / lane_width(view)));
  }
}

const Pane warps_pane = {.draw = draw,
                         .act = act,
                         .click = click,
                         .copy = focus_copy,
                         .shows_stop = true,
                         .hints = {ACTION_NEXT_WARP, ACTION_ZOOM_IN, ACTION_NEXT_GROUP, ACTION_NEXT_ODD,
                                   ACTION_CYCLE_COLOUR, ACTION_ASK_COLOUR}};
