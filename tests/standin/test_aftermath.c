// What follows a failure on the GPU: it is reported even with no stop, and the program gets its error.
#include <signal.h>

#include "tests/support/job.h"
#include "tests/support/standin.h"

#define TELLING TARGET "|tells"

TEST(a_program_that_is_continued_past_a_fault_gets_its_error) {
  static const struct {
    const char *core, *quirk, *options, *error;
  } cases[] = {{"fault_shared", "", "", "error 700\n"},
               {"fault_assert", "", "", "error 710\n"},
               {"fault_shared", "locked", "", "error 700\n"},
               {"fault_shared", "ticking", "", "error 700\n"},
               {"fault_shared", "no-jit", "", "error 719\n"},
               {"fault_shared", "faults", "--on-fault|", "error 719\n"}};
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    serve(cases[i].core, cases[i].quirk, "");
    const Ran ran = BATCH(format("%s" TELLING, cases[i].options), "tbreak -host tally", "run", "continue",
                          "explain", "continue");
    assert_field(1, "reason", "fault");
    assert_field(2, "function", "tally");
    assert_field(3, "kind", "fault");
    assert_contains(ran.err, cases[i].error);
    assert_field(4, "exit_code", "1");
    assert_contains(field_text(4, "note"), "The GPU had faulted");
  }
}

TEST(a_job_that_is_left_at_its_fault_gets_its_error) {
  for (int is_killed = 0; is_killed < 2; is_killed++) {
    serve("fault_shared", "faults", "");
    const pid_t job = JOB("env", "CUDA_DEVICE_WAITS_ON_EXCEPTION=1", PROGRAM, LIBRARY, "tells");
    AWAIT(strstr(job_output(job), "is set"));
    START(160, 30, "-p", format("%d", job));
    see("FAULT");
    if (is_killed)
      kill(tracer_of(job), SIGKILL);
    else
      terminal_quit();
    const Ran ran = job_finish(job);
    assert_contains(ran.out, "error 719\n");
    assert_int_equal(ran.status, 1);
  }
}

TEST(a_program_that_cannot_be_given_its_error_is_ended) {
  serve("fault_shared", "immortal", "");
  assert_lacks(BATCH(TELLING, "run", "continue").err, "kernel done");
  assert_contains(field_text(1, "note"), "gputui ended the program");
  assert_contains(field_text(1, "note"), "would not fail");
}

TEST(a_program_whose_fault_is_found_as_it_exits_does_not_exit_with_0) {
  serve("fault_shared", "lost", "");
  BATCH(TELLING, "run", "continue");
  assert_field(0, "reason", "fault");
  assert_field(1, "exit_code", "1");
  assert_contains(field_text(1, "note"), "made its status 1");
}

TEST(a_kernel_that_fails_with_no_stop_is_a_fault) {
  static const char *const cases[][2] = {{"dies", ""}, {"dies heedless", ""}, {"dies", "--on-fault|"}};
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    serve("partial_warp", cases[i][0], "");
    const Ran ran = BATCH(format("--fail-on-fault|%s" TELLING, cases[i][1]), "run", "explain", "continue");
    assert_field(0, "reason", "fault");
    assert_field(0, "thread", "null");
    assert_field(0, "function", "bump");
    if (i == 0) assert_contains(field_text(0, "note"), format("at program.c:%d", program_line("CALL")));
    assert_field(1, "kind", "fault");
    assert_field(2, "exit_code", i == 1 ? "0" : "1");
    assert_contains(field_text(2, "note"), "CUDA_ERROR_LAUNCH_FAILED");
    assert_int_equal(ran.status, 3);
    assert_int_equal(read_board()->stale_suspends, 0);
  }
}

TEST(a_job_whose_context_is_dead_is_not_taken_for_a_healthy_one) {
  serve("partial_warp", "dies gated several", "");
  const pid_t job = start_standin_job("");
  AWAIT(read_board()->context_error);
  BATCH(format("--timeout=30|-p|%d", job), "info program", "explain");
  assert_field(0, "reason", "fault");
  assert_field(0, "function", "null");
  assert_contains(field_text(0, "note"),
                  "The last to be launched was bump, and before it an unnamed kernel.");
  assert_field(1, "certain", "false");
  assert_int_equal(read_board()->stale_suspends, 1);
  allow("go");
  assert_string_equal(job_finish(job).out, "kernel failed\n");
}

RUN_TESTS(T(a_program_that_is_continued_past_a_fault_gets_its_error),
          T(a_job_that_is_left_at_its_fault_gets_its_error),
          T(a_program_that_cannot_be_given_its_error_is_ended),
          T(a_program_whose_fault_is_found_as_it_exits_does_not_exit_with_0),
          T(a_kernel_that_fails_with_no_stop_is_a_fault),
          T(a_job_whose_context_is_dead_is_not_taken_for_a_healthy_one))
