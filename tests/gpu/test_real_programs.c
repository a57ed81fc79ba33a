// The kinds of program that people run, on a real GPU.
#include "tests/gpu/gpu.h"

static const char *break_at(const char *file, const char *mark) {
  return format("break %s", marked(file, mark));
}

TEST(pytorch_stops_at_a_launch_and_runs_on) {
  NEED_PYTHON("torch");
  const Ran ran = BATCH(PYTHON("frameworks.py|torch"), "tbreak -launch MulFunctor", "run", "stepi",
                        "info registers R1", "info cuda launch", "continue");
  assert_contains(field_text(1, "function"), "elementwise_kernel");
  assert_field(2, "reason", "step");
  assert_contains(field_text(4, "frames"), "libtorch_cuda.so");
  assert_contains(ran.err, "last 62");
}

TEST(triton_stops_in_its_python_source) {
  NEED_PYTHON("triton");
  const Ran ran = BATCH(PYTHON("frameworks.py|triton"), break_at("frameworks.py", "TRITON"), "run", "list",
                        "delete", "continue");
  assert_field(1, "function", "double");
  assert_contains(field_text(2, "lines"), "tl.store");
  assert_contains(ran.err, "last 62");
}

TEST(a_triton_fault_stops_at_its_line_also_under_on_fault) {
  NEED_PYTHON("triton");
  BATCH(PYTHON("triton_fault.py"), "run");
  assert_stop(0, "fault", 12);
  BATCH("--on-fault|" PYTHON("triton_fault.py"), "run");
  assert_stop(0, "fault", 12);
  assert_field(0, "block", "[3,0,0]");
}

TEST(cupy_shows_a_raw_kernels_variables) {
  NEED_PYTHON("cupy");
  const Ran ran = BATCH(PYTHON("frameworks.py|cupy"), "break twice", "run", "print factor", "continue");
  assert_field(2, "value", "2");
  assert_contains(ran.err, "last 62");
}

TEST(numba_shows_python_variables) {
  NEED_PYTHON("numba");
  const Ran ran = BATCH(PYTHON("frameworks.py|numba"), break_at("frameworks.py", "NUMBA"), "run",
                        "cuda thread 9", "print lane", "delete", "continue");
  assert_field(1, "function", "__main__::with_numba::_3clocals_3e::double");
  assert_field(3, "value", "9");
  assert_contains(ran.err, "last 62");
}

TEST(a_launcher_that_has_started_cuda_hands_over_to_its_grandchild) {
  NEED_PYTHON("ctypes");
  const Ran ran = BATCH(PYTHON("frameworks.py|launcher|" CUDA_PROGRAM("partial_warp")),
                        "break partial_warp.cu:8", "run", "continue");
  assert_stop(1, "breakpoint", 8);
  assert_string_equal(ran.err, "11 21 31 41\nlast 62\n");
}

TEST(nvrtc_and_the_driver_api) {
  NEED_GPU();
  const Ran ran = BATCH(LIVE("runtime_compiled"), "break made.cu:3 if side == 5", "run", "print side",
                        "info cuda launch", "continue");
  assert_field(2, "value", "5");
  assert_field(3, "frames.0.function", "main");
  assert_string_equal(ran.err, "last 961\n");
}

TEST(a_library_is_opened_closed_and_opened_again) {
  NEED_GPU();
  const Ran ran = BATCH(LIVE("variety|plugin|" CUDA_PROGRAM("plugin.so")), break_at("plugin.cu", "PLUG"),
                        "break plugin_run", "run", "continue", "print round", "continue", "continue",
                        "print round", "continue");
  assert_field(2, "function", "plugin_run");
  assert_field(4, "value", "1");
  assert_field(5, "function", "plugin_run");
  assert_field(7, "value", "2");
  assert_string_equal(ran.err, "sum 300\n");
}

TEST(threads_launch_fork_and_exit) {
  NEED_GPU();
  const Ran ran = BATCH(LIVE("variety|threads"), break_at("variety.cu", "TEMPLATE"),
                        "commands print factor; continue", "run");
  assert_field(2, "commands.19.value", "20");
  assert_string_equal(ran.err, "sum 1890\n");
}

TEST(kernels_of_two_streams_are_listed_and_chosen) {
  NEED_GPU();
  const Ran ran = BATCH(LIVE("variety|streams"), format("t%s", break_at("variety.cu", "WAKE")), "run",
                        "info cuda kernels", "print gift", "cuda kernel 0", "stepi", "continue");
  assert_field(2, "kernels.0.function", "sleeper");
  assert_field(2, "kernels.1.function", "waker");
  assert_field(3, "value", "42");
  // It was stopped anywhere in its loop, which calls clock64.
  assert_field(5, "reason", "step");
  if (strcmp(field_text(5, "function"), "clock64") != 0) assert_field(5, "function", "sleeper");
  assert_string_equal(ran.err, "sum 42\n");
}

TEST(a_cluster_is_stepped_through_its_barriers) {
  NEED_GPU();
  const Ran ran =
      BATCH(LIVE("variety|cluster"), format("t%s if blockIdx.x == 2", break_at("variety.cu", "OWN")), "run",
            "info cuda kernels", "next 4", "print theirs", "continue");
  assert_field(2, "kernels.0.cluster_dim", "[2,1,1]");
  assert_stop(3, "step", line_marked("tests/programs/variety.cu", "SWAPPED"));
  assert_field(4, "value", "30");
  assert_string_equal(ran.err, "sum 60\n");
}

TEST(a_kernel_launched_by_a_kernel) {
  NEED_GPU();
  const Ran ran = BATCH(LIVE("nested"), break_at("nested.cu", "CHILD"), "run", "print gift",
                        "info cuda kernels", "next", "continue");
  assert_field(1, "function", "child");
  assert_field(2, "value", "7");
  assert_contains(field_text(3, "kernels"), "\"launched_by_gpu\":true");
  assert_string_equal(ran.err, "sum 224\n");
}

TEST(lazy_and_eager_loading_stop_alike) {
  NEED_GPU();
  static const char *const modes[] = {"LAZY", "EAGER"};
  for (size_t i = 0; i < COUNT_OF(modes); i++) {
    const char *mode = format("set env CUDA_MODULE_LOADING=%s", modes[i]);
    BATCH(LIVE("dynamic_shared"), mode, "break dynamic_shared.cu:14", "start", "continue", "delete",
          "continue");
    assert_field(2, "function", "idle");
    assert_stop(3, "breakpoint", 14);
    assert_field(5, "exit_code", "0");
    const Ran ran = BATCH(LIVE("faults|assert"), mode, "run", "continue");
    assert_stop(1, "fault", 29);
    assert_contains(ran.err, "Assertion `!culprit()` failed");
  }
}

RUN_TESTS(T(pytorch_stops_at_a_launch_and_runs_on), T(triton_stops_in_its_python_source),
          T(a_triton_fault_stops_at_its_line_also_under_on_fault), T(cupy_shows_a_raw_kernels_variables),
          T(numba_shows_python_variables), T(a_launcher_that_has_started_cuda_hands_over_to_its_grandchild),
          T(nvrtc_and_the_driver_api), T(a_library_is_opened_closed_and_opened_again),
          T(threads_launch_fork_and_exit), T(kernels_of_two_streams_are_listed_and_chosen),
          T(a_cluster_is_stepped_through_its_barriers), T(a_kernel_launched_by_a_kernel),
          T(lazy_and_eager_loading_stop_alike))
