// The values beside the source, in the real binary.
#include <unistd.h>

#include "tests/support/job.h"
#include "tests/support/standin.h"

#define BUG(name) "tests/fixtures/bugs/bug_" name ".core.zst"

static int times_shown(const char *text) {
  int count = 0;
  for (const char *at = screen_text(); (at = strstr(at, text)); at++) count++;
  return count;
}

static void fill_the_screen_with_source(void) {
  see(" thread ");
  type("4z");
  see_no("Blocks");
}

TEST(the_odd_index_is_named_at_80_columns_with_no_colour) {
  START_WITH("NO_COLOR=1", 80, 24, "--ascii", BUG("gather"));
  see("index[slot] = 160 + lane, but 1073741824 in lane 13");
  see_together("out[slot] = data[index[slot]];  // gather", "| slot = 160 + lane");
  see("int slot = blockIdx.x * blockDim.x + threadIdx.x;");
  assert_int_equal(times_shown("slot = 160"), 1);
  terminal_quit();
}

TEST(a_value_stands_beside_the_line_that_sets_it) {
  START(160, 48, CORE("rich_values"));
  fill_the_screen_with_source();
  see_together("float odd = t == 17", "odd = 2*lane, but nan in lane 17");
  see_together("Mode mode =", "mode = Mode::Fast");
  assert_int_equal(times_shown(" t = lane"), 1);
  type("]");
  see_together("float odd = t == 17", "odd = 64 + 2*lane");
  terminal_quit();
}

TEST(a_null_pointer_is_named_and_a_plain_argument_is_not) {
  START(160, 48, BUG("null"));
  fill_the_screen_with_source();
  see_together("row = 0x7", ", but 0x0 in lane 8");
  assert_lacks(screen_text(), "rows = 0x");
  // The warp has gone on to the next line, and so has made its stores.
  see("row[3] = 7, but unreadable in lane 8");
  assert_lacks(screen_text(), "calling");
  terminal_quit();
}

TEST(the_values_are_those_of_the_selected_frame) {
  START(160, 60, CORE("rich_values"));
  fill_the_screen_with_source();
  see("odd = 2*lane");
  type("u");
  see_together("int kept = 100 * depth + t;", "kept = lane");
  assert_lacks(screen_text(), "odd = 2*lane");
  type("uu");
  see_together("int kept = 100 * depth + t;", "kept = 200 + lane");
  assert_lacks(screen_text(), "total = 3*lane");
  // The kernel has yet to get its sum, and `depth` is the lambda's.
  type("uuu");
  see_together("int t = threadIdx.x;", "t = lane");
  assert_lacks(screen_text(), "│ sum =");
  assert_lacks(screen_text(), "│ depth =");
  terminal_quit();
}

TEST(a_loop_that_has_ended_and_a_value_about_to_be_overwritten_show_nothing) {
  START(160, 48, CORE("tiled_matmul"));
  fill_the_screen_with_source();
  see_together("total += a_tile", "total = 0 to 230 (0 in lane 0)");
  static const char *const names[] = {"k", "base", "c[row * side + col]", "a_tile[threadIdx.y][k]"};
  for (size_t at = 0; at < COUNT_OF(names); at++) assert_lacks(screen_text(), format("│ %s =", names[at]));
  terminal_quit();
}

TEST(a_location_that_only_one_branch_fills_is_not_believed) {
  START(160, 48, BUG("guarded"));
  fill_the_screen_with_source();
  see("to = 0x7");
  assert_lacks(screen_text(), "far = ");
  terminal_quit();
}

TEST(registers_that_an_assertion_has_overwritten_are_unknown) {
  assert_values(BUG("assert"), SETUP("frame 1"),
                VALUES({"index", "<not live here>"}, {"limit", "<not live here>"}));
}

TEST(what_has_no_room_is_marked_and_can_be_scrolled_to) {
  START(80, 24, CORE("typed_values"));
  fill_the_screen_with_source();
  see("history[ray.bounces] = 33 to 64 (34 in lane 0)");
  see_together("gains[ray.bounces];", "│ …");
  type("lllll");
  see("ray.origin.z = 96 + 3*lane");
  terminal_quit();
}

TEST(a_click_under_a_row_of_values_finds_its_line) {
  START(80, 24, CORE("typed_values"));
  fill_the_screen_with_source();
  see("history[ray.bounces] = ");
  click_at("return light", 0, 0);
  type("y");
  see_clipboard("return light + frame_number;");
  terminal_quit();
}

static int traced(const char *call) {
  int count = 0;
  for (const char *at = file_text(scratch_path("trace")); (at = strstr(at, call)); at++) count++;
  return count;
}

// Each of the 32 lanes has an element of its own, which would take three calls.
TEST(neighbouring_elements_are_read_together_from_a_live_gpu) {
  serve("spills", "", "");
  unlink(scratch_path("trace"));
  START_WITH(format("GPUTUI_TRACE=%s", scratch_path("trace")), 120, 35, "-b", "spills.cu:25", PROGRAM,
             LIBRARY);
  see("seeds[t] = ");
  terminal_quit();
  assert_in_range(traced(" read_global") + traced(" read_generic"), 1, 31);
}

RUN_TESTS(T(the_odd_index_is_named_at_80_columns_with_no_colour),
          T(a_value_stands_beside_the_line_that_sets_it),
          T(a_null_pointer_is_named_and_a_plain_argument_is_not),
          T(the_values_are_those_of_the_selected_frame),
          T(a_loop_that_has_ended_and_a_value_about_to_be_overwritten_show_nothing),
          T(a_location_that_only_one_branch_fills_is_not_believed),
          T(registers_that_an_assertion_has_overwritten_are_unknown),
          T(what_has_no_room_is_marked_and_can_be_scrolled_to),
          T(a_click_under_a_row_of_values_finds_its_line),
          T(neighbouring_elements_are_read_together_from_a_live_gpu))
