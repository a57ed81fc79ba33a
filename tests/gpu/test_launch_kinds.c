// A fault is reported in the right kernel and thread, however that was launched, and with its true count.
#include "tests/gpu/gpu.h"

static const char *failing(bool is_optimised, const char *arguments) {
  return format("--fail-on-fault|" LIVE("failures%s|%s"), is_optimised ? ".opt" : "", arguments);
}

static int line_of(const char *mark) { return line_marked("tests/programs/failures.cu", mark); }

TEST(each_kind_of_launch_names_its_kernel_and_thread) {
  NEED_GPU();
  static const struct {
    const char *name, *kernel, *block, *thread;
  } cases[] = {{"graph", "replayed", "2", "9"},
               {"cooperative", "together", "3", "40"},
               {"cluster", "clustered", "5", "3"},
               {"trap", "refusing", "1", "7"}};
  for (size_t i = 0; i < 2 * COUNT_OF(cases); i++) {
    const bool is_optimised = i % 2;
    const char *name = cases[i / 2].name;
    assert_int_equal(BATCH(failing(is_optimised, name), "run", "info cuda kernels").status, 3);
    assert_stop(0, "fault", line_of(name));
    assert_field(0, "function", cases[i / 2].kernel);
    // That warp stores and exits, and its registers go with it.
    if (is_optimised && same_text(name, "graph")) continue;
    assert_field(0, "block.0", cases[i / 2].block);
    assert_field(0, "thread.0", cases[i / 2].thread);
    assert_field(1, "kernels.0.grid_dim.0", same_text(name, "graph") ? "4" : "8");
  }
}

TEST(a_load_from_a_block_that_is_not_there_is_explained) {
  NEED_GPU();
  for (int is_optimised = 0; is_optimised < 2; is_optimised++) {
    BATCH(format(LIVE("peers%s"), is_optimised ? ".opt" : ""), "run", "explain");
    assert_contains(field_text(1, "text"), "the shared memory of block 0, which has exited");
    assert_field(1, "line", format("%d", line_marked("tests/programs/peers.cu", "READS")));
    BATCH(format(LIVE("peers%s|5"), is_optimised ? ".opt" : ""), "run", "explain");
    assert_contains(field_text(1, "text"), "the shared memory of rank 5, but its cluster has 2 blocks");
  }
}

TEST(a_trap_is_a_fault_whatever_breakpoints_lie_beside_it) {
  NEED_GPU();
  const char *never = format("break failures.cu:%d if threadIdx.x == 99", line_of("past the trap"));
  BATCH(failing(true, "trap"), never, "run");
  assert_stop(1, "fault", line_of("trap"));
  assert_field(1, "thread.0", "7");
  BATCH(failing(true, "trap|1"), format("break failures.cu:%d", line_of("past the trap")), "run");
  assert_stop(1, "breakpoint", line_of("past the trap"));
}

TEST(a_brkpt_is_no_fault) {
  NEED_GPU();
  for (int is_optimised = 0; is_optimised < 2; is_optimised++) {
    const Ran ran = BATCH(failing(is_optimised, "brkpt"), "run", "continue");
    assert_field(0, "reason", "breakpoint");
    assert_field(1, "exit_code", "0");
    assert_contains(ran.err, "then cudaSuccess");
    assert_int_equal(ran.status, 0);
  }
}

// 128 blocks are all resident at once, and none can end.
TEST(a_fault_in_every_block_is_counted_in_full_or_said_not_to_be) {
  NEED_GPU();
  BATCH(failing(true, "everywhere|128"), "run", "explain", "info cuda warps all");
  assert_contains(field_text(0, "note"), "At least");
  assert_field(1, "count_is_partial", "false");
  assert_field(1, "certain", "true");
  const long count = json_integer_value(field(1, "count"));
  assert_in_range(count, 64 * 768, 128 * 768);
  assert_int_equal(count % 24, 0);
  BATCH(failing(true, "scattered|64"), "run", "explain", "explain all");
  assert_field(1, "count_is_partial", "true");
  assert_contains(field_text(1, "text"), "\"explain all\" examines the rest");
  assert_field(2, "count_is_partial", "false");
  assert_true(json_integer_value(field(2, "count")) > json_integer_value(field(1, "count")));
}

RUN_TESTS(T(each_kind_of_launch_names_its_kernel_and_thread),
          T(a_load_from_a_block_that_is_not_there_is_explained),
          T(a_trap_is_a_fault_whatever_breakpoints_lie_beside_it), T(a_brkpt_is_no_fault),
          T(a_fault_in_every_block_is_counted_in_full_or_said_not_to_be))
