// Launching, breakpoints, stepping and faults on a real GPU.
#include <sys/stat.h>

#include "tests/gpu/gpu.h"

TEST(each_build_stops_at_its_first_kernel_and_then_prints_what_it_does_alone) {
  NEED_GPU();
  static const struct {
    const char *program, *kernel;
  } cases[] = {
      {"partial_warp", "bump"}, {"lone_threads", "add"}, {"dynamic_shared", "idle"}, {"full_gpu", "relax"}};
  static const char *const builds[] = {"", ".opt", ".bare"};
  for (size_t i = 0; i < COUNT_OF(cases) * COUNT_OF(builds); i++) {
    const char *program = format(CUDA_PROGRAM("%s%s"), cases[i / 3].program, builds[i % 3]);
    const Ran alone = RUN(program), debugged = BATCH(format("--timeout=30|%s", program), "start", "continue");
    assert_field(0, "reason", "breakpoint");
    assert_field(0, "function", cases[i / 3].kernel);
    assert_field(1, "exit_code", "0");
    assert_true(*alone.out);
    assert_string_equal(debugged.err, alone.out);
  }
}

TEST(a_function_that_loads_after_its_module_gets_its_breakpoint) {
  NEED_GPU();
  BATCH(LIVE("dynamic_shared"), "break idle", "break dynamic_shared.cu:14", "run", "delete 1", "continue",
        "groups", "next", "delete", "continue");
  assert_stop(2, "breakpoint", 7);
  assert_stop(4, "breakpoint", 14);
  assert_int_equal(threads_on_line(5, 13, "barrier"), 0);
  assert_stop(6, "step", 15);
  assert_field(8, "exit_code", "0");
}

TEST(optimised_code_stops_once_the_work_before_the_line_is_done) {
  NEED_GPU();
  const Ran ran = BATCH(LIVE("tiled_matmul.opt"), "break tiled_matmul.cu:21", "run",
                        "print *(@shared float *)0x400", "print blockIdx.y", "delete", "continue");
  assert_stop(1, "breakpoint", 21);
  assert_field(2, "value", format("%ld", 1600 * strtol(field_text(3, "value"), NULL, 10) + 48));
  assert_string_equal(ran.err, "12726\n");
}

TEST(with_no_debug_information_sass_and_registers_still_work) {
  NEED_GPU();
  BATCH(LIVE("partial_warp.bare"), "break bump", "run", "print $pc", "stepi", "print (long)$pc - 16", "next",
        "disassemble", "info registers R1", "print *param0@4", "print slot");
  assert_stop(1, "breakpoint", 0);
  assert_int_equal(strtoull(field_text(2, "value"), NULL, 0), strtoull(field_text(4, "value"), NULL, 0));
  assert_contains(field_text(5, "note"), "one instruction");
  assert_field(6, "instructions.2.current", "true");
  assert_contains(field_text(7, "registers.R1"), "0x00fff");
  assert_field(8, "value", "{10, 20, 30, 40}");
  assert_field(9, "reason", "no debug info");
}

TEST(next_walks_through_both_barriers_and_keeps_its_thread) {
  NEED_GPU();
  BATCH(LIVE("tiled_matmul"), "tbreak tiled_matmul.cu:15 if blockIdx.x == 2 && threadIdx.y == 5", "run",
        "next", "next", "next", "tbreak tiled_matmul.cu:19", "continue", "next", "next", "info cuda warps",
        "continue");
  static const int lines[] = {0, 15, 16, 17, 18, 0, 19, 13, 14};
  for (size_t at = 1; at < COUNT_OF(lines); at++)
    if (lines[at]) assert_field(at, "line", format("%d", lines[at]));
  assert_field(4, "thread", field_text(1, "thread"));
  assert_field(4, "block", field_text(1, "block"));
  assert_field(8, "thread", field_text(6, "thread"));
  // The block's other warps were let through the barrier too, though they have not moved since.
  assert_contains(field_text(9, "warps"), "elsewhere");
  assert_lacks(field_text(9, "warps"), "barrier");
  assert_field(10, "exit_code", "0");
}

TEST(next_crosses_a_split_a_call_a_long_loop_and_a_printf) {
  NEED_GPU();
  static const int even[] = {12, 15, 16, 17, 18, 19, 20, 21}, odd[] = {12, 13, 16, 17, 18, 19, 20, 21};
  for (int lane = 0; lane < 2; lane++) {
    const Ran ran = BATCH(LIVE("detours"), "start", format("cuda thread %d", lane), "next", "next", "next",
                          "next", "next", "next", "next", "next", "next", "continue");
    for (size_t at = 0; at < COUNT_OF(even); at++) {
      assert_stop(2 + at, "step", (lane ? odd : even)[at]);
      assert_field(2 + at, "thread", format("[%d,0,0]", lane));
    }
    assert_contains(field_text(10, "note"), "has exited");
    assert_contains(ran.err, "thread 0 has 10\ntotal 4576\n");
  }
}

TEST(step_enters_calls_and_finish_leaves_them) {
  NEED_GPU();
  BATCH(LIVE("detours"), "tbreak detours.cu:15", "run", "step", "print x", "backtrace", "finish", "next",
        "print value");
  assert_stop(2, "step", 6);
  assert_field(3, "value", "5");
  assert_field(4, "frames.1.line", "15");
  assert_field(5, "function", "wander");
  assert_stop(6, "step", 16);
  assert_field(7, "value", "10");
  BATCH(LIVE("detours.opt"), "tbreak twice", "run", "backtrace", "finish", "continue");
  assert_field(2, "frames.0.function", "twice");
  assert_field(3, "function", "wander");
  assert_field(4, "exit_code", "0");
}

TEST(step_enters_inlined_code) {
  NEED_GPU();
  BATCH(LIVE("typed_values"), "tbreak typed_values.cu:35", "run", "step", "next");
  assert_stop(1, "breakpoint", 35);
  assert_field(2, "function", "trace");
  assert_stop(2, "step", 29);
  assert_stop(3, "step", 30);
}

TEST(stepping_optimised_code_to_its_end_leaves_the_result_alone) {
  NEED_GPU();
  const char *commands[64] = {"start"};
  for (int i = 1; i < 62; i++) commands[i] = i % 3 ? "next" : i % 2 ? "step" : "stepi";
  commands[62] = "continue";
  assert_contains(batch_with(LIVE("detours.opt"), commands).err, "total 4576\n");
  assert_field(62, "exit_code", "0");
}

TEST(a_hang_can_be_interrupted_and_so_can_a_step_that_waits) {
  NEED_GPU();
  static const char *const builds[] = {"", ".opt"};
  for (size_t i = 0; i < COUNT_OF(builds); i++) {
    BATCH(format("--timeout=3|" CUDA_PROGRAM("stuck_barrier%s") "|15", builds[i]), "run", "groups",
          "cuda thread 0", "next", "cuda thread 37", "stepi", "groups", "kill");
    assert_field(0, "reason", "interrupt");
    assert_field(0, "thread", "[37,0,0]");
    assert_field(3, "reason", "interrupt");
    assert_field(5, "reason", "step");
    assert_int_equal(threads_on_line(1, 10, "barrier"), 127);
    assert_int_equal(threads_on_line(6, 10, "barrier"), 127);
    assert_field(7, "reason", "exit");
  }
}

TEST(a_fault_stops_the_program_at_its_line) {
  NEED_GPU();
  static const struct {
    const char *target, *fault;
    int line;
  } cases[] = {{LIVE("faults|address"), "illegal address", 10},
               {LIVE("faults|misaligned"), "misaligned address", 16},
               {LIVE("faults|shared"), "out-of-range address", 23},
               {LIVE("faults|assert"), "failed assertion", 29},
               {LIVE("faults.opt|misaligned"), "misaligned address", 16}};
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    assert_int_equal(BATCH(format("--fail-on-fault|%s", cases[i].target), "run").status, 3);
    assert_stop(0, "fault", cases[i].line);
    assert_field(0, "fault", cases[i].fault);
    assert_field(0, "block", "[1,0,0]");
  }
}

TEST(a_program_can_be_run_again_and_through_a_shell) {
  NEED_GPU();
  const Ran ran =
      BATCH("--timeout=30|sh|-c|" CUDA_PROGRAM("partial_warp") "; " CUDA_PROGRAM("partial_warp") "; exit 4",
            "break bump", "run", "run", "continue", "continue");
  for (size_t at = 1; at <= 3; at++) assert_stop(at, "breakpoint", 6);
  assert_field(4, "exit_code", "4");
  assert_string_equal(ran.err, "11 21 31 41\n11 21 31 41\n");
}

TEST(a_breakpoint_that_never_binds_says_why) {
  NEED_GPU();
  BATCH(LIVE("partial_warp"), "break partial_warp.cu:10", "break nothing", "run");
  assert_contains(field_text(2, "note"), "line 10 of partial_warp.cu has no GPU code");
  assert_contains(field_text(2, "note"), "no GPU function named nothing");
}

TEST(a_saved_stop_opens_again) {
  NEED_GPU();
  const char *path = scratch_path("saved.core"), *save = format("generate-core-file %s", path);
  BATCH(LIVE("partial_warp"), "break partial_warp.cu:8", "run", save, save);
  assert_field(2, "ok", "true");
  assert_contains(field_text(3, "error"), "File exists");
  struct stat status;
  assert_int_equal(stat(path, &status), 0);
  assert_int_equal(status.st_mode & 077, 0);
  assert_values(path, SETUP("cuda thread 3"), VALUES({"before", "40"}));
}

RUN_TESTS(T(each_build_stops_at_its_first_kernel_and_then_prints_what_it_does_alone),
          T(a_function_that_loads_after_its_module_gets_its_breakpoint),
          T(optimised_code_stops_once_the_work_before_the_line_is_done),
          T(with_no_debug_information_sass_and_registers_still_work),
          T(next_walks_through_both_barriers_and_keeps_its_thread),
          T(next_crosses_a_split_a_call_a_long_loop_and_a_printf),
          T(step_enters_calls_and_finish_leaves_them), T(step_enters_inlined_code),
          T(stepping_optimised_code_to_its_end_leaves_the_result_alone),
          T(a_hang_can_be_interrupted_and_so_can_a_step_that_waits), T(a_fault_stops_the_program_at_its_line),
          T(a_program_can_be_run_again_and_through_a_shell), T(a_breakpoint_that_never_binds_says_why),
          T(a_saved_stop_opens_again))
