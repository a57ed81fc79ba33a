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
  see("more");
  resize(9, 5);
  terminal_quit();
}

RUN_TESTS(T(the_rows_of_an_answer_move_the_focus), T(one_key_goes_through_the_colourings),
          T(glyphs_alone_tell_the_classes_apart))
