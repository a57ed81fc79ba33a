// Variables, expressions and memory, in the bundled dumps.
#include "tests/support/known_values.h"

#define THREAD_37 SETUP("cuda thread 37")

TEST(every_known_value_reads_right) {
  for (const KnownValues *known = known_values; known->program; known++)
    if (known->core) assert_known_values(known, false);
  assert_values(
      CORE("fault_shared"), SETUP("cuda thread 13"),
      VALUES({"bin", "100000"}, {"&bins[63]", "0x4fc"}, {"*(@shared int *)1280", "<out of bounds>"}));
}

TEST(an_unknown_value_says_which_kind_it_is) {
  assert_values(
      CORE("typed_values"), SETUP("cuda thread 5"),
      VALUES({"light", "<not live here>"}, {"light + 1", "<not live here>"}, {"1 / 0", "<division by zero>"},
             {"$errorpc", "<not live here>"}, {"$R200", "<not live here>"}));
  assert_values(CORE("typed_values.opt"), THREAD_37,
                VALUES({"light", "<no debug info>"}, {"ray.kind", "<no debug info>"},
                       {"frame_number", "<no debug info>"}));
  assert_values(CORE("fault_address.lite"), SETUP("cuda thread 13"),
                VALUES({"*out", "<not in this dump>"}, {"*(@shared int *)0", "<not in this dump>"}));
  assert_values(CORE("typed_values"), SETUP("up"), VALUES({"$R4", "<not live here>"}));
}

TEST(one_bad_part_does_not_hide_the_others) {
  assert_values(CORE("dynamic_shared"), SETUP("cuda thread 5"),
                VALUES({"scratch[62]@3", "{186, 189, <out of bounds>}"}));
  assert_values(CORE("typed_values"), SETUP("cuda thread 5"),
                VALUES({"light > 0 || threadIdx.x == 5", "true"}, {"light > 0 && false", "false"},
                       {"light > 0 && true", "<not live here>"}));
}

TEST(operators_follow_c) {
  assert_values(
      CORE("typed_values"), THREAD_37,
      VALUES({"1 + 2 * 3 - 4 / 2", "5"}, {"-7 / 2", "-3"}, {"-7 % 3", "-1"}, {"1u - 2", "4294967295"},
             {"-1 < 1u", "false"}, {"1 << 4 | 3 & ~1 ^ 8", "26"}, {"1L << 40", "1099511627776"},
             {"2147483647 + 1", "-2147483648"}, {"7 / 2.0", "3.5"}, {"0.1f + 0.2f", "0.3"},
             {"0x10 + 010 + 0b10", "26"}, {"'a' + 1", "98"}, {"weight > 9 ? dim : 0", "18.5"},
             {"!history[0] || wide & 1", "true"}, {"dim * 2", "37"}, {"ray.kind == Shadow", "true"},
             {"isnan(0.0 / 0)", "true"}, {"isinf(1e39f)", "true"}, {"isinf(weight)", "false"},
             {"abs(-weight)", "9.25"}, {"NAN == NAN", "false"}, {"(weight) - 1", "8.25"},
             {"(weight * 2)", "18.5"}, {"(history[1])", "38"}, {"(wide < 2) > (wide > 2)", "false"}));
}

TEST(casts_pointers_and_arrays) {
  assert_values(
      CORE("typed_values"), THREAD_37,
      VALUES({"(int)weight", "9"}, {"(unsigned char)-1", "255"}, {"(Kind)0", "Primary"},
             {"(half)0.1", "0.099975586"}, {"sizeof(Ray)", "20"}, {"sizeof ray.origin", "12"},
             {"sizeof(unsigned long long)", "8"}, {"sizeof(float[3][2])", "24"}, {"history[1]@2", "{38, 39}"},
             {"*(history + 3)", "40"}, {"&history[3] - history", "3"}, {"(&ray)->origin.y", "74"},
             {"*(@local float *)$R1", "37"}, {"((Ray *)&ray)->bounces", "1"},
             {"*(int2 *)history", "{x = 37, y = 38}"}, {"*(int (*)[2][2])history", "{{37, 38}, {39, 40}}"},
             {"*(@global int *)(long)&frame_number", "42"}, {"*(@constant float *)gains", "0.5"}));
}

TEST(coordinates_registers_and_formats) {
  assert_values(
      CORE("tiled_matmul"), SETUP("cuda block 1,2 thread 3,4"),
      VALUES({"threadIdx", "{x = 3, y = 4, z = 0}"}, {"blockIdx.y * blockDim.y + threadIdx.y", "36"},
             {"gridDim.x", "4"}, {"warpSize", "32"}, {"$lane", "3"}, {"$pc", "0x7ffddb7a2890"},
             {"/x $R1", "0xfffdc0"}, {"$P0 <= 1", "true"}, {"/z side", "0x00000040"}, {"/t side", "1000000"},
             {"/o side", "0100"}, {"/c side", "64 '@'"}, {"/x total", "0x45e23000"},
             {"/f 0x45e23000", "7238"}, {"/d 255u - 256", "-1"}, {"/u -1", "4294967295"}));
  BATCH(CORE("tiled_matmul"), "print a", "print a_tile", "print &a_tile[1]", "info registers R1 ur4 pc",
        "info registers", "print/x $UR4");
  assert_field(0, "type", "const float *");
  assert_field(0, "space", "global");
  assert_field(1, "type", "float [16][16]");
  assert_contains(field_text(1, "value"), "1562, 1563}}");
  assert_field(2, "type", "@shared float (*)[16]");
  assert_field(3, "registers.R1", "0x00fffdc0");
  assert_int_equal(strtoul(field_text(3, "registers.UR4"), NULL, 0),
                   strtoul(field_text(5, "value"), NULL, 0));
  assert_non_null(field(4, "registers.UP6"));
}

TEST(without_debug_information_the_raw_parameters_show) {
  BATCH(CORE("stuck_barrier.opt"), "info args", "print *param0", "info locals");
  assert_field(0, "variables.1.name", "param1");
  assert_field(0, "variables.1.value", "20000000000");
  assert_field(1, "value", "0");
  assert_field(2, "reason", "no debug info");
  assert_values(CORE("typed_values.opt"), THREAD_37,
                VALUES({"(int)frame_number", "42"}, {"*(float *)&gains@2", "{0.5, 1.5}"}));
}

TEST(a_mistake_is_named_and_a_syntax_error_has_its_column) {
  const Ran ran =
      BATCH(CORE("typed_values"), "print 1 + * ", "print (weight", "p 12abc", "print weight $ 2",
            "print nothing", "print ray.nothing", "print ray + 1", "print &weight", "set var weight = 1",
            "print/q 1", "print solve(1)", "set var weight", format("print %0500d", 0),
            format("print %s1", (char *)memset((char *)format("%5000s", ""), '(', 5000)));
  assert_int_equal(ran.status, 1);
  static const char *const expected[] = {"column 12: a value is missing",
                                         "column 14: ')' is missing",
                                         "column 5",
                                         "column 14: expected an operator",
                                         "no variable named nothing",
                                         "Ray has no member named nothing",
                                         "'+' cannot be used on Ray and int",
                                         "in a register",
                                         "cannot be changed",
                                         "not a format",
                                         "cannot be called",
                                         "what to change"};
  for (size_t at = 0; at < COUNT_OF(expected); at++) assert_contains(field_text(at, "error"), expected[at]);
  assert_field(0, "column", "12");
  assert_field(12, "value", "0");
  assert_contains(field_text(13, "error"), "nested more than");
  assert_contains(RUN(gputui(), "--batch", "-ex", "p 1 +* )", CORE("typed_values")).err,
                  "\n  p 1 +* )\n         ^");
}

TEST(random_expressions_never_crash) {
  static const char *const parts[] = {"ray",
                                      "history",
                                      "weight",
                                      "dim",
                                      "wide",
                                      "light",
                                      "gains",
                                      "1",
                                      "0",
                                      "-1",
                                      "2.5",
                                      "9223372036854775807",
                                      "(",
                                      ")",
                                      "[",
                                      "]",
                                      "*",
                                      "&",
                                      "+",
                                      "-",
                                      "/",
                                      "%",
                                      "<<",
                                      ">>",
                                      "<",
                                      "==",
                                      "&&",
                                      "?",
                                      ":",
                                      "@",
                                      ".origin",
                                      "(int)",
                                      "(Ray)",
                                      "(float *)",
                                      "(@shared char *)",
                                      "sizeof",
                                      "$R4",
                                      "$pc",
                                      "~",
                                      "!",
                                      "isnan(",
                                      "="};
  const char *commands[1501] = {0};
  for (size_t at = 0; at + 1 < COUNT_OF(commands); at++) {
    commands[at] = at % 10 ? "print" : "lanes";
    for (uint64_t left = 1 + random_below(6); left; left--)
      commands[at] = format("%s %s", commands[at], parts[random_below(left % 2 ? 12 : COUNT_OF(parts))]);
  }
  batch_with(CORE("typed_values"), commands);
  assert_non_null(field(COUNT_OF(commands) - 2, "ok"));
}

TEST(lanes_gives_all_32_and_a_summary) {
  BATCH(CORE("partial_warp"), "lanes before", "lanes &cells[slot]", "lanes blockDim.x + 3");
  assert_int_equal(json_array_size(field(0, "values")), 32);
  assert_field(0, "values.3", "40");
  assert_field(0, "values.4", "null");
  assert_field(0, "summary", "10 + 10*lane");
  assert_field(1, "summary", "base + 4*lane");
  assert_field(2, "summary", "all 7");
  BATCH(CORE("fault_shared"), "lanes bin", "lanes/u (int)$lane - 40", "lanes/x (int)$lane - 40",
        "lanes/x (long)$lane - 40");
  assert_field(0, "summary", "lane, except lane 13");
  assert_field(1, "summary", "4294967256 + lane");
  assert_field(2, "summary", "0xffffffd8 + lane");
  assert_field(3, "summary", "0xffffffffffffffd8 + lane");
  BATCH(CORE("rich_values"), "cuda thread 0", "lanes odd", "frame 3", "lanes kept");
  assert_field(1, "summary", "2*lane, except lane 17 (nan)");
  assert_field(3, "summary", "200 + lane");
}

TEST(lanes_summarises_the_floats_that_bits_stand_for) {
  BATCH(CORE("fault_shared"), "lanes/f (int)$lane + 0x3f800000", "lanes/f (short)($lane + 0x3c00)",
        "lanes/f (char)($lane + 60)");
  assert_field(0, "summary", "1 + 1.19209e-07*lane");
  assert_field(1, "summary", "1 + 0.000976562*lane");
  assert_field(2, "summary", "60 + lane");
}

TEST(warps_gives_a_whole_block_as_lanes_gives_each_warp) {
  BATCH(CORE("tiled_matmul"), "cuda block 1,2 thread 3,4", "warps total", "warps missing", "warps total = 1",
        "cuda");
  assert_field(1, "block", "[1,2,0]");
  assert_int_equal(json_array_size(field(1, "warps")), 8);
  for (int at = 0; at < 256; at++)
    assert_field(1, format("warps.%d.values.%d", at / 32, at % 32),
                 format("%d", 2 * (100 * (32 + at / 16) + 16 + at % 16)));
  assert_field(1, "warps.7.thread", "[0,14,0]");
  assert_contains(field_text(2, "error"), "missing");
  assert_null(field(2, "warps"));
  assert_contains(field_text(3, "error"), "only reads");
  assert_field(4, "thread", "[3,4,0]");
  const char *text = RUN(gputui(), "--batch", "-ex", "warps total", CORE("tiled_matmul")).out;
  assert_contains(text, "* from thread 0,0   0 to 230      ▁");
  assert_contains(text, "  from thread 0,14  2800 to 3030  ▁");
  BATCH(CORE("partial_warp"), "warps/x before");
  assert_field(0, "warps.0.values.3", "0x28");
  assert_field(0, "warps.0.values.4", "null");
  // One thread is left in the loop, and the other warps have no such variable.
  BATCH("tests/fixtures/bugs/bug_chase.core.zst", "warps node");
  assert_field(0, "warps.0.summary", "not in scope");
  assert_field(0, "warps.0.values.0", "null");
  assert_field(0, "warps.1.summary", "all 0xdead00; not in scope in 31 lanes");
}

TEST(locals_arguments_and_displays) {
  BATCH(CORE("typed_values"), "cuda thread 37", "info locals", "info args", "display/x history[0]",
        "display pixel", "up", "display", "undisplay 1", "info display");
  assert_int_equal(json_array_size(field(1, "variables")), 4);
  assert_field(2, "variables.1.value", "9.25");
  assert_field(3, "value", "0x25");
  assert_field(4, "reason", "not in scope");
  assert_field(6, "displays.1.value", "37");
  assert_field(8, "displays", "[{\"id\":2,\"expression\":\"pixel\"}]");
}

TEST(memory_is_read_in_every_space) {
  BATCH(CORE("rich_values"), "cuda thread 2", "x/3dw common", "x/2xb to_global", "x/2 grid[1]", "x/3 limits",
        "frame 6", "x/s settings.name", "memory common as short by 4", "x/1q 0", "x 2.5");
  assert_field(1, "values", "[\"0\",\"2\",\"4\"]");
  assert_field(1, "space", "shared");
  assert_field(2, "values", "[\"0xea\",\"0x03\"]");
  assert_field(3, "values", "[\"12\",\"13\"]");
  assert_field(3, "space", "local");
  assert_field(4, "space", "constant");
  assert_field(6, "values.0", "\"hello\"");
  assert_field(7, "values.2", "2");
  assert_field(7, "columns", "4");
  assert_field(8, "ok", "false");
  assert_field(9, "ok", "false");
}

RUN_TESTS(T(every_known_value_reads_right), T(an_unknown_value_says_which_kind_it_is),
          T(one_bad_part_does_not_hide_the_others), T(operators_follow_c), T(casts_pointers_and_arrays),
          T(coordinates_registers_and_formats), T(without_debug_information_the_raw_parameters_show),
          T(a_mistake_is_named_and_a_syntax_error_has_its_column), T(random_expressions_never_crash),
          T(lanes_gives_all_32_and_a_summary), T(lanes_summarises_the_floats_that_bits_stand_for),
          T(warps_gives_a_whole_block_as_lanes_gives_each_warp), T(locals_arguments_and_displays),
          T(memory_is_read_in_every_space))
