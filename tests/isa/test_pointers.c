// `explain` on the kernels of pointers.cu, as nvcc builds them with -G and optimised for three generations.
#include "backend/analysis/explain/fault.h"
#include "backend/base/file.h"
#include "tests/isa/compiled.h"
#include "tests/isa/one_thread.h"

// Pointers into the buffer, and an index that leads far from all.
#define A BUFFER
#define B (BUFFER + 0x1000)
#define C (BUFFER + 0x2000)
#define HOST 0x55d0c0de0000
#define FAR 500000000

typedef struct {
  const char *kernel;
  uint64_t arguments[8];
  Cause cause;
  const char *base, *optimised_base;  // NULL for none
  const char *words;
} Case;

static const Case pointers[] = {
    {"member", {C, 0, B, A, FAR}, CAUSE_OUT_OF_BOUNDS, "row.cells", "param1.field16", "[500000000]`"},
    {"loaded_member",
     {A, C, 2, FAR},
     CAUSE_OUT_OF_BOUNDS,
     "rows[2].cells",
     "param0->field64",
     "[500000000]`"},
    {"accessor", {B, 4, A, 1000, 500000}, CAUSE_OUT_OF_BOUNDS, "out.data", "param1.field0", "[500000001]`"},
    {"capture", {B, A, FAR}, CAUSE_OUT_OF_BOUNDS, "far", "param1", "[500000000]`"},
    {"helper", {B, A, FAR}, CAUSE_OUT_OF_BOUNDS, "from", "param1", "[500000000]`"},
    {"in_place", {A, A, FAR}, CAUSE_OUT_OF_BOUNDS, "out", "param1", "[500000000]`"},
    {"walk", {B, A, 1000, 40}, CAUSE_OUT_OF_BOUNDS, "in", "param1", ""},
    {"byte_offset", {1LL << 33, A}, CAUSE_OUT_OF_BOUNDS, "bytes", "param1", "[8589934592]`"},
    {"chosen", {C, B, A, 1, FAR}, CAUSE_OUT_OF_BOUNDS, "from", "param2", "[500000000]`"},
    {"null_far", {A, 0, 0, FAR}, CAUSE_NULL_POINTER, "in", "param2", "null"},
    {"host_this", {HOST, A}, CAUSE_HOST_MEMORY, "this", "param0", "points into host memory"},
    {"wide", {A, B, 300000, 8000}, CAUSE_INDEX_OVERFLOW, "table", "param1", "made the index -1,894,967,29"},
    {"wide_sum",
     {A, B, 2000000000, 400000003},
     CAUSE_INDEX_OVERFLOW,
     "table",
     "param1",
     "32-bit sum overflowed"},
    {"widened", {A, B, 400000, 8000}, CAUSE_OUT_OF_BOUNDS, "table", "param1", "[3200000000]`"},
    {"wide", {A, B, 310000, 8000}, CAUSE_OUT_OF_BOUNDS, "table", "param1", "before the start"},
    {"below_zero", {A, B, 0}, CAUSE_OUT_OF_BOUNDS, "in", "param1", "The index is -1, taken as unsigned"},
    {"two_arrays", {A, 5000}, CAUSE_OUT_OF_BOUNDS, "second", NULL, ""},
    {"two_locals", {A, 50000}, CAUSE_OUT_OF_BOUNDS, "second", NULL, ""},
    {"two_levels", {A, C, 6, 6, FAR}, CAUSE_OUT_OF_BOUNDS, "grids[6][6]", "param0[6][6]", "[500000000]`"},
    {"tiled", {C, B, A, 24, 1000}, CAUSE_OUT_OF_BOUNDS, "b", "param2", ""},
    {"after_assert", {B, A, 3, 1LL << 30}, CAUSE_OUT_OF_BOUNDS, "in", "param1", ""},
    {"checked_loop", {C, A, 9, 100}, CAUSE_ASSERT, NULL, NULL, "777 >= 100"},
    {0}};

static const Case copies[] = {
    {"tile_store",
     {HOST, 0x400, 0, 0},
     CAUSE_HOST_MEMORY,
     "map",
     "param0",
     "the map, at 0x55d0c0de0000, is in host memory"},
    {"tile_store",
     {B, 0x400, 8, (uint32_t)-2},
     CAUSE_OUT_OF_BOUNDS,
     "map",
     "param0",
     "store of a 16x4 box at (8, -2)"},
    {"tile_store",
     {B, 0xf80, 8, 0},
     CAUSE_OUT_OF_BOUNDS,
     "map",
     "param0",
     "needs shared memory up to 0x1080"},
    {"tile_store",
     {B, 0x400, 0, 60},
     CAUSE_OUT_OF_BOUNDS,
     "map",
     "param0",
     "its buffer ends before 0x7f000000fc3c"},
    {"plain_copy", {B, A, 0x400, 8}, CAUSE_MISALIGNED, "in", "param1", "load of 256 bytes through"},
    {0}};

// Three rows at A, a tensor map of 256x64 floats at B, and indices at C. `wide` means a byte 4.8 GB above B.
static void fill_memory(OneThread *gpu) {
  static const uint64_t rows[] = {0, 0, 0, 0, 0, 0, A + 16, C, B};
  static const uint32_t map[] = {(uint32_t)A, A >> 32,          0x390, 64,        [8] = 255,
                                 63,          [13] = 15U << 24, 3,     [16] = 256};
  static const int indices[] = {1, 2, 3, 4, 5, 6, 777, 8, 9};
  memcpy(gpu->buffer, rows, sizeof rows);
  memcpy(gpu->buffer + (B - A), map, sizeof map);
  memcpy(gpu->buffer + (C - A), indices, sizeof indices);
  gpu->far_byte = B + 2 * 2400000003LL;
}

static bool is_explained(OneThread *gpu, const Case *one, bool is_optimised) {
  fill_memory(gpu);
  one_thread_launch(gpu, one->kernel, one->arguments);
  one_thread_run_to_fault(gpu, FAULT_WARP_ADDRESS);
  AUTO_CODE_ANALYSIS CodeAnalysis analysis = one_thread_analysis(gpu);
  AUTO_DRAFT Draft draft = draft_create();
  const GpuState state = {.grids = &gpu->grid, .warps = &gpu->warp, .grid_count = 1, .warp_count = 1};
  Sources sources = {0};
  sources_look_beside(&sources, scratch_path("kernels.cu"));
  assert_true(explain_faults(&analysis, &state, &sources, EFFORT_USUAL, &draft));
  sources_deinit(&sources);

  AUTO_FREE Text text = {0};
  draft_print(&draft, &text);
  // Optimised code names a shared array only by its line.
  const bool is_named_by_line =
      same_text(one->kernel, "two_arrays") && file_is_regular(scratch_path("kernels.cu"));
  const char *base = is_optimised && !is_named_by_line ? one->optimised_base : one->base;
  const bool is_right = draft.cause == one->cause && same_text(draft.base, base) &&
                        strstr(text.data, one->words) && draft.is_certain;
  if (!is_right) print_message("%s: %s, %s: %s", one->kernel, cause_name(draft.cause), draft.base, text.data);
  return is_right;
}

// The GPU gives no instruction for a fault in another block's memory.
static void check_overrun_in_peer(OneThread *gpu) {
  one_thread_launch(gpu, "peer", (const uint64_t[]){A, 50000});
  gpu->grid.grid_dim = gpu->grid.cluster_dim = (Dim3){2, 1, 1};
  one_thread_run_to_fault(gpu, FAULT_NONE);
  gpu->warp.fault = (Fault){.code = FAULT_CLUSTER_RANGE};
  AUTO_CODE_ANALYSIS CodeAnalysis analysis = one_thread_analysis(gpu);
  AUTO_DRAFT Draft draft = draft_create();
  const Warp warps[] = {gpu->warp, {.block = {1, 0, 0}, .valid = 1, .active = 1}};
  const GpuState state = {.grids = &gpu->grid, .warps = warps, .grid_count = 1, .warp_count = 2};
  Sources sources = {0};
  assert_true(explain_faults(&analysis, &state, &sources, EFFORT_USUAL, &draft));
  sources_deinit(&sources);
  assert_contains(draft.rows.items->text, "the shared memory of block 1, past its end at 0x1000");
  assert_int_equal(draft.cause, CAUSE_OUT_OF_BOUNDS);
}

static int count_wrong(OneThread *gpu, uint32_t sm_version, bool is_optimised) {
  int wrong = 0;
  for (const Case *one = pointers; one->kernel; one++) wrong += !is_explained(gpu, one, is_optimised);
  for (const Case *one = copies; one->kernel && sm_version >= 90; one++)
    wrong += !is_explained(gpu, one, is_optimised);
  return wrong;
}

static void check_build(uint32_t sm_version, bool is_optimised) {
  AUTO_FREE Text source = {0};
  Error error;
  assert_true(file_read_text("tests/isa/pointers.cu", &source, &error));
  OneThread *gpu = one_thread_load(compile_cubin_as(source.data, format("%u", sm_version), is_optimised));
  // The source's line helps to choose among names, and they must be right without it too.
  const char *path = scratch_file("kernels.cu", source.data);
  int wrong = count_wrong(gpu, sm_version, is_optimised);
  unlink(path);
  wrong += count_wrong(gpu, sm_version, is_optimised);
  if (sm_version == 90) check_overrun_in_peer(gpu);
  target_destroy(&gpu->target);
  assert_int_equal(wrong, 0);
}

TEST(with_debug_information_each_pointer_has_its_name_in_the_users_frame) {
  NEED_TOOLKIT();
  check_build(90, false);
}

TEST(in_optimised_code_each_pointer_is_traced_to_its_parameter_on_sm_80) {
  NEED_TOOLKIT();
  check_build(80, true);
}

TEST(in_optimised_code_each_pointer_is_traced_to_its_parameter_on_sm_90) {
  NEED_TOOLKIT();
  check_build(90, true);
}

TEST(in_optimised_code_each_pointer_is_traced_to_its_parameter_on_sm_120) {
  NEED_TOOLKIT();
  check_build(120, true);
}

RUN_TESTS(T(with_debug_information_each_pointer_has_its_name_in_the_users_frame),
          T(in_optimised_code_each_pointer_is_traced_to_its_parameter_on_sm_80),
          T(in_optimised_code_each_pointer_is_traced_to_its_parameter_on_sm_90),
          T(in_optimised_code_each_pointer_is_traced_to_its_parameter_on_sm_120))
