// Attaching, detaching, and gputui's death, on a real GPU.
#include <signal.h>

#include "backend/target/host/process.h"
#include "tests/gpu/gpu.h"
#include "tests/support/terminal.h"

static const char *store(void) { return marked("steady.cu", "STORE"); }

static pid_t start_steady(void) {
  unlink(scratch_path("finish"));
  const pid_t job = JOB(CUDA_PROGRAM("steady"), scratch_path("finish"));
  AWAIT(strstr(job_output(job), "started"));
  return job;
}

static void assert_steady_finishes(pid_t job) {
  scratch_file("finish", "");
  const Ran ran = job_finish(job);
  assert_string_equal(ran.out, "started\nresult right\n");
  assert_int_equal(ran.status, 0);
}

TEST(fifty_attaches_and_detaches_leave_the_result_unchanged) {
  NEED_GPU();
  const pid_t job = start_steady();
  for (int round = 0; round < 50; round++) {
    const char *target = format("--timeout=10|-p|%d", job);
    const Ran ran = round % 2
                        ? BATCH(target, "info cuda kernels", "info threads")
                        : BATCH(target, format("break %s", store()), "continue", "print slot < 256", "next");
    if (ran.status) FAIL_TEST("round %d:\n%s%s", round, ran.out, ran.err);
    if (round % 2 == 0) assert_field(1, "reason", "breakpoint");
    if (round % 2 == 0) assert_field(2, "value", "true");
  }
  assert_steady_finishes(job);
}

TEST(one_gputui_attaches_again_and_again) {
  NEED_GPU();
  const pid_t job = start_steady();
  assert_int_equal(BATCH(format("--timeout=10|-p|%d", job), format("break %s", store()), "continue", "detach",
                         "attach", "continue", "info cuda launch", "detach", "run", "backtrace")
                       .status,
                   0);
  assert_field(4, "breakpoint", "1");
  assert_field(8, "frames.0.function", "accumulate");
  assert_steady_finishes(job);
}

TEST(a_program_is_attached_to_before_it_starts_cuda) {
  NEED_GPU();
  unlink(scratch_path("finish"));
  const pid_t job = JOB(CUDA_PROGRAM("steady"), scratch_path("finish"), scratch_path("begin"));
  START(120, 40, "-b", store(), "-p", format("%d", job));
  see("RUNNING");
  scratch_file("begin", "");
  see("STOPPED breakpoint 1");
  type("D");
  see("DETACHED");
  terminal_quit();
  assert_int_equal(BATCH(format("--timeout=10|-p|%d", job), "start").status, 0);
  assert_field(0, "function", "accumulate");
  assert_steady_finishes(job);
}

// The debugger itself is not killed while this job runs: the driver can crash a launch that is under way,
// with any debugger. See docs/limits.md.
TEST(the_job_finishes_after_kill_9_or_a_crash) {
  NEED_GPU();
  static const struct {
    const char *keys, *sign;
    bool spares_supervisor;
    int signal;
  } cases[] = {{"", "STOPPED", false, SIGKILL},
               {":condition 1 round == 0\rc", "hits skipped", false, SIGKILL},
               {":stepi 500\r", "stepping", false, SIGKILL},
               {":disable\rc", "RUNNING", false, SIGKILL},
               {"", "STOPPED", true, SIGKILL},
               {":delete\r", "Deleted", true, SIGKILL},
               {":condition 1 round == 0\rc", "hits skipped", true, SIGSEGV},
               {":disable\rc", "RUNNING", true, SIGSEGV}};
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    const pid_t job = start_steady();
    START(160, 40, "-b", i == 2 ? "accumulate" : store(), "-b", "-host puts", "-p", format("%d", job));
    see("STOPPED breakpoint 1");
    see("SM ");
    type(cases[i].keys);
    see(cases[i].sign);
    print_message("signal %d to the %s at \"%s\"\n", cases[i].signal,
                  cases[i].spares_supervisor ? "debugger" : "supervisor", cases[i].sign);
    kill(cases[i].spares_supervisor ? tracer_of(job) : terminal_pid(), cases[i].signal);
    assert_steady_finishes(job);
  }
}

TEST(the_guardian_frees_a_job_whose_kernel_was_running) {
  NEED_GPU();
  const pid_t job = JOB(CUDA_PROGRAM("stuck_barrier"), "4");
  AWAIT(BATCH(format("--timeout=10|-p|%d", job), "groups").status == 0 &&
        threads_on_line(0, 10, "barrier") == 127);
  START(160, 40, "-b", "stuck_barrier.cu:11", "-p", format("%d", job));
  see("RUNNING");
  kill(tracer_of(job), SIGKILL);
  assert_string_equal(job_finish(job).out, "cudaSuccess\n");
}

// An attach takes about 100 ms, and so do the job's exit handlers.
TEST(a_job_that_exits_as_gputui_attaches_is_unharmed) {
  NEED_GPU();
  for (int delay_ms = 0; delay_ms < 150; delay_ms += 5 + delay_ms / 2) {
    const pid_t job = start_steady();
    const pid_t debugger = JOB(gputui(), "--batch", "-p", format("%d", job), "-ex", "info program");
    poll(NULL, 0, delay_ms);
    assert_steady_finishes(job);
    job_finish(debugger);
  }
}

TEST(the_job_finishes_after_tmux_kill_pane) {
  NEED_GPU();
  if (!has_program("tmux")) SKIP("this needs tmux");
  const pid_t job = start_steady();
  const char *socket = scratch_path("tmux");
  RUN("tmux", "-u", "-f", "/dev/null", "-S", socket, "new", "-d", gputui(), "-b", store(), "-p",
      format("%d", job));
  AWAIT(strstr(RUN("tmux", "-S", socket, "capture-pane", "-p").out, "STOPPED breakpoint 1"));
  assert_int_equal(RUN("tmux", "-S", socket, "kill-pane").status, 0);
  assert_steady_finishes(job);
}

TEST(next_on_a_waiting_warp_is_cancelled_and_debugging_goes_on) {
  NEED_GPU();
  const pid_t job = JOB(CUDA_PROGRAM("stuck_barrier"), "8");
  const char *target = format("--timeout=10|-p|%d", job);
  AWAIT(BATCH(target, "groups").status == 0 && threads_on_line(0, 10, "barrier") == 127);
  START(160, 48, "-p", format("%d", job));
  see("barrier 3");
  type("]n");
  see("RUNNING");
  type("\033");
  see("STOPPED interrupt");
  type(":cuda thread 37\ri");
  see("STOPPED step");
  type(":set var *flag = 1\rq");
  assert_int_equal(terminal_finish(), 0);
  assert_string_equal(job_finish(job).out, "cudaSuccess\n");
}

TEST(under_on_fault_a_job_outlives_gputui) {
  NEED_GPU();
  static const int signals[] = {SIGHUP, SIGKILL};
  for (size_t i = 0; i < COUNT_OF(signals); i++) {
    unlink(scratch_path("finish"));
    START(160, 48, "--on-fault", CUDA_PROGRAM("steady"), scratch_path("finish"));
    see("│ started");
    // The supervisor's descendants are the debugger, its guardian and the program.
    AUTO_FREE Pids family = process_descendants(terminal_pid());
    const char *log = "";
    VEC_EACH (each, family)
      if (same_text(process_name(*each).text, "steady")) log = format("gputui-%d.log", *each);
    type("\003");
    see("STOPPED interrupt");
    type("c");
    see("at full speed");
    type("\003");
    see("STOPPED interrupt");
    type(format(":break %s\rc", store()));
    see("STOPPED breakpoint 1");
    kill(terminal_pid(), signals[i]);
    AWAIT(has_ended(terminal_pid()));
    scratch_file("finish", "");
    AWAIT(strstr(file_text(log), "result"));
    assert_contains(file_text(log), "result right");
    unlink(log);
  }
}

TEST(under_on_fault_each_fault_is_caught) {
  NEED_GPU();
  BATCH("--on-fault|" LIVE("faults|shared"), "run", "cuda block 1 thread 13", "print bin");
  assert_stop(0, "fault", 23);
  assert_field(2, "value", "100000");
  BATCH("--on-fault|" LIVE("faults|assert"), "run");
  assert_stop(0, "fault", 29);
  BATCH("--on-fault|--timeout=30|sh|-c|" CUDA_PROGRAM("faults.opt") " misaligned 2>/dev/null; true", "run");
  assert_stop(0, "fault", 16);
  assert_string_equal(BATCH("--on-fault|" LIVE("partial_warp"), "run").err, "11 21 31 41\n");
}

RUN_TESTS(T(one_gputui_attaches_again_and_again), T(a_program_is_attached_to_before_it_starts_cuda),
          T(the_job_finishes_after_kill_9_or_a_crash), T(the_guardian_frees_a_job_whose_kernel_was_running),
          T(a_job_that_exits_as_gputui_attaches_is_unharmed), T(the_job_finishes_after_tmux_kill_pane),
          T(next_on_a_waiting_warp_is_cancelled_and_debugging_goes_on),
          T(under_on_fault_a_job_outlives_gputui), T(under_on_fault_each_fault_is_caught),
          T(fifty_attaches_and_detaches_leave_the_result_unchanged))
