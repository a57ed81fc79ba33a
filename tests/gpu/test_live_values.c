// Reading and changing values on a real GPU.
#include "tests/gpu/gpu.h"
#include "tests/support/known_values.h"

TEST(every_known_value_reads_right) {
  NEED_GPU();
  for (const KnownValues *known = known_values; known->program; known++) assert_known_values(known, true);
}

TEST(the_culprit_of_a_fault_has_its_value) {
  NEED_GPU();
  assert_values(LIVE("faults|shared"), SETUP("run", "cuda block 1 thread 13"),
                VALUES({"bin", "100000"}, {"sizeof(bins)", "256"}, {"$errorpc < $pc", "true"}));
}

TEST(set_var_changes_what_the_program_prints) {
  NEED_GPU();
  Ran ran = BATCH(LIVE("partial_warp"), "tbreak partial_warp.cu:7", "run", "set var cells[1] += 500", "next",
                  "cuda thread 3", "set var before = -8", "lanes before", "warps before", "continue");
  assert_field(6, "values.3", "-8");
  assert_field(7, "warps.0.values.3", "-8");
  assert_string_equal(ran.err, "11 521 31 -7\n");
  ran = BATCH(LIVE("dynamic_shared"), "tbreak dynamic_shared.cu:14 if threadIdx.x == 0", "run",
              "set var scratch[63] = 1234", "continue");
  assert_string_equal(ran.err, "1234\n");
  ran = BATCH(LIVE("lone_threads"), "tbreak lone_threads.cu:9 if blockIdx.x == 99", "run",
              "set var sum = 0.25", "continue");
  assert_string_equal(ran.err, "0.25\n");
}

TEST(every_kind_of_place_can_be_written) {
  NEED_GPU();
  assert_values(LIVE("rich_values"),
                SETUP("break rich_values.cu:75 if threadIdx.x == 17", "run", "set var bits.negative = -9",
                      "set var brain = 2.5", "set var tiny = 3", "set var huge += 1", "set var letter = 'Z'",
                      "set var mode = Mode::Slow", "set var total = 7", "set var *to_shared = 8",
                      "set var tally = 9", "set var limits[0] = 11", "set var *pinned = 12",
                      "set var pair.second = 1e100", "set var $R4 = 0xdead", "set var $P1 = 1",
                      "set var $UR7 = 5", "set var $UP2 = 1", "frame 3", "set var kept = 13", "frame 0"),
                VALUES({"bits", "{low = 1, negative = -9, flag = true, wide = 100017}"}, {"brain", "2.5"},
                       {"tiny", "3"}, {"huge", "18446744073709551634"}, {"letter", "90 'Z'"},
                       {"mode", "Mode::Slow"}, {"total", "7"}, {"common[17]", "8"}, {"tally", "9"},
                       {"limits", "{11, 20, 30}"}, {"*pinned", "12"}, {"pair.second", "1e+100"},
                       {"/x $R4", "0xdead"}, {"$P1", "1"}, {"$UR7", "5"}, {"$UP2", "1"}));
  assert_values(LIVE("spills"),
                SETUP("break spills.cu:15 if threadIdx.x == 5", "run", "up", "set var v11 = 1",
                      "set var v48 = 2", "set var w0 = -3"),
                VALUES({"v10", "5010"}, {"v11", "1"}, {"v12", "5012"}, {"v48", "2"}, {"w0", "-3"}));
}

TEST(pointers_know_their_space_and_memory_reads_at_any_alignment) {
  NEED_GPU();
  BATCH(LIVE("rich_values"), "break rich_values.cu:75 if threadIdx.x == 17", "run", "print to_shared",
        "print to_local", "print to_global", "x/3ub (char *)to_shared + 3", "x/3ub (char *)to_local + 3",
        "print *(int *)8", "lanes odd");
  assert_field(2, "space", "shared");
  assert_field(3, "space", "local");
  assert_field(4, "space", "global");
  assert_field(5, "values", "[\"0\",\"36\",\"0\"]");
  assert_field(6, "values", "[\"0\",\"18\",\"0\"]");
  assert_field(7, "reason", "read failed");
  assert_field(8, "summary", "2*lane, except lane 17 (nan)");
}

RUN_TESTS(T(every_known_value_reads_right), T(the_culprit_of_a_fault_has_its_value),
          T(set_var_changes_what_the_program_prints), T(every_kind_of_place_can_be_written),
          T(pointers_know_their_space_and_memory_reads_at_any_alignment))
