// `explain` and `info cuda barriers` on an H100's dumps of hangs at mbarriers and across blocks.
#include "backend/analysis/explain/hang.h"
#include "backend/control/debugger.h"
#include "tests/support/test.h"

#define HANG(name) "tests/fixtures/hangs/" name ".core.zst"

static const char *const pipelines[] = {HANG("staged_tiles"), HANG("staged_tiles.opt")};
static const char *const grids[] = {"tests/fixtures/failures/cooperative.core.zst",
                                    HANG("one_block_syncs_more.opt")};

TEST(the_warp_that_fails_to_arrive_is_blamed_and_not_those_that_wait) {
  NEED_NVDISASM();
  for (size_t i = 0; i < COUNT_OF(pipelines); i++) {
    BATCH(pipelines[i], "explain", "print threadIdx.x");
    assert_contains(
        field_text(0, "text"),
        "96 threads of block 0 wait on line 20 for `filled`, which lacks 32 arrivals from threads 0 to 31, "
        "which wait at the barrier on line 25. Those wait in turn for the first");
    assert_field(0, "cause", "mbarrier");
    assert_field(0, "line", "25");
    assert_field(0, "count", "32");
    assert_field(0, "culprits.31.thread", "[31,0,0]");
    assert_field(0, "certain", "false");
    assert_field(
        0, "barriers",
        "[{\"kind\":\"mbarrier\",\"name\":\"filled\",\"block\":[0,0,0],\"address\":\"0x400\",\"phase\":1,"
        "\"expected\":128,\"missing\":32,\"bytes\":0,\"waiting\":96}]");
    assert_field(1, "value", "0");
  }
}

TEST(a_block_lists_its_barriers_also_those_that_nobody_waits_on) {
  NEED_NVDISASM();
  for (size_t i = 0; i < COUNT_OF(pipelines); i++) {
    BATCH(pipelines[i], "info cuda barriers");
    assert_int_equal(json_array_size(field(0, "barriers")), 3);
    assert_field(0, "barriers.0.name", "filled");
    assert_field(0, "barriers.1.name", "drained");
    assert_field(0, "barriers.1.missing", "128");
    assert_field(0, "barriers.1.waiting", "0");
    assert_field(
        0, "barriers.2",
        "{\"kind\":\"barrier\",\"name\":\"barrier 0\",\"block\":[0,0,0],\"address\":null,\"phase\":null,"
        "\"expected\":128,\"missing\":96,\"bytes\":null,\"waiting\":32}");
  }
}

TEST(a_block_with_no_barriers_says_so) {
  assert_contains(RUN(gputui(), "--batch", "-ex", "info cuda barriers", CORE("partial_warp")).out,
                  "waits at a barrier");
  BATCH(CORE("partial_warp"), "info cuda barriers", "explain");
  assert_field(0, "barriers", "[]");
  assert_field(1, "barriers", "[]");
}

TEST(the_blocks_that_have_left_a_grid_barrier_are_the_culprits) {
  NEED_NVDISASM();
  for (size_t i = 0; i < COUNT_OF(grids); i++) {
    BATCH(grids[i], "explain");
    assert_contains(field_text(0, "text"),
                    "Block 2 waits at the grid barrier on line 11 for blocks 0, 1 and 3, which have exited.");
    assert_field(0, "cause", "grid-barrier");
    assert_field(0, "line", "11");
    assert_field(0, "count", "192");
    assert_field(0, "culprits.127.block", "[1,0,0]");
    assert_field(0, "culprits.128.block", "[3,0,0]");
  }
}

TEST(a_lock_with_barriers_in_its_loop_is_a_spin_of_all_and_blames_none_of_them) {
  NEED_NVDISASM();
  BATCH(HANG("kept_its_lock"), "explain", "info cuda barriers");
  assert_field(1, "barriers.0.name", "barrier 0");
  assert_contains(field_text(0, "text"),
                  "6,528 threads in 51 blocks spin on line 13 for the lock `*lock` (1)");
  assert_contains(field_text(0, "text"), "probably");
  assert_field(0, "cause", "spin");
  assert_field(0, "line", "13");
  assert_field(0, "culprits", "[]");
}

TEST(the_word_that_a_call_swaps_is_named_in_the_callers_terms) {
  NEED_NVDISASM();
  BATCH("tests/fixtures/bugs/hang_locked.core.zst", "explain");
  assert_contains(field_text(0, "text"), "spins on line 13 reading `lock[1]` (1)");
}

TEST(with_no_nvdisasm_plain_barriers_are_still_told_and_nothing_else_is_called_healthy) {
  setenv("GPUTUI_NVDISASM", "/nowhere", 1);
  setenv("XDG_CACHE_HOME", scratch_path("empty-cache"), 1);
  BATCH("tests/fixtures/bugs/hang_crossed.core.zst", "explain");
  assert_contains(field_text(0, "text"), "wait at barrier 2, which is for 128 threads");
  BATCH("tests/fixtures/bugs/hang_locked.core.zst", "explain");
  assert_contains(field_text(0, "text"), "for thread 64, which loops on line 13");
  assert_true(json_is_null(field(0, "cause")));
  static const char *const unreadable[] = {HANG("staged_tiles"), HANG("staged_tiles.opt"),
                                           HANG("kept_its_lock"), HANG("one_block_syncs_more.opt")};
  for (size_t at = 0; at < COUNT_OF(unreadable); at++) {
    BATCH(unreadable[at], "explain");
    assert_true(
        starts_with(field_text(0, "text"), "Whether the kernel hangs cannot be told without its code"));
    assert_contains(field_text(0, "text"), "nvdisasm");
  }
  unsetenv("GPUTUI_NVDISASM");
}

// Unlike one at a block's barrier, a warp that waits for its cluster stands on the instruction itself.
TEST(a_wait_for_the_cluster_is_put_on_those_that_fail_to_arrive) {
  NEED_NVDISASM();
  BATCH(HANG("stray_warp.opt"), "explain");
  assert_field(0, "cause", "cluster-barrier");
  assert_field(0, "line", "17");
  assert_field(0, "culprits.0.thread", "[32,0,0]");
  BATCH(HANG("late_for_cluster"), "explain");
  assert_contains(field_text(0, "text"), "wait at the cluster barrier on line 28");
  assert_contains(field_text(0, "text"), "for thread 5, which spins on line 27");
  assert_lacks(field_text(0, "text"), "__syncwarp");
}

// Live, the same state is seen at every look.
TEST(each_hang_has_its_cause_and_its_stuck_threads_and_is_certain_only_if_it_can_be) {
  NEED_NVDISASM();
#define BUG(name) "tests/fixtures/bugs/hang_" name ".opt.core.zst"
  static const struct {
    const char *dump, *cause;
    size_t stuck;
    bool is_certain;
  } hangs[] = {
      {BUG("locked"), "spin", 128, true},
      {BUG("named"), "spin", 96, true},
      {BUG("split"), "warp-barrier", 128, false},
      {BUG("deserted"), "barrier", 96, false},
      {BUG("crossed"), "barrier", 128, false},
      {BUG("mbarrier"), "mbarrier", 127, true},
      {BUG("endless"), "endless-loop", 128, false},
      {HANG("staged_tiles.opt"), "mbarrier", 128, true},
      {HANG("one_block_syncs_more.opt"), "grid-barrier", 64, false},  // its counter is not in the dump
      {HANG("kept_its_lock"), "spin", 6528, false}};
  for (size_t i = 0; i < COUNT_OF(hangs); i++) {
    Debugger debugger;
    debugger_init(&debugger, &(Progress){.activity = NULL}, NULL);
    Error error;
    assert_true(debugger_open_core(&debugger, hangs[i].dump, &error));
    CodeAnalysis analysis = inferior_analysis(debugger.inferior);
    ProgressSamples samples = {0};
    for (int look = 0; look < 2; look++) progress_samples_add(&samples, &analysis, debugger.inferior->gpu);
    AUTO_DRAFT Draft draft = draft_create();
    explain_hang(&analysis, debugger.inferior->gpu, &samples, debugger.inferior->sources, &draft);
    assert_string_equal(cause_name(draft.cause), hangs[i].cause);
    assert_int_equal(draft.stuck.count, hangs[i].stuck);
    if (draft.is_certain != hangs[i].is_certain)
      FAIL_TEST("%s: certain is %d", hangs[i].dump, draft.is_certain);
    assert_true(gpu_state_find(debugger.inferior->gpu, draft.rows.items->thread).warp);
    VEC_FREE(samples.still);
    code_analysis_deinit(&analysis);
    debugger_deinit(&debugger);
  }
}

RUN_TESTS(T(a_wait_for_the_cluster_is_put_on_those_that_fail_to_arrive),
          T(the_warp_that_fails_to_arrive_is_blamed_and_not_those_that_wait),
          T(a_block_lists_its_barriers_also_those_that_nobody_waits_on), T(a_block_with_no_barriers_says_so),
          T(the_blocks_that_have_left_a_grid_barrier_are_the_culprits),
          T(a_lock_with_barriers_in_its_loop_is_a_spin_of_all_and_blames_none_of_them),
          T(each_hang_has_its_cause_and_its_stuck_threads_and_is_certain_only_if_it_can_be),
          T(the_word_that_a_call_swaps_is_named_in_the_callers_terms),
          T(with_no_nvdisasm_plain_barriers_are_still_told_and_nothing_else_is_called_healthy))
