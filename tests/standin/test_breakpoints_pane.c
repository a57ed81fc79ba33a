// The Breakpoints pane, on a live program.
#include "tests/support/job.h"
#include "tests/support/standin.h"

static void start(int width, int height) {
  serve("tiled_matmul", "", "");
  START(width, height, "-b", "tiled_matmul.cu:21", "-b", "nowhere", "-b", "tally", PROGRAM, LIBRARY);
  see("STOPPED breakpoint 1");
}

TEST(it_lists_hits_places_and_why_one_is_pending) {
  start(120, 35);
  type("Sz");
  see_together("●▶1 on   tiled_matmul.cu:21  1 hit ", "in matmul");
  see_together("2 on   nowhere", "0 hits  pending: no GPU function named nowhere");
  see_together("3 on   tally", format("program.c:%d in tally, on the host", program_line("TALLY")));
  see_together("Space on/off", "C condition  x delete  Enter show");
  resize(50, 24);
  see_together("nowhere", "…│");
  type(DOWN);
  see("2 is pending: no GPU function");
  type("\r");
  see("Breakpoint 2 has no place yet");
  terminal_quit();
}

TEST(its_keys_switch_edit_and_delete) {
  start(80, 24);
  type("Sz ");
  see_together("○▶1 off", "tiled_matmul.cu:21");
  type(" ");
  see("●▶1 on ");
  type(" ");
  see("○▶1 off");
  type("C");
  see_prompt(":condition 1 |");
  type("row == 5\r");
  see_together("○▶1 off", "tiled_matmul.cu:21 if row == 5");
  type("C");
  see_prompt(":condition 1 row == 5|");
  type(CANCEL DOWN "x");
  see("Deleted breakpoint 2");
  see_no("nowhere");
  type("c");
  see("STOPPED breakpoint 3");
  type("Sx");
  see_no("tally");
  type("x");
  see("There are no breakpoints.");
  see("b sets one");
  see_no("x delete");
  type("c");
  see("EXITED exit status 0");
  terminal_quit();
}

TEST(the_source_follows_the_cursor_and_enter_goes_there) {
  start(120, 35);
  type("S/program.c\r");
  see_together("●", "return round + 1;");
  AWAIT(is_reversed("Breakpoints"));
  type(UP UP "\r");
  see("Source tiled_matmul.cu");
  AWAIT(is_reversed("Source"));
  type("b");
  see("Deleted breakpoint 1");
  terminal_quit();
}

RUN_TESTS(T(it_lists_hits_places_and_why_one_is_pending), T(its_keys_switch_edit_and_delete),
          T(the_source_follows_the_cursor_and_enter_goes_there))
