// The first screen of a fault or a hang: one answer, one place, and the guilty alone marked.
#include "backend/base/file.h"
#include "tests/support/job.h"
#include "tests/support/known_bugs.h"
#include "tests/support/standin.h"

#define BUG(name) "tests/fixtures/bugs/" name ".core.zst"

static const char *row_text(int row) {
  const char *at = screen_text();
  while (row--) at = strchr(at, '\n') + 1;
  return format("%.*s", (int)strcspn(at, "\n"), at);
}

// With one pane on the whole screen: in its rows, and not in its legend.
static int count_in_map(const char *glyph) {
  int count = 0;
  for (const char *at = screen_text(); (at = strstr(at, glyph)); at++)
    count += !starts_with(at + strlen(glyph), " culprit");
  return count;
}

static void assert_one_place(const char *dump) {
  BATCH(dump, "explain");
  const char *line = field_text(0, "line"), *place = format("%s:%s", path_base(field_text(0, "file")), line);
  const char *opening = format("%.30s", field_text(0, "text"));
  START(80, 24, dump);
  see(opening);
  assert_int_equal(row_of(opening), 1);
  see_together(format("%s ", place), "thread");
  assert_int_equal(row_of(place), 0);
  see_together("▶", format(" %s ", line));
  type(":print 6 * 7\r");
  see("= 42");
  const int top = row_of("4 Source");
  assert_true(starts_with(row_text(top + 7), "│"));
  assert_int_equal(row_of("5 SASS"), top);
  assert_lacks(row_text(top), "┬");
  type("8z");
  see_no("4 Source");
  see_together("▶", place);
  terminal_quit();
}

TEST(the_banner_the_top_line_the_source_and_the_stack_name_one_place) {
  NEED_NVDISASM();
  for (int is_optimised = 0; is_optimised < 2; is_optimised++) {
    const char *ending = is_optimised ? ".opt" : "";
    for (const KnownBug *bug = known_faults; bug->name; bug++)
      assert_one_place(format(BUG("bug_%s%s"), bug->name, ending));
    for (const KnownBug *bug = known_hangs; bug->name; bug++)
      assert_one_place(format(BUG("hang_%s%s"), bug->name, ending));
  }
}

TEST(a_fault_in_a_header_opens_on_the_users_line_and_one_key_leads_each_way) {
  NEED_NVDISASM();
  static const char *const cases[][3] = {{BUG("bug_atomic.opt"), "bugs.cu:69", "d into atomicAdd"},
                                         {BUG("bug_mask"), "bugs.cu:111", "d into __syncwarp"}};
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    START(160, 48, cases[i][0]);
    see_together("FAULT", cases[i][1]);
    see(cases[i][2]);
    see_together("✖▶", i ? "CALL" : "ATOM");
    type("d");
    see_together("FAULT", ".h");
    assert_lacks(row_text(0), "bugs.cu");
    type("u");
    see_together("FAULT", cases[i][1]);
    terminal_quit();
  }
}

TEST(a_batch_keeps_the_frames_where_the_warp_stands) {
  NEED_NVDISASM();
  BATCH(BUG("bug_atomic.opt"), "bt");
  assert_int_equal(json_array_size(field(0, "frames")), 1);
  assert_field(0, "frames.0.line", "70");
}

TEST(one_culprit_is_one_cross_and_the_key_for_the_next_goes_to_no_other) {
  NEED_NVDISASM();
  START(160, 48, BUG("bug_gather"));
  see("block 1 thread 77");
  type("]");
  see("O to the culprit");
  see_no("block 1 thread 77");
  type("O");
  see("This is the only culprit.");
  see("block 1 thread 77");
  type("O2z");
  see_no("4 Source");
  see("block 1 thread 77");
  AWAIT(count_in_map("✖") == 1);
  AWAIT(count_in_map("○") == 95);
  type("3");
  see("culprit 1");
  AWAIT(count_in_map("✖") == 1);
  terminal_quit();
}

TEST(the_guilty_of_warps_that_raised_no_fault_are_marked_too) {
  START(160, 48, CORE("triton_fault"));
  see("O next culprit");
  see("✖ culprit 4");
  assert_lacks(screen_text(), "elsewhere");
  type("O");
  see("Culprit 2 of 128.");
  see_together("triton_fault.py:12", "block 3 thread 1 ");
  type("]]]");
  see_together("triton_fault.py:12", "block 3 thread 97");
  terminal_quit();
}

TEST(threads_that_poll_an_mbarrier_wait_and_one_that_has_exited_is_the_culprit) {
  NEED_NVDISASM();
  static const char *const dumps[] = {BUG("hang_mbarrier"), BUG("hang_mbarrier.opt")};
  for (size_t i = 0; i < COUNT_OF(dumps); i++) {
    START(160, 48, dumps[i]);
    see("◆ waiting 4");
    assert_lacks(screen_text(), "○");
    assert_string_equal(foreground_of("◆ waiting"), "175");
    type("O");
    see("No culprit is left on the GPU.");
    type("2z");
    see_no("4 Source");
    AWAIT(count_in_map("✖") == 1);
    AWAIT(count_in_map("◆") == 127);
    terminal_quit();
  }
}

TEST(the_top_line_has_the_line_of_the_thread_that_it_names) {
  NEED_NVDISASM();
  START(120, 35, BUG("hang_crossed"));
  see_together("DUMP likely hang", "hangs.cu:52");
  see("block 1 thread 96");
  type("]");
  see_together("hangs.cu:50", "block 1 thread 0 ");
  type("e");
  see_together("hangs.cu:52", "block 1 thread 96");
  type("5");
  see_together("✖▶", "BAR.SYNC");
  terminal_quit();
}

TEST(a_trap_is_a_fault_and_is_explained_unasked) {
  NEED_NVDISASM();
  START(80, 24, BUG("bug_trap"));
  see("FAULT");
  assert_contains(row_text(1), "__trap");
  terminal_quit();
}

TEST(an_interrupt_is_explained_unasked_and_the_banner_goes_when_it_runs_on) {
  NEED_NVDISASM();
  serve("stuck_barrier", "spin", "");
  START(80, 24, PROGRAM, LIBRARY);
  AWAIT(read_board()->launch_depth);
  type("\003");
  see_together("STOPPED interrupt, likely hang", "stuck_barrier.cu:9");
  see("e watch it");
  see("✖ culprit 1");
  assert_in_range(row_of("spins"), 1, 3);
  type("c");
  see("RUNNING");
  see_no("watch it");
  type("\003");
  see("e watch it");
  type("e");
  see("STOPPED interrupt, hang");
  terminal_quit();
}

TEST(a_host_crash_is_told_at_the_top) {
  START(80, 24, "sh", "-c", "kill -SEGV $$");
  see("host SIGSEGV");
  see("8 stack");
  assert_contains(row_text(1), "has crashed");
  terminal_quit();
}

TEST(the_maps_are_searched_by_coordinate_state_and_line) {
  START(160, 48, CORE("stuck_barrier"));
  see("block 2 thread 37");
  type("2/7\r");
  see("block 2 thread 7 ");
  type("/culprit\r");
  see("block 2 thread 37");
  type("3/barrier\r");
  see("block 2 thread 64");
  type("N");
  see("block 2 thread 96");
  type("/nothing\r");
  see("Nothing here is \"nothing\"");
  AWAIT(is_reversed("Warps"));
  terminal_quit();
  START(160, 48, CORE("tiled_matmul"));
  see("block 0,0");
  type("1/2,3\r");
  see("block 2,3 thread 0,0");
  terminal_quit();
}

RUN_TESTS(T(the_banner_the_top_line_the_source_and_the_stack_name_one_place),
          T(a_fault_in_a_header_opens_on_the_users_line_and_one_key_leads_each_way),
          T(a_batch_keeps_the_frames_where_the_warp_stands),
          T(one_culprit_is_one_cross_and_the_key_for_the_next_goes_to_no_other),
          T(the_guilty_of_warps_that_raised_no_fault_are_marked_too),
          T(threads_that_poll_an_mbarrier_wait_and_one_that_has_exited_is_the_culprit),
          T(the_top_line_has_the_line_of_the_thread_that_it_names),
          T(a_trap_is_a_fault_and_is_explained_unasked),
          T(an_interrupt_is_explained_unasked_and_the_banner_goes_when_it_runs_on),
          T(a_host_crash_is_told_at_the_top), T(the_maps_are_searched_by_coordinate_state_and_line))
