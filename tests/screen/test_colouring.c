// The Which pane and the coloured maps, in the real binary.
#include "tests/support/terminal.h"

TEST(the_rows_of_an_answer_move_the_focus) {
  START(80, 24, CORE("tiled_matmul"));
  see("block 0,0 thread 0,0");
  type("Wrow == 36 && col % 16 == 3\r");
  see("4 true of 4,096");
  see_together("● true (4)", "○ false (4,092)");
  type(DOWN DOWN);
  see_together("DUMP", "block 1,2 thread 3,4");
  click_at("block 3,2 thread 3,4", 0, 0);
  see_together("DUMP", "block 3,2 thread 3,4");
  type("O");
  see_together("DUMP", "block 0,2 thread 3,4");
  type("Wrwo\r");
  see("no variable named rwo");
  see("breakpoint 128");
  terminal_quit();
}

TEST(one_key_goes_through_the_colourings) {
  START(160, 48, CORE("stuck_barrier"));
  see("barrier 3");
  type("C");
  see("Warps by line");
  see_together("● line 9 (1)", "○ line 10 (127)");
  type("C");
  see("○ handoff (128)");
  type("C");
  see("Warps by active lanes");
  see("32 active (96)");
  type("C");
  see("barrier 3");
  terminal_quit();
}

TEST(glyphs_alone_tell_the_classes_apart) {
  terminal_start(160, 48, "NO_COLOR=1",
                 (const char *const[]){gputui(), "--ascii", CORE("typed_values"), NULL});
  see("thread 32");
  type("VthreadIdx.x == 34 ? 0.0 / 0 : threadIdx.x == 35 ? -1e9 : threadIdx.x < 2 ? 1 / 0 : weight\r");
  see("N nan (1)");
  see("v -1e+09 (1)");
  see("? unknown (2)");
  see("_ 0.5..4.25");
  see("??________________,,,");
  see(",=Nv===");
  type("O");
  see_together("DUMP", "thread 34");
  // A grid that is alone has the legend itself, and every size can be drawn.
  type("2z");
  see_no("Warps");
  see("N nan (1)");
  resize(48, 6);
  see("N nan  v -1e+09  ? unknown  0.5 _,=* 15.75");
  type("3");
  resize(34, 6);
  see("more");
  resize(9, 5);
  terminal_quit();
}

TEST(a_block_has_a_scale_of_its_own) {
  START(120, 35, CORE("tiled_matmul"));
  see(" thread ");
  type("Vtotal\r");
  see("0 ▁▃▅▇ 3030");
  type("2z");
  see_together("▁ 0..630 (64)", "▇ 2400..3030 (64)");
  see(" 0 ▁ ▁ ▁");
  see("15 ▇ ▇ ▇");
  type("}");
  see("▁ 32..662 (64)");
  terminal_quit();
}

TEST(a_scale_is_explained_in_a_map_of_two_rows) {
  START(80, 24, CORE("tiled_matmul"));
  see(" thread ");
  type("Vtotal\r");
  see("0 ▁▃▅▇ 3030");
  type("2z");
  resize(40, 6);
  see("Threads 0 ▁▃▅▇ 3030");
  see(" 0 ▃ ▃ ▃");
  see(" 8 ▇ ▇ ▇");
  type("3");
  resize(24, 6);
  see("0 ▁▃▅▇ 12726");
  terminal_quit();
}

TEST(ranges_that_lie_close_together_have_labels_that_differ) {
  BATCH(CORE("typed_values"), "colour 1 + threadIdx.x / 1e6");
  assert_field(0, "classes.0.label", "1.00005..1.00006");
}

RUN_TESTS(T(a_block_has_a_scale_of_its_own), T(a_scale_is_explained_in_a_map_of_two_rows),
          T(ranges_that_lie_close_together_have_labels_that_differ), T(the_rows_of_an_answer_move_the_focus),
          T(one_key_goes_through_the_colourings), T(glyphs_alone_tell_the_classes_apart))
