// The layout at every size, the folding of grids, and what reaches a canvas.
#include "tests/support/test.h"
#include "tui/screen/layout.h"
#include "views/mosaic.h"

static void assert_tiled(const Layout *layout, int least_width, int least_height) {
  unsigned panes = 0;
  int area = 0;
  for (const Box *box = layout->boxes; box < layout->boxes + layout->count; box++) {
    unsigned own = 0;
    for (int at = 0; at < box->count; at++) own |= 1U << box->panes[at];
    assert_true(own);
    assert_false(panes & own);
    panes |= own;
    area += (box->frame.width - 1) * (box->frame.height - 1);
    assert_true(box->frame.width - 2 >= least_width && box_inside(box, layout).height >= least_height);
    assert_true(box->frame.x + box->frame.width <= layout->width && box->frame.y >= layout->top &&
                box->frame.y + box->frame.height < layout->height);
  }
  assert_int_equal(panes,
                   (1U << PANE_COUNT) - 1 - (1U << PANE_HELP) - (1U << PANE_RESULT) - (1U << PANE_WHY));
  assert_int_equal(area, (layout->width - 1) * (layout->height - layout->top - 2));
}

TEST(at_every_size_each_pane_has_one_box_and_the_boxes_tile_the_screen) {
  for (LayoutChoice choice = LAYOUT_AUTO; choice < LAYOUT_COUNT; choice++) {
    const Arrangement arrangement = arrangement_from(&(Settings){.layout = choice});
    for (int width = 40; width <= 300; width++) {
      for (int height = 12; height <= 80; height++) {
        const Layout layout = layout_for(&arrangement, (Content){0}, width, height, NO_PANE);
        assert_tiled(&layout, choice ? 7 : 14, choice ? 1 : 3);
      }
    }
  }
}

static const Box *box_of(const Layout *layout, PaneId pane) {
  const Box *box = layout->boxes;
  while (!box_has(box, pane)) box++;
  return box;
}

TEST(whatever_there_is_to_show_the_boxes_tile_the_screen_and_code_has_its_room) {
  for (int round = 0; round < 100000; round++) {
    const int width = 40 + (int)random_below(260), height = 14 + (int)random_below(66);
    const LayoutChoice choice = random_below(LAYOUT_COUNT);
    const Arrangement arrangement = arrangement_from(&(Settings){.layout = choice});
    const Content content = {.banner_rows = (int)random_below(height < 22 ? 3 : 4),
                             .map_rows = (int)random_below(20),
                             .needs_wide_threads = random_below(2),
                             .has_long_block_size = random_below(2),
                             .code = random_below(3),
                             .is_sass_active = random_below(2)};
    const Layout layout = layout_for(&arrangement, content, width, height, NO_PANE);
    assert_tiled(&layout, 7, 1);
    if (choice || height < 24) continue;
    const Box *source = box_of(&layout, PANE_SOURCE), *sass = box_of(&layout, PANE_SASS);
    assert_true(box_inside(source, &layout).height >= 7);
    if (content.code == CODE_SASS || (content.code == CODE_SOURCE && width <= 120))
      assert_int_equal(sass->frame.width, width);
    if (content.code == CODE_BOTH && width >= 50) assert_ptr_equal(sass, source + 1);
  }
}

TEST(no_drag_or_setting_loses_a_box_and_a_border_follows_the_mouse) {
  Arrangement arrangement = arrangement_from(&(Settings){.split = 90, .heights = {100, 1, 1, 1}});
  int followed = 0;
  for (int round = 0; round < 20000; round++) {
    const int width = 40 + (int)random_below(260), height = 12 + (int)random_below(68);
    const Layout before = layout_for(&arrangement, (Content){0}, width, height, NO_PANE);
    const Grip grip = layout_grip(&before, (int)random_below(width), (int)random_below(height));
    const int x = (int)random_below(width + 9), y = (int)random_below(height + 9);
    layout_drag(&before, grip, x, y, &arrangement);
    const Layout after = layout_for(&arrangement, (Content){0}, width, height, NO_PANE);
    assert_tiled(&after, 7, 1);
    const Rect old = before.boxes[grip.box].frame;
    if (grip.side != GRIP_TOP || y <= old.y || y > old.y + old.height - 3) continue;
    assert_int_equal(after.boxes[grip.box].frame.y, y);
    followed++;
  }
  assert_true(followed > 20);
}

static uint32_t random_extent(uint32_t most) {
  return random_below(3) ? 1 + random_below(1 + random_below(most)) : 1;
}

TEST(any_space_fits_and_every_place_is_found_again) {
  for (int round = 0; round < 3000; round++) {
    const Dim3 size = {random_extent(round % 5 ? 300 : INT32_MAX), random_extent(round % 7 ? 40 : 65535),
                       random_extent(round % 11 ? 6 : 65535)};
    const MosaicSpace space = {size, 4 + (int)random_below(200), 1 + (int)random_below(50), 0,
                               size.z > 1 ? 3 : 0};
    const MosaicFit fit = mosaic_fit(space);
    const Dim3 place = {random_below(size.x), random_below(size.y), random_below(size.z)};
    const Point point = mosaic_position(&fit, place);
    Dim3 first;
    assert_true(point.x < space.width && point.y < space.height);
    assert_true(mosaic_place_at(&fit, point, &first));
    assert_true(place.x - first.x < fit.fold.x && place.y - first.y < fit.fold.y &&
                place.z - first.z < fit.fold.z);
  }
}

TEST(four_threads_get_big_cells_and_a_full_gpu_zooms_to_single_warps) {
  assert_true(mosaic_fit((MosaicSpace){{4, 1, 1}, 18, 5, 0, 0}).cell_height >= 3);
  const MosaicFit folded = mosaic_fit((MosaicSpace){{64, 1, 132}, 41, 4, 0, 5});
  assert_true(dim3_volume(folded.fold) > 1);
  assert_int_equal(dim3_volume(mosaic_fit((MosaicSpace){{64, 1, 132}, 41, 4, folded.most_zoom, 5}).fold), 1);
}

static int count_glyph(Canvas canvas, uint32_t glyph) {
  int count = 0;
  for (int at = 0; at < canvas.width * canvas.height; at++) count += canvas.cells[at].character == glyph;
  return count;
}

TEST(the_worst_state_wins_its_cell_in_three_dimensions) {
  AUTO_MOSAIC Mosaic mosaic = {.size = {40, 30, 7}};
  for (uint32_t at = 0; at < 40 * 30 * 6; at++)
    VEC_PUSH(mosaic.tiles,
             (Tile){dim3_unflatten(at, mosaic.size), at == 5555 ? STATE_FAULT : STATE_BREAKPOINT, at});
  AUTO_FREE const Canvas canvas = canvas_create(60, 12);
  assert_true(mosaic_draw(&mosaic, &(Cursor){.width = 60}, canvas) > 1);
  assert_int_equal(count_glyph(canvas, state_glyph(STATE_FAULT)), 1);
  assert_true(count_glyph(canvas, state_glyph(STATE_ABSENT)) > 0);
  assert_true(count_glyph(canvas, 'z') > 0);
}

TEST(no_control_character_reaches_a_canvas) {
  AUTO_FREE const Canvas canvas = canvas_create(6, 1);
  canvas_text(canvas, -1, 0, "xa\033\xc2\x9b\007bcdefgh", PLAIN(ROLE_TEXT));
  for (int x = 0; x < 6; x++) assert_int_equal(canvas.cells[x].character, "a???bc"[x]);
}

TEST(output_is_shown_as_a_dumb_terminal_would) {
  Scrollback lines = {0};
  const char *output = "\033[31mred\033[0m\r\n10%\r99%\r\na\tb\033]0;title\007c\r\n\033]never ends\nlast";
  for (const char *at = output; *at; at++) scrollback_feed(&lines, at, 1);
  static const char *const expected[] = {"red", "99%", "a       bc", "", "last"};
  assert_int_equal(scrollback_count(&lines), COUNT_OF(expected));
  for (size_t i = 0; i < COUNT_OF(expected); i++)
    assert_string_equal(scrollback_line(&lines, i), expected[i]);
  scrollback_deinit(&lines);
}

RUN_TESTS(T(whatever_there_is_to_show_the_boxes_tile_the_screen_and_code_has_its_room),
          T(no_drag_or_setting_loses_a_box_and_a_border_follows_the_mouse),
          T(at_every_size_each_pane_has_one_box_and_the_boxes_tile_the_screen),
          T(any_space_fits_and_every_place_is_found_again),
          T(four_threads_get_big_cells_and_a_full_gpu_zooms_to_single_warps),
          T(the_worst_state_wins_its_cell_in_three_dimensions), T(no_control_character_reaches_a_canvas),
          T(output_is_shown_as_a_dumb_terminal_would))
