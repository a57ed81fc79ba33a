// The mutation run's generator, scorer and runner. The assertions are in checks.py.
#include "tests/support/job.h"
#include "tests/support/standin.h"

#define NEED_PYTHON() \
  if (!has_program("python3")) SKIP("this needs Python")

static pid_t start_checks(const char *name) {
  setenv("GPUTUI", gputui(), 1);
  return JOB("python3", "-B", "tests/mutation/checks.py", name);
}

static void assert_checks_pass(pid_t job) {
  const Ran ran = job_finish(job);
  if (ran.status) FAIL_TEST("%s", ran.out);
}

TEST(a_seed_gives_distinct_mutants_and_their_answers) {
  NEED_PYTHON();
  assert_checks_pass(start_checks("Generating"));
}

TEST(replies_are_judged_against_what_was_planted) {
  NEED_PYTHON();
  assert_checks_pass(start_checks("Scoring"));
}

TEST(a_hang_is_interrupted_once_the_program_reports_it) {
  NEED_PYTHON();
  NEED_NVDISASM();
  serve("stuck_barrier", "spin", "");
  const pid_t job = start_checks("Running.test_hang");
  AWAIT(read_board()->is_waiting);
  allow("slow");
  assert_checks_pass(job);
}

TEST(a_miss_keeps_its_dump) {
  NEED_PYTHON();
  serve("fault_misaligned", "", "");
  assert_checks_pass(start_checks("Running.test_miss"));
}

TEST(a_mutant_that_does_no_harm_is_counted_apart) {
  NEED_PYTHON();
  serve("partial_warp", "", "");
  assert_checks_pass(start_checks("Running.test_harmless"));
}

RUN_TESTS(T(a_seed_gives_distinct_mutants_and_their_answers), T(replies_are_judged_against_what_was_planted),
          T(a_hang_is_interrupted_once_the_program_reports_it), T(a_miss_keeps_its_dump),
          T(a_mutant_that_does_no_harm_is_counted_apart))
