// Values over the whole of a real GPU.
#include "tests/gpu/gpu.h"

TEST(the_nan_is_found_on_a_full_gpu) {
  NEED_GPU();
  BATCH("-b|full_gpu.cu:10 if isnan(level)|" LIVE("full_gpu"), "set gpu-conditions off", "run",
        "which isnan(level)", "cuda block 3 thread 0", "odd", "print cell");
  assert_stop(1, "breakpoint", 10);
  assert_field(2, "count", "1");
  assert_field(2, "threads.0.block", "[3,0,0]");
  assert_field(2, "threads.0.thread", "[232,0,0]");
  assert_field(5, "value", "1000");
}

// The other warps run on while the first is held, so block 4000 comes to the line too.
TEST(a_condition_on_the_gpu_holds_the_nans_of_every_wave) {
  NEED_GPU();
  BATCH("-b|full_gpu.cu:10 if isnan(level)|" LIVE("full_gpu"), "run", "which isnan(level)");
  assert_stop(0, "breakpoint", 10);
  assert_field(1, "count", "2");
}

TEST(shared_and_global_memory_read_the_same_as_in_print) {
  NEED_GPU();
  BATCH(LIVE("dynamic_shared"), "break dynamic_shared.cu:15", "run", "which scratch[63] == 189",
        "which scratch[threadIdx.x] == 189");
  assert_field(2, "count", "64");
  assert_field(3, "unknown", "0");
  BATCH(LIVE("partial_warp"), "break partial_warp.cu:8", "run", "which cells[slot] == 30",
        "set var cells[0] = 30", "which cells[slot] == 30");
  assert_field(2, "count", "1");
  assert_field(2, "threads.0.thread", "[2,0,0]");
  assert_field(4, "count", "2");
}

TEST(a_colouring_follows_a_change) {
  NEED_GPU();
  BATCH(LIVE("partial_warp"), "break partial_warp.cu:8", "run", "colour before > 100", "cuda thread 2",
        "set var before = 500", "cuda thread 0", "odd");
  assert_field(2, "classes.0.label", "false");
  assert_field(6, "thread", "[2,0,0]");
}

TEST(optimised_code_is_searched_by_coordinates_and_by_locals) {
  NEED_GPU();
  BATCH(LIVE("partial_warp.opt"), "break partial_warp.cu:8", "run", "which threadIdx.x == 3",
        "which before == 40");
  assert_field(2, "count", "1");
  assert_field(3, "unknown", "0");
  assert_field(3, "threads.0.thread", "[3,0,0]");
  assert_field(3, "count", "1");
}

RUN_TESTS(T(the_nan_is_found_on_a_full_gpu), T(a_condition_on_the_gpu_holds_the_nans_of_every_wave),
          T(shared_and_global_memory_read_the_same_as_in_print), T(a_colouring_follows_a_change),
          T(optimised_code_is_searched_by_coordinates_and_by_locals))
