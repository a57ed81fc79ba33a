// Faults that the driver never announces to a program under --on-fault.
#include <signal.h>

#include "backend/target/live/driver/gpu_lock.h"
#include "tests/support/job.h"
#include "tests/support/standin.h"

// As another debugger would.
static void pass_turn(void) {
  static Progress progress;
  gpu_lock_release(gpu_lock_acquire(&(GpuSet){.count = 0}, LOCK_UNTIL_CANCEL, &progress));
}

static pid_t start_unwatched(void) {
  return JOB(gputui(), "--batch", "--on-fault", "--timeout=60", "-ex", "run", PROGRAM, LIBRARY);
}

TEST(a_fault_that_is_never_announced_is_looked_for_soon_only_after_anothers_turn) {
  serve("fault_shared", "faults mute", "");
  const pid_t job = start_unwatched();
  AWAIT(read_board()->is_waiting);
  poll(NULL, 0, 7000);
  assert_int_equal(read_board()->attaches, 0);
  pass_turn();
  const Ran ran = job_finish(job);
  assert_contains(ran.out, "Fault: ");
  assert_contains(ran.out, "faults.cu:23");
}

TEST(a_healthy_program_runs_on_natively_after_such_a_look) {
  serve("stuck_barrier", "gated spin", "");
  const pid_t job = start_unwatched();
  AWAIT(read_board()->is_waiting);
  pass_turn();
  AWAIT(read_board()->detaches == 1);
  allow("go");
  const Ran ran = job_finish(job);
  assert_contains(ran.out, "kernel done");
  assert_lacks(ran.out, "Stopped");
  assert_lacks(ran.out, "lost a kernel");
  assert_int_equal(ran.status, 0);
}

TEST(a_kernel_that_the_driver_has_lost_is_warned_of_and_the_program_can_be_stopped) {
  serve("stuck_barrier", "gated spin unstoppable", "");
  const pid_t job = start_unwatched();
  AWAIT(read_board()->is_waiting);
  pass_turn();
  AWAIT(read_board()->attaches == 1);
  AWAIT(strstr(job_output(job), "may have lost a kernel that failed"));
  kill(job, SIGINT);
  const Ran ran = job_finish(job);
  assert_contains(ran.out, "Stopped: interrupt");
  assert_int_equal(ran.status, 0);
}

TEST(no_host_breakpoint_is_lifted_for_such_a_look) {
  serve("stuck_barrier", "gated spin", "");
  const pid_t job = JOB(gputui(), "--batch", "--on-fault", "-b", "-host tally", "-ex", "run", "-ex", "kill",
                        PROGRAM, LIBRARY);
  AWAIT(read_board()->is_waiting);
  pass_turn();
  poll(NULL, 0, 7000);
  assert_int_equal(read_board()->attaches, 0);
  allow("go");
  assert_contains(job_finish(job).out, "breakpoint 1");
}

TEST(a_long_wait_for_the_gpu_is_looked_into_with_no_turn) {
  serve("fault_shared", "faults mute", "");
  const Ran ran = job_finish(start_unwatched());
  assert_contains(ran.out, "Fault: ");
  assert_contains(ran.out, "faults.cu:23");
}

TEST(a_long_rest_outside_the_driver_is_not) {
  serve("partial_warp", "", "");
  const pid_t job = JOB(gputui(), "--batch", "--on-fault", "-ex", "run", PROGRAM, LIBRARY, "rests");
  poll(NULL, 0, 19000);
  assert_int_equal(read_board()->attaches, 0);
  allow("start");
  assert_contains(job_finish(job).out, "kernel done");
}

RUN_TESTS(T(a_fault_that_is_never_announced_is_looked_for_soon_only_after_anothers_turn),
          T(a_healthy_program_runs_on_natively_after_such_a_look),
          T(a_kernel_that_the_driver_has_lost_is_warned_of_and_the_program_can_be_stopped),
          T(no_host_breakpoint_is_lifted_for_such_a_look),
          T(a_long_wait_for_the_gpu_is_looked_into_with_no_turn), T(a_long_rest_outside_the_driver_is_not))
