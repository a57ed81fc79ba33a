// --timeout is for a program that runs, and never for work on one that has stopped.
#include <unistd.h>

#include "tests/support/job.h"
#include "tests/support/standin.h"

#define LIMIT "--timeout=1.5"
enum { PAST_LIMIT_MS = 1700 };

// The driver is kept in its call until the limit has passed.
static Ran finish_slow_dump(pid_t batch, const char *dump) {
  AWAIT(access(dump, F_OK) == 0);
  poll(NULL, 0, PAST_LIMIT_MS);
  allow("unblock");
  const Ran ran = job_finish(batch);
  assert_int_equal(ran.status, 0);
  assert_int_equal(BATCH(dump, "groups").status, 0);
  return ran;
}

TEST(the_dump_of_a_hang_takes_as_long_as_it_needs) {
  serve("stuck_barrier", "spin", "slow:write_dump");
  const char *dump = scratch_path("hang.core");
  const Ran ran = finish_slow_dump(JOB(gputui(), "--batch", LIMIT, "-ex", "run", "-ex",
                                       format("generate-core-file %s", dump), PROGRAM, LIBRARY),
                                   dump);
  assert_contains(ran.out, "Stopped: interrupt");
}

TEST(the_clock_stands_during_a_breakpoints_commands) {
  serve("partial_warp", "", "slow:write_dump");
  const char *dump = scratch_path("hit.core");
  const Ran ran = finish_slow_dump(
      JOB(gputui(), "--batch", LIMIT, "-b", "partial_warp.cu:8", "-ex",
          format("commands 1 generate-core-file %s; continue", dump), "-ex", "run", PROGRAM, LIBRARY),
      dump);
  assert_contains(ran.out, "exit status 0");
}

TEST(a_breakpoint_that_always_continues_is_still_stopped) {
  const char *source = scratch_file("loop.c", "void again(void) {}\nint main(void) { for (;;) again(); }\n");
  assert_int_equal(RUN("cc", "-g", "-o", scratch_path("loop"), source).status, 0);
  const Ran ran =
      RUN(gputui(), "--batch", "--timeout=0.1", "-b", "-host again", "-ex", "commands 1 silent; continue",
          "-ex", "run", "-ex", "thread apply all bt", scratch_path("loop"));
  assert_int_equal(ran.status, 0);
  assert_contains(ran.out, "Host thread 1");
}

RUN_TESTS(T(the_dump_of_a_hang_takes_as_long_as_it_needs), T(the_clock_stands_during_a_breakpoints_commands),
          T(a_breakpoint_that_always_continues_is_still_stopped))
