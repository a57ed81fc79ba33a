// Failures that the driver's dumps disguise: as breakpoints, as a grid of one block, or as code that is not
// loaded.
#include "tests/support/job.h"

#define FAILURE(name) "--fail-on-fault|" SOURCE_MAP "|tests/fixtures/failures/" name ".core.zst"

TEST(a_trap_is_a_fault_on_its_own_line) {
  static const char *const dumps[] = {FAILURE("trap"), FAILURE("trap.opt")};
  for (size_t i = 0; i < COUNT_OF(dumps); i++) {
    assert_int_equal(BATCH(dumps[i], "info program", "explain", "groups").status, 3);
    assert_field(0, "reason", "fault");
    assert_field(0, "function", "refuse");
    assert_field(0, "line", "19");
    assert_field(0, "thread", "[3,0,0]");
    assert_field(1, "line", "19");
    assert_field(1, "certain", "true");
    assert_int_equal(threads_on_line(2, 19, "fault"), 1);
  }
}

TEST(what_compute_sanitizer_has_caught_is_a_fault) {
  assert_int_equal(BATCH(FAILURE("sanitizer"), "info program", "explain").status, 3);
  assert_field(0, "reason", "fault");
  assert_field(1, "line", "4");
  assert_field(1, "culprits.0.block", "[7,0,0]");
  assert_field(1, "culprits.0.thread", "[104,0,0]");
  assert_contains(field_text(1, "text"), "stopped by Compute Sanitizer");
}

// Every thread of the launch is in error, so none is missing from the dump.
TEST(the_sanitizers_dump_of_whole_warps_is_known_by_its_registers) {
  assert_int_equal(BATCH(FAILURE("sanitizer_all"), "explain").status, 3);
  assert_field(0, "count", "1024");
  assert_field(0, "certain", "true");
}

TEST(a_step_to_an_access_is_not_taken_for_the_sanitizer) {
  assert_int_equal(BATCH("--fail-on-fault|tests/fixtures/bugs/accesses_float.opt.core.zst", "explain").status,
                   0);
  assert_field(0, "kind", "none");
}

TEST(a_cooperative_launch_has_its_true_size_and_its_threads) {
  assert_int_equal(
      BATCH(FAILURE("cooperative"), "info cuda kernels", "print gridDim.x", "info cuda blocks", "explain")
          .status,
      0);
  assert_field(0, "kernels.0.grid_dim", "[4,1,1]");
  assert_field(1, "value", "4");
  assert_field(2, "blocks.0.block", "[2,0,0]");
  assert_field(3, "kind", "hang");
}

TEST(a_cluster_launch_has_its_clusters) {
  assert_int_equal(BATCH(FAILURE("cluster.opt"), "info cuda kernels", "info program").status, 3);
  assert_field(0, "kernels.0.cluster_dim", "[2,1,1]");
  assert_field(1, "function", "borrow");
}

// Three of its module's kernels were loaded before gputui had the driver write this.
TEST(a_kernel_that_was_not_the_last_to_be_loaded_is_known) {
  BATCH(FAILURE("graph"), "info program", "print at");
  assert_field(0, "function", "replayed");
  assert_field(0, "line", format("%d", line_marked("tests/programs/failures.cu", "graph")));
  assert_field(0, "block", "[2,0,0]");
  assert_field(1, "type", "long");
}

// Only one warp of each of its nine blocks carries the fault.
TEST(every_thread_that_made_the_access_is_counted) {
  NEED_NVDISASM();
  BATCH(FAILURE("everywhere.opt"), "info program", "explain");
  assert_contains(field_text(0, "note"), "At least");
  assert_field(1, "count", format("%d", 9 * 768));
  assert_field(1, "count_is_partial", "false");
  assert_field(1, "certain", "true");
  assert_field(1, "culprits.3.thread", "[5,0,0]");
  assert_string_not_equal(field_text(1, "culprits.999.address"), "null");
}

TEST(a_stop_gives_the_line_that_explain_does) {
  static const struct { const char *dump, *line; } cases[] = {{"bug_null", "23"}, {"bug_assert.opt", "90"}};
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    BATCH(format("tests/fixtures/bugs/%s.core.zst", cases[i].dump), "info program", "explain");
    assert_field(0, "line", cases[i].line);
    assert_field(1, "line", cases[i].line);
  }
}

RUN_TESTS(T(the_sanitizers_dump_of_whole_warps_is_known_by_its_registers),
          T(a_step_to_an_access_is_not_taken_for_the_sanitizer), T(a_trap_is_a_fault_on_its_own_line),
          T(what_compute_sanitizer_has_caught_is_a_fault),
          T(a_cooperative_launch_has_its_true_size_and_its_threads), T(a_cluster_launch_has_its_clusters),
          T(a_kernel_that_was_not_the_last_to_be_loaded_is_known),
          T(every_thread_that_made_the_access_is_counted), T(a_stop_gives_the_line_that_explain_does))
