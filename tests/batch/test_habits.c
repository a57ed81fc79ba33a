// What the users of cuda-gdb type.
#include <unistd.h>

#include "tests/support/job.h"

#define MATMUL SOURCE_MAP "|" CORE("tiled_matmul")
#define RICH CORE("rich_values")

static const char *text_of(const char *dump, const char *const *lines) {
  AUTO_FREE Text script = {0};
  for (; *lines; lines++) text_printf(&script, "%s\n", *lines);
  const Ran ran = RUN(gputui(), "--batch", SOURCE_MAP, "-x", scratch_file("script", script.data), dump);
  assert_string_equal(ran.err, "");
  return ran.out;
}
#define TEXT_OF(dump, ...) text_of(dump, SETUP(__VA_ARGS__))

// It runs in a scratch folder, since some lines write files. One of them names the dump.
TEST(each_line_has_its_outcome) {
  AUTO_FREE char *fixture = xstrdup(file_text("tests/fixtures/habits.txt"));
  AUTO_FREE VEC(const char *) outcomes = {0};
  AUTO_FREE Text script = {0};
  char *cursor = fixture;
  for (char *line; (line = next_line(&cursor));) {
    if (*line == ' ') VEC_PUSH(outcomes, trim(line));
    if (*line != ' ' && *line != '#') text_printf(&script, "%s\n", line);
  }
  scratch_file("empty.gdb", "");
  assert_int_equal(RUN("cp", CORE("tiled_matmul"), scratch_path("tiled_matmul.core")).status, 0);
  AUTO_FREE char *program = realpath(gputui(), NULL), *sources = realpath("tests/programs", NULL);
  const Ran ran =
      RUN("env", "-C", scratch_path(""), program, "--batch", "--json",
          format("--source-map=/src/programs=%s", sources), "-x", scratch_file("habits", script.data));

  AUTO_FREE char *replies = xstrdup(ran.out);
  cursor = replies;
  assert_int_equal(outcomes.count, 170);
  size_t working = 0;
  VEC_EACH (outcome, outcomes) {
    working += starts_with(*outcome, "works ");
    const char *reply = next_line(&cursor);
    assert_non_null(reply);
    assert_contains(reply, starts_with(*outcome, "fails ") ? "\"ok\": false" : "\"ok\": true");
    assert_contains(reply, *outcome + strlen("works "));
  }
  assert_true(working >= 145);
}

TEST(the_history_and_convenience_variables_keep_copies) {
  assert_values(
      RICH,
      SETUP("cuda thread 5", "print head", "print bits.negative", "output 666", "set $grid = grid",
            "set $p = &grid[1][0]", "set $i = 0", "init-if-undefined $i = 9", "cuda thread 6"),
      VALUES({"$$", "{value = 1, next = 0x7f0c15fffbe8}"}, {"$2", "-5"}, {"$1.next->value", "2"},
             {"$grid[1][2]", "17"}, {"*$p", "16"}, {"limits[$i++]", "10"}, {"limits[$i++]", "20"},
             {"--$i", "1"}, {"$i += 0.5", "1.5"}, {"5--3", "8"}, {"$lane--1", "7"}, {"$unset", "<not set>"},
             {"$_isvoid($unset) + 2 * $_isvoid($i)", "1"}, {"survey::small", "120 'x'"},
             {"{int}&limits[2]", "30"}, {"\"a\\tb\"[1] == '\\11'", "true"}));
  BATCH(RICH, "print $7", "print $unset + 1", "set $R999 = 1", "set $R0 = 1", "print head",
        "set $1.value = 3", "set t = 3", "set $t = 17", "which threadIdx.x == $t", "set $t = 99",
        "which threadIdx.x == $t");
  assert_contains(field_text(0, "error"), "There is no $7");
  assert_contains(field_text(1, "error"), "There is no register $unset");
  assert_contains(field_text(2, "error"), "There is no register $R999");
  assert_field(3, "error", "A core dump cannot be changed.");
  assert_contains(field_text(5, "error"), "That is a copy");
  assert_field(6, "error", "A core dump cannot be changed.");
  assert_field(8, "count", "1");
  assert_field(10, "count", "0");
}

TEST(gdbs_other_expressions_and_frames_are_understood) {
  assert_values(
      RICH,
      SETUP("cuda thread 5", "set $v = {t, 7, bits.negative}", "frame function descend", "frame level 2"),
      VALUES({"$v", "{5, 7, -5}"}, {"{{1, 2}, {3, 4}}[1][0]", "3"}, {"{*(int *)8, 1}", "<not in this dump>"},
             {"/r kept", "105"}, {"&inspect == inspect", "true"}, {"'rich_values.cu'::tally", "5"}));
  BATCH(RICH, "print {1, 2.5}", "print 'other.cu'::tally", "frame function nothing",
        "target cudacore other.core", "break other.cu:inspect");
  for (size_t at = 0; at < 5; at++) assert_field(at, "ok", "false");
}

TEST(the_users_values_need_no_thread) {
  BATCH("true", "set $n = 6", "print $n * 7", "print threadIdx", "print *(int *)16",
        "printf \"%d\", *(int *)16 + 1", "ptype float4", "printf \"%s\", (char *)16");
  assert_field(1, "value", "42");
  for (size_t at = 2; at <= 4; at++) assert_contains(field_text(at, "error"), "not been started");
  assert_field(5, "members.3.offset", "12");
  assert_contains(field_text(6, "text"), "<");
}

TEST(types_are_shown_as_c) {
  assert_string_equal(
      TEXT_OF(RICH, "ptype &circle", "ptype Either", "ptype mode", "ptype/o struct Settings",
              "whatis grid[1]", "whatis (size_t)1", "whatis size_t", "ptype (const uint32_t *)0"),
      "type = @local struct Circle : Shape {\n    float radius;\n} *\n"
      "type = union Either {\n    unsigned int whole;\n    float real;\n}\n"
      "type = enum Mode {Mode::Slow = -1, Mode::Fast = 2}\n"
      "type = struct Settings {\n    float scale;  // at 0, 4 bytes\n    short offset;  // at 4, 2 bytes\n"
      "    char name[6];  // at 6, 6 bytes\n}  // 12 bytes\n"
      "type = int [3]\ntype = size_t\ntype = unsigned long\ntype = const unsigned int *\n");
}

TEST(functions_and_bit_fields_are_described_as_cuda_gdb_does) {
  BATCH(RICH, "ptype inspect", "whatis survey", "info line inspect", "info functions");
  assert_field(0, "type", "int (int, int &, int *, int *, int *)");
  assert_field(1, "type", "void (int *, int *, Settings, char)");
  assert_field(2, "line", "55");
  assert_field(2, "start", "0x7f0c0f7b1900");
  assert_field(2, "end", "0x7f0c0f7b1d30");
  assert_non_null(json_string_value(field(3, "functions.0.file")));
  assert_contains(TEXT_OF(RICH, "ptype/o bits"), "wide : 20;  // at 1, bit 1\n");
}

TEST(printf_is_that_of_c_and_never_invents_a_value) {
  assert_string_equal(TEXT_OF(RICH,
                              "printf \"%s|%5.3s|%-3d|%#x|%c|%5.2f|%lu|%hhd|%.1e|%%|%d\\n\", "
                              "survey::settings.name, \"a,bcd\", 42, 255, 65, 3, -1, 300, 1.5, (1, 2)",
                              "printf \"%d\", *(int *)8"),
                      "hello|  a,b|42 |0xff|A| 3.00|18446744073709551615|44|1.5e+00|%|2\n<not in this dump>");
  BATCH(RICH, "printf \"%n\", &t", "printf \"%d %d\", 1", "printf \"%d\", 1, 2",
        "printf \"%99999999999d\", 1", "printf \"%d\", head", "printf \"%d\", 1 +", "printf \"%");
  static const char *const errors[] = {"%n is not",      "more conversions", "more values", "at most",
                                       "needs a number", "column 17",        "in quotes"};
  for (size_t at = 0; at < COUNT_OF(errors); at++) assert_contains(field_text(at, "error"), errors[at]);
}

TEST(set_print_changes_text_and_not_json) {
  assert_string_equal(
      TEXT_OF(RICH, "print -pretty -- circle", "print -elements 2 -array-indexes -- limits", "set radix 16",
              "print pair", "set radix 10", "print -t"),
      "circle = {\n  <Shape> = {\n    id = 0\n  },\n  radius = 0\n}\nlimits = {[0] = 10, [1] = 20, ...}\n"
      "\"input-radix\" has no effect here: numbers are always typed as in C.\n"
      "pair = {first = 0x0, second = 0.5}\n-t = 0\n");
  assert_string_equal(TEXT_OF(CORE("tiled_matmul"), "set print repeats 10", "output *b@64"),
                      "{2, 0 <repeats 63 times>}");
  BATCH(RICH, "set print elements 1", "print limits", "set print object on", "set print nonsense on",
        "set print pretty maybe");
  assert_field(1, "value", "{10, 20, 30}");
  assert_contains(field_text(2, "note"), "no effect");
  assert_field(3, "ok", "false");
  assert_field(4, "ok", "false");
}

TEST(x_and_list_go_on_from_the_last) {
  BATCH(MATMUL, "x/2 a", "x", "x/1xw", "x/-2fw a+9", "x", "print $__", "list", "list", "list -", "list 3,+1",
        "list ,12", "list 36,99", "list", "list .", "list 9,3");
  assert_field(1, "values", "[\"2\",\"3\"]");
  assert_field(2, "values", "[\"0x40800000\"]");
  assert_field(3, "values", "[\"7\",\"8\"]");
  assert_field(4, "values", "[\"5\",\"6\"]");
  assert_field(5, "value", "6");
  static const char *const first_lines[] = {"16", "26", "16", "3", "3", "36"};
  for (size_t at = 0; at < COUNT_OF(first_lines); at++) assert_field(6 + at, "lines.0.line", first_lines[at]);
  assert_contains(field_text(12, "error"), "only 37 lines");
  assert_field(13, "line", "21");
  assert_contains(field_text(14, "error"), "must come after");
}

TEST(x_gives_each_bit_its_column) {
  assert_contains(TEXT_OF(RICH, "x/2tb limits"), "00001010  00000000\n");
  BATCH(RICH, "x/2tb limits");
  assert_field(0, "values", "[\"1010\",\"0\"]");
}

TEST(symbols_are_found_both_ways) {
  BATCH(RICH, "info symbol &limits[1]", "info symbol to_local + 2", "info symbol 8", "info cuda managed",
        "info functions ^desc", "bt full -1", "info variables \\(");
  assert_field(0, "name", "limits");
  assert_field(0, "offset", "4");
  assert_field(1, "name", "grid");
  assert_field(2, "name", "null");
  assert_field(3, "variables.0.name", "tally");
  assert_int_equal(json_array_size(field(3, "variables")), 1);
  assert_field(4, "functions.0.function", "descend");
  assert_field(5, "frames.0.function", "survey");
  assert_contains(field_text(6, "error"), "not a regular expression");
}

// The counts are cuda-gdb's.
TEST(filters_choose_threads) {
  BATCH(MATMUL, "info cuda threads thread 1,0", "info cuda warps block 3,3", "info cuda lanes warp 1 lane 2",
        "info cuda blocks sm current", "info cuda warps sm all warp 0", "break 21",
        "info cuda threads breakpoint 1", "info cuda threads breakpoint 2", "info cuda blocks bloc 1",
        "info cuda threads block 1 thread 2", "info cuda warps warp 1", "info cuda lanes sm 4");
  assert_int_equal(json_array_size(field(0, "threads")), 16);
  assert_int_equal(json_array_size(field(1, "warps")), 8);
  assert_int_equal(json_array_size(field(2, "lanes")), 16);
  assert_int_equal(json_array_size(field(3, "blocks")), 1);
  assert_int_equal(json_array_size(field(4, "warps")), 16);
  assert_field(6, "threads.0.count", "4096");
  assert_field(7, "error", "There is no breakpoint 2.");
  assert_contains(field_text(8, "error"), "is not a coordinate");
  assert_int_equal(json_array_size(field(9, "threads")), 64);
  assert_int_equal(json_array_size(field(10, "warps")), 16);
  assert_int_equal(json_array_size(field(11, "lanes")), 256);
}

TEST(sources_can_be_found_by_command) {
  BATCH(CORE("tiled_matmul"), "unset substitute-path", "list",
        "set substitute-path /src/programs tests/programs", "list", "unset substitute-path /src/programs",
        "list .", "directory /nowhere:tests/programs", "list .");
  assert_field(1, "ok", "false");
  assert_field(3, "line", "21");
  assert_field(5, "ok", "false");
  assert_field(7, "line", "21");
}

TEST(ranges_and_variables_stand_for_numbers) {
  BATCH(MATMUL, "break 10", "break 11", "break tiled_matmul.cu:matmul", "break *$pc if row", "delete 2",
        "disable 1-3", "delete $bpnum", "break -source tiled_matmul.cu -line 14", "clear 14",
        "break +1 if row ==");
  assert_field(2, "line", "10");
  assert_field(3, "line", "21");
  assert_field(5, "ids", "[1,3]");
  assert_field(6, "ids", "[4]");
  assert_field(8, "ids", "[5]");
  assert_field(9, "column", "19");
}

TEST(a_log_holds_text_and_no_file_replaces_a_dump) {
  const char *log = scratch_file("log.txt", "before\n"), *dump = scratch_path("copy.core"),
             *bytes = scratch_path("bytes");
  const Ran ran =
      RUN(gputui(), "--batch", "-ex", format("set logging file %s", log), "-ex", "set logging enabled on",
          "-ex", "echo \\033]0;x\\007\\n", "-ex", "print nothing", "-ex", "set logging redirect on", "-ex",
          "if 1; print 7; set logging off; print 8; end", RICH);
  assert_true(starts_with(file_text(log), "before\n"));
  assert_lacks(file_text(log), "\033");
  assert_contains(file_text(log), "named nothing here.\n7 = 7\n");
  assert_lacks(file_text(log), "8 = 8");
  assert_lacks(ran.out, "7 = 7");

  assert_int_equal(RUN("cp", RICH, dump).status, 0);
  BATCH(RICH, format("set logging on %s", dump), format("dump binary value %s t", dump),
        format("save breakpoints %s", dump), format("dump memory %s 8 16", bytes),
        format("dump value %s \"ab\"", scratch_path("text")));
  for (size_t at = 0; at < 3; at++) assert_contains(field_text(at, "error"), "is a core dump");
  assert_int_equal(RUN("cmp", RICH, dump).status, 0);
  assert_int_not_equal(access(bytes, F_OK), 0);
  assert_string_equal(RUN("od", "-An", "-tx1", scratch_path("text")).out, " 61 62 00\n");
}

TEST(what_gputui_lacks_names_the_nearest_command) {
  const char *mark = scratch_path("mark");
  BATCH(RICH, format("shell touch %s", mark), format("!touch %s", mark), format("| bt | touch %s", mark),
        "rwatch t", "set scheduler-locking on", "handle SIGINT stop", "source printers.py", "help tui",
        "enable once 1", "frame apply all print t", "thread apply 1 bt", "print $cuda_focus_block_x",
        "if $_thread; end", "thread apply all bt");
  static const char *const advice[] = {"no shell",     "no shell",           "no shell",  "\"watch\"",
                                       "\"set step\"", "\"break -host\"",    "--json",    "lists its keys",
                                       "\"tbreak\"",   "\"backtrace full\"", "\"lanes\"", "blockIdx",
                                       "\"thread\"",   "no host threads"};
  for (size_t at = 0; at < COUNT_OF(advice); at++) assert_contains(field_text(at, "error"), advice[at]);
  assert_int_not_equal(access(mark, F_OK), 0);
}

TEST(the_casts_of_cpp_work_on_the_gpu) {
  assert_values(RICH, SETUP("cuda thread 5"),
                VALUES({"static_cast<float>(t) / 2", "2.5"}, {"static_cast<int>(mode)", "2"},
                       {"reinterpret_cast<short *>(to_global)[0]", "1005"},
                       {"reinterpret_cast<unsigned *>(&common[1])[1]", "4"},
                       {"reinterpret_cast<float &>(either)", "1"}, {"static_cast<Shape *>(&circle)->id", "5"},
                       {"$_streq(survey::settings.name, \"hello\")", "true"}));
  BATCH(RICH, "print static_cast<int>t", "print static_cast<>(t)", "print static_cast<int>(");
  for (size_t at = 0; at < 3; at++) assert_contains(field_text(at, "error"), "Syntax error");
}

TEST(a_pattern_picks_names) {
  BATCH(RICH, "info args ^to_ # the pointers", "info locals -q -- ^gr", "info functions -q -n desc",
        "info locals zzz", "info locals -t int", "info args [");
  assert_int_equal(json_array_size(field(0, "variables")), 2);
  assert_int_equal(json_array_size(field(1, "variables")), 1);
  assert_field(1, "variables.0.name", "grid");
  assert_field(2, "functions.0.function", "descend");
  assert_field(3, "variables", "[]");
  assert_contains(field_text(4, "error"), "\"whatis\"");
  assert_contains(field_text(5, "error"), "not a regular expression");
}

TEST(what_would_have_no_effect_says_so) {
  BATCH(RICH, "print -max-depth 1 -- circle", "print $laneid", "print $eax", "print $xmm0",
        "break descend thread 1", "break -launch block", "set $fp = 3", "print $fp", "print $eaxes");
  assert_contains(field_text(0, "note"), "no effect");
  assert_contains(field_text(1, "error"), "$lane,");
  assert_contains(field_text(2, "error"), "(int)$rax");
  assert_contains(field_text(3, "error"), "\"info registers\"");
  assert_contains(field_text(4, "error"), "give it a condition");
  assert_field(5, "location", "-launch block");
  assert_field(7, "value", "3");
  assert_field(8, "reason", "not set");
}

RUN_TESTS(T(each_line_has_its_outcome), T(the_casts_of_cpp_work_on_the_gpu), T(a_pattern_picks_names),
          T(what_would_have_no_effect_says_so), T(the_history_and_convenience_variables_keep_copies),
          T(gdbs_other_expressions_and_frames_are_understood), T(the_users_values_need_no_thread),
          T(types_are_shown_as_c), T(functions_and_bit_fields_are_described_as_cuda_gdb_does),
          T(printf_is_that_of_c_and_never_invents_a_value), T(set_print_changes_text_and_not_json),
          T(x_and_list_go_on_from_the_last), T(x_gives_each_bit_its_column), T(symbols_are_found_both_ways),
          T(filters_choose_threads), T(sources_can_be_found_by_command),
          T(ranges_and_variables_stand_for_numbers), T(a_log_holds_text_and_no_file_replaces_a_dump),
          T(what_gputui_lacks_names_the_nearest_command))
