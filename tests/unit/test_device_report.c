// Real replies of driver 580 on an H100, as GPUTUI_TRACE wrote them.
#include "backend/target/live/driver/device_report.h"
#include "tests/support/test.h"

enum { SMS = 132 };

typedef struct {
  DriverReportSizes sizes;
  VEC(Bytes) reports;
} Recording;

static Recording load(Arena *arena, const char *name) {
  AUTO_FREE Text text = {0};
  Error error;
  Recording recording = {0};
  assert_true(file_read_text(format("tests/fixtures/driver/%s.reports", name), &text, &error));
  char *cursor = text.data;
  for (const char *kind; (kind = next_word(&cursor));) {
    const char *hex = next_word(&cursor);
    uint8_t *bytes = ARENA_NEW(arena, uint8_t, strlen(hex) / 2);
    for (size_t i = 0; i < strlen(hex) / 2; i++)
      bytes[i] = strtoul(label_format("%.2s", hex + 2 * i).text, NULL, 16);
    if (strcmp(kind, "sizes") == 0)
      memcpy(&recording.sizes, bytes, sizeof recording.sizes);
    else
      VEC_PUSH(recording.reports, (Bytes){bytes, strlen(hex) / 2});
  }
  if (recording.reports.count < 2) FAIL_TEST("%s is too short", name);
  return recording;
}

static const ReportedSm *busy_sm(const ReportedSm *sms) {
  while (!sms->valid) sms++;
  return sms;
}

TEST(updates_move_a_stepped_warp) {
  AUTO_ARENA Arena *arena = arena_create();
  Recording recording = load(arena, "partial_warp");
  ReportedSm *sms = ARENA_NEW(arena, ReportedSm, SMS);
  uint64_t pc = 0;
  VEC_EACH (report, recording.reports) {
    assert_true(device_report_apply(&recording.sizes, *report, sms, SMS));
    const ReportedWarp *warp = &busy_sm(sms)->warps[__builtin_ctzl(busy_sm(sms)->valid)];
    assert_int_equal(warp->record.valid, 0xf);
    assert_true(warp->pc[0] > pc && warp->pc[3] == warp->pc[0]);
    pc = warp->pc[0];
  }
  VEC_FREE(recording.reports);
}

TEST(a_split_warp_has_a_pc_for_each_side) {
  AUTO_ARENA Arena *arena = arena_create();
  Recording recording = load(arena, "stuck_barrier");
  ReportedSm *sms = ARENA_NEW(arena, ReportedSm, SMS);
  VEC_EACH (report, recording.reports) assert_true(device_report_apply(&recording.sizes, *report, sms, SMS));
  assert_int_equal(busy_sm(sms)->valid, 0xf);
  const ReportedWarp *warp = &busy_sm(sms)->warps[1];
  assert_int_equal(warp->record.active, 1 << 5);
  assert_int_equal(warp->record.block.x, 2);
  assert_true(warp->pc[5] < warp->pc[4] && warp->pc[4] == warp->pc[31]);
  VEC_FREE(recording.reports);
}

// As the driver sends it after a step that has changed nothing else: no SM is updated, and none is called
// active.
TEST(an_update_keeps_the_sms_that_have_not_changed) {
  AUTO_ARENA Arena *arena = arena_create();
  Recording recording = load(arena, "stuck_barrier");
  ReportedSm *sms = ARENA_NEW(arena, ReportedSm, SMS);
  assert_true(device_report_apply(&recording.sizes, recording.reports.items[0], sms, SMS));
  const ReportedSm *busy = busy_sm(sms);
  const uint8_t update[56] = {REPORT_UPDATE, 0, 0, 0, 1 << DEVICE_UPDATED_SMS | 1 << DEVICE_ACTIVE_SMS};
  assert_true(device_report_apply(&recording.sizes, (Bytes){update, sizeof update}, sms, SMS));
  assert_int_equal(busy->valid, 0xf);
  VEC_FREE(recording.reports);
}

TEST(a_cut_report_is_refused_and_a_garbled_one_is_harmless) {
  AUTO_ARENA Arena *arena = arena_create();
  Recording recording = load(arena, "stuck_barrier");
  ReportedSm *sms = ARENA_NEW(arena, ReportedSm, SMS);
  const Bytes whole = recording.reports.items[0];
  for (size_t size = 0; size < whole.size; size++)
    assert_false(device_report_apply(&recording.sizes, (Bytes){whole.data, size}, sms, SMS));
  for (int round = 0; round < 500; round++) {
    uint8_t *copy = arena_copy(arena, whole.data, whole.size, 1);
    copy[random_below(200)] = random_below(256);
    device_report_apply(&recording.sizes, (Bytes){copy, whole.size}, sms, SMS);
  }
  assert_true(device_report_apply(&recording.sizes, whole, sms, SMS));
  assert_int_equal(busy_sm(sms)->valid, 0xf);
  VEC_FREE(recording.reports);
}

RUN_TESTS(T(an_update_keeps_the_sms_that_have_not_changed), T(updates_move_a_stepped_warp),
          T(a_split_warp_has_a_pc_for_each_side), T(a_cut_report_is_refused_and_a_garbled_one_is_harmless))
