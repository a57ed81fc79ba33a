// Attaching and detaching, and what becomes of a program when gputui goes.
#include <signal.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "backend/target/host/library.h"
#include "backend/target/host/process.h"
#include "tests/support/job.h"
#include "tests/support/standin.h"

#define STOP "typed_values.cu:24"

static const char *attaching_to(pid_t job) { return format("--timeout=30|-p|%d", job); }

TEST(an_attached_program_is_debugged_and_then_finishes) {
  serve("typed_values", "gated", "");
  const pid_t job = start_standin_job("");
  const Ran ran =
      BATCH(attaching_to(job), "info program", "break " STOP, "break tally", "run", "cuda thread 37",
            "print weight", "detach", "print weight", "attach", "info breakpoints", "continue");
  assert_field(0, "reason", "interrupt");
  assert_field(3, "line", "24");
  assert_field(5, "value", "9.25");
  assert_field(6, "reason", "detach");
  assert_contains(field_text(7, "error"), "detached");
  assert_field(9, "breakpoints.1.host", "true");
  assert_field(10, "breakpoint", "1");
  assert_int_equal(ran.status, 1);
  assert_false(is_traced(job));
  assert_standin_job_finishes(job);
}

TEST(many_attaches_leave_every_register_as_it_was) {
  static const char *const modes[] = {"", "churn", "orphan"};
  for (size_t i = 0; i < COUNT_OF(modes); i++) {
    serve("partial_warp", "gated computes busy", "");
    const pid_t job = start_standin_job(modes[i]);
    const char *commands[22] = {"break -host fork"};
    for (int at = 1; at < 21; at++) commands[at] = at % 2 ? "detach" : "attach";
    const Ran ran = batch_with(attaching_to(job), commands);
    if (ran.status) FAIL_TEST("%s: %s%s", modes[i], ran.out, ran.err);
    assert_int_equal(read_board()->attaches, 11);
    assert_standin_job_finishes(job);
  }
}

TEST(a_program_can_be_attached_to_before_it_starts_cuda) {
  serve("typed_values", "gated", "");
  const pid_t job = start_standin_job("late");
  BATCH(attaching_to(job), "info program", "backtrace");
  assert_contains(field_text(0, "note"), "has not started CUDA");
  assert_contains(field_text(1, "frames"), "\"main\"");
  START(120, 30, "-b", STOP, "-p", format("%d", job));
  see("RUNNING");
  allow("start");
  see("STOPPED breakpoint 1");
  terminal_quit();
  assert_contains(terminal_bytes(), "runs on by itself");
  assert_standin_job_finishes(job);
}

TEST(a_program_that_is_inside_cuinit_is_caught_afterwards) {
  serve("typed_values", "gated", "slow:cuInit");
  const pid_t job = JOB(PROGRAM, LIBRARY);
  AWAIT(read_board()->program);
  START(120, 30, "-p", format("%d", job));
  see("has not started CUDA");
  type("c");
  see("RUNNING");
  allow("unblock");
  AWAIT(read_board()->attaches);
  type("\003");
  see("block 0 thread");
  terminal_quit();
  assert_standin_job_finishes(job);
}

TEST(a_failed_attach_leaves_the_program_running_as_it_was) {
  static const char *const faults[] = {"fail:attach", "fail:start", "fail:set_wake", "fail:suspend"};
  for (size_t i = 0; i < COUNT_OF(faults); i++) {
    serve("typed_values", "gated", faults[i]);
    const pid_t job = start_standin_job("");
    const Ran ran = BATCH(attaching_to(job), "groups");
    assert_int_equal(ran.status, 2);
    assert_contains(ran.err, "The driver could not");
    assert_standin_job_finishes(job);
  }
  assert_contains(RUN(gputui(), "--batch", "-p", "2147483000").err, "There is no process 2147483000");
  assert_contains(RUN(gputui(), "--batch", "-p", "soon").err, "number of a process");
  assert_contains(RUN(gputui(), "--batch", "-p", "5", "true").err, "takes the place of");
}

TEST(a_program_that_is_exiting_is_left_to_exit) {
  serve("typed_values", "lingers", "");
  const pid_t job = start_standin_job("");
  AWAIT(read_board()->is_exiting);
  START(120, 30, "-p", format("%d", job));
  see("the program is exiting");
  allow("gone");
  assert_standin_job_finishes(job);
  assert_int_equal(terminal_finish(), 2);
  assert_contains(terminal_bytes(), "has ended");

  serve("typed_values", "lingers shuts-down", "");
  const pid_t late = start_standin_job("");
  AWAIT(read_board()->is_exiting);
  BATCH(attaching_to(late), "info program");
  assert_contains(field_text(0, "note"), "is exiting");
  allow("gone");
  assert_standin_job_finishes(late);
}

TEST(a_program_that_hangs_in_an_exit_handler_is_attached_to) {
  serve("typed_values", "hangs-at-exit", "");
  const pid_t job = start_standin_job("");
  AWAIT(read_board()->is_exiting);
  assert_int_equal(BATCH(attaching_to(job), "info program").status, 0);
  assert_int_equal(read_board()->attaches, 1);
  allow("gone");
  assert_standin_job_finishes(job);
}

TEST(a_program_does_not_begin_to_exit_during_an_attach_or_a_detach) {
  serve("typed_values", "gated lingers", "slow:attach");
  const pid_t job = start_standin_job("leaves");
  START(120, 30, "-p", format("%d", job));
  see("asking the driver");
  allow("start");
  AWAIT(strstr(job_output(job), "leaving"));
  // It needs no more than a few instructions to get there.
  poll(NULL, 0, 50);
  assert_false(read_board()->is_exiting);
  allow("unblock");
  see("STOPPED attached");
  type("D");
  see("DETACHED");
  allow("gone");
  assert_int_equal(job_finish(job).status, 0);
  terminal_quit();
}

TEST(a_suspended_or_traced_program_is_refused_with_the_remedy) {
  serve("typed_values", "gated", "");
  const pid_t job = start_standin_job("");
  kill(job, SIGSTOP);
  AWAIT(strstr(file_text(format("/proc/%d/status", job)), "(stopped)"));
  assert_contains(BATCH(attaching_to(job), "groups").err, "kill -CONT");
  kill(job, SIGCONT);
  START(120, 30, "-p", format("%d", job));
  see("STOPPED attached");
  assert_contains(BATCH(attaching_to(job), "groups").err, "gputui");
  assert_contains(BATCH(attaching_to(job), "groups").err, "Cannot attach");
  terminal_quit();
  assert_standin_job_finishes(job);
}

TEST(an_attached_program_survives_whatever_ends_gputui) {
  static const int signals[] = {SIGHUP, SIGTERM, SIGKILL, SIGSEGV, SIGQUIT};
  for (size_t i = 0; i < 4 * COUNT_OF(signals); i++) {
    const bool is_running = i % 2, is_at_front = i / 2 % 2;
    serve("typed_values", "gated spin", "");
    const pid_t job = start_standin_job("");
    START(120, 30, "-b", STOP, "-b", "tally", "-p", format("%d", job));
    see("STOPPED breakpoint 1");
    type(is_running ? "c" : "");
    see(is_running ? "RUNNING" : "STOPPED");
    const int signal = signals[i / 4];
    kill(is_at_front ? terminal_pid() : tracer_of(job), signal);
    if (signal != SIGKILL && (signal != SIGSEGV || !is_at_front)) terminal_finish();
    assert_standin_job_finishes(job);
  }
}

// The guardian would have to attach once more. The kernel gives a process's signal to any of its threads, so
// half of these are aimed at the worker.
TEST(after_a_crash_of_the_screen_or_a_batch_the_worker_detaches) {
  static const int signals[] = {SIGABRT, SIGQUIT};
  for (size_t i = 0; i < 4 * COUNT_OF(signals); i++) {
    const bool is_batch = i % 2, is_at_worker = i / 2 % 2;
    serve("typed_values", "gated spin", "");
    const pid_t job = start_standin_job("");
    START(120, 30, "-p", format("%d", job), "-ex", "info program", "-ex", "continue",
          is_batch ? "--batch" : NULL);
    see(is_batch ? "attached" : "RUNNING");
    const pid_t debugger = tracer_of(job), worker = (pid_t)process_status(job, "TracerPid", 10);
    assert_int_not_equal(worker, debugger);
    const int signal = signals[i / 4];
    assert_int_equal(is_at_worker ? syscall(SYS_tgkill, debugger, worker, signal) : kill(debugger, signal),
                     0);
    AWAIT(has_ended(debugger));
    assert_false(is_traced(job));
    assert_standin_job_finishes(job);
    assert_int_equal(read_board()->attaches, 1);
    assert_int_equal(read_board()->detaches, 1);
  }
}

TEST(gputui_can_be_killed_at_any_moment) {
  for (int round = 0; round < 25; round++) {
    serve("partial_warp", "gated spin", "");
    const pid_t job = start_standin_job("");
    const pid_t debugger =
        JOB(gputui(), "--batch", "-p", format("%d", job), "-b", "partial_warp.cu:8", "-b", "tally", "-ex",
            "continue", "-ex", "detach", "-ex", "attach", "-ex", "continue", "-ex", "continue");
    AWAIT(is_traced(job));
    const pid_t victim = round % 2 ? debugger : tracer_of(job);
    usleep((useconds_t)random_below(60000));
    kill(victim, SIGKILL);
    job_finish(debugger);
    assert_standin_job_finishes(job);
  }
}

TEST(a_detach_shows_its_stage_and_can_be_cancelled_until_the_driver_is_asked) {
  serve("typed_values", "gated", "slow:clear_breakpoint");
  pid_t job = start_standin_job("");
  START(160, 30, "-b", STOP, "-p", format("%d", job));
  see("STOPPED breakpoint 1");
  type("D");
  see("detaching: removing breakpoints…");
  type(CANCEL "?");
  see("Help");
  allow("unblock");
  see("The detach was cancelled");
  type("?:print weight\r");
  see("weight = ");
  assert_true(read_board()->is_suspended);
  type("D");
  see("DETACHED");
  assert_standin_job_finishes(job);

  serve("typed_values", "gated", "slow:detach");
  job = start_standin_job("");
  START(160, 30, "-p", format("%d", job));
  see("STOPPED attached");
  type("D");
  see("detaching, past cancelling");
  type(CANCEL "?");
  see("Help");
  allow("unblock");
  see("The detach was past cancelling");
  assert_standin_job_finishes(job);
}

TEST(leaving_a_stuck_driver_still_frees_an_attached_program) {
  serve("tiled_matmul", "gated", "freeze:run_warps_to");
  const pid_t job = start_standin_job("");
  START(120, 30, "-b", "tiled_matmul.cu:21", "-p", format("%d", job));
  see("STOPPED breakpoint 1");
  type("n");
  see("stepping…");
  type(CANCEL);
  see("The GPU driver does not answer");
  see("the program is freed and runs on");
  terminal_quit();
  assert_contains(terminal_bytes(), "guardian");
  assert_standin_job_finishes(job);
}

TEST(a_launched_program_ends_with_gputui) {
  static const int signals[] = {SIGHUP, SIGTERM, SIGKILL};
  for (size_t i = 0; i < COUNT_OF(signals); i++) {
    serve("typed_values", "gated", "");
    START(120, 30, "-b", STOP, PROGRAM, LIBRARY);
    see("STOPPED breakpoint 1");
    kill(terminal_pid(), signals[i]);
    AWAIT(has_ended(program_pid()));
    assert_false(read_board()->has_finished);
  }
}

// The log goes to the working directory, so that is the scratch folder.
static void start_on_fault(const char *options) {
  AUTO_FREE char *root = getcwd(NULL, 0);
  terminal_start(120, 30, "",
                 (const char *const[]){"sh", "-c",
                                       format("cd %s; exec %s/%s --on-fault %s %s/" PROGRAM " %s/" LIBRARY,
                                              scratch_path(""), root, gputui(), options, root, root),
                                       NULL});
}

static void assert_output_is_kept(void) {
  const char *log = scratch_path(format("gputui-%d.log", program_pid()));
  allow("go");
  AWAIT(strstr(file_text(log), "kernel done"));
  struct stat status;
  assert_int_equal(stat(log, &status), 0);
  assert_int_equal(status.st_mode & 077, 0);
}

TEST(under_on_fault_a_program_outlives_gputui_and_its_output_goes_to_a_file) {
  static const int signals[] = {SIGHUP, SIGTERM, SIGKILL};
  for (size_t i = 0; i < 3 * COUNT_OF(signals); i++) {
    const bool is_batch = i % 3 == 0, is_stopped = i % 3 == 2;
    serve("typed_values", "gated", "");
    start_on_fault(is_batch ? "--batch -ex run" : "");
    AWAIT(read_board()->launch_depth);
    if (is_stopped) {
      see("at full speed");
      type("\003");
      see("STOPPED interrupt");
      type(":break " STOP "\r");
      see("Breakpoint 1 in");
    }
    const pid_t debugger = tracer_of(program_pid());
    kill(is_stopped ? debugger : terminal_pid(), signals[i / 3]);
    // A supervisor that is killed goes first, and until the debugger learns of it the output is the
    // terminal's.
    AWAIT(has_ended(terminal_pid()) && has_ended(debugger));
    assert_output_is_kept();
  }
}

TEST(a_launched_program_can_be_detached_from) {
  serve("typed_values", "gated", "");
  start_on_fault("");
  see("at full speed");
  type("D");
  see("DETACHED");
  terminal_quit();
  assert_contains(terminal_bytes(), ".log");
  assert_output_is_kept();
  serve("typed_values", "", "");
  START(160, 48, "-b", STOP, PROGRAM, LIBRARY);
  see("STOPPED breakpoint 1");
  type("D");
  see("│ kernel done");
  terminal_quit();
  AWAIT(has_ended(program_pid()));
  assert_int_equal(access(format("gputui-%d.log", program_pid()), F_OK), -1);
}

TEST(under_on_fault_the_engine_is_off_until_a_fault_or_an_interrupt) {
  serve("typed_values", "", "");
  assert_contains(BATCH("--on-fault|" TARGET, "run").err, "kernel done\n");
  // The one look for a lost fault, as it exits.
  assert_int_equal(read_board()->attaches, 1);
  serve("fault_shared", "faults", "");
  BATCH("--on-fault|--timeout=30|sh|-c|" PROGRAM " " LIBRARY " 2>/dev/null; exit", "run",
        "cuda block 1 thread 13", "print bin");
  assert_field(0, "reason", "fault");
  assert_field(0, "line", "23");
  assert_field(2, "value", "100000");
  AWAIT(has_ended(program_pid()));
  serve("stuck_barrier", "gated spin", "");
  BATCH("--on-fault|--timeout=1|" PROGRAM "|" LIBRARY, "run", "groups", "continue", "start");
  assert_int_equal(threads_on_line(1, 10, "barrier"), 127);
  assert_field(2, "reason", "interrupt");
  assert_int_equal(read_board()->attaches, 2);
  assert_contains(field_text(3, "error"), "nothing watches the kernels");
}

TEST(after_a_detach_that_fails_half_way_the_guardian_tries_when_gputui_has_ended) {
  static const char *const modes[] = {"", "orphan"};
  for (size_t i = 0; i < COUNT_OF(modes); i++) {
    serve("typed_values", "gated spin", "refuse:prepare_detach");
    const pid_t job = start_standin_job(modes[i]);
    START(200, 30, "-p", format("%d", job));
    see("STOPPED attached");
    type("D");
    see("DETACHED");
    allow("unblock");
    assert_int_equal(read_board()->attaches, 1);
    terminal_quit();
    assert_contains(terminal_bytes(), "guardian will try again");
    AWAIT(read_board()->detaches == 2 && !is_traced(job));
    assert_standin_job_finishes(job);
  }
}

// Before 2.34, glibc's file has its version in its name.
TEST(exit_is_watched_whatever_the_c_library_is_called) {
  AUTO_ARENA Arena *arena = arena_create();
  const char *folder = scratch_path("old"), *copy = format("%s/libc-2.28.so", folder);
  assert_int_equal(mkdir(folder, 0700), 0);
  assert_int_equal(RUN("cp", library_lookup_libc(getpid(), arena).path, copy).status, 0);
  assert_int_equal(symlink(copy, format("%s/libc.so.6", folder)), 0);
  serve("typed_values", "", "");
  BATCH("--on-fault|" TARGET, format("set env LD_LIBRARY_PATH=%s", folder), "run");
  assert_field(1, "exit_code", "0");
  // The look for a lost fault.
  assert_int_equal(read_board()->attaches, 1);
}

RUN_TESTS(T(an_attached_program_is_debugged_and_then_finishes),
          T(many_attaches_leave_every_register_as_it_was),
          T(a_program_can_be_attached_to_before_it_starts_cuda),
          T(a_program_that_is_inside_cuinit_is_caught_afterwards),
          T(a_failed_attach_leaves_the_program_running_as_it_was),
          T(a_program_that_is_exiting_is_left_to_exit),
          T(a_program_that_hangs_in_an_exit_handler_is_attached_to),
          T(a_program_does_not_begin_to_exit_during_an_attach_or_a_detach),
          T(a_suspended_or_traced_program_is_refused_with_the_remedy),
          T(an_attached_program_survives_whatever_ends_gputui),
          T(after_a_crash_of_the_screen_or_a_batch_the_worker_detaches),
          T(gputui_can_be_killed_at_any_moment),
          T(a_detach_shows_its_stage_and_can_be_cancelled_until_the_driver_is_asked),
          T(leaving_a_stuck_driver_still_frees_an_attached_program), T(a_launched_program_ends_with_gputui),
          T(under_on_fault_a_program_outlives_gputui_and_its_output_goes_to_a_file),
          T(a_launched_program_can_be_detached_from),
          T(under_on_fault_the_engine_is_off_until_a_fault_or_an_interrupt),
          T(after_a_detach_that_fails_half_way_the_guardian_tries_when_gputui_has_ended),
          T(exit_is_watched_whatever_the_c_library_is_called))
