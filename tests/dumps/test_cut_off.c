// Whatever is recovered from a cut-off dump must be just what the whole dump has.
#include <dirent.h>
#include <unistd.h>

#include "backend/target/core/core.h"
#include "backend/target/core/core_format.h"
#include "tests/support/fixtures.h"
#include "tests/support/test.h"

typedef struct {
  Target *target;
  const GpuState *gpu;
} Dump;

static Dump open_dump(const char *path, Error *error) {
  Dump dump = {core_open(path, &(Progress){.activity = NULL}, error), NULL};
  if (dump.target) dump.gpu = dump.target->reads->state(dump.target, error);
  return dump;
}

static void close_dump(Dump dump) {
  if (dump.gpu) arena_release(dump.gpu->arena);
  target_destroy(dump.target);
}

static void compare_memory(Dump cut, Thread mine, Dump whole, Thread theirs, Address address,
                           bool must_have) {
  uint32_t found = 0, wanted = 0;
  const Availability got = target_read(cut.target, mine, address, &found, sizeof found);
  if (got == UNKNOWN_NOT_IN_DUMP && !must_have) return;
  assert_int_equal(got, target_read(whole.target, theirs, address, &wanted, sizeof wanted));
  assert_int_equal(found, wanted);
}

static void compare_thread(Dump cut, Thread mine, Dump whole, bool must_have) {
  const Thread theirs = gpu_state_find(whole.gpu, thread_id(mine));
  if (!theirs.warp) FAIL_TEST("a thread was made up");
  assert_int_equal(mine.warp->pc[mine.lane], theirs.warp->pc[theirs.lane]);
  assert_int_equal(mine.warp->slot, theirs.warp->slot);
  assert_int_equal(mine.warp->active, theirs.warp->active & mine.warp->valid);
  assert_int_equal(mine.warp->fault.code, theirs.warp->fault.code);
  if (!mine.warp->sm_is_unknown) assert_int_equal(mine.warp->sm, theirs.warp->sm);
  for (RegisterBank bank = 0; bank < BANK_COUNT; bank++) {
    RegisterValues found, wanted;
    if (cut.target->reads->registers(cut.target, mine, bank, &found) != KNOWN) {
      assert_false(must_have);
      continue;
    }
    assert_int_equal(whole.target->reads->registers(whole.target, theirs, bank, &wanted), KNOWN);
    assert_int_equal(found.count, wanted.count);
    assert_memory_equal(found.values, wanted.values, found.count * sizeof *found.values);
    for (uint64_t at = 0; bank == BANK_GENERAL && at < 32; at += 4)
      compare_memory(cut, mine, whole, theirs, (Address){SPACE_LOCAL, found.values[1] + at}, must_have);
  }
  AUTO_FREE Addresses found = {0}, wanted = {0};
  if (cut.target->reads->return_addresses(cut.target, mine, &found) == KNOWN) {
    assert_int_equal(whole.target->reads->return_addresses(whole.target, theirs, &wanted), KNOWN);
    assert_int_equal(found.count, wanted.count);
    if (found.count) assert_memory_equal(found.items, wanted.items, found.count * sizeof *found.items);
  }
  for (uint64_t at = 0; at < 40; at += 4) {
    compare_memory(cut, mine, whole, theirs, (Address){SPACE_SHARED, 1024 + 4 * mine.lane + at}, must_have);
    compare_memory(cut, mine, whole, theirs, (Address){SPACE_PARAMETER, 0x210 + at}, must_have);
  }
}

static void compare(Dump cut, Dump whole) {
  const TargetLoss loss = cut.target->loss;
  assert_contains(loss.remark, "is cut off");
  if (!loss.lacks_threads) assert_int_equal(cut.gpu->warp_count, whole.gpu->warp_count);
  if (cut.gpu->warp_count) assert_int_equal(cut.target->images.count, whole.target->images.count);
  for (size_t at = 0; cut.gpu->warp_count && at < cut.target->images.count; at++)
    assert_int_equal(cut.target->images.items[at]->bytes.size, whole.target->images.items[at]->bytes.size);
  // Of a full GPU, a sample will do.
  for (size_t at = 0; at < cut.gpu->warp_count; at += 1 + cut.gpu->warp_count / 200)
    EACH_LANE (lane, cut.gpu->warps[at].valid)
      compare_thread(cut, gpu_state_thread(cut.gpu, &cut.gpu->warps[at], lane), whole, !loss.lacks_threads);
}

// The file gets shorter with each cut.
static Dump cut_at(const char *path, uint64_t size, Dump whole) {
  Error error;
  assert_int_equal(truncate(path, size), 0);
  const Dump cut = open_dump(path, &error);
  if (!cut.target) FAIL_TEST("%s", error.message);
  compare(cut, whole);
  return cut;
}

static void check_dump(const char *name) {
  AUTO_ARENA Arena *arena = arena_create();
  const Blob core = blob_load(arena, name);
  const char *path = blob_save(blob_bytes(core), scratch_path("cut"));
  Error error;
  const Dump whole = open_dump(name, &error);
  if (!whole.target) FAIL_TEST("%s", error.message);
  assert_null(whole.target->loss.remark);

  const size_t count = blob_section_count(core);
  const uint64_t table = core.size - count * sizeof(Elf64_Shdr),
                 names = blob_header(core, count - 1).sh_offset;
  const uint64_t after_threads[] = {core.size - 1, (table + core.size) / 2, table, names + 2};
  for (size_t i = 0; i < COUNT_OF(after_threads); i++) {
    const Dump cut = cut_at(path, after_threads[i], whole);
    if (cut.target->loss.lacks_threads) FAIL_TEST("%s: %s", name, cut.target->loss.remark);
    if (after_threads[i] >= table) assert_false(cut.gpu->warps->sm_is_unknown);
    assert_string_equal(cut.gpu->devices->name, whole.gpu->devices->name);
    close_dump(cut);
  }

  const uint64_t first = blob_offset_of(core, CORE_SMS), last = blob_offset_of(core, CORE_PREDICATES);
  const size_t cuts = whole.gpu->warp_count > 1000 ? 2 : 24;
  size_t warps = whole.gpu->warp_count;
  for (uint64_t size = last, step = (last - first) / cuts; size > first;
       size = size > 2 * step ? size - step / 2 - random_below(step) : 0) {
    const Dump cut = cut_at(path, size, whole);
    assert_true(cut.target->loss.lacks_threads);
    assert_in_range(cut.gpu->warp_count, size == last ? warps : 0, warps);
    warps = cut.gpu->warp_count;
    close_dump(cut);
  }
  const Dump cut = cut_at(path, blob_offset_of(core, CORE_MODULES) + 5000, whole);
  assert_int_equal(cut.gpu->devices->sm_count, whole.gpu->devices->sm_count);
  assert_int_equal(cut.gpu->warp_count, 0);
  close_dump(cut);
  close_dump(whole);
}

TEST(every_dump_gives_only_true_values_wherever_it_is_cut) {
  DIR *folder = opendir("tests/fixtures/cores");
  if (!folder) FAIL_TEST("there are no dumps");
  int checked = 0;
  for (const struct dirent *entry; (entry = readdir(folder));) {
    if (!strstr(entry->d_name, ".core.zst")) continue;
    check_dump(format("tests/fixtures/cores/%s", entry->d_name));
    checked++;
  }
  closedir(folder);
  assert_true(checked >= 20);
}

// As a driver with other sizes of rows would write it.
TEST(a_layout_that_does_not_fit_gives_no_threads_rather_than_wrong_ones) {
  AUTO_ARENA Arena *arena = arena_create();
  const Blob core = blob_load(arena, CORE("partial_warp"));
  const uint64_t lanes = blob_offset_of(core, CORE_LANES), end = blob_offset_of(core, CORE_PREDICATES);
  memmove(core.data + lanes + 16, core.data + lanes, end - lanes);
  Error error;
  const Dump cut = open_dump(blob_save((Bytes){core.data, end}, scratch_path("other")), &error);
  if (!cut.target) FAIL_TEST("%s", error.message);
  assert_int_equal(cut.gpu->warp_count, 0);
  assert_contains(cut.target->loss.remark, "No thread could be recovered");
  close_dump(cut);
}

TEST(recovery_can_be_cancelled) {
  AUTO_ARENA Arena *arena = arena_create();
  const Blob core = blob_load(arena, CORE("fault_address.lite"));
  Error error;
  Progress cancelled = {.cancelled = true};
  assert_null(
      core_open(blob_save((Bytes){core.data, core.size - 9}, scratch_path("cut")), &cancelled, &error));
  assert_contains(error.message, "was cancelled");
  assert_null(core_open(CORE("partial_warp"), &cancelled, &error));
  assert_contains(error.message, "was cancelled");
}

RUN_TESTS(T(every_dump_gives_only_true_values_wherever_it_is_cut),
          T(a_layout_that_does_not_fit_gives_no_threads_rather_than_wrong_ones), T(recovery_can_be_cancelled))
