// The real binary under each kind of terminal: sizes, colours, backgrounds, glyphs and keys.
#include "tests/support/job.h"
#include "tests/support/terminal.h"

#define LEGEND(barrier, culprit) culprit " culprit 1  " barrier " barrier 3"

static void open_with(const char *environment) {
  START_WITH(environment, 100, 30, CORE("stuck_barrier"));
  see("Source stuck_barrier.cu");
}

TEST(each_works_from_40_by_12_to_300_by_80) {
  static const struct {
    const char *environment, *legend, *f1, *down;
  } kinds[] = {{"TERM=xterm-256color", LEGEND("■", "✖"), "\033OP", "\033OB"},
               {"TERM=tmux-256color", LEGEND("■", "✖"), "\033OP", DOWN},
               {"TERM=screen", LEGEND("■", "✖"), "\033OP", DOWN},
               {"TERM=linux", LEGEND("=", "X"), "\033[[A", DOWN},
               {"TERM=vt100 LC_ALL=C", LEGEND("=", "X"), "\033OP", DOWN},
               {"TERM=unheard-of", LEGEND("■", "✖"), "\033[[A", DOWN},
               {"TERM=", LEGEND("■", "✖"), "\033[11~", DOWN}};
  static const int sizes[][2] = {{300, 80}, {80, 24}, {40, 12}, {41, 80}, {300, 12}, {120, 40}};
  for (size_t i = 0; i < COUNT_OF(kinds); i++) {
    START_WITH(kinds[i].environment, 40, 12, CORE("stuck_barrier"));
    see("1w  9");
    for (size_t at = 0; at < COUNT_OF(sizes); at++) {
      resize(sizes[at][0], sizes[at][1]);
      type(format(":print %zu\r", at));
      see(format("%zu = %zu", at, at));
      see("1w  9");
      type(CANCEL);
      see("q quit");
      assert_int_equal(row_of("q quit"), sizes[at][1] - 1);
    }
    see(kinds[i].legend);
    type(format("2%s", kinds[i].down));
    see_no("block 2 thread 37");
    type(kinds[i].f1);
    see("waits for the rest of its block");
    type(kinds[i].f1);
    see(kinds[i].legend);
    terminal_quit();
  }
}

TEST(colours_follow_the_terminal_and_the_environment) {
  static const char *const cases[][3] = {{"COLORTERM=truecolor", "#e8620c", "236"},
                                         {"", "202", "236"},
                                         {"TERM=xterm", "1", "default"},
                                         {"TERM=linux COLORTERM=truecolor", "1", "default"},
                                         {"TERM=vt100", "default", "default"},
                                         {"NO_COLOR=1 COLORTERM=truecolor", "default", "default"},
                                         {"NO_COLOR= COLORFGBG=15;default;0", "202", "236"},
                                         {"COLORFGBG=0;15", "160", "254"},
                                         {"COLORFGBG=0;15 COLORTERM=24bit", "#c23b00", "254"}};
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    open_with(cases[i][0]);
    see("q quit");
    assert_string_equal(foreground_of(strstr(cases[i][0], "linux") ? "X culprit" : "✖ culprit"), cases[i][1]);
    assert_string_equal(background_of("block 2 thread 37"), cases[i][2]);
    if (!same_text(cases[i][2], "236") && !same_text(cases[i][2], "254")) {
      assert_lacks(terminal_bytes(), "38;");
      assert_true(is_underlined("1w  9"));
    }
    terminal_quit();
  }
}

TEST(the_terminal_is_asked_for_its_background_and_may_answer_late_in_pieces_or_never) {
  open_with("");
  assert_contains(terminal_bytes(), "\033]11;?");
  type(":a\033]11;rgb:fdfd/f6f6/");
  see_prompt(":a|");
  type("e3e3\033\\b");
  see_prompt(":ab|");
  AWAIT(same_text(background_of("block 2 thread 37"), "254"));
  type("\003");
  terminal_quit();

  open_with("COLORFGBG=0;15");
  type("\033]11;rgb:nonsense quit\007\033]11;rgb:00/2b/36\007");
  AWAIT(same_text(background_of("block 2 thread 37"), "236"));
  terminal_quit();

  open_with("TERM=linux");
  type("y");
  see("This terminal has no clipboard");
  assert_lacks(terminal_bytes(), "\033]");
  terminal_quit();
}

TEST(a_setting_gives_colours_that_the_description_lacks) {
  static const char *const cases[][3] = {{"TERM=vt100", "8", "1"},
                                         {"TERM=xterm", "256", "202"},
                                         {"TERM=screen", "true", "#e8620c"},
                                         {"TERM=unheard-of", "true", "#e8620c"}};
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    const char *keymap = scratch_file("colours", format("set colours %s\n", cases[i][1]));
    START_WITH(cases[i][0], 100, 30, "--keymap", keymap, CORE("stuck_barrier"));
    assert_string_equal(foreground_of("✖ culprit"), cases[i][2]);
    terminal_quit();
  }
}

TEST(lines_and_columns_do_not_override_the_real_size) {
  open_with("LINES=10 COLUMNS=50");
  assert_int_equal(row_of("q quit"), 29);
  terminal_quit();
}

TEST(the_program_gets_the_users_own_terminfo) {
  START(100, 30, "sh", "-c", "echo \"<${TERMINFO%%:*}>\"");
  see(format("<%s>", getenv("TERMINFO") ? getenv("TERMINFO") : ""));
  terminal_quit();
}

TEST(a_utf8_locale_that_the_server_lacks_still_gets_unicode) {
  open_with("LC_ALL=xx_XX.UTF-8");
  see(LEGEND("■", "✖"));
  terminal_quit();
}

TEST(it_needs_no_terminfo_database) {
  // The empty folders are seen only in a namespace of the test's own.
  const char *hide =
      "for d in /etc/terminfo /lib/terminfo /usr/lib/terminfo /usr/share/terminfo; do "
      "[ ! -d $d ] || mount -t tmpfs none $d || exit; done; unset TERMINFO TERMINFO_DIRS; exec \"$@\"";
  if (RUN("unshare", "-rm", "sh", "-c", hide, "sh", "true").status != 0)
    SKIP("hiding the database needs a mount namespace, which is not allowed here");
  terminal_start(100, 30, format("HOME=%s", scratch_path("")),
                 (const char *const[]){"unshare", "-rm", "sh", "-c", hide, "sh", gputui(), SOURCE_MAP,
                                       CORE("stuck_barrier"), NULL});
  see(LEGEND("■", "✖"));
  type("2" RIGHT);
  see("block 2 thread 38");
  terminal_quit();
}

TEST(with_no_usable_terminal_it_says_to_use_batch) {
  const Ran ran = RUN(gputui(), CORE("partial_warp"));
  assert_int_equal(ran.status, 2);
  assert_contains(ran.err, "use --batch");
  START_WITH("TERM=dumb", 160, 24, CORE("partial_warp"));
  assert_int_equal(terminal_finish(), 2);
  see_together("TERM=dumb", "use --batch");
  assert_lacks(terminal_bytes(), "\033");
}

RUN_TESTS(T(each_works_from_40_by_12_to_300_by_80), T(colours_follow_the_terminal_and_the_environment),
          T(the_terminal_is_asked_for_its_background_and_may_answer_late_in_pieces_or_never),
          T(a_utf8_locale_that_the_server_lacks_still_gets_unicode), T(it_needs_no_terminfo_database),
          T(a_setting_gives_colours_that_the_description_lacks),
          T(lines_and_columns_do_not_override_the_real_size), T(the_program_gets_the_users_own_terminfo),
          T(with_no_usable_terminal_it_says_to_use_batch))
