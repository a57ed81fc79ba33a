// No warp passes a breakpoint unseen, against a stand-in that loses blocks as the real driver does.
#include "tests/standin/waves.h"
#include "tests/support/job.h"
#include "tests/support/standin.h"

enum { WARPS_IN_DUMP = 128, ALL_WARPS = WAVE_COUNT * WARPS_IN_DUMP };

static long seen(size_t command, int breakpoint) {
  return json_integer_value(field(command, format("breakpoints.%d.hits", breakpoint))) +
         json_integer_value(field(command, format("breakpoints.%d.skipped", breakpoint)));
}

TEST(every_warp_of_every_wave_is_tested) {
  for (int wave = 0; wave < WAVE_COUNT; wave += 3) {
    serve("tiled_matmul", "waves", "");
    BATCH(TARGET,
          format("break tiled_matmul.cu:21 if blockIdx.z == %d && blockIdx.x == 3 && blockIdx.y == 3 && "
                 "threadIdx.x + threadIdx.y == 30",
                 wave),
          "run", "continue", "info breakpoints");
    assert_field(1, "block", format("[3,3,%d]", wave));
    assert_field(1, "note", "null");
    assert_field(2, "exit_code", "0");
    assert_field(3, "breakpoints.0.hits", "1");
    assert_int_equal(seen(3, 0), ALL_WARPS);
    assert_field(3, "breakpoints.0.unseen_blocks", "0");
    assert_int_equal(read_board()->lost_launches, 0);
  }
}

TEST(a_step_lets_no_block_past) {
  serve("tiled_matmul", "waves", "");
  BATCH(TARGET, "break tiled_matmul.cu:21 if blockIdx.z == 1", "run", "stepi", "condition 1 0", "continue",
        "info breakpoints");
  assert_field(2, "reason", "step");
  assert_int_equal(seen(5, 0), ALL_WARPS);
}

TEST(a_resume_after_a_step_lets_no_queued_launch_past) {
  serve("tiled_matmul", "waves", "");
  BATCH(TARGET, "break tiled_matmul.cu:21 if blockIdx.z == 7 && blockIdx.x == 3 && blockIdx.y == 3", "run",
        "stepi", "continue");
  assert_field(2, "reason", "step");
  assert_field(3, "exit_code", "0");
  assert_int_equal(read_board()->lost_launches, 0);
}

TEST(blocks_that_could_not_be_held_are_owned_up_to) {
  serve("tiled_matmul", "waves lockstep", "");
  BATCH(TARGET, "break tiled_matmul.cu:21 if blockIdx.z == 7", "run", "info breakpoints");
  assert_field(2, "breakpoints.0.unseen_blocks", "97");
  assert_int_equal(seen(2, 0), ALL_WARPS - 97 * 8);
  assert_contains(field_text(1, "note"), "97 blocks ran while the driver had breakpoint 1 lifted");
}

TEST(each_breakpoint_that_holds_at_one_stop_of_the_gpu_gets_its_own) {
  serve("tiled_matmul", "", "");
  BATCH(TARGET, "break tiled_matmul.cu:21 if blockIdx.x == 1 && blockIdx.y == 0",
        "break tiled_matmul.cu:21 if blockIdx.y == 2", "break tiled_matmul.cu:21 if blockIdx.x == 1", "run",
        "continue", "continue", "info breakpoints");
  assert_field(3, "breakpoint", "1");
  assert_contains(field_text(3, "note"), "The condition holds in 7 more warps here too");
  assert_field(4, "breakpoint", "2");
  assert_field(4, "block", "[0,2,0]");
  // The thread of the first stop met the third too.
  assert_field(5, "exit_code", "0");
  for (int breakpoint = 0; breakpoint < 3; breakpoint++) assert_int_equal(seen(6, breakpoint), WARPS_IN_DUMP);
}

TEST(a_cooperative_launch_keeps_its_blocks) {
  serve("tiled_matmul", "cooperative", "");
  BATCH(TARGET, "break tiled_matmul.cu:21 if blockIdx.y == 3", "run", "info cuda kernels");
  assert_field(1, "block", "[0,3,0]");
  assert_field(2, "kernels.0.grid_dim", "[4,4,1]");
}

RUN_TESTS(T(every_warp_of_every_wave_is_tested), T(a_step_lets_no_block_past),
          T(a_resume_after_a_step_lets_no_queued_launch_past),
          T(blocks_that_could_not_be_held_are_owned_up_to),
          T(each_breakpoint_that_holds_at_one_stop_of_the_gpu_gets_its_own),
          T(a_cooperative_launch_keeps_its_blocks))
