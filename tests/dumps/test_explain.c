// `explain`, `banks` and `stacks` on real dumps.
#include "backend/analysis/explain/waiting.h"
#include "backend/control/debugger.h"
#include "backend/control/stop_report.h"
#include "backend/symbols/code_flow.h"
#include "tests/support/known_bugs.h"

static const char *dump_of(const char *kind, const char *name, bool is_optimised) {
  return format("tests/fixtures/bugs/%s_%s%s.core.zst", kind, name, is_optimised ? ".opt" : "");
}

TEST(each_sample_fault_is_laid_at_block_1_thread_13) {
  static const struct {
    const char *core, *line, *certain, *words;
  } cases[] = {{CORE("fault_shared"), "23", "true",
                "Block 1, thread 13 stored to `bins[100000]`, but `bins` has 64 elements; the other 31 lanes "
                "are in bounds"},
               {CORE("fault_address"), "10", "true", "It faulted at faults.cu:10, and stopped on line 12"},
               {CORE("fault_address.lite"), "10", "false", "Probably block 1, thread 13 stored"},
               {CORE("fault_misaligned"), "16", "true", "not a multiple of 4"},
               {CORE("fault_misaligned.opt"), "16", "true", "had been overwritten, and is recomputed"},
               {CORE("fault_assert"), "29", "true", "failed the assertion `!culprit()`"}};
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    BATCH(cases[i].core, "print threadIdx.x", "explain");
    assert_field(0, "value", "13");
    assert_field(1, "kind", "fault");
    assert_field(1, "line", cases[i].line);
    assert_field(1, "certain", cases[i].certain);
    assert_field(1, "count", "1");
    assert_field(1, "culprits.0.block", "[1,0,0]");
    assert_field(1, "culprits.0.thread", "[13,0,0]");
    assert_contains(field_text(1, "text"), cases[i].words);
  }
}

TEST(equal_faults_fold_into_one_sentence) {
  BATCH(CORE("triton_fault"), "explain");
  assert_field(0, "line", "12");
  assert_field(0, "count", "128");
  assert_field(0, "culprits.127.block", "[3,0,0]");
  assert_contains(field_text(0, "text"), "127 more threads did the same");
}

// Which of the block's warps the GPU catches first is a matter of chance.
TEST(the_stop_is_in_a_warp_that_has_faulted) {
  Debugger debugger;
  debugger_init(&debugger, &(Progress){.activity = NULL}, NULL);
  Error error;
  assert_true(debugger_open_core(&debugger, CORE("triton_fault"), &error));
  Warp *first = (Warp *)gpu_state_find(debugger.inferior->gpu, debugger.inferior->focus).warp;
  assert_int_equal(first->first_thread, 0);
  first[1].fault = first->fault;
  first->fault = (Fault){0};
  assert_true(report_fault(debugger.inferior));
  assert_int_equal(debugger.inferior->stop->place.line, 12);
  assert_int_equal(debugger.inferior->stop->stopped_line, 13);
  assert_int_equal(debugger.inferior->focus.thread.x, 32);
  assert_contains(debugger.inferior->stop->remark, "127 more threads did the same");
  debugger_deinit(&debugger);
}

TEST(a_hang_in_a_dump_is_named_but_never_certain) {
  static const char *const cores[] = {CORE("stuck_barrier"), CORE("stuck_barrier.opt")};
  for (size_t i = 0; i < COUNT_OF(cores); i++) {
    BATCH(cores[i], "explain", "print threadIdx.x");
    assert_field(0, "kind", "hang");
    assert_field(0, "certain", "false");
    assert_field(0, "culprits.0.block", "[2,0,0]");
    assert_field(1, "value", "37");
    assert_contains(field_text(0, "text"),
                    "127 threads of block 2 wait at the barrier on line 10 for thread 37, which spins on "
                    "line 9 reading `*flag` (0)");
  }
}

TEST(a_healthy_dump_has_nothing_to_explain) {
  const char *const cores[] = {
      CORE("dynamic_shared"),   CORE("lone_threads"),           CORE("partial_warp"),
      CORE("tiled_matmul"),     CORE("typed_values"),           CORE("full_gpu"),
      CORE("typed_values.opt"), dump_of("hang", "busy", false), dump_of("hang", "busy", true)};
  for (size_t i = 0; i < COUNT_OF(cores); i++) {
    BATCH(cores[i], "explain");
    assert_field(0, "kind", "none");
    assert_field(0, "culprits", "[]");
    assert_field(0, "certain", "false");
  }
}

TEST(with_no_nvdisasm_it_says_what_is_missing_and_is_not_certain) {
  setenv("GPUTUI_NVDISASM", "/nowhere", 1);
  setenv("XDG_CACHE_HOME", scratch_path("empty-cache"), 1);
  BATCH(dump_of("bug", "tile", false), "explain", "banks");
  unsetenv("GPUTUI_NVDISASM");
  assert_field(0, "kind", "fault");
  assert_field(0, "line", "49");
  assert_field(0, "certain", "false");
  assert_field(0, "count", "32");
  assert_contains(field_text(0, "text"), "nvdisasm");
  assert_contains(field_text(1, "error"), "nvdisasm");
}

TEST(every_known_fault_is_explained_in_both_builds) {
  NEED_NVDISASM();
  for (const KnownBug *bug = known_faults; bug->name; bug++) {
    for (int is_optimised = 0; is_optimised < 2; is_optimised++) {
      BATCH(dump_of("bug", bug->name, is_optimised), "explain");
      assert_fault_explained(0, bug, is_optimised);
    }
  }
}

TEST(lanes_that_went_round_an_access_are_not_blamed_for_their_old_registers) {
  NEED_NVDISASM();
  BATCH(dump_of("bug", "guarded.joined", false), "explain");
  assert_field(0, "count", "1");
  assert_field(0, "culprits.0.thread", "[7,0,0]");
  assert_field(0, "certain", "true");
}

TEST(every_known_hang_is_explained_in_both_builds) {
  NEED_NVDISASM();
  for (const KnownBug *bug = known_hangs; bug->name; bug++) {
    for (int is_optimised = 0; is_optimised < 2; is_optimised++) {
      BATCH(dump_of("hang", bug->name, is_optimised), "explain");
      assert_hang_explained(0, bug, is_optimised);
      assert_field(0, "certain", "false");
    }
  }
}

// Live, each look catches the spinning lane at another instruction.
TEST(a_spinner_looks_the_same_all_round_its_loop) {
  NEED_NVDISASM();
  for (const KnownBug *bug = known_hangs; bug->name; bug++) {
    for (int is_optimised = 0; is_optimised < 2; is_optimised++) {
      Debugger debugger;
      debugger_init(&debugger, &(Progress){.activity = NULL}, NULL);
      Error error;
      assert_true(debugger_open_core(&debugger, dump_of("hang", bug->name, is_optimised), &error));
      CodeAnalysis analysis = inferior_analysis(debugger.inferior);
      AUTO_FREE LaneGroups groups = find_lane_groups(&analysis, debugger.inferior->gpu);
      VEC_EACH (group, groups) {
        AUTO_FREE Codes loop = {0};
        Warp *warp = (Warp *)group->first.warp;
        const Warp before = *warp;
        if (group->kind >= WAIT_POLL) assert_true(code_loop(group->code, &loop));
        VEC_EACH (code, loop) {
          EACH_LANE (lane, group->lanes) warp->pc[lane] = code_pc(*code);
          warp->active = group->lanes;
          AUTO_FREE LaneGroups now = find_lane_groups(&analysis, debugger.inferior->gpu);
          if (lane_groups_digest(now.items, now.count) != lane_groups_digest(groups.items, groups.count))
            FAIL_TEST("%s (%d) seems to get on at +%lx", bug->name, is_optimised,
                      code->address - code->function->start);
        }
        *warp = before;
      }
      code_analysis_deinit(&analysis);
      debugger_deinit(&debugger);
    }
  }
}

TEST(float_strides_of_1_2_32_and_33_conflict_1_2_32_and_1_ways) {
  NEED_NVDISASM();
  static const char *const ways[] = {"1", "2", "32", "1"};
  for (int is_optimised = 0; is_optimised < 2; is_optimised++) {
    batch_over_patterns(dump_of("accesses", "float", is_optimised), SETUP("groups"), "access shared");
    for (size_t pattern = 0; pattern < COUNT_OF(ways); pattern++)
      assert_field(2 + 2 * pattern, "ways", ways[pattern]);
    assert_field(4, "banks.17", "2");
    assert_field(4, "line", "20");
  }
}

TEST(the_passes_are_those_that_the_profiler_counts) {
  NEED_NVDISASM();
  for (size_t at = 0; at < 2 * COUNT_OF(counted_accesses); at++) {
    const CountedAccess *counted = &counted_accesses[at / 2];
    batch_over_patterns(dump_of("accesses", counted->type, at % 2), SETUP("groups"), "access shared");
    for (size_t pattern = 0; pattern < PATTERN_COUNT; pattern++)
      assert_field(2 + 2 * pattern, "wavefronts", format("%u", counted->wavefronts[pattern]));
  }
}

TEST(banks_fails_until_the_address_is_computed) {
  NEED_NVDISASM();
  BATCH(dump_of("accesses", "float", true), "banks", "access sideways");
  assert_contains(field_text(0, "error"), "not computed yet: \"stepi 2\"");
  assert_contains(field_text(1, "error"), "Only \"shared\" or \"global\"");
  BATCH(CORE("partial_warp"), "banks");
  assert_contains(field_text(0, "error"), "no shared-memory access");
}

TEST(among_ranks_the_odd_one_is_explained_and_named) {
  BATCH(CORE("partial_warp") "|" CORE("partial_warp") "|" CORE("stuck_barrier"), "explain");
  assert_field(0, "kind", "hang");
  assert_field(0, "culprits.0.rank", "2");
}

TEST(a_group_splits_by_stack) {
  BATCH(CORE("stuck_barrier"), "stacks all");
  assert_field(0, "groups.0.threads", "1");
  assert_field(0, "groups.0.thread", "[37,0,0]");
  assert_field(0, "groups.0.frames.0.line", "9");
}

// The inner loop of `busy` is given loads from a fixed address, as a poll has, but many of them.
TEST(a_loop_that_only_works_on_shared_memory_polls_nothing) {
  NEED_NVDISASM();
  Debugger debugger;
  debugger_init(&debugger, &(Progress){.activity = NULL}, NULL);
  Error error;
  assert_true(debugger_open_core(&debugger, dump_of("hang", "busy", true), &error));
  CodeAnalysis analysis = inferior_analysis(debugger.inferior);
  AUTO_FREE LaneGroups groups = find_lane_groups(&analysis, debugger.inferior->gpu);
  Warp *warp = (Warp *)groups.items->first.warp;
  Function *function = groups.items->code.function;
  int loads = 0;
  for (Code code = {function, function->start}; code.address < function->start + function->size;
       code = code_step(code, 1)) {
    AUTO_FREE Codes loop = {0};
    const Instruction *instruction = instruction_at(&analysis, code);
    if (!instruction || !same_text(instruction->name.text, "LDS") || !code_loop(code, &loop)) continue;
    ((Operand *)instruction_access(instruction, 0))->has_base = false;
    EACH_LANE (lane, warp->valid) warp->pc[lane] = code_pc(code);
    loads++;
  }
  assert_true(loads > 1);
  AUTO_FREE LaneGroups now = find_lane_groups(&analysis, debugger.inferior->gpu);
  assert_int_equal(now.items->kind, WAIT_LOOP);
  assert_null(now.items->read.function);
  code_analysis_deinit(&analysis);
  debugger_deinit(&debugger);
}

RUN_TESTS(T(each_sample_fault_is_laid_at_block_1_thread_13), T(equal_faults_fold_into_one_sentence),
          T(a_hang_in_a_dump_is_named_but_never_certain), T(a_healthy_dump_has_nothing_to_explain),
          T(every_known_fault_is_explained_in_both_builds), T(every_known_hang_is_explained_in_both_builds),
          T(float_strides_of_1_2_32_and_33_conflict_1_2_32_and_1_ways),
          T(the_passes_are_those_that_the_profiler_counts), T(banks_fails_until_the_address_is_computed),
          T(lanes_that_went_round_an_access_are_not_blamed_for_their_old_registers),
          T(a_group_splits_by_stack), T(the_stop_is_in_a_warp_that_has_faulted),
          T(a_spinner_looks_the_same_all_round_its_loop), T(among_ranks_the_odd_one_is_explained_and_named),
          T(with_no_nvdisasm_it_says_what_is_missing_and_is_not_certain),
          T(a_loop_that_only_works_on_shared_memory_polls_nothing))
