// Host variables, from each compiler and level, against what the source says and what gdb reads.
#include "tests/host/builds.h"
#include "tests/support/terminal.h"

#define SOURCE "values.cc"

typedef struct {
  const char *source, *mark, *then;  // where to stop, and a command to run there
  const Expected *values;
} Scene;

static const Scene scenes[] = {
    {SOURCE, "LEAF", "continue",
     VALUES({"first", "10"}, {"second", "0.25"}, {"point.y", "2.5"}, {"other.x", "3"}, {"sum", "16"},
            {"calls", "2"}, {"scale", "100"}, {"geometry::scale", "3"}, {"table[1][0]", "4.5"},
            {"mine", "77"}, {"*greeting", "104 'h'"})},
    {SOURCE, "LEAF", "up",
     VALUES({"count", "5"}, {"round", "1"}, {"scale", "10"}, {"::scale", "100"}, {"flags.low", "5"},
            {"flags.middle", "-100"}, {"flags.high", "549755813888"}, {"(int)shade", "-2"}, {"side", "RIGHT"},
            {"shorts", "{-1, 2, -3}"}, {"big", "18000000000000000000"}, {"ratio", "0.25"}, {"is_set", "true"},
            {"pointer->y", "2.5"}, {"*pointer", "{x = 3, y = 2.5}"}, {"sizeof(Flags)", "8"},
            {"diamond.middle", "2"}, {"shade == Shade::Dark", "true"}, {"((Point *)pointer)->x", "3"})},
    {SOURCE, "LAMBDA", "frame", VALUES({"index", "1"}, {"picked", "20"}, {"offset", "40"})},
    {SOURCE, "ROWS", "frame", VALUES({"count", "4"}, {"cells", "{0, 1, 4, 9}"})},
    {SOURCE, "METHOD", "frame",
     VALUES({"side", "2"}, {"result", "12"}, {"corners", "4"}, {"this->weight", "1.5"}, {"scale", "3"},
            {"geometry::Shape::made", "11"})},
    {"library.c", "LIBRARY", "frame",
     VALUES({"limit", "3"}, {"sum", "45"}, {"handle->uses", "9"}, {"library_counter", "42"})},
};

typedef VEC(const char *) Commands;

// All the scenes in one run. For gdb, each value comes on a line of its own that starts with `=`.
static Commands script(bool is_for_gdb) {
  Commands commands = {0};
  for (const Scene *scene = scenes; scene < scenes + COUNT_OF(scenes); scene++) {
    if (scene == scenes || !same_text(scene->mark, scene[-1].mark)) {
      VEC_PUSH(commands, "delete");
      VEC_PUSH(commands, break_at(scene->source, scene->mark));
      VEC_PUSH(commands, scene == scenes ? "run" : "continue");
    }
    VEC_PUSH(commands, scene->then);
    for (const Expected *each = scene->values; each->expression; each++) {
      if (is_for_gdb) VEC_PUSH(commands, "echo \\n=");
      VEC_PUSH(commands, format("%s %s", is_for_gdb ? "output" : "print", each->expression));
    }
  }
  VEC_PUSH(commands, NULL);
  return commands;
}

static const char *next_answer(const char **cursor) {
  const char *start = strstr(*cursor, "\n=");
  assert_non_null(start);
  *cursor = start + strlen("\n=");
  return *cursor;
}

// A value may be missing only from optimised code, and only if gdb does not have it either. In a caller,
// gdb also believes the registers that the callee was free to change.
static void check_scenes(const char *program, bool may_lack_values) {
  AUTO_FREE const Commands ours = script(false), theirs = script(true);
  const char *oracle = may_lack_values && has_program("gdb") ? gdb_output(program, theirs.items) : NULL;
  batch_with(program, ours.items);
  size_t command = 0, known = 0, total = 0;
  for (const Scene *scene = scenes; scene < scenes + COUNT_OF(scenes); scene++) {
    for (const Expected *each = scene->values; each->expression; each++, command++, total++) {
      while (!starts_with(ours.items[command], "print")) command++;
      const bool gdb_has_it =
          oracle && starts_with(next_answer(&oracle), each->value) && !same_text(scene->then, "up");
      const json_t *value = field(command, "value");
      const bool is_known = json_is_string(value);
      known += is_known;
      if (is_known ? same_text(json_string_value(value), each->value)
                   : may_lack_values && !gdb_has_it &&
                         (!value || same_text(field_text(command, "reason"), "optimised out")))
        continue;
      FAIL_TEST("%s, at %s: %s is not %s: %s", program, scene->mark, each->expression, each->value,
                field_text(command, ""));
    }
  }
  assert_true(4 * known > 3 * total);
}

static void check_containers(const char *program) {
  assert_values(program, SETUP(break_at(SOURCE, "LAMBDA"), "run", "up"),
                VALUES({"numbers", "{10, 20, 30}"}, {"numbers[2]", "30"}, {"numbers[3]", "<out of bounds>"},
                       {"numbers[-1]", "<out of bounds>"}, {"numbers.size()", "3"}, {"numbers.back()", "30"},
                       {"*numbers.data()@2", "{10, 20}"}, {"alias[1]", "20"}, {"none", "{}"},
                       {"none.empty()", "true"}, {"bits", "{true, false, true}"}, {"grid", "{{1.5}, {2, 3}}"},
                       {"grid[1][0]", "2"}, {"small", "\"kernel\""}, {"small[1]", "101 'e'"},
                       {"small == \"kernel\"", "true"}, {"small != words[0]", "true"},
                       {"large.size()", "300"}, {"words", "{\"a\", \"b\\n\"}"}, {"points[1].y", "1.5"},
                       {"points", "{{x = 1, y = 0.5}, {x = 2, y = 1.5}}"}, {"*only", "{x = 8, y = 9.5}"},
                       {"only->x", "8"}, {"many[2]", "6"}, {"nothing", "0x0"}, {"!nothing && only", "true"},
                       {"ring->next->next->value", "6"}, {"ring == ring->next", "true"}, {"expired", "0x0"}));
}

static void check_build(Build build) {
  if (!has_program(build.cxx)) SKIP("it needs that compiler");
  check_scenes(built(SOURCE, build), is_optimised(build));
  check_containers(built(SOURCE, build));
}

TEST(gcc_unoptimised) { check_build(builds[0]); }
TEST(gcc_optimised) { check_build(builds[1]); }
TEST(clang_unoptimised) { check_build(builds[2]); }
TEST(clang_optimised) { check_build(builds[3]); }

TEST(frames_list_their_variables_and_backtraces_their_arguments) {
  const char *program = built(SOURCE, plain_gcc);
  BATCH(program, break_at(SOURCE, "LEAF"), "run", "info args", "info locals", "bt full 2", "up",
        "print diamond", "print nothing_of_the_kind", "ptype Point", "x/3dh shorts", "print $rip == $pc",
        "info registers rsp", "print diamond.top");
  assert_field(2, "variables.2.value", "{x = 3, y = 2.5}");
  assert_field(2, "variables.3.type", "const Point &");
  assert_field(3, "variables.1.name", "sum");
  assert_contains(field_text(4, "frames.1.variables"), "\"name\":\"word\"");
  assert_contains(field_text(6, "value"), "<Top> = <");
  assert_contains(field_text(7, "error"), "no variable named nothing_of_the_kind");
  assert_field(8, "members.1.offset", "8");
  assert_field(9, "values", "[\"-1\",\"2\",\"-3\"]");
  assert_field(10, "value", "true");
  assert_contains(field_text(11, "registers.rsp"), "0x7");
  assert_field(12, "ok", "false");

  const Ran ran =
      RUN(gputui(), "--batch", "-ex", break_at(SOURCE, "LAMBDA"), "-ex", "run", "-ex", "backtrace", "-ex",
          "up", "-ex", "print ring", "-ex", "print greeting", "-ex", "print large", program);
  assert_contains(ran.out, "index=1) at values.cc");
  assert_contains(ran.out, " -> {value = 6, next = 0x");
  assert_contains(ran.out, " \"hello\"\n");
  assert_contains(ran.out, "xxx\"...\n");
}

TEST(a_variable_can_be_changed) {
  BATCH(built(SOURCE, plain_gcc), break_at(SOURCE, "LAMBDA"), "run", "set var picked = 2",
        "set var numbers[0] = 7", "finish", "print numbers", "set var numbers[3] = 1", "print $1");
  assert_field(4, "returned", "42");
  assert_field(5, "value", "{7, 20, 30}");
  assert_contains(field_text(6, "error"), "out of bounds");
  assert_field(7, "value", "42");
}

TEST(a_condition_picks_its_hit_and_one_that_cannot_be_tested_stops) {
  for (size_t at = 0; at < 2; at++) {
    BATCH(built(SOURCE, builds[at]), "break leaf if first >= 20 && other.x == 3", "ignore 1 1", "run",
          "print first", "condition 1 missing > 0", "continue", "info breakpoints");
    assert_field(3, "value", "30");
    assert_field(5, "breakpoint", "1");
    assert_contains(field_text(5, "note"), "could not be tested. There is no variable named missing");
    assert_field(6, "breakpoints.0.skipped", "3");
  }
}

static const char *split(const char *file, const char *name) {
  const char *stripped = scratch_path(name), *debug = format("%s.debug", stripped);
  assert_built(RUN("objcopy", "--only-keep-debug", "--compress-debug-sections", file, debug));
  assert_built(RUN("objcopy", "--strip-all", format("--add-gnu-debuglink=%s", debug), file, stripped));
  return stripped;
}

TEST(a_separate_debug_file_counts_only_if_it_is_of_the_same_build) {
  const char *program = split(built(SOURCE, plain_gcc), "stripped");
  check_scenes(program, false);
  assert_int_equal(
      rename(format("%s.debug", split(built(SOURCE, builds[1]), "other")), format("%s.debug", program)), 0);
  BATCH(program, "break leaf", "break library_sum", "run", "up", "info locals");
  assert_field(2, "function", "library_sum");
  assert_field(4, "reason", "no debug info");
}

TEST(a_small_library_from_another_linker_is_placed_right) {
  if (!has_program("ld.gold")) SKIP("it needs ld.gold");
  const char *whole = scratch_path("whole.so"), *program = scratch_path("gold");
  assert_built(RUN("gcc", "-g", "-fuse-ld=gold", "-shared", "-fPIC", "tests/host/library.c", "-o", whole));
  assert_built(RUN("gcc", "-g", "-fuse-ld=gold", "-no-pie", "-fdebug-types-section", "tests/host/steps.c",
                   split(whole, "libgold.so"), "-o", program));
  BATCH(program, break_at("steps.c", "CALL"), "run", "step", "finish", "print *$", "print sizeof(Pair)");
  assert_field(2, "function", "library_open");
  assert_field(4, "value", "{uses = 9}");
  assert_field(5, "value", "16");
}

TEST(globals_keep_their_scopes_through_link_time_optimisation) {
  assert_values(built(SOURCE, (Build){"gcc", "g++", "-O0", "-flto"}),
                SETUP(break_at(SOURCE, "METHOD"), "run"),
                VALUES({"scale", "3"}, {"::scale", "100"}, {"geometry::scale", "3"}, {"result", "12"}));
}

TEST(split_units_are_read) {
  assert_values(built(SOURCE, (Build){"gcc", "g++", "-O0", "-gsplit-dwarf"}),
                SETUP(break_at(SOURCE, "LAMBDA"), "run", "up"),
                VALUES({"offset", "40"}, {"grid[1]", "{2, 3}"}, {"table[0]", "{1, 2, 3}"}));
}

TEST(the_panes_follow_a_host_thread) {
  START(120, 48, "-b", format(SOURCE ":%d", marked_line(SOURCE, "CONTAINERS")), built(SOURCE, plain_gcc));
  see_together("▸ numbers", "{10, 20, 30}");
  see_together("small", "\"kernel\"");
  click_at("▸ numbers", 3, 0);
  see_together("[2]", "30");
  type("/offset\r");
  see_together("offset", "40");
  see("Variables host, int");
  type("s");
  see_together("▶", "auto add");
  type(":next 2\r");
  see_together("picked", "20");
  type("u");
  see_together("▾ numbers", "std::vector<int");
  terminal_quit();
}

TEST(a_dprintf_prints_and_lets_a_step_go_on) {
  const Ran ran =
      RUN(gputui(), "--batch", "-ex", "dprintf leaf,\"%d;\",first if first", "-ex", "break main", "-ex",
          "run", "-ex", "until containers", "-ex", format("until %d", marked_line(SOURCE, "CONTAINERS")),
          "-ex", "printf \"[%s]\", small", built(SOURCE, plain_gcc));
  assert_contains(ran.out, "10;20;30;40;");
  assert_contains(ran.out, "Stopped: step, in containers");
  assert_contains(ran.out, "[kernel]");
}

RUN_TESTS(T(a_dprintf_prints_and_lets_a_step_go_on), T(gcc_unoptimised), T(gcc_optimised),
          T(clang_unoptimised), T(clang_optimised),
          T(frames_list_their_variables_and_backtraces_their_arguments), T(a_variable_can_be_changed),
          T(a_condition_picks_its_hit_and_one_that_cannot_be_tested_stops),
          T(a_separate_debug_file_counts_only_if_it_is_of_the_same_build),
          T(a_small_library_from_another_linker_is_placed_right),
          T(globals_keep_their_scopes_through_link_time_optimisation), T(split_units_are_read),
          T(the_panes_follow_a_host_thread))
