// What a newcomer is told: only keys that work, a place at any width, and no blame without evidence.
#include "tests/support/fixtures.h"
#include "tests/support/job.h"
#include "tests/support/standin.h"

#define BUG(name) "tests/fixtures/bugs/" name ".core.zst"

TEST(a_narrow_top_line_keeps_the_place) {
  START(40, 20, BUG("bug_gather"));
  see_together("FAULT", "bugs.cu:29");
  assert_int_equal(row_of("bugs.cu:29"), 0);
  terminal_quit();
}

TEST(keys_that_step_are_offered_at_a_breakpoint_and_not_at_a_fault) {
  serve("tiled_matmul", "", "");
  START(160, 48, "-b", "tiled_matmul.cu:21", PROGRAM, LIBRARY);
  see("n next");
  terminal_quit();

  serve("fault_address", "", "");
  START(160, 48, PROGRAM, LIBRARY);
  see("FAULT");
  see("r run");
  assert_lacks(screen_text(), "n next");
  terminal_quit();
}

TEST(threads_that_a_cut_has_lost_are_not_blamed_for_having_exited) {
  AUTO_ARENA Arena *arena = arena_create();
  const Blob core = blob_load(arena, CORE("stuck_barrier"));
  int cut_short = 0;
  for (size_t lost = 20000; lost < core.size / 2; lost *= 3) {
    BATCH(blob_save((Bytes){core.data, core.size - lost}, scratch_path("cut")), "explain");
    assert_lacks(field_text(0, "text"), "exited");
    cut_short += strstr(field_text(0, "text"), "cut off") != NULL;
  }
  assert_true(cut_short);
}

RUN_TESTS(T(a_narrow_top_line_keeps_the_place),
          T(keys_that_step_are_offered_at_a_breakpoint_and_not_at_a_fault),
          T(threads_that_a_cut_has_lost_are_not_blamed_for_having_exited))
