// Signals hang nothing, and the program gets each exactly once.
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "backend/target/host/library.h"
#include "backend/target/live/ptrace/tracer.h"
#include "tests/support/job.h"
#include "tests/support/standin.h"

#define BUSY_HOST "build/standin/busy_host"

static void assert_runs_under(int signal, int other_signal) {
  enum { RUNS = 40 };
  const char *script = "";
  for (int run = 0; run < RUNS; run++) script = format("%srun\n", script);
  const pid_t batch = JOB("setsid", gputui(), "--batch", "-x", scratch_file("runs", script), "true");
  AWAIT(getpgid(batch) == batch);
  for (const int64_t deadline = patience_deadline(); !has_ended(batch) && now_ms() < deadline; usleep(50)) {
    kill(-batch, signal);
    kill(-batch, other_signal);
  }
  const Ran ran = job_finish(batch);
  assert_int_equal(ran.status, 0);
  int ended = 0;
  for (const char *at = ran.out; (at = strstr(at, "exit status 0")); at++) ended++;
  assert_int_equal(ended, RUNS);
}

TEST(a_signal_between_fork_and_exec_does_not_hang_a_run) {
  assert_runs_under(SIGWINCH, SIGURG);
  assert_runs_under(SIGSTOP, SIGCONT);
}

TEST(the_screen_runs_again_and_again_while_it_is_resized) {
  enum { RUNS = 40 };
  const char *script = "", *log = scratch_path("runs.log");
  for (int run = 0; run < RUNS; run++) script = format("%srun >> %s\n", script, log);
  START(100, 30, "-x", scratch_file("runs", script), "echo");
  AWAIT((resize(100 + (int)random_below(20), 30), strlen(file_text(log)) == RUNS));
  see("exit status 0");
  terminal_quit();
}

TEST(a_program_starts_with_no_signal_blocked) {
  assert_contains(RUN(gputui(), "--batch", "-ex", "run", "grep", "SigBlk", "/proc/self/status").out,
                  "SigBlk:\t0000000000000000");
}

TEST(a_breakpoint_is_passed_once_in_a_storm) {
  const Ran ran = BATCH("--timeout=60|" BUSY_HOST "|storm|300", "break -host arrive", "ignore 1 1000", "run",
                        "info breakpoints");
  assert_contains(ran.err, "signals right");
  assert_field(3, "breakpoints.0.hits", "300");
}

TEST(a_timer_that_is_faster_than_ptrace_does_not_starve_the_program) {
  const Ran ran = BATCH("--timeout=60|" BUSY_HOST "|storm|30", "set env TICK_US=15", "break -host arrive",
                        "ignore 1 1000", "run", "info breakpoints");
  assert_contains(ran.err, "signals right");
  assert_field(4, "breakpoints.0.hits", "30");
}

TEST(attaching_and_detaching_in_a_storm_lose_no_signal) {
  enum { VISITS = 8 };
  serve("partial_warp", "gated", "");
  const pid_t job = JOB(BUSY_HOST, "storm", "0", LIBRARY);
  AWAIT(strstr(job_output(job), "started"));
  for (int visit = 0; visit < VISITS; visit++) {
    const Ran ran = BATCH(format("-p|%d", job), "info threads", "detach");
    if (ran.status) FAIL_TEST("%s%s", ran.out, ran.err);
  }
  assert_int_equal(read_board()->detaches, VISITS);
  kill(job, SIGUSR1);
  assert_string_equal(job_finish(job).out, "started\nsignals right\n");
}

TEST(a_signal_that_comes_during_a_call_ends_the_wait_that_the_thread_was_in) {
  AUTO_ARENA Arena *arena = arena_create();
  const pid_t job = JOB(BUSY_HOST, "pause", "0");
  AWAIT(starts_with(file_text(format("/proc/%d/syscall", job)), format("%d ", SYS_pause)));
  Error error;
  Tracer *tracer = tracer_attach(job, NULL, &error);
  assert_non_null(tracer);
  tracer_hold(tracer);
  kill(job, SIGUSR1);
  const Library libc = library_lookup_libc(job, arena);
  tracer_call_alone(tracer, job, (HostCall){.function = library_symbol(&libc, "getpid")});
  assert_int_equal(tracer_call_progress(tracer), CALL_IS_DONE);
  tracer_release(tracer, true);
  AWAIT(tracer_poll(tracer).kind == TRACE_EXITED);
  tracer_destroy(tracer);
  assert_string_equal(job_output(job), "woken\n");
}

TEST(a_call_of_the_driver_may_wait_for_a_thread_that_takes_signals) {
  static const char *const calls[] = {"converse:next_event", "converse:read_image", "converse:acknowledge"};
  for (size_t i = 0; i < COUNT_OF(calls); i++) {
    serve("partial_warp", "ticking", calls[i]);
    BATCH(TARGET, "break partial_warp.cu:8", "run");
    assert_field(1, "reason", "breakpoint");
  }
}

RUN_TESTS(T(a_call_of_the_driver_may_wait_for_a_thread_that_takes_signals),
          T(a_signal_between_fork_and_exec_does_not_hang_a_run),
          T(the_screen_runs_again_and_again_while_it_is_resized), T(a_program_starts_with_no_signal_blocked),
          T(a_breakpoint_is_passed_once_in_a_storm),
          T(a_timer_that_is_faster_than_ptrace_does_not_starve_the_program),
          T(attaching_and_detaching_in_a_storm_lose_no_signal),
          T(a_signal_that_comes_during_a_call_ends_the_wait_that_the_thread_was_in))
