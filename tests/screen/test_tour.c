// `gputui tour`, from start to end, under each kind of terminal.
#include <sys/stat.h>
#include <unistd.h>

#include "tests/support/terminal.h"

// A word that is seen, and the keys that it asks for. Single words are never wrapped.
static const char *const script[][2] = {{"H100", "]"},
                                        {"click", "}"},
                                        {"cells", "Vlength\r"},
                                        {"taller", "\r"},
                                        {"lanes,", "7"},
                                        {"pattern:", "."},
                                        {"expression.", "wx * 2\r"},
                                        {"bugs.", "\r"},
                                        {"crashed.", "7"},
                                        {"Whose", "pperson\r"},
                                        {"placeholder", "\r"},
                                        {"never", "e"},
                                        {"Why", "pamounts[6]\r"},
                                        {"passing", "\r"},
                                        {"Ask", "Wisnan(east)\r"},
                                        {"Exactly", "O"},
                                        {"82.", "plength\r"},
                                        {"divided", "\r"},
                                        {"slow.", "x"},
                                        {"tile[32][33]", "?"},
                                        {"starts", "\r"},
                                        {"(64w)", "b"},
                                        {"yours,", "S"},
                                        {"1 on", ""},
                                        {"picks", "Cisnan(east)\r"},
                                        {"Running", "\r"},
                                        {"Stepping", "5"},
                                        {"still.", "B"},
                                        {"again", "wtile[column][row]\r"},
                                        {"./a.out,", "\r"},
                                        {"Catching", "o"},
                                        {"arrive:", "O"},
                                        {"watches", "8"},
                                        {"Build", "\r"}};

static void start_tour(const char *environment, int width, int height, const char *const *arguments) {
  const char *line[8] = {gputui()};
  for (size_t at = 0; arguments[at]; at++) line[at + 1] = arguments[at];
  mkdir(scratch_path("tmp"), 0700);
  terminal_start(width, height,
                 format("GPUTUI_NVDISASM=/nowhere TMPDIR=%s %s", scratch_path("tmp"), environment), line);
}

static void finish_tour(void) {
  assert_int_equal(terminal_finish(), 0);
  // It has left nothing behind.
  assert_int_equal(rmdir(scratch_path("tmp")), 0);
}

TEST(it_is_finished_under_each_terminal) {
  static const struct {
    const char *environment;
    int width, height;
  } kinds[] = {{"TERM=xterm-256color", 300, 80},
               {"TERM=tmux-256color", 120, 40},
               {"TERM=screen", 80, 24},
               {"TERM=linux", 40, 12},
               {"TERM=vt100 LC_ALL=C", 80, 24}};
  for (size_t i = 0; i < COUNT_OF(kinds); i++) {
    start_tour(kinds[i].environment, kinds[i].width, kinds[i].height, SETUP("tour"));
    for (size_t step = 0; step < COUNT_OF(script); step++) {
      see(script[step][0]);
      type(script[step][1]);
    }
    finish_tour();
  }
}

TEST(the_panes_show_what_the_lessons_say) {
  static const struct {
    const char *lesson, *first, *keys, *sight;
  } sights[] = {{"1", "● breakpoint 64", "Vlength\r", "by length"},
                {"2", "float x = arrows", "7", "-18 + lane"},
                {"3", "`seen[99999]`", "pperson\r", "person = 717"},
                {"4", "if (amount == 0) return;", "e", "`*turn` (6)"},
                {"5", "normalise", "Wisnan(east)\rO", "block 9 thread 82  SM"},
                {"6", "tile[column][row]", "x", "32-way"},
                {"7", "64w 10", "bS", "1 on   directions.cu:10"},
                {"8", "32w  9", "B", "steps: block"},
                {"9", "block 7 thread 0  SM", "o", "127 threads, barrier"}};
  for (size_t i = 0; i < COUNT_OF(sights); i++) {
    start_tour("", 160, 48, SETUP("tour", sights[i].lesson));
    see(sights[i].first);
    type(sights[i].keys);
    see(sights[i].sight);
    type(CANCEL "q");
    finish_tour();
  }
}

TEST(a_wrong_answer_does_not_count_and_lessons_can_be_skipped) {
  start_tour("", 100, 30,
             SETUP("tour", "3", "--keymap",
                   scratch_file("keys", "unbind global 7\nbind global F7 show-variables\n")));
  see("Press  F7 ");
  type("\033[18~pperson_\r");
  see("person_");
  type("p1 > 0\r");
  see("1 > 0 = true");
  see("Whose");
  type("<");
  see("Tour 2/9");
  type(">>");
  see("Tour 4/9");
  resize(40, 12);
  see("whom.");
  type("q");
  finish_tour();
}

TEST(a_key_that_the_pane_has_for_something_else_is_given_with_the_way_out) {
  start_tour("", 100, 30, SETUP("tour", "6"));
  see("Press  x ");
  type("7");
  see(" 4 then x ");
  type("4x");
  see("tile[32][33]");
  type("?");
  see("? then q leave");
  type("?q");
  finish_tour();
}

TEST(what_a_dump_cannot_do_is_marked_and_has_the_keys_as_they_are_bound) {
  start_tour("", 80, 24, SETUP("tour", "8", "--keymap", "vs"));
  see_together("Tour 8/9", "needs a GPU");
  see("F10 runs the");
  type("5");
  see("still.");
  see_no("needs a GPU");
  type("q");
  finish_tour();
}

TEST(what_is_no_lesson_is_refused) {
  assert_contains(RUN(gputui(), "tour", "10").err, "lessons 1 to 9");
  assert_contains(RUN(gputui(), "tour", "1", "2").err, "one lesson");
  assert_contains(RUN(gputui(), "--batch", "tour").err, "for the screen");
  assert_contains(RUN(gputui(), "tour").err, "the tour needs one");
  assert_contains(RUN(gputui(), "--batch", "--", "tour").err, "no program or file named tour");
  assert_int_equal(RUN(gputui(), "tour", "0").status, 2);
}

RUN_TESTS(T(it_is_finished_under_each_terminal), T(the_panes_show_what_the_lessons_say),
          T(a_wrong_answer_does_not_count_and_lessons_can_be_skipped),
          T(a_key_that_the_pane_has_for_something_else_is_given_with_the_way_out),
          T(what_a_dump_cannot_do_is_marked_and_has_the_keys_as_they_are_bound),
          T(what_is_no_lesson_is_refused))
