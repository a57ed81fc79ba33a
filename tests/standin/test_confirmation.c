// The question before a key ends or restarts a live program.
#include "tests/support/job.h"
#include "tests/support/standin.h"

#define STOP "typed_values.cu:24"
#define KILL_QUESTION "Kill the program?"
#define RUN_QUESTION "Start the program again?"

static pid_t start_stopped(const char *quirk, const char *keymap) {
  serve("typed_values", quirk, "");
  START(80, 24, "--keymap", keymap, "-b", STOP, PROGRAM, LIBRARY);
  see("STOPPED breakpoint 1");
  return program_pid();
}

static void decline(const char *keys, const char *question, const char *answer) {
  type(keys);
  see(question);
  see_together("d ", "detach");
  type(answer);
  see_no(question);
}

TEST(each_key_asks_and_no_leaves_the_program_as_it_was) {
  const pid_t program =
      start_stopped("", scratch_file("keys", "bind global F2 :kill\nbind global X :start\n"));
  decline("r", RUN_QUESTION, "n");
  decline("K", KILL_QUESTION, CANCEL);
  decline("q", QUIT_QUESTION, "\003");
  decline("\020kill\r", KILL_QUESTION, "n");
  decline("\033OQ", KILL_QUESTION, "n");
  decline("X", RUN_QUESTION, "n");
  type(":print 6 * 7\r");
  see("= 42");
  see("STOPPED breakpoint 1");
  assert_int_equal(program_pid(), program);
  terminal_quit();
  assert_program_is_gone();
}

TEST(yes_restarts_or_kills_and_a_program_that_has_ended_needs_no_question) {
  const pid_t first = start_stopped("", "default");
  type("r");
  see(RUN_QUESTION);
  type("y");
  AWAIT(program_pid() != first);
  see("STOPPED breakpoint 1");
  type("K");
  see(KILL_QUESTION);
  type("y");
  see("EXITED killed");
  type("G");
  see("STOPPED breakpoint 1");
  type("G");
  see("EXITED exit status 0");
  type("q");
  assert_int_equal(terminal_finish(), 0);
}

TEST(keys_that_were_typed_ahead_do_not_agree) {
  const pid_t program = start_stopped("", "default");
  static const char *const bursts[] = {"qy", "qq\r", "query\r", "qd"};
  for (size_t i = 0; i < COUNT_OF(bursts); i++) decline(bursts[i], QUIT_QUESTION, "n");
  decline("Ky" PASTE("y"), KILL_QUESTION, "n");
  type(":print 6 * 7\r");
  see("= 42");
  see("STOPPED breakpoint 1");
  assert_false(has_ended(program));
  terminal_quit();
}

TEST(detaching_lets_the_program_finish) {
  start_stopped("", "default");
  type("K");
  see(KILL_QUESTION);
  type("d0");
  see("kernel done");
  terminal_quit();

  const pid_t program = start_stopped("gated", "default");
  type("q");
  see(QUIT_QUESTION);
  type("d");
  assert_int_equal(terminal_finish(), 0);
  assert_contains(terminal_bytes(), "runs on by itself");
  assert_false(has_ended(program));
  allow("go");
  const char *log = format("gputui-%d.log", program);
  AWAIT(strstr(file_text(log), "kernel done"));
  remove(log);
}

TEST(typed_commands_and_confirm_off_do_not_ask) {
  start_stopped("", "default");
  type(":kill\r");
  see("EXITED killed");
  type(":set confirm off\rr");
  see("STOPPED breakpoint 1");
  type("K");
  see("EXITED killed");
  type("r");
  see("STOPPED breakpoint 1");
  type("q");
  assert_int_equal(terminal_finish(), 0);
  start_stopped("", "default");
  type(":quit\r");
  assert_int_equal(terminal_finish(), 0);
}

TEST(an_attached_program_is_asked_about_only_before_it_is_killed) {
  serve("typed_values", "gated", "");
  const pid_t job = start_standin_job("");
  START(80, 24, "-b", STOP, "-p", format("%d", job));
  see("STOPPED breakpoint 1");
  decline("K", KILL_QUESTION, "n");
  type("q");
  assert_int_equal(terminal_finish(), 0);
  assert_standin_job_finishes(job);
}

TEST(a_detach_that_is_stuck_does_not_keep_the_user) {
  serve("tiled_matmul", "", "freeze:run_warps_to");
  START(80, 24, "-b", "tiled_matmul.cu:21", PROGRAM, LIBRARY);
  see("STOPPED breakpoint 1");
  type("n");
  see("stepping…");
  type("q");
  see(QUIT_QUESTION);
  type("d");
  see_no(QUIT_QUESTION);
  terminal_quit();
  AWAIT(has_ended(program_pid()));
}

RUN_TESTS(T(each_key_asks_and_no_leaves_the_program_as_it_was),
          T(yes_restarts_or_kills_and_a_program_that_has_ended_needs_no_question),
          T(keys_that_were_typed_ahead_do_not_agree), T(detaching_lets_the_program_finish),
          T(typed_commands_and_confirm_off_do_not_ask),
          T(an_attached_program_is_asked_about_only_before_it_is_killed),
          T(a_detach_that_is_stuck_does_not_keep_the_user))
