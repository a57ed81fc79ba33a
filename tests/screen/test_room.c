// Room follows content, and what is cut is marked and can be reached.
#include "tests/support/job.h"
#include "tests/support/standin.h"

TEST(at_160_by_48_the_maps_the_code_shared_memory_and_the_registers_are_there_together) {
  START(160, 48, CORE("tiled_matmul"));
  see_together("Blocks 4x4", "Threads 16x16");
  see("Warps 128 on");
  see_together("c[row * side + col]", "│");
  see_together("Source tiled_matmul.cu", "SASS matmul");
  see("a_tile  float [16][16]");
  see("R0 ");
  see("total");
  terminal_quit();
}

TEST(one_key_brings_each_of_those_at_any_size) {
  static const int sizes[][2] = {{60, 14}, {60, 24}, {80, 24}, {120, 16}, {120, 35}, {120, 50}};
  static const char *const panes[][2] = {{"1", "Blocks 4x4"}, {"2", "Threads 16x16"}, {"3", "breakpoint 128"},
                                         {"9", "a_tile"},     {"6", "R0 "},           {"5", "IMAD"}};
  for (size_t i = 0; i < COUNT_OF(sizes); i++) {
    START(sizes[i][0], sizes[i][1], CORE("tiled_matmul"));
    see("128w 21");
    for (size_t pane = 0; pane < COUNT_OF(panes); pane++) {
      type(panes[pane][0]);
      see(panes[pane][1]);
    }
    see("128w 21");
    terminal_quit();
  }
}

TEST(sass_comes_beside_the_source_when_asked_and_goes_again) {
  START(120, 35, CORE("tiled_matmul"));
  see("128w 21");
  assert_lacks(screen_text(), "IMAD");
  type("\t");
  see("IMAD");
  type("\t");
  see_no("IMAD");
  type("54");
  see("4 widens");
  see("IMAD");
  type("4");
  see_no("IMAD");
  terminal_quit();
}

TEST(four_threads_get_two_rows_of_maps_and_a_full_gpu_gets_more) {
  START(200, 60, CORE("partial_warp"));
  see("Warps 1 on 1 SM");
  AWAIT(row_of("4 Source") == 4);
  terminal_quit();
  START(200, 60, CORE("full_gpu"));
  see("8,448 on 132 SMs");
  AWAIT(row_of("4 Source") >= 14);
  terminal_quit();
}

TEST(variables_come_before_registers_where_there_are_any) {
  START(80, 24, CORE("typed_values"));
  see("across the warp");
  assert_lacks(screen_text(), "R0 ");
  terminal_quit();
  START(80, 24, CORE("typed_values.opt"));
  see("R0 ");
  terminal_quit();
}

TEST(output_gives_way_to_the_variables_at_a_stop_unless_it_was_chosen) {
  serve("partial_warp", "loops", "");
  START(80, 24, "-b", "partial_warp.cu:8", "sh", "-c",
        format("echo starting up; while [ ! -e %s ]; do sleep 0.01; done; exec " PROGRAM " " LIBRARY,
               scratch_path("go")));
  see("starting up");
  allow("go");
  see("across the warp");
  type("04c");
  see("starting up");
  type(":info breakpoints\r");
  see("2 hits");
  type(CANCEL);
  see("starting up");
  terminal_quit();
}

TEST(code_with_no_lines_gives_its_room_to_sass) {
  START(160, 48, "-ex", "cuda block 3 thread 232", CORE("full_gpu"));
  see("SASS nanf, no source lines");
  AWAIT(is_reversed("SASS nanf"));
  assert_true(column_of("SASS nanf") < 20);
  assert_lacks(screen_text(), "-lineinfo");
  type("4");
  see("This function has no line information.");
  type("5u");
  see("Source full_gpu.cu");
  terminal_quit();
}

TEST(the_frame_marks_rows_that_are_out_of_sight) {
  START(80, 12, CORE("tiled_matmul"));
  see("128w 21");
  see("▲");
  see("▼");
  type("\033[H");
  see_no("▲");
  see("▼");
  type("\033[F");
  see_no("▼");
  terminal_quit();
}

TEST(a_sentence_that_is_taller_than_its_pane_can_be_read_to_its_end) {
  START(40, 6, CORE("fault_shared"));
  see("FAULT");
  type("E");
  see("Block 1, thread 13");
  see("▼");
  type(DOWN);
  see_no("Block 1, thread 13");
  see("▲");
  type(UP);
  see("Block 1, thread 13");
  terminal_quit();
}

TEST(a_banner_that_is_cut_says_so_and_keeps_its_key) {
  START(50, 12, CORE("fault_shared"));
  see_together("Block 1, thread 13", "…");
  see_together("Block 1, thread 13", "e more");
  see_together("FAULT", "faults.cu:23");
  terminal_quit();
}

RUN_TESTS(T(at_160_by_48_the_maps_the_code_shared_memory_and_the_registers_are_there_together),
          T(one_key_brings_each_of_those_at_any_size),
          T(sass_comes_beside_the_source_when_asked_and_goes_again),
          T(four_threads_get_two_rows_of_maps_and_a_full_gpu_gets_more),
          T(variables_come_before_registers_where_there_are_any),
          T(output_gives_way_to_the_variables_at_a_stop_unless_it_was_chosen),
          T(code_with_no_lines_gives_its_room_to_sass), T(the_frame_marks_rows_that_are_out_of_sight),
          T(a_sentence_that_is_taller_than_its_pane_can_be_read_to_its_end),
          T(a_banner_that_is_cut_says_so_and_keeps_its_key))
