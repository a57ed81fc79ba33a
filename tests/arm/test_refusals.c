// On Arm, each way to a running program ends in a sentence that says why not, and how to get a dump.
#include <signal.h>
#include <unistd.h>

#include "tests/support/job.h"
#include "tests/support/terminal.h"

#define CAUSE "Live debugging needs an x86-64 host"
#define REMEDY "CUDA_ENABLE_COREDUMP_ON_EXCEPTION=1"

static void assert_tells_of_dumps(const char *text) {
  assert_contains(text, CAUSE);
  assert_contains(text, REMEDY);
}

static void assert_refused_for_arm(Ran ran) {
  assert_refused(ran, CAUSE);
  assert_tells_of_dumps(ran.err);
}

TEST(a_program_is_not_launched) {
  const char *trace = scratch_path("has-run");
  assert_refused_for_arm(RUN(gputui(), "--batch", "-ex", "run", "touch", trace));
  assert_refused_for_arm(RUN(gputui(), "--batch", "--json", "--on-fault", "-ex", "run", "touch", trace));
  assert_refused_for_arm(RUN(gputui(), "touch", trace));
  assert_refused_for_arm(RUN(gputui(), "--on-fault", "touch", trace));
  assert_int_not_equal(access(trace, F_OK), 0);
}

TEST(a_process_is_not_attached_to) {
  const pid_t job = JOB("sleep", "600");
  assert_refused_for_arm(RUN(gputui(), "-p", format("%d", job)));
  assert_refused_for_arm(RUN(gputui(), "--batch", "-ex", "kill", "-p", format("%d", job)));
  kill(job, SIGTERM);
  assert_int_equal(job_finish(job).status, 128 + SIGTERM);
}

TEST(the_commands_fail_and_the_dump_stays_open) {
  const Ran ran = BATCH(CORE("partial_warp"), "run", "run 1 2", "start", format("attach %d", getpid()),
                        "cuda thread 3", "print before");
  assert_int_equal(ran.status, 1);
  for (size_t at = 0; at < 4; at++) assert_tells_of_dumps(field_text(at, "error"));
  assert_field(5, "value", "40");
}

TEST(the_prompt_shows_the_whole_refusal) {
  START(80, 24, CORE("partial_warp"));
  see("partial_warp.cu");
  type(":run\r");
  see(CAUSE);
  see(REMEDY);
  see("fault.");
  type(CANCEL);
  terminal_quit();
}

TEST(a_step_of_the_tour_that_needs_a_gpu_says_so_and_goes_on) {
  START(80, 24, "tour", "8");
  see_together("Tour 8/9", "needs a GPU on x86-64");
  see(CAUSE);
  see(REMEDY);
  resize(60, 14);
  see_no(CAUSE);
  see("needs a GPU on x86-64");
  resize(80, 24);
  see(CAUSE);
  type("5");
  see("still.");
  see_no("x86-64");
  terminal_quit();
}

TEST(the_doctor_blames_the_host_and_checks_only_what_dumps_need) {
  const Ran text = RUN(gputui(), "doctor");
  assert_int_equal(text.status, 1);
  assert_tells_of_dumps(text.out);
  assert_contains(text.out, "Core dumps can still be opened.");
  assert_string_equal(text.err, "");

  const Ran json = RUN(gputui(), "doctor", "--json");
  assert_int_equal(json.status, 1);
  json_auto_t *report = json_loads(json.out, 0, NULL);
  int works;
  const char *status, *seen, *second, *third;
  assert_int_equal(json_unpack(report, "{sb s[{ss ss} {ss} {ss} !]}", "ok", &works, "checks", "status",
                               &status, "seen", &seen, "check", &second, "check", &third),
                   0);
  assert_false(works);
  assert_string_equal(status, "problem");
  assert_tells_of_dumps(seen);
  assert_string_equal(second, "TMPDIR");
  assert_string_equal(third, "nvdisasm");
}

RUN_TESTS(T(a_program_is_not_launched), T(a_process_is_not_attached_to),
          T(the_commands_fail_and_the_dump_stays_open), T(the_prompt_shows_the_whole_refusal),
          T(a_step_of_the_tour_that_needs_a_gpu_says_so_and_goes_on),
          T(the_doctor_blames_the_host_and_checks_only_what_dumps_need))
