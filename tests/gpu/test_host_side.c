// The host's code and Python's stacks, beside a real GPU.
#include "tests/gpu/gpu.h"

// The launch is on line 34, and the first matrix has 100 * row + column.
TEST(one_run_goes_from_main_into_a_kernel_and_back) {
  NEED_GPU();
  BATCH(LIVE("tiled_matmul"), "break main", "run", "until 34", "print host[65]", "print *(device + 64)@2",
        "step", "print side", "thread 1", "next", "backtrace", "continue");
  assert_field(1, "function", "main");
  assert_field(2, "line", "34");
  assert_field(3, "value", "101");
  assert_field(4, "value", "{100, 101}");
  assert_contains(field_text(5, "function"), "matmul");
  assert_field(6, "value", "64");
  assert_field(8, "function", "main");
  // The host may or may not have left the launch by the time that the kernel stops.
  assert_in_range(json_integer_value(field(8, "line")), 35, 36);
  assert_field(10, "exit_code", "0");
}

TEST(dprintf_prints_from_a_kernel_and_lets_it_run) {
  NEED_GPU();
  assert_contains(
      BATCH_TEXT(LIVE("partial_warp"), "dprintf partial_warp.cu:8,\"block %d\\n\", blockIdx.x", "run"),
      "block 0\n");
}

TEST(a_waiting_pytorch_job_has_its_python_line_and_runs_on) {
  NEED_PYTHON("torch");
  const pid_t job = JOB("python3", "tests/programs/stuck_step.py");
  AWAIT(strstr(job_output(job), "launched"));
  BATCH(format("--timeout=30|-p|%d", job), "explain");
  assert_contains(field_text(0, "text"),
                  format("is in step at %s (inside synchronize", marked("stuck_step.py", "WAITS")));
  assert_contains(field_text(0, "text"), "waiting in cudaDeviceSynchronize for ");
  assert_contains(field_text(0, "text"), "spin_kernel");
  assert_contains(job_finish(job).out, "finished");
}

// Its kernel could be one whose fault the driver has not announced.
TEST(a_long_wait_under_on_fault_is_looked_into_and_runs_on) {
  NEED_PYTHON("torch");
  const char *trace = scratch_file("trace", "");
  const pid_t job = JOB("env", format("GPUTUI_TRACE=%s", trace), gputui(), "--batch", "--on-fault", "-ex",
                        "run", "python3", "tests/programs/stuck_step.py");
  AWAIT(strstr(job_output(job), "launched"));
  assert_int_equal(truncate(trace, 0), 0);
  AWAIT(strstr(file_text(trace), " suspend"));
  assert_lacks(job_output(job), "finished");
  const Ran ran = job_finish(job);
  assert_contains(ran.out, "finished");
  assert_int_equal(ran.status, 0);
}

RUN_TESTS(T(a_long_wait_under_on_fault_is_looked_into_and_runs_on),
          T(one_run_goes_from_main_into_a_kernel_and_back), T(dprintf_prints_from_a_kernel_and_lets_it_run),
          T(a_waiting_pytorch_job_has_its_python_line_and_runs_on))
