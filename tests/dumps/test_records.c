// The records that gputui has stored in an H100's dumps, in version 1 of their format.
#include "tests/support/test.h"

// A graph is replayed on line 22. It was captured on line 16, with a buffer from line 12 that line 21 has
// freed.
#define BUFFERS(kind) "tests/fixtures/causes/buffers" kind ".core.zst"

static void assert_buffer_is_named(void) {
  assert_field(0, "cause", "freed");
  assert_field(0, "allocation.size", "4194304");
  assert_field(0, "allocation.line", "12");
  assert_field(0, "allocation.freed_at.line", "21");
  assert_field(0, "launch.line", "16");
}

TEST(a_dump_has_its_launches_and_its_buffers) {
  BATCH(BUFFERS(""), "info cuda launches", "info cuda allocations", "up");
  assert_field(0, "launches.0.line", "39");
  assert_field(0, "launches.0.block_dim", "[64,1,1]");
  assert_field(0, "launches.3.line", "22");
  assert_field(1, "allocations.0.size", "256");
  assert_field(2, "line", "16");
}

TEST(a_freed_buffer_has_its_lines) {
  NEED_NVDISASM();
  BATCH(BUFFERS(""), "explain");
  assert_buffer_is_named();
  assert_field(0, "certain", "true");
  assert_field(0, "other_launches", "[]");
}

TEST(with_no_lines_the_users_function_is_named_and_not_the_runtimes) {
  NEED_NVDISASM();
  assert_contains(BATCH_TEXT(BUFFERS(".opt"), "explain"), "allocated in main and freed in main.");
}

TEST(where_the_parameters_are_lost_those_of_the_launch_give_a_guess) {
  NEED_NVDISASM();
  BATCH(BUFFERS(".no_parameters"), "explain");
  assert_buffer_is_named();
  assert_field(0, "certain", "false");
  assert_contains(field_text(0, "text"), "these launches have the same sizes.");
}

RUN_TESTS(T(a_dump_has_its_launches_and_its_buffers), T(a_freed_buffer_has_its_lines),
          T(with_no_lines_the_users_function_is_named_and_not_the_runtimes),
          T(where_the_parameters_are_lost_those_of_the_launch_give_a_guess))
