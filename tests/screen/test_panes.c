// Each pane of the real binary, on real dumps.
#include "tests/support/terminal.h"

TEST(the_demo_fills_every_pane_with_no_nvdisasm) {
  if (RUN("tests/has-gpu").status == 0) SKIP("the demo is live on this machine");
  terminal_start(160, 48, "GPUTUI_NVDISASM=/nowhere", (const char *const[]){"tests/demo", gputui(), NULL});
  see_together("tiled_matmul.cu:21", "block 1,2 thread 3,4");
  see_together("Blocks 4x4", "Threads 16x16");
  see("● breakpoint 128");
  see_together("▶ 128w 21", "▶ 128w 1390▐ IMAD R7, R9, R7, RZ");
  see_together("total", "7238");
  see_together("R1 ", "all 0xfffdc0");
  see("3651");
  terminal_quit();
}

TEST(it_is_useful_at_80_by_24) {
  START(80, 24, CORE("partial_warp"));
  static const char *const texts[] = {"partial_warp.cu:8",    "[●]",    "breakpoint 1",
                                      "cells[slot] = before", "5 SASS", "? help"};
  for (size_t i = 0; i < COUNT_OF(texts); i++) see(texts[i]);
  see_together("before", "10 + 10*lane");
  type("569");
  see_together("Source partial_warp.cu", "SASS bump");
  see("no shared memory");
  type("6");
  see("R0 ");
  terminal_quit();
}

TEST(a_fault_opens_on_its_explanation_with_the_culprit_in_focus) {
  START(80, 24, CORE("fault_shared"));
  see_together("faults.cu:23", "block 1 thread 13");
  see("`bins[100000]`, but `bins` has");
  see_together("✖▶ 1w 23", "bins[bin] = 1;");
  terminal_quit();
}

TEST(the_rows_of_an_explanation_move_the_focus) {
  START(160, 48, CORE("stuck_barrier"));
  type("e");
  see("▶ thread 37 spins on line 9 reading `*flag` (0)");
  see("block 2 thread 37");
  click_at("threads 0 to 36", 3, 0);
  see("block 2 thread 0 ");
  type("E" UP);
  see("block 2 thread 37");
  terminal_quit();
}

TEST(the_current_instruction_has_its_operands_beside_it) {
  START(160, 48, CORE("tiled_matmul"));
  see_together("IMAD R7, R9, R7, RZ", "R9=");
  terminal_quit();
}

TEST(one_focus_follows_keys_the_mouse_and_commands) {
  START(160, 48, CORE("tiled_matmul"));
  see("block 0,0 thread 0,0");
  type("].");
  see("block 0,0 thread 1,2");
  type("1" RIGHT DOWN);
  see("block 1,1 thread 1,2");
  see("Shared block 1,1");
  type("2" RIGHT);
  see("block 1,1 thread 2,2");
  type("}");
  see("block 2,1 thread 2,2");
  type(":cuda block 3,3 thread 15,13\r]");
  see_together("total", "12726");
  click_at("SM2 ", 6, 0);
  see("SM 2 warp 1 lane 31");
  click_at("lane  ", 12, 0);
  see_no("lane 31");
  terminal_quit();
}

TEST(a_full_gpu_fits_and_its_odd_warp_shows) {
  START(80, 24, CORE("full_gpu"));
  see("8,448 on 132 SMs");
  see("diverged 1");
  type("3z");
  see("● breakpoint 7,516  ◐ diverged 1  ○ elsewhere 931");
  click_at("◐", 0, 0);
  see("block 3 thread 232");
  type("++++++");
  see_no(":1 ");
  see_together("SM131 ", "◐");
  type("1");
  see("1,056 resident");
  click_at("····", 2, 1);
  see("not resident");
  type("6");
  see("is not resident");
  terminal_quit();
}

TEST(a_thread_in_a_function_with_no_source_is_shown_in_its_caller) {
  START(160, 48, CORE("full_gpu"));
  see("block 0 thread 0");
  type(":cuda block 3 thread 232\r");
  see("full_gpu.cu, calling nanf");
  see_together("cell ", "992 + lane");
  type("d");
  see("SASS nanf, no source lines, u shows its caller");
  type(".");
  see("block 3 thread 233");
  see("__syncthreads");
  type(",");
  see("full_gpu.cu, calling nanf");
  terminal_quit();
  BATCH(CORE("full_gpu"), "cuda block 3 thread 232", "frame");
  assert_field(1, "function", "nanf");
}

TEST(a_hang_opens_on_the_thread_that_the_others_wait_for) {
  START(160, 48, CORE("stuck_barrier"));
  see("block 2 thread 37");
  see("✖ culprit 1  ■ barrier 3");
  see_together("▶ 1w  9", "SPIN");
  see_together("4w 10", "WAIT");
  type("o");
  see("127 threads, barrier, in handoff on line 10");
  see("▶ 4w 10");
  see("▶ 4w 0530▐ BAR.SYNC");
  terminal_quit();
}

TEST(a_fault_shows_where_it_faulted_and_where_it_stopped) {
  START(160, 48, CORE("triton_fault"));
  see_together("FAULT illegal address", "triton_fault.py:12");
  see_together("✖▶ 4w 12", "tl.load");
  see_together("✖▶ 4w 0100", "LDG.E");
  see(" ▸ ");
  assert_true(row_of(" ▸ ") > row_of("4w 0100"));
  see("locals need -G");
  terminal_quit();
}

TEST(source_and_sass_scroll_together_and_can_be_searched) {
  START(160, 48, CORE("tiled_matmul"));
  see("1390▐");
  type("/__sync\r");
  see("▐ BAR.SYNC");
  type("b");
  see("Breakpoint 1 in matmul<16>, tiled_matmul.cu:16");
  see("●       16");
  type("b");
  see("Deleted breakpoint 1");
  type("/nowhere\r");
  see("\"nowhere\" is not in this pane");
  type("5\033[H");
  see("__global__ void matmul");
  type("=");
  see("1390▐");
  scroll_at("1390▐", true);
  see("1410▐");
  terminal_quit();
}

TEST(registers_show_as_hex_integer_or_float) {
  START(160, 48, CORE("typed_values"));
  see("R0 f32");
  terminal_quit();

  START(100, 30, CORE("typed_values"));
  type("6z");
  see_together("R19 f32", " 240 ");
  type("f");
  see_together("R18", "32 + lane");
  type("f");
  see("Registers float");
  see_together("R19", " 240 ");
  type("f");
  see_together("R19", "43700000");
  type("\033[F");
  see_together("UP6", "all 0");
  terminal_quit();
}

TEST(variables_unfold_and_follow_the_frame) {
  START(160, 48, CORE("typed_values"));
  type("7");
  see_together("weight", "8 + 0.25*lane");
  type("\r");
  see("▸ origin");
  type(DOWN "\r");
  see_together(" y ", "64 + 2*lane");
  type("u");
  see_together("pixel", "32 + lane");
  see_together("▶    30", "shade(ray");
  see("SASS render");
  type("8");
  see_together("▶ 1  trace", "inlined");
  type(DOWN "wimage + pixel\r");
  see_together("image + pixel", "base + 4*lane");
  type("\033[Hx");
  see_no("▸ image + pixel");
  terminal_quit();
}

TEST(pointers_unfold_and_a_nan_stands_out) {
  START(160, 60, "-ex", "cuda thread 17", CORE("rich_values"));
  see_together("Variables", "more below");
  type("7z");
  see_together("odd", "2*lane, except lane 17 (nan)");
  assert_lacks(screen_text(), "more below");
  see_together("to_shared", "base + 4*lane @shared");
  click_at("to_shared", 0, 0);
  see_together("*to_shared", "2*lane");
  terminal_quit();
}

TEST(shared_memory_is_bounded_by_its_real_size) {
  START(80, 40, CORE("dynamic_shared"));
  type("9z");
  see("scratch  int [64]");
  see_together("56 ", "189");
  assert_lacks(screen_text(), "\n│64 ");
  terminal_quit();
  START(80, 24, CORE("idle_shared"));
  type("9z");
  see("dynamic  10 bytes");
  terminal_quit();
  START(80, 24, CORE("fault_address.lite"));
  see("FAULT");
  type("9");
  see("no shared memory");
  terminal_quit();
}

TEST(memory_shows_any_address_as_any_type) {
  START(160, 48, CORE("tiled_matmul"));
  type("Ma by 64\r");
  see_together("a  const float", "@global");
  see("200 201 202");
  type("m" RIGHT DOWN DOWN "\033[6~");
  see("1101 1102");
  type("f");
  see("4489a000");
  type("ft");
  see("as float");
  type("Mnothing\r");
  see("no variable named nothing");
  terminal_quit();
}

TEST(a_click_finds_its_lane_in_a_narrow_pane) {
  START(80, 24, CORE("rich_values"));
  see("SM124 w0");
  click_at("SM124 w0", 9 + 6, 0);
  see("thread 6");
  click_at("SM124 w0", 9 + 31, 0);
  see("thread 31");
  terminal_quit();
}

TEST(a_warp_in_another_file_is_not_given_a_bare_line) {
  NEED_NVDISASM();
  START(160, 48, "tests/fixtures/hangs/staged_tiles.core.zst");
  see_together("SM124 w0", "line 25  culprit");
  see_together("SM124 w1", "threading_support.h:68  waiting");
  terminal_quit();
  START(130, 40, "tests/fixtures/hangs/staged_tiles.core.zst");
  see_together("SM124 w1", "◆ waiting");
  terminal_quit();
}

TEST(a_wide_table_is_broken_before_one_column) {
  NEED_NVDISASM();
  START(80, 24, "tests/fixtures/hangs/staged_tiles.core.zst");
  type(":groups\r");
  see_together("… Place", "First");
  see_together("… staged_tiles.cu:25", "block 0 thread 0");
  terminal_quit();
}

TEST(two_formats_of_one_watch_are_no_change) {
  START(160, 60, "-ex", "display threadIdx.x + 70000", "-ex", "display/x threadIdx.x + 70000",
        CORE("partial_warp"));
  type("7z");
  see("70001");
  see("0x11171");
  assert_false(is_underlined("70001") || is_underlined("0x11171"));
  terminal_quit();
}

TEST(help_is_searched_by_all_that_it_shows) {
  START(160, 16, CORE("partial_warp"));
  type("?/toggle-breakpoint\r");
  see_together("toggle-breakpoint", "breakpoint at");
  type("/rest of its block\r");
  see_together("barrier", "waits for the rest of its block");
  type("?");
  terminal_quit();
}

TEST(enter_on_a_frame_goes_back_to_its_line) {
  START(160, 20, "-ex", "list 1", CORE("typed_values"));
  see("#include");
  type("8\r");
  see_no("#include");
  assert_lacks(screen_text(), "does nothing");
  terminal_quit();
}

RUN_TESTS(T(a_fault_opens_on_its_explanation_with_the_culprit_in_focus),
          T(the_rows_of_an_explanation_move_the_focus), T(the_current_instruction_has_its_operands_beside_it),
          T(the_demo_fills_every_pane_with_no_nvdisasm), T(it_is_useful_at_80_by_24),
          T(one_focus_follows_keys_the_mouse_and_commands), T(a_full_gpu_fits_and_its_odd_warp_shows),
          T(a_thread_in_a_function_with_no_source_is_shown_in_its_caller),
          T(a_hang_opens_on_the_thread_that_the_others_wait_for),
          T(a_fault_shows_where_it_faulted_and_where_it_stopped),
          T(source_and_sass_scroll_together_and_can_be_searched), T(registers_show_as_hex_integer_or_float),
          T(variables_unfold_and_follow_the_frame), T(pointers_unfold_and_a_nan_stands_out),
          T(shared_memory_is_bounded_by_its_real_size), T(memory_shows_any_address_as_any_type),
          T(a_click_finds_its_lane_in_a_narrow_pane), T(a_warp_in_another_file_is_not_given_a_bare_line),
          T(a_wide_table_is_broken_before_one_column), T(two_formats_of_one_watch_are_no_change),
          T(help_is_searched_by_all_that_it_shows), T(enter_on_a_frame_goes_back_to_its_line))
