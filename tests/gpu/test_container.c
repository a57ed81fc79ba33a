// Attaching to a job that has another C library at the usual path, on a real GPU.
#include "tests/gpu/gpu.h"
#include "tests/support/container.h"

TEST(a_job_in_a_container_is_debugged_and_finishes) {
  NEED_GPU();
  NEED_NAMESPACES();
  const pid_t job = JOB_WITH_MOUNT(make_other_libc(scratch_path("libc")), usual_libc(),
                                   CUDA_PROGRAM("steady"), scratch_path("finish"));
  AWAIT(strstr(job_output(job), "started"));
  const Ran ran = BATCH(format("--timeout=10|-p|%d", job), format("break %s", marked("steady.cu", "STORE")),
                        "continue", "print slot < 256", "thread apply all bt");
  if (ran.status) FAIL_TEST("%s%s", ran.out, ran.err);
  assert_field(1, "reason", "breakpoint");
  assert_field(2, "value", "true");
  assert_contains(field_text(3, "threads.0.frames"), "\"main\"");
  scratch_file("finish", "");
  assert_string_equal(job_finish(job).out, "started\nresult right\n");
}

RUN_TESTS(T(a_job_in_a_container_is_debugged_and_finishes))
