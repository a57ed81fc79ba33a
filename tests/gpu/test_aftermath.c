// After a failure on a real GPU: it is reported, and the program gets its error as it does with no debugger.
#include "tests/gpu/gpu.h"

#define FAILURES CUDA_PROGRAM("failures")

TEST(after_continue_the_program_prints_what_it_prints_alone) {
  NEED_GPU();
  static const char *const kinds[] = {"address", "assert", "misaligned", "space"};
  for (size_t i = 0; i < COUNT_OF(kinds); i++) {
    const char *alone = RUN(FAILURES, kinds[i]).out;
    assert_lacks(alone, "cudaSuccess");
    BATCH(LIVE("failures"), format("run %s > %s", kinds[i], scratch_path("out")), "continue");
    assert_string_equal(file_text(scratch_path("out")), alone);
    assert_field(0, "reason", "fault");
    assert_field(1, "reason", "exit");
    assert_contains(field_text(1, "note"), "had faulted");
  }
}

static void assert_both_waits_fail(const char *output) {
  assert_contains(output, "first cudaError");
  assert_contains(output, "then cudaError");
}

TEST(under_on_fault_the_program_gets_an_error) {
  NEED_GPU();
  assert_both_waits_fail(BATCH("--on-fault|" LIVE("failures|assert"), "run", "continue").err);
  assert_field(1, "reason", "exit");
}

TEST(a_job_that_waits_at_its_fault_gets_an_error_when_gputui_leaves) {
  NEED_GPU();
  const pid_t job = JOB("env", "CUDA_DEVICE_WAITS_ON_EXCEPTION=1", FAILURES, "address");
  AWAIT(strstr(job_output(job), "attach a debugger"));
  BATCH(format("--timeout=30|-p|%d", job), "info program");
  assert_field(0, "reason", "fault");
  assert_both_waits_fail(job_finish(job).out);
}

TEST(a_kernel_whose_warps_have_all_gone_is_a_fault) {
  NEED_GPU();
  static const char *const options[] = {"", "--on-fault|"};
  for (size_t i = 0; i < COUNT_OF(options); i++) {
    const Ran ran = BATCH(format("--fail-on-fault|%s" LIVE("failures.opt|departed"), options[i]), "run",
                          "explain", "continue");
    assert_field(0, "reason", "fault");
    assert_contains(field_text(0, "note"), "departed");
    assert_field(1, "kind", "fault");
    assert_both_waits_fail(ran.err);
    assert_int_equal(ran.status, 3);
  }
}

TEST(a_job_whose_context_is_dead_is_not_taken_for_a_healthy_one) {
  NEED_GPU();
  const pid_t job = JOB(CUDA_PROGRAM("failures.opt"), "departed", "8", scratch_path("go"));
  AWAIT(strstr(job_output(job), "first cudaError"));
  BATCH(format("--timeout=30|-p|%d", job), "info program");
  assert_field(0, "reason", "fault");
  assert_contains(field_text(0, "note"), "departed");
  scratch_file("go", "");
  assert_both_waits_fail(job_finish(job).out);
}

RUN_TESTS(T(after_continue_the_program_prints_what_it_prints_alone),
          T(under_on_fault_the_program_gets_an_error),
          T(a_job_that_waits_at_its_fault_gets_an_error_when_gputui_leaves),
          T(a_kernel_whose_warps_have_all_gone_is_a_fault),
          T(a_job_whose_context_is_dead_is_not_taken_for_a_healthy_one))
