// The real binary and its terminal: sizes, keys, the program's pty, and leaving.
#include <signal.h>
#include <sys/stat.h>

#include "tests/support/terminal.h"

TEST(the_layout_follows_a_resize) {
  START(160, 48, CORE("tiled_matmul"));
  see_together("Registers", "Output");
  resize(80, 24);
  see_together("Registers", "Shared");
  resize(3, 2);
  resize(40, 12);
  see_no("Registers as used");
  see("▶ 128w 21");
  resize(300, 80);
  see_together("Registers", "Output");
  terminal_quit();
}

TEST(random_keys_clicks_and_sizes_never_crash_it) {
  static const char keys[] = "1234567890mL\t\r zhjkl[]{},.o+-ftudb=NP?xcnyEav";
  static const char *const cores[] = {CORE("rich_values"), CORE("lone_threads"), CORE("fault_assert")};
  for (size_t i = 0; i < COUNT_OF(cores); i++) {
    START(100, 40, "-ex", "memory $R1", cores[i]);
    see("Registers as used");
    for (int round = 0; round < 40; round++) {
      resize(1 + (int)random_below(200), 1 + (int)random_below(60));
      for (int key = 0; key < 20; key++) type(format("%c", keys[random_below(sizeof keys - 1)]));
      for (int button = 0; button <= 32; button += 32)
        type(format("\033[<%d;%d;%dM", button, 1 + (int)random_below(120), 1 + (int)random_below(40)));
      type(CANCEL);
    }
    resize(100, 40);
    type(CANCEL CANCEL ":print 6 * 7\r");
    see("6 * 7 = 42");
    terminal_quit();
  }
}

TEST(random_keys_at_the_prompt_never_crash_it) {
  static const char *const keys[] = {"p",      " ",       "i",           "語",     "\u0301", "\t",   "\t",
                                     "\033[Z", UP,        DOWN,          LEFT,     RIGHT,    "\177", "\001",
                                     "\013",   "\022",    "\024",        "\025",   "\027",   "\031", "\033b",
                                     "\033d",  "\033[6~", PASTE("a\nb"), PASTE("")};
  START(100, 40, CORE("typed_values"));
  type(":print weight\r");
  see("weight = 8");
  for (int round = 0; round < 40; round++) {
    resize(1 + (int)random_below(100), 1 + (int)random_below(20));
    type(round % 4 ? ":" : "\020");
    for (int key = 0; key < 25; key++) type(keys[random_below(COUNT_OF(keys))]);
    type("\003");
  }
  resize(100, 40);
  type(":print 6 * 7\r");
  see("6 * 7 = 42");
  terminal_quit();
}

TEST(the_prompt_edits_recalls_and_shows_long_answers) {
  START(120, 40, CORE("typed_values"));
  see("Source");
  type(":print weihgt" LEFT LEFT "\177\005" LEFT "h\r");
  see("weight = 8");
  type(":" UP " * 2\r");
  see("weight * 2 = 16");
  type(":backtrace\r");
  see("#2  render(image=");
  type(":print 1 +\r");
  see("Syntax error at column 10");
  type(":quit\r");
  assert_int_equal(terminal_finish(), 0);
}

TEST(keys_come_from_the_keymap_and_so_do_hints_and_help) {
  const char *keys = scratch_file(
      "keys",
      "unbind global q\nbind global Shift-F11 quit\nbind global F5 :print 40 + 2\nbind global x nothing\n");
  START(120, 40, "--keymap", keys, CORE("partial_warp"));
  see("keys:4: there is no action");
  type("\033[15~");
  see("40 + 2 = 42");
  type("q");
  see("q does nothing");
  type("?\033[F");
  see_together("Shift-F11", "leave");
  see_together("F5", "print 40 + 2");
  type("\033");
  see("Shift-F11 quit");
  type("\033[23;2~");
  assert_int_equal(terminal_finish(), 0);
}

TEST(a_paste_never_runs_bindings) {
  START(80, 24, CORE("partial_warp"));
  see("Source");
  type(PASTE("q"));
  see("paste was ignored");
  type("p\033[200~1 +\n2\033[201~\r");
  see("1 + 2 = 3");
  terminal_quit();
}

TEST(ascii_is_used_when_asked_for_and_in_the_c_locale) {
  static const char *const settings[][2] = {
      {"", "--ascii"}, {"LC_ALL=C TERM=vt100", "--"}, {"LC_ALL=C TERM=unheard-of NO_COLOR=1", "--"}};
  for (size_t i = 0; i < COUNT_OF(settings); i++) {
    terminal_start(100, 30, settings[i][0],
                   (const char *const[]){gputui(), SOURCE_MAP, settings[i][1], CORE("stuck_barrier"), NULL});
    see("X culprit 1  = barrier 3");
    for (const char *at = terminal_bytes(); *at; at++) assert_true(*at > 0);
    terminal_quit();
  }
}

TEST(the_program_has_a_terminal_of_its_own) {
  START(100, 30, "sh", "-c",
        "test -t 0 && printf '\\033[2Jname? '; read name; echo \"hello, $name\"; cat; exit 3");
  see("│ name?");
  type("0\rAda\r");
  see("hello, Ada");
  type("\004");
  see("EXITED exit status 3");
  type("r");
  see("RUNNING");
  terminal_quit();
}

TEST(a_flood_of_output_can_be_interrupted_and_no_process_is_left) {
  START(100, 30, "sh", "-c", format("echo $$ > %s; exec yes flood", scratch_path("pid")));
  see("flood");
  type("\003");
  see("STOPPED interrupt");
  type("c");
  see("RUNNING");
  terminal_quit();
  assert_int_equal(kill((pid_t)strtol(RUN("cat", scratch_path("pid")).out, NULL, 10), 0), -1);
}

TEST(keys_are_answered_while_the_worker_is_stuck) {
  const char *copy = scratch_path("moved.core"),
             *slow = scratch_file("nvdisasm", "#!/bin/sh\nexec sleep 50\n");
  chmod(slow, 0700);
  RUN("cp", CORE("tiled_matmul"), copy);
  terminal_start(120, 40, format("GPUTUI_NVDISASM=%s", slow),
                 (const char *const[]){gputui(), SOURCE_MAP, copy, NULL});
  see("running nvdisasm");
  type("}?");
  see("Help");
  see("block 1,0");
  type("?" CANCEL "5");
  see("Disassembly was cancelled");
  see("Shared block 1,0");
  terminal_quit();
}

TEST(the_terminal_is_put_back_after_a_signal_or_a_bad_dump) {
  static const int signals[] = {SIGTERM, SIGHUP, SIGABRT};
  for (size_t i = 0; i < COUNT_OF(signals); i++) {
    START(80, 24, CORE("partial_warp"));
    see("Source partial_warp.cu");
    kill(terminal_pid(), signals[i]);
    assert_int_equal(terminal_finish(), signals[i] == SIGABRT ? 128 + SIGABRT : 0);
  }
  START(80, 24, scratch_file("bad", "\x1f\x8b not really"));
  assert_int_equal(terminal_finish(), 2);
  see("is damaged");
}

TEST(it_can_be_suspended_and_brought_back) {
  terminal_start(
      100, 30, "",
      (const char *const[]){"sh", "-mc",
                            format("%s " CORE("partial_warp") "; echo away; read line; fg", gputui()), NULL});
  see("Source partial_warp.cu");
  type("\032");
  see("away");
  see_no("Source partial_warp.cu");
  resize(120, 40);
  type("\r");
  see("Source partial_warp.cu");
  assert_int_equal(row_of("q quit"), 39);
  // That would reset the user's palette.
  assert_lacks(terminal_bytes(), "\033]104");
  terminal_quit();
}

RUN_TESTS(T(random_keys_at_the_prompt_never_crash_it), T(the_layout_follows_a_resize),
          T(random_keys_clicks_and_sizes_never_crash_it), T(the_prompt_edits_recalls_and_shows_long_answers),
          T(keys_come_from_the_keymap_and_so_do_hints_and_help), T(a_paste_never_runs_bindings),
          T(ascii_is_used_when_asked_for_and_in_the_c_locale), T(the_program_has_a_terminal_of_its_own),
          T(a_flood_of_output_can_be_interrupted_and_no_process_is_left),
          T(keys_are_answered_while_the_worker_is_stuck),
          T(the_terminal_is_put_back_after_a_signal_or_a_bad_dump), T(it_can_be_suspended_and_brought_back))
