// Scripts: `define`, `if`, `while` and `source`, and the blocks of gdb that are never just run.
#include <signal.h>

#include "tests/support/job.h"
#include "tests/support/standin.h"

#define DUMP CORE("partial_warp")

static Ran run_script(const char *script) {
  return RUN(gputui(), "--batch", "-x", scratch_file("script", script), "-ex", "print 4000+4", DUMP);
}

static void assert_prints(const char *script, const char *expected) {
  const Ran ran = RUN(gputui(), "--batch", "-x", scratch_file("script", script), DUMP);
  assert_string_equal(ran.err, "");
  assert_string_equal(ran.out, expected);
}

TEST(a_block_that_cannot_run_is_skipped_whole_with_one_error) {
  static const char *const blocks[] = {
      "while at != end\n  print 666\nend\n",
      "document show\nif you print 666\nprint 666\nwhile you wait\nend\n",
      "python\nif True:\n  print (666)\nend\n",
      "py\nprint (666)\nend\n",
      "define print\n if 1\n  while 1\n   python\nif 1: pass\nend\n  end\n  print 666\n end\n commands 1\n  "
      "print 666\n end\n print 666\nend\n",
      "define hook-stop\n  print 666\nend\n",
      "python print(666)\n",
      "commands 7\n  print 666\n  quit\nend\n",
      "commands $bpnum\n  print 666\nend\n",
      "if 1\n  nonsense\n  print 666\nend\n",
      "if *(int *)0\n  print 666\nelse\n  print 666\nend\n",
      "loop_break\n",
      "else\n",
  };
  for (size_t at = 0; at < COUNT_OF(blocks); at++) {
    const Ran ran = run_script(format("print 1000+1\n%sprint 2000+2\n", blocks[at]));
    assert_int_equal(ran.status, 1);
    assert_lacks(ran.out, "666");
    assert_contains(ran.out, "1001");
    assert_contains(ran.out, "2002");
    assert_contains(ran.out, "4004");
    assert_string_equal(strchr(ran.err, '\n'), "\n");
  }
}

TEST(a_block_with_no_end_ends_with_its_file_and_is_not_run) {
  const Ran ran = run_script("if 1\nprint 666\n");
  assert_contains(ran.err, "\"if 1\" has no \"end\"");
  assert_lacks(ran.out, "666");
  assert_contains(ran.out, "4004");
  assert_int_equal(BATCH(DUMP, "if 1", "print 666").status, 1);
}

TEST(branches_and_loops_nest) {
  assert_prints("if 0\n echo a\nelse\n echo b\nend\nIF(1)\r\n echo c\r\nEnd\r\n", "bc");
  assert_prints(
      "set $i = 0\nwhile 1\n set $i++\n if $i == 2\n  loop_continue\n end\n # a comment\n"
      " if $i > 4\n  loop_break\n else\n  set $j = 0\n  while $j < $i\n   output $j++\n  end\n end\n echo "
      ",\nend\n",
      "0,012,0123,");
}

TEST(a_users_command_takes_arguments_and_can_call_itself) {
  assert_prints(
      "define count\n if $arg0 > 0\n  count ($arg0 - 1)\n  output $arg0\n end\nend\n"
      "define sum\n if $argc == 2\n  printf \" %d\", $arg0 + $arg1\n else\n  echo \\ one\n end\nend\n"
      "document sum\nAdds, if you ask.\nend\ncount 3\nsum 2 (3 * 4)\nsum 1\n",
      "123 14 one");
  BATCH(DUMP, "define show_it; print 1; end", "document show_it; Shows it.; end", "help show_it",
        "complete show_");
  assert_field(2, "commands.0.summary", "Shows it.\n");
  assert_field(3, "completions", "[\"show_it\"]");
}

TEST(nesting_is_bounded) {
  const char *itself = scratch_file("itself", format("source %s\n", scratch_path("itself")));
  BATCH(DUMP, "define again; again; end", "again", format("source %s", itself),
        "define grow; grow $arg0$arg0; end", "grow x", "print 5");
  assert_contains(field_text(1, "error"), "nested more than 256 deep");
  assert_contains(field_text(2, "error"), "nested more than 256 deep");
  assert_contains(field_text(4, "error"), "is longer than");
  assert_field(5, "value", "5");
}

TEST(a_block_is_one_command_with_the_results_of_its_lines) {
  BATCH(DUMP, "if 1", "print 6", "print 7", "end", "define a1\nprint 8\nend", "a1",
        "if 1; print 9; print nothing; print 666; end", "eval \"print %d + 1\", $", "if 1; quit; end",
        "print 666");
  assert_field(0, "commands.1.value", "7");
  assert_field(2, "commands.0.value", "8");
  assert_field(3, "error", "print nothing: There is no variable named nothing here.");
  assert_int_equal(json_array_size(field(3, "commands")), 2);
  assert_field(4, "commands.0.value", "10");
  assert_lacks(RUN(gputui(), "--batch", "-ex", "if 1; quit; print 666; end", "-ex", "print 666", DUMP).out,
               "666");
}

TEST(a_script_can_come_from_standard_input) {
  const Ran ran = run("set $t = 0\nwhile $t < 3\ncuda thread $t\noutput threadIdx.x\nset $t += 2\nend\n",
                      (const char *const[]){gputui(), "--batch", "-x", "-", DUMP, NULL});
  assert_int_equal(ran.status, 0);
  assert_contains(ran.out, "\n0Focus: block 0 thread 2 ");
}

TEST(an_endless_loop_is_ended_by_the_limit_or_by_a_signal) {
  const Ran ran =
      RUN(gputui(), "--batch", "--timeout=0.1", "-ex", "while 1; end", "-ex", "print 4000+4", DUMP);
  assert_int_equal(ran.status, 1);
  assert_contains(ran.err, "ended by --timeout");
  assert_contains(ran.out, "4004");

  const char *log = scratch_file("started", "");
  const pid_t batch = JOB(gputui(), "--batch", "-ex", format("set logging on %s", log), "-ex",
                          "if 1; echo started; while 1; end; end", DUMP);
  AWAIT(*file_text(log));
  kill(batch, SIGINT);
  assert_contains(job_finish(batch).out, "The script was interrupted.");
}

TEST(a_loop_on_every_rank_or_with_endless_json_ends_too) {
  const Ran ran = RUN(gputui(), "--batch", "--timeout=0.1", "-ex", "rank apply all while 1; end", "-ex",
                      "print 4000+4", DUMP, CORE("rich_values"));
  assert_contains(ran.out, "4004");
  const char *script =
                 scratch_file("wide", "while 1\n  printf \"%4096d%4096d%4096d%4096d\", 1, 2, 3, 4\nend\n"),
             *json = scratch_path("json");
  assert_int_equal(RUN(gputui(), "--batch", "--json", "--output", json, "-x", script, DUMP).status, 1);
  assert_contains(RUN("head", "-c", "300", json).out, "one line of JSON holds at most");
}

TEST(a_sourced_file_can_have_been_saved_on_windows) {
  const char *saved = scratch_file(
      "saved.gdb",
      "\xef\xbb\xbf"
      "define twice\r\n output 2*$arg0\r\nend\r\nset $i = 1\r\nwhile $i < 3\r\n twice $i++\r\nend\r\n");
  assert_prints(format("source %s\n", saved), "24");
  assert_string_equal(RUN(gputui(), "--batch", "-x", saved, DUMP).out, "24");
}

static const char *counting_program(void) {
  const char *source = scratch_file("loop.c", "void again(void) {}\nint main(void) { for (;;) again(); }\n");
  assert_int_equal(RUN("cc", "-g", "-o", scratch_path("loop"), source).status, 0);
  return scratch_path("loop");
}

TEST(a_loop_can_move_the_program_and_a_breakpoint_can_run_a_block) {
  const char *program = counting_program();
  BATCH(program, "break -host again", "run", "set $n = 0", "while $n++ < 3; continue; end",
        "info breakpoints", "set $hits = 0", "commands", "silent", "if ++$hits < 5", "continue", "end", "end",
        "continue", "print $hits");
  assert_field(3, "commands.2.reason", "breakpoint");
  assert_field(4, "breakpoints.0.hits", "4");
  assert_field(11, "value", "5");

  static const char *const endless[][2] = {{"commands 1 end", "while 1; continue; end"},
                                           {"commands 1 while 1; end", "continue"},
                                           {"commands 1 if 1; continue; end", "continue"},
                                           {"delete", "if 1; continue; print 666; end"}};
  for (size_t at = 0; at < COUNT_OF(endless); at++) {
    const Ran ran = RUN(gputui(), "--batch", "-b", "-host again", "-ex", "run", "-ex", endless[at][0], "-ex",
                        endless[at][1], "-ex", "print 4000+4", "--timeout=0.5", program);
    assert_contains(ran.out, "4004");
    assert_lacks(ran.out, "666 =");
  }
}

TEST(dprintf_prints_for_every_thread_and_hides_no_stop) {
  serve("tiled_matmul", "", "");
  const Ran ran = BATCH(
      TARGET, "dprintf tiled_matmul.cu:21,\"%d if %d;\", row, col if row == 17 && col % 31 < 2",
      "break tiled_matmul.cu:21", "run", "info breakpoints", "delete 2", "continue", "print $_exitcode");
  assert_contains(ran.err, "17 if 0;17 if 1;17 if 31;17 if 32;17 if 62;17 if 63;");
  assert_lacks(ran.err, "16 if");
  assert_field(2, "breakpoint", "2");
  assert_field(3, "breakpoints.0.hits", "4");
  assert_field(3, "breakpoints.0.skipped", "124");
  assert_field(5, "reason", "exit");
  assert_field(6, "value", "0");
}

TEST(dprintf_is_checked_and_saved_whole) {
  const char *saved = scratch_path("saved.gdb");
  BATCH("true", "dprintf a.cu:8,\"%d\"", "dprintf a.cu:8,\"%d\",n++",
        "dprintf a.cu:8,\"%d\",n if n ==", "dprintf a.cu:8,\"%d\\n\",n if n",
        format("save breakpoints %s", saved), "commands 1 bt");
  assert_contains(field_text(0, "error"), "more conversions");
  assert_contains(field_text(1, "error"), "cannot assign");
  assert_field(2, "column", "30");
  assert_field(3, "id", "1");
  assert_string_equal(file_text(saved), "dprintf \"a.cu\":8,\"%d\\n\",n if n\n");
  assert_contains(field_text(5, "error"), "never stops");
}

TEST(a_block_among_a_breakpoints_commands_is_one_of_them) {
  const char *saved = scratch_path("saved.gdb"),
             *list = "[\"print 1\",\"if 0\\nprint 666\\nend\",\"print 2\"]";
  BATCH(DUMP, "break partial_warp.cu:8 if threadIdx.x", "commands", "print 1", "if 0", "print 666", "end",
        "commands 1", "print 666", "end", "print 2", "end", "disable", format("save breakpoints %s", saved),
        "delete", format("source %s", saved), "info breakpoints");
  assert_contains(field_text(4, "error"), "cannot hold another");
  assert_field(11, "breakpoints.0.commands", list);
  assert_field(11, "breakpoints.0.condition", "threadIdx.x");
  assert_field(11, "breakpoints.0.enabled", "false");
}

TEST(a_block_can_be_typed_or_pasted_and_interrupted) {
  START(120, 40, DUMP);
  see("partial_warp.cu:8");
  type(":define twice\r");
  see("in a block");
  type("print 2*$arg0\rend\r");
  see("\"twice\" is a command now");
  type(":twice 2002\r");
  see("4004");
  type(":if 1\rquit\r" CANCEL);
  see("nothing in it was run");
  type(":" PASTE("if 0\r  quit\relse\r  twice 3003\rend\r") "\r");
  see("6006");
  type(":while 1; end\r");
  see("running a script");
  type("\003");
  see("The script was interrupted.");
  terminal_quit();
}

RUN_TESTS(T(a_block_that_cannot_run_is_skipped_whole_with_one_error),
          T(a_block_with_no_end_ends_with_its_file_and_is_not_run), T(branches_and_loops_nest),
          T(a_users_command_takes_arguments_and_can_call_itself), T(nesting_is_bounded),
          T(a_block_is_one_command_with_the_results_of_its_lines), T(a_script_can_come_from_standard_input),
          T(an_endless_loop_is_ended_by_the_limit_or_by_a_signal),
          T(a_loop_on_every_rank_or_with_endless_json_ends_too),
          T(a_sourced_file_can_have_been_saved_on_windows),
          T(a_loop_can_move_the_program_and_a_breakpoint_can_run_a_block),
          T(dprintf_prints_for_every_thread_and_hides_no_stop), T(dprintf_is_checked_and_saved_whole),
          T(a_block_among_a_breakpoints_commands_is_one_of_them),
          T(a_block_can_be_typed_or_pasted_and_interrupted))
