// Breakpoints of every kind, block steps, watches and the host side, on a real GPU.
#include "tests/gpu/gpu.h"
#include "tests/support/terminal.h"

static int line(const char *mark) { return line_marked("tests/programs/variety.cu", mark); }

static const char *break_at(const char *mark) { return format("break %s", marked("variety.cu", mark)); }

TEST(a_condition_finds_its_thread_in_a_block_that_is_not_yet_resident) {
  NEED_GPU();
  BATCH("-b|full_gpu.cu:10 if blockIdx.x == 4000 && threadIdx.x == 7|" LIVE("full_gpu"), "run", "print cell",
        "info breakpoints");
  assert_field(0, "block", "[4000,0,0]");
  assert_field(1, "value", "1024007");
  assert_true(json_integer_value(field(2, "breakpoints.0.skipped")) > 20000);
  BATCH(LIVE("full_gpu"), "break full_gpu.cu:10", "run", "run-to 10 block 2500 thread 9", "print cell");
  assert_field(3, "value", "640009");
}

TEST(one_line_binds_every_instance_and_copy_and_never_a_host_stub) {
  NEED_GPU();
  BATCH(LIVE("variety|templates"), break_at("INLINED"), "run", "info breakpoints", "continue", "continue",
        "backtrace", "continue", "continue");
  assert_field(2, "breakpoints.0.places", "4");
  assert_field(5, "frames.1.function", "scale<float>");
  assert_field(7, "reason", "exit");
  static const char *const programs[] = {LIVE("variety|templates"), LIVE("variety.host|templates")};
  for (size_t i = 0; i < COUNT_OF(programs); i++) {
    BATCH(programs[i], "break main", "run", "tbreak scale", "tbreak count", break_at("HEADING"),
          "info breakpoints", "delete 4", "continue", "continue");
    for (int at = 1; at <= 3; at++) assert_field(5, format("breakpoints.%d.pending", at), "true");
    assert_field(7, "function", "scale<int>");
    assert_field(8, "block", "[0,0,0]");
  }
}

TEST(each_launch_stops_once_and_a_pattern_chooses) {
  NEED_GPU();
  BATCH(LIVE("variety|waves"), "set cuda break_on_launch application", "run", "print factor", "continue",
        "print factor", "delete", "continue");
  assert_field(2, "value", "1");
  assert_field(4, "value", "2");
  BATCH(LIVE("variety|templates"), "break -launch sc*<float>", "run", "continue");
  assert_field(1, "function", "scale<float>");
  assert_field(2, "reason", "exit");
}

TEST(ignore_counts_and_commands_work_in_a_graph) {
  NEED_GPU();
  const Ran ran = BATCH(LIVE("variety|graph"), break_at("TEMPLATE"), "ignore 1 1",
                        "commands print factor; continue", "run");
  assert_field(3, "commands.0.value", "2");
  assert_field(3, "commands.1.value", "1");
  assert_field(3, "commands.2.value", "2");
  assert_string_equal(ran.err, "sum 54\n");
}

TEST(a_block_walks_through_both_barriers_together) {
  NEED_GPU();
  static const int lines[] = {15, 16, 17, 18, 0, 19, 13, 14};
  const Ran ran =
      BATCH(LIVE("tiled_matmul"), "tbreak tiled_matmul.cu:14", "run", "set step block", "next", "next",
            "next", "next", "help next", "until 19", "next", "next", "info cuda warps", "continue");
  for (size_t at = 0; at < COUNT_OF(lines); at++)
    if (lines[at]) assert_stop(3 + at, "step", lines[at]);
  for (int warp = 0; warp < 8; warp++) assert_field(11, format("warps.%d.line", warp), "14");
  assert_string_equal(ran.err, "12726\n");
}

TEST(watch_and_until_step_the_block_to_the_change) {
  NEED_GPU();
  const char *start = format("tbreak %s", marked("variety.cu", "BUMP"));
  const Ran ran =
      BATCH(LIVE("variety|count"), start, "run", "watch steps", "print round", "watch steps", "continue");
  assert_contains(field_text(2, "note"), format("steps changed from 0 to 5 on line %d", line("BUMP")));
  assert_field(3, "value", "2");
  assert_contains(field_text(4, "note"), "steps never changed");
  assert_string_equal(ran.err, "sum 5\n");
  BATCH(LIVE("variety|count"), start, "run", "until if round == 1 && threadIdx.x == 70", "print round",
        "until", "until", "until", "until if nonsense");
  assert_field(2, "thread", "[70,0,0]");
  assert_field(3, "value", "1");
  assert_contains(field_text(7, "note"), "could never be tested");
  BATCH(LIVE("variety|count"), format("tbreak %s", marked("variety.cu", "ROUND")), "run", "until", "next 2");
  assert_stop(2, "step", line("COUNTED"));
  assert_contains(field_text(3, "note"), "has exited");
}

TEST(the_host_shows_its_way_to_the_kernel) {
  NEED_GPU();
  BATCH(LIVE("variety|templates"), break_at("LAUNCH"), "tbreak scale", "run", "backtrace", "continue",
        "info cuda launch", "thread 1", "backtrace", "cuda", "print factor", "continue");
  assert_stop(2, "breakpoint", line("LAUNCH"));
  assert_field(3, "frames.1.function", "main");
  assert_field(5, "frames.0.function", "launch_all");
  assert_field(5, "frames.0.line", format("%d", line("LAUNCH")));
  assert_contains(field_text(7, "frames"), "\"main\"");
  assert_field(9, "value", "1");
  assert_field(10, "exit_code", "0");
}

TEST(a_failed_launch_is_named_and_other_errors_are_counted) {
  NEED_GPU();
  const Ran ran = BATCH(LIVE("variety|refused"), "break count", "run", "info cuda errors");
  assert_contains(ran.err, "The launch of count failed");
  assert_contains(field_text(1, "note"), marked("variety.cu", "REFUSED"));
  assert_field(2, "errors.1.call", "cudaFree");
  assert_field(2, "errors.1.count", "3");
}

TEST(cuda_gdb_opens_a_saved_stop) {
  NEED_GPU();
  if (!has_program("cuda-gdb")) SKIP("this needs cuda-gdb");
  const char *path = scratch_path("for-cuda-gdb.core");
  BATCH(LIVE("partial_warp"), "break partial_warp.cu:8", "run", format("gcore %s", path));
  assert_contains(RUN("cuda-gdb", "-q", "-batch", "-ex", format("target cudacore %s", path), "-ex",
                      "cuda thread 3", "-ex", "print before")
                      .out,
                  "= 40");
}

TEST(a_long_dump_is_cancelled_and_debugging_goes_on) {
  NEED_GPU();
  const char *path = scratch_path("cancelled.core");
  START(160, 48, "-ex", "tbreak full_gpu.cu:10", "-ex", "run", "-ex", format("gcore %s", path),
        CUDA_PROGRAM("full_gpu"));
  see("writing the dump…");
  type(CANCEL);
  see("The dump was cancelled");
  assert_int_equal(access(path, F_OK), -1);
  type("c");
  see("│ cudaSuccess");
  terminal_quit();
}

RUN_TESTS(T(a_condition_finds_its_thread_in_a_block_that_is_not_yet_resident),
          T(one_line_binds_every_instance_and_copy_and_never_a_host_stub),
          T(each_launch_stops_once_and_a_pattern_chooses), T(ignore_counts_and_commands_work_in_a_graph),
          T(a_block_walks_through_both_barriers_together), T(watch_and_until_step_the_block_to_the_change),
          T(the_host_shows_its_way_to_the_kernel), T(a_failed_launch_is_named_and_other_errors_are_counted),
          T(cuda_gdb_opens_a_saved_stop), T(a_long_dump_is_cancelled_and_debugging_goes_on))
