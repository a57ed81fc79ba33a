// The prompt of the real binary: editing, history, completion, pastes, and the list of actions.
#include <sys/stat.h>

#include "tests/support/job.h"
#include "tests/support/terminal.h"

#define CONTROL_R "\022"
#define CONTROL_P "\020"
#define CLOSE "\003"

static void open_with(const char *environment) {
  START_WITH(environment, 100, 30, CORE("typed_values"));
  see("Source typed_values.cu");
}

static const char *own_state(const char *name) { return format("XDG_STATE_HOME=%s", scratch_path(name)); }
static const char *history_in(const char *name) {
  return scratch_path(format("%s/gputui/prompt/history", name));
}

TEST(it_edits_as_readline_does) {
  static const char *const steps[][2] = {{":print ray.origin + 1", ":print ray.origin + 1|"},
                                         {"\033b\033b", ":print ray.|origin + 1"},
                                         {"\033d", ":print ray.| + 1"},
                                         {"\033\177", ":print | + 1"},
                                         {"\005 \031", ":print  + 1 ray.origin|"},
                                         {"\027\027\027", ":print  |"},
                                         {"\001\033f\031", ":print+ 1 ray.origin|"},
                                         {"\033[1;5D\013", ":print+ 1 ray.|"},
                                         {"\025ab\024", ":ba|"},
                                         {"\025語e\u0301本" LEFT LEFT, ":語|e\u0301本"},
                                         {"\004", ":語|本"},
                                         {"\177\006x", ":本x|"}};
  open_with("");
  for (size_t i = 0; i < COUNT_OF(steps); i++) {
    type(steps[i][0]);
    see_prompt(steps[i][1]);
  }
  type(format("\025%0150dend", 0));
  see_together(":…000", "0end");
  type(CLOSE);
  terminal_quit();
}

TEST(history_outlives_the_run_and_can_be_searched) {
  open_with(own_state("kept"));
  type(":print weight\r:frame\r:print dim\r: print 7\r/light\r:print weight\r0\rsecret\r");
  see("A dump takes no input");
  terminal_quit();
  assert_string_equal(file_text(history_in("kept")),
                      "gputui history 1\n:frame\n:print dim\n/light\n:print weight\n");
  struct stat status;
  assert_int_equal(stat(history_in("kept"), &status), 0);
  assert_int_equal(status.st_mode & 0777, 0600);

  static const char *const steps[][2] = {{":" UP UP UP UP, ":frame|"},
                                         {DOWN DOWN DOWN, ":|"},
                                         {CLOSE "p" UP UP UP, ":print dim|"},
                                         {DOWN DOWN, ":print |"},
                                         {CONTROL_R "pr", "history> pr|  :print weight"},
                                         {CONTROL_R, "history> pr|  :print dim"},
                                         {CANCEL, ":print |"},
                                         {CLOSE "/" UP, "/light|"},
                                         {CLOSE ":" CONTROL_R "dim\005 * 2", ":print dim * 2|"}};
  open_with(own_state("kept"));
  for (size_t i = 0; i < COUNT_OF(steps); i++) {
    type(steps[i][0]);
    see_prompt(steps[i][1]);
  }
  // As another debugger would have, meanwhile.
  scratch_file("kept/gputui/prompt/history", "gputui history 1\r\n:groups\r\n");
  type("\r");
  see("dim * 2 = 32");
  terminal_quit();
  assert_string_equal(file_text(history_in("kept")), "gputui history 1\n:groups\n:print dim * 2\n");
}

TEST(a_newer_or_foreign_history_is_never_overwritten) {
  static const char *const cases[][2] = {{"gputui history 2\n:future\n", "is from a newer gputui"},
                                         {"my notes\n", "is not a history file"}};
  RUN("mkdir", "-p", "-m", "700", scratch_path("newer/gputui/prompt"));
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    chmod(scratch_file("newer/gputui/prompt/history", cases[i][0]), 0600);
    START_WITH(own_state("newer"), 200, 30, CORE("partial_warp"));
    type(":print 1\rLz:" UP UP);
    see_prompt(":print 1|");
    see_together("History is not being saved", cases[i][1]);
    type(CLOSE);
    terminal_quit();
    assert_string_equal(file_text(history_in("newer")), cases[i][0]);
  }
}

TEST(tab_completes_commands_kernels_files_and_variables) {
  static const char *const steps[][2] = {{":backt\t", ":backtrace |"},
                                         {"\025break rend\t", ":break render|"},
                                         {"\025list typed\t", ":list typed_values.cu:|"},
                                         {"\025print wei * 2" LEFT LEFT LEFT LEFT "\t", ":print weight| * 2"},
                                         {"\005\025print ray.or\t.\t", ":print ray.origin.|"},
                                         {"\t\t", ":print ray.origin.y|"},
                                         {"\033[Z\033[Z", ":print ray.origin.z|"}};
  open_with("");
  for (size_t i = 0; i < COUNT_OF(steps); i++) {
    type(steps[i][0]);
    see_prompt(steps[i][1]);
  }
  see("3 matches");
  assert_true(is_reversed("ray.origin.z  "));
  type("\025info \t");
  see_together("breakpoints", "address");
  type("r");
  see_no("address");
  click_at("registers", 0, 0);
  see_prompt(":info registers|");
  type("\025print zzz\t");
  see("nothing to complete");
  type(CLOSE "L");
  see("Commands and their results appear here");
  type(":complete backt\r");
  see(": complete backt");
  terminal_quit();
}

TEST(a_paste_is_text_whatever_it_holds_and_however_it_arrives) {
  open_with("");
  type(PASTE("q\033[<0;2;2M\033[21~:quit\r"));
  see("paste was ignored");
  assert_true(is_reversed("Source"));
  type("p" PASTE("1 +\r\n2\t+ 語\n"));
  see_prompt(":print 1 + 2 + 語|");
  type(CLOSE "\033");
  see_no(":print");
  see("? help");
  type("[200~q\033[2");
  screen_text();
  type("01~");
  see("paste was ignored");
  type(format(":" PASTE("%070000d"), 0));
  see("the paste is over 64 KB");
  see_prompt(":|");
  type(CLOSE);
  terminal_quit();
}

TEST(any_action_can_be_found_and_run_from_a_list_with_its_live_keys) {
  START(100, 30, "--keymap", scratch_file("keys", "base vs\nbind global F2 :print 6 * 7\n"),
        CORE("tiled_matmul"));
  see("block 0,0 thread 0,0");
  type(CONTROL_P "finish");
  see_together("▶ finish", "Shift-F11 F ");
  type("\025warp next\r");
  see("block 0,0 thread 0,2");
  type(CONTROL_P "lane" DOWN);
  see("▶ previous-lane");
  click_at("next-lane", 0, 0);
  see("block 0,0 thread 1,2");
  type(CONTROL_P "xyzzy\r");
  see("No action has those words");
  type("\025* 7");
  see_together("F2", "print 6 * 7");
  type("\r");
  see("6 * 7 = 42");
  type(CONTROL_P "ask-print\r");
  see_prompt(":print |");
  type(CLOSE CONTROL_P "quit\r");
  assert_int_equal(terminal_finish(), 0);
}

TEST(help_and_suggestions_reach_the_screen) {
  open_with("");
  type(":pirnt 1\r");
  see_together("pirnt", "\"print\"");
  type(":help lanes\r");
  see("value in each lane of the focused warp");
  see("Escape back");
  type(CANCEL);
  AWAIT(is_reversed("Source"));
  type(":h print\r");
  see("Result h print");
  type(":print weight\r");
  see("weight = 8");
  see_no("Result");
  terminal_quit();
}

RUN_TESTS(T(it_edits_as_readline_does), T(history_outlives_the_run_and_can_be_searched),
          T(a_newer_or_foreign_history_is_never_overwritten),
          T(tab_completes_commands_kernels_files_and_variables),
          T(a_paste_is_text_whatever_it_holds_and_however_it_arrives),
          T(any_action_can_be_found_and_run_from_a_list_with_its_live_keys),
          T(help_and_suggestions_reach_the_screen))
