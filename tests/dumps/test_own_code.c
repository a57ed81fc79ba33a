// What counts as library code, and how the long names of libraries are shown.
#include "tests/support/fixtures.h"
#include "tests/support/test.h"

#define SORT "tests/fixtures/libraries/sort.opt.core.zst"
#define MASK "tests/fixtures/bugs/bug_mask.core.zst"
#define KERNEL "DeviceMergeSortBlockSortKernel"

static void assert_owners(const char *const *paths, size_t count, const char *is_own) {
  AUTO_FREE VEC(const char *) commands = {0};
  for (size_t at = 0; at < count; at++) VEC_PUSH(commands, format("show library-code %s", paths[at]));
  VEC_PUSH(commands, NULL);
  batch_with(CORE("fault_shared"), commands.items);
  for (size_t at = 0; at < count; at++)
    if (strcmp(field_text(at, "own"), is_own) != 0) FAIL_TEST("%s has the wrong owner", paths[at]);
}

TEST(libraries_are_known_wherever_they_are_installed) {
  static const char *const paths[] = {
      "/usr/local/cuda/bin/../targets/x86_64-linux/include/sm_30_intrinsics.hpp",
      "/usr/local/cuda-12.4/bin/../include/mma.h",
      "/usr/local/cuda-13.0/targets/sbsa-linux/include/cccl/cub/block/block_merge_sort.cuh",
      "/opt/cuda/include/cuda.h",
      "/sw/apps/CUDA/12.1.1/bin/../include/cuda_fp16.hpp",
      "/sw/apps/CUDA/12.1.1/include/device_atomic_functions.hpp",
      "/sw/apps/CUDA/12.1.1/include/vector_functions.hpp",
      "/sw/tk/include/cooperative_groups/details/sync.h",
      "/sw/tk/include/crt/sm_90_rt.hpp",
      "/sw/tk/include/cuda/std/detail/libcxx/include/__cuda/barrier.h",
      "/sw/tk/include/cuda/pipeline",
      "/sw/tk/include/thrust/functional.h",
      "/sw/tk/include/cub/util_ptx.cuh",
      "/home/ann/miniforge3/envs/ml/include/fmt/core.h",
      "/opt/conda/include/nccl.h",
      "/scratch/env/lib/gcc/x86_64-conda-linux-gnu/12.4.0/include/c++/bits/stl_algo.h",
      "/home/ann/.venv/lib/python3.12/site-packages/nvidia/cu13/include/cuda.h",
      "/home/ann/.venv/lib/python3.12/site-packages/triton/language/standard.py",
      "/usr/lib/python3/dist-packages/torch/include/ATen/cuda/Atomic.cuh",
      "/pytorch/aten/src/ATen/native/cuda/IndexKernelUtils.cu",
      "/home/ann/triton/python/triton/language/standard.py",
      "/proj/app/build/_deps/cccl-src/cub/cub/agent/agent_reduce.cuh",
      "/proj/app/build/_deps/cccl-src/thrust/thrust/for_each.h",
      "/proj/app/build/_deps/cccl-src/libcudacxx/include/cuda/std/tuple",
      "/proj/app/third_party/cutlass/include/cutlass/gemm/kernel/sm90_gemm_tma.hpp",
      "/proj/app/third_party/cutlass/include/cute/tensor.hpp",
      "/proj/copy/cutlass/arch/barrier.h",
      "/proj/copy/cutlass/device_kernel.h",
      "/proj/copy/cutlass/gemm/collective/sm90_mma_tma_gmma_ss.hpp",
      "/proj/copy/cute/arch/copy_sm90_tma.hpp",
      "/usr/include/c++/13/cmath",
      "cuda_bf16.hpp"};
  assert_owners(paths, COUNT_OF(paths), "false");
}

TEST(a_folder_with_a_librarys_name_is_still_the_users) {
  static const char *const paths[] = {"/home/nvidia/cuda_work/scan.cu",
                                      "/home/ann/nvidia/cu13/include/scan.cuh",
                                      "/home/ann/app/cuda/include/scan.cuh",
                                      "/home/ann/app/include/cuda/scan.cuh",
                                      "/home/ann/app/include/cuda_utils.h",
                                      "/home/ann/app/include/mma.h",
                                      "/home/ann/app/bin/../include/scan.cuh",
                                      "/home/ann/usr/include/scan.cuh",
                                      "/usr/include_mine/scan.cuh",
                                      "/usr/local/cuda-samples/reduction/reduction.cu",
                                      "/home/ann/cutlass/examples/48_hopper_gemm/gemm.cu",
                                      "/home/ann/cutlass/gemm/mine.h",
                                      "/home/ann/cute/layout.cu",
                                      "/home/ann/thrust/sort.cu",
                                      "/home/ann/cub/block/scan.cu",
                                      "/home/ann/triton/kernels.py",
                                      "/home/ann/pytorch/train.py",
                                      "/home/ann/my-site-packages/model.py",
                                      "/usr/local/cuda/include/../../../../src/scan.cu",
                                      "default_program"};
  assert_owners(paths, COUNT_OF(paths), "true");
}

// The dump as it would be had its sources been in another folder, whose name is as long.
static const char *with_sources_in(const char *dump, const char *folder) {
  static const char old[] = "/src/programs";
  AUTO_ARENA Arena *arena = arena_create();
  const Blob core = blob_load(arena, dump);
  const size_t length = sizeof old - 1;
  assert_int_equal(strlen(folder), length);
  for (uint8_t *at = core.data; (at = memmem(at, core.size - (size_t)(at - core.data), old, length));)
    at = mempcpy(at, folder, length);
  return blob_save(blob_bytes(core), scratch_path("moved.core"));
}

TEST(a_fault_in_a_header_is_put_on_the_users_line) {
  BATCH(with_sources_in(MASK, "/nvidia/cuda1"), "explain", "backtrace");
  assert_field(0, "file", "/nvidia/cuda1/bugs.cu");
  assert_field(1, "frames.0.own", "false");
  assert_field(1, "frames.1.own", "true");
  assert_field(0, "line", field_text(1, "frames.1.line"));
}

TEST(the_nearest_rule_decides) {
  BATCH(SOURCE_MAP "|" MASK, "set user-code /app/vendor/mine/", "set library-code vendor",
        "show library-code /app/vendor/lib.cuh", "show library-code /app/vendor/mine/a.cuh",
        "show library-code /app/vendors/a.cuh", "show library-code", "unset library-code vendor",
        "show library-code /app/vendor/lib.cuh", "unset user-code vendor", "set library-code ./tests",
        "show library-code /src/programs/bugs.cu", "set library-code");
  assert_field(2, "own", "false");
  assert_field(2, "rule", "vendor");
  assert_field(3, "own", "true");
  assert_field(4, "own", "true");
  assert_field(5, "rules.0.path", "/app/vendor/mine");
  assert_field(5, "rules.1.own", "false");
  assert_field(7, "own", "true");
  assert_contains(field_text(8, "error"), "There is no rule for vendor");
  assert_field(10, "own", "false");
  assert_contains(field_text(11, "error"), "Name a folder or a file");
}

TEST(a_rule_moves_the_line_of_a_stop_and_its_explanation) {
  BATCH(MASK, "set user-code sm_30_intrinsics.hpp", "info program", "explain",
        "unset user-code sm_30_intrinsics.hpp", "info program");
  assert_field(1, "line", "110");
  assert_contains(field_text(2, "file"), "sm_30_intrinsics.hpp");
  assert_field(4, "line", "111");

  BATCH(SORT, "explain", "set library-code /src/programs", "set user-code cub/agent", "explain");
  assert_field(0, "line", "10");
  assert_field(3, "line", "218");
}

TEST(searches_outlast_a_change_of_rule) {
  BATCH(MASK, "which threadIdx.x == 3", "colour line", "set library-code /src", "colour", "colour which",
        "odd");
  assert_field(3, "by", "line");
  assert_field(5, "thread", "[3,0,0]");
}

TEST(a_librarys_own_line_comes_before_that_of_a_primitive) {
  BATCH(MASK, "set library-code /src/programs", "explain", "backtrace");
  assert_field(1, "line", "111");
  assert_field(2, "frames.1.own", "false");
}

static size_t longest_row(const char *text) {
  size_t longest = 0;
  for (; *text; text += strcspn(text, "\n") + 1) longest = MAX(longest, strcspn(text, "\n"));
  return longest;
}

TEST(text_has_short_names_and_every_place) {
  static const char *const commands[][2] = {
      {"bt", "::" KERNEL "<...> at merge_sort.cuh:177\n"},
      {"frame 4", "::" KERNEL "<...> at merge_sort.cuh:177\n"},
      {"stacks all", "#4 merge_sort.cuh:177 in cub::"},
      {"stacks all", "27 threads, fault: n11_thrust.cu:10, in ByScore"}};
  for (size_t at = 0; at < COUNT_OF(commands); at++) {
    const char *rows = RUN(gputui(), "--batch", "-ex", commands[at][0], SORT).out;
    assert_contains(rows, commands[at][1]);
    assert_true(longest_row(rows) <= 100);
  }
}

TEST(json_and_info_frame_have_the_whole_name) {
  BATCH(SORT, "backtrace", "info frame 4");
  const char *name = format("%s", field_text(0, "frames.4.function"));
  assert_contains(name,
                  KERNEL "<cub::CUB_300001_SM_900::detail::merge_sort::policy_hub<int*>::Policy600, int*");
  assert_field(1, "function", name);
  assert_field(1, "part_of", "CUB");
  assert_contains(RUN(gputui(), "--batch", "-ex", "info frame 4", SORT).out, name);
}

TEST(threads_in_a_library_are_listed_with_the_lines_that_they_came_from) {
  static const char *const dumps[] = {"tests/fixtures/hangs/staged_tiles.core.zst",
                                      "tests/fixtures/hangs/staged_tiles.opt.core.zst"};
  for (size_t at = 0; at < COUNT_OF(dumps); at++) {
    BATCH(dumps[at], "groups", "cuda thread 127");
    json_int_t waiting = 0;
    for (size_t group = 0; group < json_array_size(field(0, "groups")); group++) {
      const json_t *line = json_array_get(field(0, format("groups.%zu.own_lines", group)), 0);
      if (json_integer_value(json_object_get(line, "line")) == 20)
        waiting += json_integer_value(json_object_get(line, "threads"));
    }
    assert_int_equal(waiting, 96);
    assert_field(1, "own_line.line", "20");
    assert_string_not_equal(field_text(1, "file"), field_text(1, "own_line.file"));
  }
  assert_contains(RUN(gputui(), "--batch", "-ex", "groups", dumps[0]).out, "\n       96           from");
  BATCH(CORE("fault_shared"), "groups", "cuda thread 0");
  assert_int_equal(json_array_size(field(0, "groups.0.own_lines")), 0);
  assert_field(1, "own_line", "null");
}

RUN_TESTS(T(threads_in_a_library_are_listed_with_the_lines_that_they_came_from),
          T(libraries_are_known_wherever_they_are_installed),
          T(a_folder_with_a_librarys_name_is_still_the_users),
          T(a_fault_in_a_header_is_put_on_the_users_line), T(the_nearest_rule_decides),
          T(a_rule_moves_the_line_of_a_stop_and_its_explanation), T(searches_outlast_a_change_of_rule),
          T(a_librarys_own_line_comes_before_that_of_a_primitive), T(text_has_short_names_and_every_place),
          T(json_and_info_frame_have_the_whole_name))
