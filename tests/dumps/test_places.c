// Every bundled dump opens with the right lines, threads and stacks.
#include "tests/support/test.h"

TEST(threads_are_counted_on_their_lines) {
  static const struct {
    const char *core;
    int line;
    const char *state;
    int threads;
  } cases[] = {{"partial_warp", 8, "breakpoint", 4},       {"lone_threads", 9, "breakpoint", 100},
               {"tiled_matmul", 21, "breakpoint", 4096},   {"dynamic_shared", 15, "breakpoint", 64},
               {"typed_values", 24, "breakpoint", 32},     {"typed_values", 22, "elsewhere", 32},
               {"typed_values.opt", 24, "breakpoint", 64}, {"stuck_barrier", 9, "diverged", 1},
               {"stuck_barrier", 10, "barrier", 127},      {"stuck_barrier.opt", 9, "diverged", 1},
               {"stuck_barrier.opt", 10, "barrier", 127},  {"fault_assert", 29, "fault", 1},
               {"triton_fault", 12, "fault", 32},          {"triton_fault", 13, "elsewhere", 96},
               {"fault_shared", 24, "barrier", 32}};
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    BATCH(format(CORE("%s"), cases[i].core), "groups");
    assert_int_equal(threads_on_line(0, cases[i].line, cases[i].state), cases[i].threads);
  }
}

TEST(a_full_gpu_has_its_odd_thread_first) {
  BATCH(CORE("full_gpu"), "groups", "info cuda kernels", "info cuda blocks", "cuda block 4000",
        "cuda block 3 thread 232", "backtrace");
  assert_int_equal(threads_on_line(0, 10, NULL), 256064);
  assert_int_equal(threads_on_line(0, 9, NULL), 14271);
  assert_field(0, "groups.0.threads", "1");
  assert_field(0, "groups.0.function", "nanf");
  assert_field(1, "kernels.0.grid_dim", "[4096,1,1]");
  assert_field(1, "kernels.0.resident_blocks", "1056");
  assert_int_equal(json_array_size(field(2, "blocks")), 1056);
  assert_contains(field_text(3, "error"), "not resident");
  assert_field(5, "frames.1.line", "9");
}

TEST(where_it_faulted_is_kept_apart_from_where_it_stopped) {
  static const struct {
    const char *core, *fault, *line, *stopped, *block;
  } cases[] = {{"fault_address", "illegal address", "10", "12", "[1,0,0]"},
               {"fault_address.lite", "illegal address", "10", "12", "[1,0,0]"},
               {"fault_misaligned", "misaligned address", "16", "16", "[1,0,0]"},
               {"fault_misaligned.opt", "misaligned address", "16", "16", "[1,0,0]"},
               {"fault_shared", "out-of-range address", "23", "24", "[1,0,0]"},
               {"fault_assert", "failed assertion", "29", "29", "[1,0,0]"},
               {"triton_fault", "illegal address", "12", "13", "[3,0,0]"}};
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    assert_int_equal(BATCH(format(CORE("%s"), cases[i].core), "info program").status, 0);
    assert_field(0, "reason", "fault");
    assert_field(0, "fault", cases[i].fault);
    assert_field(0, "line", cases[i].line);
    assert_field(0, "stopped_line", cases[i].stopped);
    assert_field(0, "block", cases[i].block);
  }
  assert_field(0, "file", "/src/programs/triton_fault.py");
}

static void assert_stack(const char *core, const char *thread, const char *expected) {
  BATCH(format(CORE("%s"), core), format("cuda thread %s", thread), "backtrace");
  const char *stack = "";
  for (size_t at = 0; at < json_array_size(field(1, "frames")); at++)
    stack = format("%s%s%s:%s%s", stack, at ? " " : "", field_text(1, format("frames.%zu.function", at)),
                   field_text(1, format("frames.%zu.line", at)),
                   json_is_true(field(1, format("frames.%zu.inlined", at))) ? "*" : "");
  assert_string_equal(stack, expected);
}

TEST(stacks_have_every_call_inlined_or_not) {
  assert_stack("typed_values", "37", "shade:24 trace:30* render:35");
  assert_stack("typed_values.opt", "37", "shade:24 trace:30* render:35");
  assert_stack("fault_assert", "13", "__assert_fail:null failed_check:29");
  assert_stack("linked", "9", "level_d:5* level_c:10* far_side:15 level_b:10* level_a:15* chain:20");
  assert_stack("linked.opt", "9", "level_d:5* level_c:10* far_side:15 level_b:10* level_a:15* chain:20");
  assert_stack("rich_values", "17",
               "inspect:75 descend:84 descend:82 descend:82 descend:82 survey(int*, int*, Settings, "
               "char)::{lambda(int)#1}::operator():91 survey:92");
}

TEST(the_focus_moves_by_logical_and_hardware_coordinates) {
  BATCH(CORE("tiled_matmul"), "cuda block (1, 2, 0) thread (3,4,0)", "cuda block 3,3", "cuda lane 31",
        "cuda sm 0 warp 2 lane 1", "cuda thread", "cuda thread 16", "cuda block 1,2,3,4", "cuda row 1",
        "cuda sm 1", "info cuda lanes", "info cuda warps", "info cuda devices", "info cuda threads");
  assert_field(0, "lane", "3");
  assert_field(1, "thread", "[3,4,0]");
  assert_field(2, "block", "[3,3,0]");
  assert_field(2, "thread", "[15,5,0]");
  assert_field(4, "sm", "0");
  assert_field(4, "warp", "2");
  assert_field(5, "error", "There is no such thread: a block is 16x16.");
  assert_contains(field_text(6, "error"), "X,Y,Z");
  assert_contains(field_text(7, "error"), "not a coordinate");
  assert_contains(field_text(8, "error"), "No resident thread");
  assert_int_equal(json_array_size(field(9, "lanes")), 32);
  assert_int_equal(json_array_size(field(10, "warps")), 8);
  assert_field(11, "devices.0.name", "NVIDIA H200");
  assert_field(12, "threads.0.count", "4096");
}

TEST(breakpoints_bind_to_functions_lines_and_inlined_copies) {
  BATCH(CORE("typed_values"), "break shade", "break trace", "break programs/typed_values.cu:21",
        "break typed_values.cu:27", "break values.cu:24", "break 35", "delete 1 2", "disable 3",
        "info breakpoints", "delete 9", "break a.cu", "break a.cu:x", "break shade if x =", "break shade+8");
  assert_field(0, "line", "19");
  assert_field(1, "line", "29");
  assert_field(2, "line", "22");
  assert_field(3, "pending", "true");
  assert_field(4, "pending", "true");
  assert_field(5, "function", "render");
  assert_field(5, "line", "35");
  assert_field(8, "breakpoints.0.enabled", "false");
  for (size_t at = 9; at <= 13; at++) assert_field(at, "ok", "false");
}

RUN_TESTS(T(threads_are_counted_on_their_lines), T(a_full_gpu_has_its_odd_thread_first),
          T(where_it_faulted_is_kept_apart_from_where_it_stopped), T(stacks_have_every_call_inlined_or_not),
          T(the_focus_moves_by_logical_and_hardware_coordinates),
          T(breakpoints_bind_to_functions_lines_and_inlined_copies))
