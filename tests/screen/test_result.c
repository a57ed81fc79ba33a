// The pane for a command's result, searches, and which pane gets the keys.
#include "tests/support/job.h"
#include "tests/support/terminal.h"

#define END "\033[F"

static void open_dump(int width, int height, const char *dump) {
  START(width, height, dump);
  see("q quit");
  see("DUMP");
}

// Nothing else tells that a key has been taken by a pane that has no use for it.
static void see_active(const char *pane) {
  type("\020remove-watch\r");
  see(format("nothing in the %s pane", pane));
}

TEST(a_backtrace_shows_its_files_and_lines_and_escape_goes_back) {
  BATCH(CORE("linked"), "bt");
  open_dump(120, 35, CORE("linked"));
  type("6:bt\r");
  see("Result bt");
  assert_true(json_array_size(field(0, "frames")) > 1);
  for (size_t at = 0; at < json_array_size(field(0, "frames")); at++)
    see_together(format("#%zu", at), format("%s:%s", path_base(field_text(0, format("frames.%zu.file", at))),
                                            field_text(0, format("frames.%zu.line", at))));
  see("Escape back");
  see("4 Source");
  type("\033");
  see_no("Result bt");
  see_active("Registers");
  type("A");
  see("Result bt");
  type("Lz");
  see(": bt");
  terminal_quit();
}

TEST(a_long_result_starts_at_its_top_and_can_be_scrolled_searched_and_copied) {
  open_dump(80, 24, CORE("tiled_matmul"));
  type(":help\r");
  see("start the program, again");
  see_no("apropos");
  type(END);
  see("apropos");
  see_no("start the program, again");
  type("/generate-core\r");
  see_together("N next match", "P previous match");
  assert_true(is_reversed("generate-core"));
  type(":list tiled_matmul.cu:21\r");
  see_no("Result");
  type(":info args\r");
  see("Result info args");
  type("y");
  AUTO_FREE char *text = xstrdup(RUN(gputui(), "--batch", "-ex", "info args", CORE("tiled_matmul")).out);
  see_clipboard(trim(strstr(text, "a = ")));
  terminal_quit();
}

TEST(a_line_that_is_too_long_goes_on_below_with_a_mark) {
  open_dump(50, 24, CORE("tiled_matmul"));
  type(":print 1000001 + 1000002 + 1000003 + 1000004 + 1000005 + 1000006\r");
  see("Result");
  see_together("… ", "= 6000021");
  resize(120, 24);
  see_together("1000001 + 1000002", "= 6000021");
  terminal_quit();
}

TEST(a_pane_that_is_opened_gets_the_keys) {
  open_dump(160, 48, CORE("tiled_matmul"));
  type("Ma\r");
  see("a  const float");
  see_active("Memory");
  type("wtotal\r");
  AWAIT(is_reversed("Variables"));
  type("e");
  AWAIT(is_reversed("Explain"));
  type(":list tiled_matmul.cu:3\r");
  AWAIT(is_reversed("Source"));
  terminal_quit();
}

TEST(a_pane_that_a_script_fills_does_not) {
  START(160, 48, "-ex", "memory a", "-ex", "display total", "-ex", "print 6 * 7", CORE("tiled_matmul"));
  see("6 * 7 = 42");
  see("a  const float");
  see_active("Source");
  terminal_quit();
}

TEST(a_search_stays_in_its_pane_and_shows_a_match_that_is_off_to_the_side) {
  open_dump(60, 24, CORE("tiled_matmul"));
  type("v/matmul\r");
  AWAIT(is_reversed("Kernels"));
  see("N next match");
  type("/__syncthreads\r");
  see("is not in this pane");
  type("L:print 1000001 + 1000002 + 1000003 + 1000004 + 1000005 + 1000006 + 77\r");
  see_together(": print 1000001", "…");
  type("/+ 77\r");
  see("from column");
  AWAIT(is_reversed("+ 77"));
  type(CANCEL);
  see_no("N next match");
  terminal_quit();
}

TEST(rows_that_are_cut_are_marked_and_can_be_scrolled_to) {
  open_dump(30, 24, CORE("tiled_matmul"));
  type("v");
  see_together("<<<", "…│");
  type(RIGHT RIGHT RIGHT RIGHT);
  see("resident│");
  type("Wcol == 3\r");
  see_together("block 0,0 thread 3,0", "…│");
  type(RIGHT RIGHT);
  see_together("thread 3,0", "breakpoint│");
  terminal_quit();
}

RUN_TESTS(T(a_backtrace_shows_its_files_and_lines_and_escape_goes_back),
          T(a_long_result_starts_at_its_top_and_can_be_scrolled_searched_and_copied),
          T(a_line_that_is_too_long_goes_on_below_with_a_mark), T(a_pane_that_is_opened_gets_the_keys),
          T(a_pane_that_a_script_fills_does_not),
          T(a_search_stays_in_its_pane_and_shows_a_match_that_is_off_to_the_side),
          T(rows_that_are_cut_are_marked_and_can_be_scrolled_to))
