// Faults, hangs and accesses, explained on a real GPU.
#include <signal.h>

#include "tests/gpu/gpu.h"
#include "tests/support/known_bugs.h"

static const char *live(const char *options, const char *program, bool is_optimised, const char *argument) {
  return format("%s|" CUDA_PROGRAM("%s%s|%s"), options, program, is_optimised ? ".opt" : "", argument);
}

static void explain_every_fault(bool is_optimised) {
  for (const KnownBug *bug = known_faults; bug->name; bug++) {
    BATCH(live("--timeout=20", "bugs", is_optimised, bug->name), "run", "explain");
    assert_fault_explained(1, bug, is_optimised);
  }
}

// The job is looked at until its kernel has got going.
static void explain_job(const char *program, const char *name, bool is_optimised, const char *words) {
  const pid_t job = JOB(format(CUDA_PROGRAM("%s%s"), program, is_optimised ? ".opt" : ""), name);
  const char *target = format("--timeout=10|-p|%d", job);
  AWAIT(strstr(RUN("sh", "-c", format("cat /proc/%d/task/*/comm", job)).out, "cuda-EvtHandlr"));
  AWAIT(BATCH(target, "info cuda kernels").status == 0 && field(0, "kernels.0"));
  const Ran ran = BATCH(target, "explain");
  kill(job, SIGKILL);
  job_finish(job);
  if (ran.status) FAIL_TEST("%s: %s%s", name, ran.out, ran.err);
  assert_contains(field_text(0, "text"), words);
}

static void explain_every_hang(bool is_optimised) {
  for (const KnownBug *bug = known_hangs; bug->name; bug++) {
    explain_job("hangs", bug->name, is_optimised, "No thread got anywhere");
    assert_hang_explained(0, bug, is_optimised);
    assert_field(0, "certain", *bug->guesses ? "false" : "true");
  }
  explain_job("hangs", "busy", is_optimised, "Nothing has faulted");
  assert_field(0, "kind", "none");
}

TEST(every_fault_is_explained_under_g) {
  NEED_GPU();
  explain_every_fault(false);
}

TEST(every_fault_is_explained_when_optimised) {
  NEED_GPU();
  explain_every_fault(true);
}

TEST(every_hang_is_explained_under_g) {
  NEED_GPU();
  explain_every_hang(false);
}

TEST(every_hang_is_explained_when_optimised) {
  NEED_GPU();
  explain_every_hang(true);
}

static void assert_hang(const char *cause, const char *mark, const char *count) {
  assert_field(0, "kind", "hang");
  assert_field(0, "cause", cause);
  assert_field(0, "line", format("%d", line_marked("tests/programs/across_blocks.cu", mark)));
  assert_field(0, "count", count);
}

TEST(a_hang_across_blocks_is_put_on_those_that_fail_to_arrive) {
  NEED_GPU();
  for (int is_optimised = 0; is_optimised < 2; is_optimised++) {
    explain_job("across_blocks", "stray", is_optimised, "at the cluster barrier");
    assert_hang("cluster-barrier", "STRAY", "32");
    assert_field(0, "culprits.0.block", "[1,0,0]");
    explain_job("across_blocks", "late", is_optimised, "at the cluster barrier");
    assert_hang("spin", "LATE", "1");
    assert_field(0, "culprits.0.thread", "[5,0,0]");
    explain_job("across_blocks", "crowded", is_optimised, "cannot start");
    assert_hang("grid-barrier", "CROWDED", "3072");
  }
}

TEST(a_host_crash_on_a_device_pointer_is_explained) {
  NEED_GPU();
  BATCH(LIVE("across_blocks|sorted"), "run", "explain");
  assert_field(0, "signal", "SIGSEGV");
  assert_field(1, "cause", "device-memory");
  assert_field(1, "certain", "true");
  assert_field(1, "line", format("%d", line_marked("tests/programs/across_blocks.cu", "SORTS")));
}

TEST(a_fault_that_the_program_would_lose_is_reported) {
  NEED_GPU();
  static const char *const options[] = {"--timeout=20", "--timeout=20|--on-fault"};
  for (size_t i = 0; i < COUNT_OF(options); i++) {
    BATCH(live(options[i], "faults", true, "address"), "run", "explain");
    assert_stop(0, "fault", 10);
    assert_field(1, "kind", "fault");
    assert_field(1, "line", "10");
    BATCH(live(options[i], "faults", true, "address|reset"), "run");
    assert_stop(0, "fault", 10);
    BATCH(live(options[i], "bugs", true, "last|reset"), "run");
    assert_stop(0, "fault", line_marked("tests/programs/bugs.cu", "last"));
  }
}

TEST(a_stuck_job_is_diagnosed_and_left_running) {
  NEED_GPU();
  const pid_t job = JOB(CUDA_PROGRAM("stuck_barrier"), "6");
  const char *target = format("--timeout=10|-p|%d", job);
  AWAIT(BATCH(target, "explain").status == 0 && strcmp(field_text(0, "kind"), "hang") == 0);
  assert_field(0, "certain", "true");
  assert_contains(field_text(0, "text"), "for thread 37, which spins on line 9 reading `*flag` (0)");
  assert_false(is_traced(job));
  assert_string_equal(job_finish(job).out, "cudaSuccess\n");
}

TEST(banks_answers_once_steps_have_computed_the_address) {
  NEED_GPU();
  static const char *const ways[] = {"1", "2", "32", "1"};
  BATCH(LIVE("accesses"), "tbreak accesses.cu:20", "run", "banks");
  const char *steps = strstr(field_text(2, "error"), "stepi ");
  assert_non_null(steps);
  batch_over_patterns(
      LIVE("accesses"),
      SETUP("tbreak accesses.cu:20", "run", format("stepi %ld block", strtol(steps + 6, NULL, 10))), "banks");
  for (size_t pattern = 0; pattern < COUNT_OF(ways); pattern++)
    assert_field(4 + 2 * pattern, "ways", ways[pattern]);
}

TEST(sectors_are_those_that_the_profiler_counts) {
  NEED_GPU();
  for (size_t at = 0; at < COUNT_OF(counted_accesses); at++) {
    const CountedAccess *counted = &counted_accesses[at];
    batch_over_patterns(
        LIVE("accesses"),
        SETUP(format("tbreak read<%s>", counted->type), "run", "tbreak accesses.cu:22", "continue"),
        "access global");
    for (size_t pattern = 0; pattern < PATTERN_COUNT; pattern++)
      assert_field(5 + 2 * pattern, "sectors", format("%u", counted->sectors[pattern]));
  }
}

RUN_TESTS(T(every_fault_is_explained_under_g), T(every_fault_is_explained_when_optimised),
          T(every_hang_is_explained_under_g), T(every_hang_is_explained_when_optimised),
          T(a_hang_across_blocks_is_put_on_those_that_fail_to_arrive),
          T(a_host_crash_on_a_device_pointer_is_explained),
          T(a_fault_that_the_program_would_lose_is_reported), T(a_stuck_job_is_diagnosed_and_left_running),
          T(banks_answers_once_steps_have_computed_the_address),
          T(sectors_are_those_that_the_profiler_counts))
