// The Stack pane, on a fault deep inside CUB.
#include "tests/support/terminal.h"

#define SORT "tests/fixtures/libraries/sort.opt.core.zst"

static void see_every_place(void) {
  see("n11_thrust.cu:10");
  see("block_merge_sort.cuh:384");
  see("agent_merge_sort.cuh:218");
  see(" merge_sort.cuh:177");
}

TEST(every_frame_keeps_its_place_and_the_users_is_marked) {
  START(80, 24, SORT);
  see("FAULT");
  type("8z");
  see_together("*0  ByScore::operator()", "n11_thrust.cu:10");
  see_together(" 4  cub...DeviceMergeSortBlockSortKernel", " merge_sort.cuh:177");
  see("* your code");
  assert_string_not_equal(format("%s", foreground_of("ByScore::operator()")), foreground_of("cub::Block"));
  resize(40, 12);
  see_no("DeviceMergeSortBlockSortKernel");
  see_every_place();
  terminal_quit();
}

TEST(a_shortened_name_is_scrolled_to_and_searched) {
  START(80, 24, SORT);
  see("FAULT");
  type("8z");
  see("* your code");
  assert_lacks(screen_text(), "CUB_300001");
  type(RIGHT);
  see("…300001_SM_900::BlockMergeSort");
  see_every_place();
  type("/Policy600\r");
  see_together("▶ 4  …", "Policy600");
  type("/:218\r");
  see_together("▶ 2  ", "agent_merge_sort.cuh:218");
  terminal_quit();
}

TEST(the_users_rule_moves_the_mark) {
  START(100, 30, "-ex", "set user-code cub/agent", SORT);
  see("FAULT");
  type("8z");
  see_together("*2  ", "agent_merge_sort.cuh:218");
  see(" 1  cub::");
  type(":set library-code /src/programs\r");
  see("▶*2  cub::");
  see(" 0  ByScore");
  terminal_quit();
}

TEST(a_backtrace_has_every_place_on_a_small_screen) {
  START(80, 24, SORT);
  see("FAULT");
  type(":bt\r");
  see("at block_merge_sort.cuh:384 (inlined)");
  see("at agent_merge_sort.cuh:218 (inlined)");
  see("DeviceMergeSortBlockSortKernel at merge_sort.cuh:177");
  terminal_quit();
}

RUN_TESTS(T(every_frame_keeps_its_place_and_the_users_is_marked),
          T(a_shortened_name_is_scrolled_to_and_searched), T(the_users_rule_moves_the_mark),
          T(a_backtrace_has_every_place_on_a_small_screen))
