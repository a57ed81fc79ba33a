// The first page of the help, in each state.
#include "tests/support/job.h"
#include "tests/support/standin.h"
#include "tests/support/terminal.h"

static void see_ten_keys(const char *heading) {
  see(heading);
  see("a block stays on one");
  // The heading, the keys, and an empty row.
  assert_int_equal(row_of("Words") - row_of(heading), 12);
  see_together("warp ", "32 threads of a block");
  see_together("lane ", "place in its warp");
}

static void close_and_quit(void) {
  type("?");
  terminal_quit();
}

TEST(a_dump_gets_the_keys_for_what_it_holds) {
  static const char *const cases[][4] = {{CORE("fault_address"), "Keys for a fault", " O ", "next culprit"},
                                         {CORE("stuck_barrier"), "Keys for a hang", " e ", "who waits"},
                                         {CORE("tiled_matmul"), "Keys for a dump", " [ ] ", "next warp"}};
  for (size_t at = 0; at < COUNT_OF(cases); at++) {
    START(80, 24, cases[at][0]);
    see("? help");
    type("?");
    see_ten_keys(cases[at][1]);
    see_together(cases[at][2], cases[at][3]);
    assert_lacks(screen_text(), "run on");
    assert_lacks(screen_text(), "run the program");
    close_and_quit();
  }
}

TEST(a_live_program_gets_the_keys_that_move_it_as_they_are_bound) {
  serve("tiled_matmul", "", "");
  START(80, 24, "--keymap", scratch_file("keys", "base vs\nunbind global W\n"), "-b", "tiled_matmul.cu:21",
        PROGRAM, LIBRARY);
  see("breakpoint 1");
  type("?");
  see_ten_keys("Keys for a stopped program");
  see_together("F10 F11", "step the warp one line");
  see_together("F5", "run on to the next breakpoint");
  assert_lacks(screen_text(), "in which a condition");
  type("?:kill\r");
  see("killed");
  type("?");
  see_ten_keys("Keys for the next run");
  close_and_quit();
}

TEST(the_keys_follow_a_program_that_runs_and_is_interrupted) {
  serve("stuck_barrier", "spin", "");
  START(80, 24, PROGRAM, LIBRARY);
  AWAIT(read_board()->launch_depth);
  see("RUNNING");
  type("?");
  see_ten_keys("Keys while the program runs");
  see_together("Ctrl-c", "stop the program");
  type("?\003");
  see("likely hang");
  type("?");
  see_ten_keys("Keys for a hang");
  see_together(" c ", "whether it is only slow");
  close_and_quit();
}

TEST(a_search_shows_what_it_has_found_on_a_small_screen) {
  START(80, 24, CORE("tiled_matmul"));
  see("? help");
  type("?/previous-rank\r");
  see_together("previous-rank", "previous rank's dump");
  type("/an attached one\r");
  see("an attached one");
  close_and_quit();
}

RUN_TESTS(T(a_dump_gets_the_keys_for_what_it_holds),
          T(a_live_program_gets_the_keys_that_move_it_as_they_are_bound),
          T(the_keys_follow_a_program_that_runs_and_is_interrupted),
          T(a_search_shows_what_it_has_found_on_a_small_screen))
