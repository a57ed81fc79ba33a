// `which`, `colour` and `odd` on the bundled dumps.
#include "tests/support/test.h"

TEST(one_thread_is_found_on_a_full_gpu) {
  // The thread of cell 1000 is inside nanf, which has no debug information.
  BATCH(CORE("full_gpu"), "which cell == 2057 || cell == 1000", "odd", "odd", "print cell", "colour line",
        "odd", "colour lanes");
  assert_field(0, "count", "2");
  assert_field(0, "unknown", "0");
  assert_field(0, "total", "270336");
  assert_field(0, "threads",
               "[{\"kernel\":0,\"block\":[3,0,0],\"thread\":[232,0,0]},"
               "{\"kernel\":0,\"block\":[8,0,0],\"thread\":[9,0,0]}]");
  assert_field(3, "value", "2057");
  assert_field(4, "classes.0.label", "in nanf");
  assert_field(4, "classes.1.threads", "14271");
  assert_field(4, "classes.2.label", "line 10");
  assert_field(5, "thread", "[232,0,0]");
  assert_field(6, "classes.0.label", "1 active");
  assert_field(6, "classes.2.threads", "31");
}

TEST(all_are_counted_and_the_first_thousand_listed_in_order) {
  BATCH(CORE("tiled_matmul"), "which threadIdx.x >= 8", "which total == 7238 && a_tile[4][3] == 3651");
  assert_field(0, "count", "2048");
  assert_int_equal(json_array_size(field(0, "threads")), 1000);
  assert_field(0, "threads.8.thread", "[8,1,0]");
  assert_field(0, "threads.999.block", "[3,1,0]");
  assert_field(0, "threads.999.thread", "[15,12,0]");
  assert_field(1, "count", "1");
  assert_field(1, "threads.0.block", "[1,2,0]");
  assert_contains(RUN(gputui(), "--batch", "-ex", "which 1", CORE("tiled_matmul")).out, "and 4,076 more");
}

TEST(each_thread_uses_its_innermost_frame_that_has_the_names) {
  BATCH(CORE("typed_values"), "which pixel == 37", "which weight == 9.25", "which image != 0",
        "which light > 0");
  assert_field(0, "threads.0.thread", "[37,0,0]");
  assert_field(1, "threads.0.thread", "[37,0,0]");
  assert_field(2, "count", "64");
  assert_field(3, "count", "32");
  assert_field(3, "unknown", "32");
  assert_field(3, "reason", "not live here");
}

TEST(optimised_code_has_coordinates_and_registers_but_no_variables) {
  BATCH(CORE("stuck_barrier.opt"), "which threadIdx.x == 37", "which start > 0", "which $R1 == $R1",
        "colour start", "odd", "colour state", "odd");
  assert_field(0, "threads.0.block", "[2,0,0]");
  assert_field(1, "count", "0");
  assert_field(1, "unknown", "128");
  assert_field(1, "reason", "no debug info");
  assert_field(2, "count", "128");
  assert_field(3, "classes.0.label", "unknown");
  assert_field(4, "thread", "null");
  assert_field(6, "thread", "[37,0,0]");
}

TEST(mistakes_are_named_and_leave_the_colouring_alone) {
  assert_int_equal(BATCH(CORE("typed_values"), "colour line", "which", "which wieght > 1", "which weight = 1",
                         "which weight >", "which ray", "colour wieght", "colour which", "colour")
                       .status,
                   1);
  assert_contains(field_text(1, "error"), "Give a condition");
  assert_contains(field_text(2, "error"), "no variable named wieght");
  assert_contains(field_text(3, "error"), "== compares");
  assert_field(4, "column", "15");
  assert_contains(field_text(5, "error"), "Ray is not one number");
  assert_contains(field_text(6, "error"), "no variable named wieght");
  assert_contains(field_text(7, "error"), "No \"which\"");
  assert_field(8, "by", "line");
  BATCH("/bin/true", "which 1", "odd", "color kernel");
  assert_contains(field_text(0, "error"), "not been started");
  assert_contains(field_text(1, "error"), "not been started");
  assert_field(2, "by", "kernel");
}

TEST(few_values_are_named_and_many_fall_into_ranges) {
  BATCH(CORE("typed_values"), "colour ray.kind", "colour wide", "colour kernel", "colour next", "colour next",
        "colour next");
  assert_field(0, "classes.0.label", "Shadow");
  assert_field(0, "classes.1.label", "Primary");
  assert_field(0, "classes.0.odd", "false");
  assert_field(1, "classes.3.label", "1099511627776..1099511627791");
  assert_field(1, "classes.3.threads", "16");
  assert_field(2, "classes.0.label", "render");
  assert_field(3, "by", "lanes");
  assert_field(4, "by", "wide");
  assert_field(5, "by", "state");
}

TEST(the_rarer_side_of_a_condition_is_the_odd_one) {
  BATCH(CORE("lone_threads"), "colour sum < 148", "odd", "colour sum >= 0", "odd");
  assert_field(1, "class", "false");
  assert_field(1, "block", "[99,0,0]");
  assert_field(3, "class", "null");
}

TEST(nan_infinity_outliers_and_unknowns_are_the_odd_ones_in_that_order) {
  BATCH(CORE("lone_threads"),
        "colour blockIdx.x == 70 ? 0.0 / 0 : blockIdx.x == 60 ? 1.0 / 0 : blockIdx.x == 50 ? 1e9 : "
        "blockIdx.x == 40 ? 1 / 0 : sum",
        "odd", "odd", "odd", "odd", "odd");
  static const char *const classes[] = {"nan", "inf", "1e+09", "unknown", "nan"};
  for (size_t at = 0; at < COUNT_OF(classes); at++) {
    assert_field(at + 1, "class", classes[at]);
    assert_field(at + 1, "block", format("[%zu,0,0]", 70 - 10 * (at % 4)));
  }
  // The outlier has not stretched the ranges.
  assert_field(0, "classes.4.label", "112.5..148.5");
}

RUN_TESTS(T(one_thread_is_found_on_a_full_gpu), T(all_are_counted_and_the_first_thousand_listed_in_order),
          T(each_thread_uses_its_innermost_frame_that_has_the_names),
          T(optimised_code_has_coordinates_and_registers_but_no_variables),
          T(mistakes_are_named_and_leave_the_colouring_alone),
          T(few_values_are_named_and_many_fall_into_ranges), T(the_rarer_side_of_a_condition_is_the_odd_one),
          T(nan_infinity_outliers_and_unknowns_are_the_odd_ones_in_that_order))
