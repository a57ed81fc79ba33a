// The body of one of gdb's blocks is never just run.
#include "tests/support/terminal.h"

static Ran run_script(const char *script) {
  return RUN(gputui(), "--batch", "-x", scratch_file("script", script), "-ex", "print 4000+4",
             CORE("partial_warp"));
}

TEST(a_block_is_skipped_whole_with_one_error) {
  static const char *const blocks[] = {
      "define show\n  print 666\n  quit\nend\n",
      "if 0\n  print 666\nelse\n  print 666\nend\n",
      "IF(0)\r\n  print 666\r\nEnd\r\n",
      "while at != end\n  print 666\nend\n",
      "document show\nif you print 666\nprint 666\nwhile you wait\nend\n",
      "python\nif True:\n  print (666)\nend\n",
      "py\nprint (666)\nend\n",
      "define a\n if 1\n  while 1\n   python\nif 1: pass\nend\n  end\n  print 666\n end\n commands 1\n  "
      "print 666\n end\n print 666\nend\n",
      "python print(666)\n",
      "commands 7\n  print 666\n  quit\nend\n",
      "commands $bpnum\n  print 666\nend\n",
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

TEST(a_block_with_no_end_ends_with_its_file) {
  const Ran ran = run_script("define show\nprint 666\n");
  assert_contains(ran.err, "gputui has no \"define\"; the whole block is skipped");
  assert_lacks(ran.out, "666");
  assert_contains(ran.out, "4004");
}

TEST(a_block_can_span_several_ex_flags_or_lie_in_one) {
  BATCH(CORE("partial_warp"), "if 0", "print 666", "end", "define a\nprint 666\nend", "print 5");
  assert_contains(field_text(0, "error"), "no \"if\"");
  assert_contains(field_text(1, "error"), "no \"define\"");
  assert_field(2, "value", "5");
}

TEST(a_block_among_a_breakpoints_commands_is_left_out_of_them) {
  BATCH(CORE("partial_warp"), "break partial_warp.cu:8", "commands", "print 1", "if 0", "print 666", "end",
        "commands 1", "print 666", "end", "print 2", "end", "info breakpoints");
  assert_contains(field_text(3, "error"), "no \"if\"");
  assert_contains(field_text(4, "error"), "cannot hold another");
  assert_field(7, "breakpoints.0.commands", "[\"print 1\",\"print 2\"]");
}

TEST(a_block_that_is_typed_is_skipped_too) {
  START(120, 40, CORE("partial_warp"));
  see("partial_warp.cu:8");
  type(":define leave\r");
  see("gputui has no \"define\"");
  type(":quit\r");
  see("skipped, as part of a block");
  type(":end\r");
  see("nothing in it was run");
  type(":print 4000+4\r");
  see("4004");
  terminal_quit();
}

RUN_TESTS(T(a_block_is_skipped_whole_with_one_error), T(a_block_with_no_end_ends_with_its_file),
          T(a_block_can_span_several_ex_flags_or_lie_in_one),
          T(a_block_among_a_breakpoints_commands_is_left_out_of_them),
          T(a_block_that_is_typed_is_skipped_too))
