// Several debuggers on one machine. The test plays the other one.
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "backend/target/live/driver/gpu_lock.h"
#include "tests/support/job.h"
#include "tests/support/standin.h"

static Progress progress;

static int take_turn(void) { return gpu_lock_acquire(&(GpuSet){.count = 0}, LOCK_UNTIL_CANCEL, &progress); }
static const char *turns_file(void) { return getenv("GPUTUI_TURNS"); }
static const char *trace(void) { return file_text(scratch_path("trace")); }

static pid_t start_visit(void) {
  unlink(scratch_path("trace"));
  return JOB("env", format("GPUTUI_TRACE=%s", scratch_path("trace")), gputui(), "--batch", "--timeout=60",
             "-b", "partial_warp.cu:8", "-ex", "run", "-ex", "stepi", "-ex", "print before", PROGRAM,
             LIBRARY);
}

static void assert_visit_finishes(pid_t job) {
  const Ran ran = job_finish(job);
  assert_contains(ran.out, "Stopped: breakpoint 1");
  assert_contains(ran.out, "Stopped: step");
  assert_contains(ran.out, "before = 10");
  assert_lacks(ran.out, "may have run past");
  assert_int_equal(ran.status, 0);
}

TEST(the_gpu_is_not_moved_during_anothers_turn) {
  serve("partial_warp", "", "");
  const int turn = take_turn();
  const pid_t job = start_visit();
  AWAIT(futimens(turn, NULL) == 0 && strstr(trace(), " set_breakpoint"));
  poll(NULL, 0, 400);
  assert_false(read_board()->is_suspended);
  assert_lacks(trace(), " suspend");
  const int64_t stamp = gpu_lock_release(turn);
  assert_visit_finishes(job);
  assert_contains(trace(), " run_warps_to");
  assert_true(gpu_lock_stamp() > stamp);
}

TEST(a_debugger_that_is_stuck_in_its_turn_holds_nobody_up) {
  serve("partial_warp", "", "");
  const int turn = take_turn();
  assert_int_equal(futimens(turn, (const struct timespec[]){{1, 0}, {1, 0}}), 0);
  assert_visit_finishes(start_visit());
  gpu_lock_release(turn);
}

TEST(a_stop_that_is_never_announced_is_looked_for_only_after_anothers_turn) {
  serve("partial_warp", "mute", "");
  const pid_t job = start_visit();
  AWAIT(read_board()->is_suspended);
  poll(NULL, 0, 1000);
  assert_lacks(trace(), " suspend");
  gpu_lock_release(take_turn());
  assert_visit_finishes(job);
}

TEST(the_turn_is_kept_for_a_moment_while_a_trap_is_likely) {
  serve("partial_warp", "mute", "");
  const pid_t job = start_visit();
  AWAIT(read_board()->is_suspended);
  const int turn = take_turn();
  assert_true(turn >= 0);
  assert_contains(trace(), "kept the turn in vain");
  gpu_lock_release(turn);
  assert_visit_finishes(job);
}

TEST(a_stopped_program_keeps_no_turn) {
  serve("partial_warp", "", "");
  START(100, 30, "-b", "partial_warp.cu:8", PROGRAM, LIBRARY);
  see("STOPPED");
  AUTO_CLOSE const int file = open(turns_file(), O_RDONLY | O_CLOEXEC);
  assert_int_equal(flock(file, LOCK_EX | LOCK_NB), 0);
  assert_int_equal(flock(file, LOCK_UN), 0);
  terminal_quit();
}

TEST(a_look_that_finds_nothing_goes_unnoticed) {
  serve("partial_warp", "spin", "");
  START(100, 30, "-b", "partial_warp.cu:8", PROGRAM, LIBRARY);
  see("STOPPED");
  type("c");
  see("RUNNING");
  for (int look = 0; look < 2; look++) {
    poll(NULL, 0, 50);
    const int64_t stamp = gpu_lock_release(take_turn());
    AWAIT(gpu_lock_stamp() != stamp && !read_board()->is_suspended);
  }
  assert_contains(screen_text(), "RUNNING");
  type("\003");
  see("STOPPED");
  terminal_quit();
}

TEST(the_file_is_for_every_user_whatever_the_umask) {
  unlink(turns_file());
  const mode_t before = umask(077);
  gpu_lock_release(take_turn());
  umask(before);
  struct stat status;
  assert_int_equal(stat(turns_file(), &status), 0);
  assert_int_equal(status.st_mode & 0777, 0666);
}

TEST(anything_else_in_its_place_is_left_alone) {
  const char *other = scratch_file("other", "mine");
  assert_int_equal(utimensat(AT_FDCWD, other, (const struct timespec[]){{1, 0}, {1, 0}}, 0), 0);
  for (int kind = 0; kind < 4; kind++) {
    remove(turns_file());
    assert_int_equal(kind == 0   ? symlink(other, turns_file())
                     : kind == 1 ? link(other, turns_file())
                     : kind == 2 ? mkfifo(turns_file(), 0600)
                                 : mkdir(turns_file(), 0700),
                     0);
    serve("partial_warp", "", "");
    assert_visit_finishes(start_visit());
  }
  remove(turns_file());
  struct stat status;
  assert_int_equal(stat(other, &status), 0);
  assert_int_equal(status.st_mtime, 1);
}

static int take_turn_at(uint32_t bus) {
  GpuSet gpus = {.count = 0};
  gpu_set_add(&gpus, bus, 0);
  return gpu_lock_acquire(&gpus, LOCK_UNTIL_CANCEL, &progress);
}

TEST(a_turn_at_one_gpu_holds_up_only_that_gpu_and_earlier_releases) {
  const int turn = take_turn_at(1), other = take_turn_at(2);
  assert_true(turn >= 0 && other >= 0);
  progress.cancelled = true;
  assert_int_equal(take_turn_at(1), GPU_LOCK_CANCELLED);
  assert_int_equal(take_turn(), GPU_LOCK_CANCELLED);
  progress.cancelled = false;
  serve("partial_warp", "", "");
  START(100, 30, "-b", "partial_warp.cu:8", PROGRAM, LIBRARY);
  see("STOPPED");
  assert_lacks(terminal_bytes(), "another debugger");
  terminal_quit();
  gpu_lock_release(turn);
  gpu_lock_release(other);
}

TEST(a_wait_for_a_turn_can_be_cancelled) {
  static const char *const keys[] = {"c", "i"};
  serve("partial_warp", "", "");
  for (size_t i = 0; i < COUNT_OF(keys); i++) {
    START(160, 30, "-b", "partial_warp.cu:8", PROGRAM, LIBRARY);
    see("STOPPED");
    const int turn = take_turn_at(STANDIN_BUS);
    type(keys[i]);
    see("waiting for another debugger");
    type(CANCEL);
    see("turn was cancelled");
    assert_true(read_board()->is_suspended);
    gpu_lock_release(turn);
    type(":print before\r");
    see("before = 10");
    terminal_quit();
  }
}

TEST(a_move_that_the_driver_gives_up_on_is_warned_of) {
  static const char *const moves[] = {"continue", "stepi 40"};
  for (size_t at = 0; at < COUNT_OF(moves); at++) {
    serve("partial_warp", "sluggish", "");
    const Ran ran = job_finish(JOB(gputui(), "--batch", "--timeout=60", "-b", "partial_warp.cu:8", "-ex",
                                   "run", "-ex", moves[at], PROGRAM, LIBRARY));
    assert_contains(ran.out, "may have run past a breakpoint");
  }
}

RUN_TESTS(T(a_move_that_the_driver_gives_up_on_is_warned_of),
          T(a_turn_at_one_gpu_holds_up_only_that_gpu_and_earlier_releases),
          T(a_wait_for_a_turn_can_be_cancelled), T(the_gpu_is_not_moved_during_anothers_turn),
          T(a_debugger_that_is_stuck_in_its_turn_holds_nobody_up),
          T(a_stop_that_is_never_announced_is_looked_for_only_after_anothers_turn),
          T(the_turn_is_kept_for_a_moment_while_a_trap_is_likely), T(a_stopped_program_keeps_no_turn),
          T(a_look_that_finds_nothing_goes_unnoticed), T(the_file_is_for_every_user_whatever_the_umask),
          T(anything_else_in_its_place_is_left_alone))
