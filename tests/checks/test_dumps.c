// A dump that is written at a catch has warps in new code, and must show them where the program has them.
#include <fcntl.h>

#include "backend/analysis/catches/stored_checks.h"
#include "backend/analysis/records/stored.h"
#include "backend/target/core/core.h"
#include "backend/values/stack.h"
#include "tests/support/fixtures.h"
#include "tests/support/job.h"

#define BUG(name) "tests/fixtures/bugs/bug_" name ".core.zst"

enum { ELSEWHERE = 0x100 };

static Target *open_dump(const char *path, const GpuState **gpu) {
  Error error;
  Target *target = core_open(path, &(Progress){.activity = NULL}, &error);
  assert_non_null(target);
  *gpu = target->reads->state(target, &error);
  return target;
}

// The dump's own code stands in for the new code: its warps are said to be in a stub for another instruction.
static const char *dump_with_detour(DetourPhase phase, uint64_t *site) {
  const GpuState *gpu;
  Target *target = open_dump(CORE("partial_warp"), &gpu);
  const uint64_t pc = gpu->warps->pc[warp_leader(gpu->warps)];
  *site = pc - ELSEWHERE;
  Detours detours = {0};
  Detour stretch = {.start = pc, .end = pc + INSTRUCTION_SIZE, .site = *site, .phase = phase};
  detours_add(&detours, &(DetourList){.items = &stretch, .count = 1});
  const char *path = blob_save(target->file, scratch_path(format("phase%d.core", phase)));
  gpu = detours_hide_all(&detours, gpu);

  AUTO_CLOSE const int file = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
  Records *records = records_create();
  Error error;
  assert_true(records_store(records, &(Strings){0}, checks_pack(&detours, gpu, &(Catches){0}), file, &error));
  records_destroy(records);
  detours_deinit(&detours);
  arena_release(gpu->arena);
  target_destroy(target);
  return path;
}

TEST(a_warp_in_new_code_is_shown_at_its_site) {
  uint64_t site;
  BATCH(dump_with_detour(DETOUR_HOLDING, &site), "print/x (long)$pc", "print $R1");
  assert_field(0, "value", format("0x%lx", site));
  assert_field(1, "reason", "null");
  BATCH(dump_with_detour(DETOUR_RETURNING, &site), "print/x (long)$pc");
  assert_field(0, "value", format("0x%lx", site + INSTRUCTION_SIZE));
}

TEST(registers_that_a_check_has_borrowed_are_unknown) {
  uint64_t site;
  BATCH(dump_with_detour(DETOUR_BORROWING, &site), "print $R1");
  assert_field(0, "value", "null");
}

TEST(catches_and_spoilt_registers_come_back_whole) {
  const GpuState *gpu;
  Target *target = open_dump(CORE("partial_warp"), &gpu);
  Catch given[] = {{.kind = CHECK_NAN,
                    .thread = {.device = 1, .grid = 1ULL << 40, .block = {1, 2, 3}, .thread = {4, 5, 6}},
                    .lanes = 0x80000001,
                    .nan = {.number = 200, .shift = 16, .byte = 6, .type = DATA_BF16}},
                   {.kind = CHECK_OVERRUN,
                    .lanes = 1,
                    .bounds = {.pointer = ~0ULL, .start = 8, .size = 9, .is_freed = true}}};
  Detours detours = {0}, loaded = {0};
  Spoilage spoilage = {.site = 0x7f0000000010};
  registers_add(&spoilage.registers, (Register){BANK_GENERAL, 254});
  registers_add(&spoilage.registers, (Register){BANK_PREDICATE, 6});
  detours_add_spoilage(&detours, &spoilage);

  json_auto_t *packed = checks_pack(&detours, gpu, &(Catches){.items = given, .count = COUNT_OF(given)});
  AUTO_FREE Catches catches = {0};
  checks_unpack(packed, &loaded, &catches);
  assert_int_equal(catches.count, 2);
  assert_true(thread_id_equal(catches.items[0].thread, given[0].thread) &&
              catches.items[0].lanes == given[0].lanes);
  assert_true(catches.items[0].nan.number == 200 && catches.items[0].nan.shift == 16 &&
              catches.items[0].nan.type == DATA_BF16);
  assert_true(catches.items[1].kind == CHECK_OVERRUN && catches.items[1].bounds.pointer == ~0ULL &&
              catches.items[1].bounds.is_freed);
  assert_memory_equal(detours_spoilt(&loaded, spoilage.site), &spoilage.registers, sizeof(RegisterSet));
  detours_deinit(&detours);
  detours_deinit(&loaded);
  arena_release(gpu->arena);
  target_destroy(target);
}

// Returns how many lanes had a caller. Where gputui may give up, it must say so.
static size_t compare_unwinding(const char *path, bool may_give_up) {
  const GpuState *gpu;
  Target *target = open_dump(path, &gpu);
  Program program = {0};
  program_update(&program, target);
  size_t called = 0;
  for (const Warp *warp = gpu->warps; warp < gpu->warps + gpu->warp_count; warp++) {
    Warp detoured = *warp;
    detoured.detoured = warp->valid;
    EACH_LANE (lane, warp->valid) {
      const Thread thread = gpu_state_thread(gpu, warp, lane);
      AUTO_STACK Stack given, found;
      stack_init(&given, (Inspector){.target = target, .program = &program}, thread);
      stack_init(&found, given.inspector, (Thread){thread.grid, &detoured, lane});
      if (found.frames.count != given.frames.count && (!may_give_up || found.callers == KNOWN))
        FAIL_TEST("%s: %zu frames, not %zu", path, found.frames.count, given.frames.count);
      for (size_t at = 0; at < found.frames.count; at++)
        assert_int_equal(found.frames.items[at].pc, given.frames.items[at].pc);
      called += given.frames.items[given.frames.count - 1].depth > 0;
    }
  }
  program_deinit(&program);
  arena_release(gpu->arena);
  target_destroy(target);
  return called;
}

TEST(the_callers_that_gputui_finds_are_those_that_the_driver_gives) {
  static const char *const dumps[] = {BUG("atomic"),        BUG("stack"),
                                      BUG("tally"),         "tests/fixtures/causes/sort_score.core.zst",
                                      CORE("linked"),       CORE("linked.opt"),
                                      CORE("rich_values"),  CORE("spills_inner"),
                                      CORE("typed_values"), CORE("typed_values.opt")};
  for (size_t at = 0; at < COUNT_OF(dumps); at++) assert_true(compare_unwinding(dumps[at], false) > 0);
  assert_true(compare_unwinding(BUG("stack.opt"), true) > 0);
}

RUN_TESTS(T(the_callers_that_gputui_finds_are_those_that_the_driver_gives),
          T(a_warp_in_new_code_is_shown_at_its_site), T(registers_that_a_check_has_borrowed_are_unknown),
          T(catches_and_spoilt_registers_come_back_whole))
