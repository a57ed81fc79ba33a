// Which of a warp's registers are marked as changed since the last stop.
#include "backend/session/history.h"
#include "tests/support/test.h"

enum { R0 = 1, R1 };

TEST(only_lanes_that_were_seen_at_the_last_stop_can_have_changed) {
  History history = {0};
  history_enter_stop(&history, 1);
  assert_int_equal(history_note_lanes(&history, R0, 0x7, (uint32_t[WARP_SIZE]){5, 6, 7}), 0);
  history_enter_stop(&history, 2);
  for (int frame = 0; frame < 2; frame++)
    assert_int_equal(history_note_lanes(&history, R0, 0xb, (uint32_t[WARP_SIZE]){5, 9, 0, 8}), 0x2);
  assert_int_equal(history_note_lanes(&history, R1, 0xb, (uint32_t[WARP_SIZE]){1, 2, 3, 4}), 0);
  history_enter_stop(&history, 3);
  assert_int_equal(history_note_lanes(&history, R0, 0xf, (uint32_t[WARP_SIZE]){5, 9, 1, 1}), 0x8);
  history_deinit(&history);
}

TEST(a_lane_that_the_user_overwrites_stays_marked_until_the_next_stop) {
  History history = {0};
  history_enter_stop(&history, 1);
  history_note_lanes(&history, R0, 0x3, (uint32_t[WARP_SIZE]){5, 6});
  for (int frame = 0; frame < 2; frame++)
    assert_int_equal(history_note_lanes(&history, R0, 0x3, (uint32_t[WARP_SIZE]){5, 7}), 0x2);
  history_enter_stop(&history, 2);
  assert_int_equal(history_note_lanes(&history, R0, 0x3, (uint32_t[WARP_SIZE]){5, 7}), 0);
  history_deinit(&history);
}

RUN_TESTS(T(only_lanes_that_were_seen_at_the_last_stop_can_have_changed),
          T(a_lane_that_the_user_overwrites_stays_marked_until_the_next_stop))
