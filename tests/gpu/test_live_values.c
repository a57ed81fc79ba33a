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

TEST(why_reaches_the_value_that_was_wrong) {
  NEED_GPU();
  static const char *const cases[][2] = {
      {"gather", "= 1073741824  [bugs.cu:29]"}, {"null", "= 0x0  [bugs.cu:22]"}, {"tile", "= 9000"}};
  for (size_t at = 0; at < COUNT_OF(cases); at++)
    assert_contains(BATCH_TEXT(format(LIVE("bugs.opt|%s"), cases[at][0]), "run", "why"),
                    format("%s  <- this lane parts here", cases[at][1]));
}

// The first matrix has 100 * row + column.
TEST(an_array_is_summed_up_and_numpy_loads_it) {
  NEED_PYTHON("numpy");
  const char *file = scratch_path("a.npy");
  BATCH(LIVE("tiled_matmul.opt"), "tbreak tiled_matmul.cu:21", "run", "stats *a@4096",
        format("dump npy %s *(float (*)[64][64])a", file));
  assert_field(2, "count", "4096");
  assert_field(2, "max", "6363.0");
  const char *script = "import numpy, sys; a = numpy.load(sys.argv[1]); print(a.shape, a.dtype, a[5, 7])";
  assert_string_equal(RUN("python3", "-c", script, file).out, "(64, 64) float32 507.0\n");
}

TEST(a_tensor_is_summed_up_and_saved_by_its_name) {
  NEED_PYTHON("torch");
  const char *file = scratch_path("ids.npy");
  BATCH(PYTHON("transformer.py|emb"), "run", "stats ids", "stats tok.weight",
        format("dump npy %s ids", file));
  assert_field(1, "max", "31337");
  assert_field(2, "shape", "[1000,64]");
  const char *script = "import numpy, sys; a = numpy.load(sys.argv[1]); print(a.shape, a.dtype, a[3, 17])";
  assert_string_equal(RUN("python3", "-c", script, file).out, "(8, 32) int64 31337\n");
}

RUN_TESTS(T(why_reaches_the_value_that_was_wrong), T(an_array_is_summed_up_and_numpy_loads_it),
          T(a_tensor_is_summed_up_and_saved_by_its_name), T(every_known_value_reads_right),
          T(the_culprit_of_a_fault_has_its_value), T(set_var_changes_what_the_program_prints),
          T(every_kind_of_place_can_be_written),
          T(pointers_know_their_space_and_memory_reads_at_any_alignment))
