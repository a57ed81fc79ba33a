// A program whose threads take signals all the time, on a real GPU.
#include "tests/gpu/gpu.h"

static const char *const periods_us[] = {"10000", "500"};

static const char *breakpoint(void) { return format("break %s", marked("ticking.cu", "ANSWER")); }

TEST(a_program_with_a_timer_is_launched) {
  NEED_GPU();
  for (size_t i = 0; i < COUNT_OF(periods_us); i++) {
    const Ran ran = BATCH(format(LIVE("ticking|/|%s"), periods_us[i]), breakpoint(), "run", "continue");
    assert_field(1, "function", "query");
    assert_contains(ran.err, "cudaSuccess");
  }
}

TEST(a_job_with_a_timer_is_attached_to_before_or_after_it_starts_cuda) {
  NEED_GPU();
  for (size_t i = 0; i < 2 * COUNT_OF(periods_us); i++) {
    unlink(scratch_path("go"));
    const pid_t job =
        JOB(CUDA_PROGRAM("ticking"), scratch_path("go"), periods_us[i / 2], i % 2 ? "early" : NULL);
    AWAIT(strstr(job_output(job), "idle"));
    const pid_t batch = JOB(gputui(), "--batch", "--timeout=20", "-p", format("%d", job), "-ex", breakpoint(),
                            "-ex", "continue");
    AWAIT(strstr(job_output(batch), "Breakpoint 1"));
    scratch_file("go", "");
    assert_contains(job_finish(batch).out, "Stopped: breakpoint 1");
    assert_string_equal(job_finish(job).out, "idle\ncudaSuccess\n");
  }
}

RUN_TESTS(T(a_program_with_a_timer_is_launched),
          T(a_job_with_a_timer_is_attached_to_before_or_after_it_starts_cuda))
