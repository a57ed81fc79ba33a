// `explain` names the pointer, the cause and the values behind faults in an H100's dumps.
#include "tests/support/test.h"

#define CAUSE(name) "tests/fixtures/causes/" name ".core.zst"
#define BUG(name) "tests/fixtures/bugs/bug_" name ".core.zst"
#define WITH_SOURCE "--source-map=/src/programs=tests/fixtures/causes|"

static void assert_cause(const char *dump, const char *cause, const char *base, const char *words) {
  BATCH(dump, "explain");
  assert_contains(field_text(0, "text"), words);
  assert_field(0, "cause", cause);
  assert_field(0, "base", base);
}

TEST(a_member_is_named_and_not_the_parameter_that_lies_nearest) {
  NEED_NVDISASM();
  assert_cause(WITH_SOURCE CAUSE("sort_score"), "out-of-bounds", "scores",
               "loaded from `scores[2000000000]`");
  assert_contains(field_text(0, "text"), "`scores[b]`, with `b` 2,000,000,000");
  assert_field(0, "certain", "true");
  assert_cause(CAUSE("sort_score"), "out-of-bounds", "scores", "`scores[b]`, with `b` 2,000,000,000");
  assert_cause("tests/fixtures/libraries/sort.opt.core.zst", "out-of-bounds", "compare_op.field0",
               "`compare_op.field0[2000000000]`");
  assert_cause("tests/fixtures/failures/everywhere.opt.core.zst", "unmapped", "gone", "`gone[289]`");
}

TEST(a_shared_array_in_optimised_code_is_named_by_its_line) {
  NEED_NVDISASM();
  assert_cause(BUG("tally.opt"), "out-of-bounds", "counts", "`counts[80000]`, but `counts` has 8 elements");
  assert_cause(BUG("tile.opt"), "out-of-bounds", "cells", "`cells[9000][1]`, but `cells` has 6 rows");
}

TEST(a_guess_says_what_would_settle_it) {
  NEED_NVDISASM();
  static const char *const guesses[][2] = {
      {"tests/fixtures/cores/fault_address.lite.core.zst", "A dump with global memory would tell"},
      {BUG("stack.opt"), "A build with -G checks its stack"},
      {"tests/fixtures/bugs/hang_locked.core.zst", "A later dump would"}};
  for (size_t at = 0; at < COUNT_OF(guesses); at++) {
    BATCH(guesses[at][0], "explain");
    assert_field(0, "certain", "false");
    assert_contains(field_text(0, "text"), guesses[at][1]);
  }
}

TEST(a_vtable_from_the_host_is_told_from_a_bad_object) {
  NEED_NVDISASM();
  assert_cause(CAUSE("copied_a_vtable"), "host-memory", "shape->__vptr",
               "virtual function of `*shape`, but its vtable, at 0x55febe850050, is in host memory");
  assert_cause(CAUSE("copied_a_vtable.opt"), "host-memory", "shape->__vptr",
               "`shape` itself is a good pointer");
}

TEST(an_overflow_is_certain_only_if_no_negative_factor_explains_it) {
  NEED_NVDISASM();
  assert_cause(CAUSE("too_wide_table.opt"), "index-overflow", "table", "On line 6, 290,000 × 8,000");
  assert_field(0, "certain", "true");
  assert_field(0, "count", "64");
  assert_field(0, "culprits.0.address", "0x7f2ce8486400");
  assert_cause(CAUSE("triton_overflow"), "index-overflow", "cache",
               "probably because a 32-bit product overflowed");
  assert_contains(field_text(0, "text"), "2,100 × 1,048,576");
  assert_contains(field_text(0, "text"), "a dump with global memory");
  assert_field(0, "certain", "false");
}

TEST(a_tile_with_no_mask_leaves_the_tensor_that_it_started_from) {
  NEED_NVDISASM();
  // Row 1,088 of 16,384 halves.
  assert_cause(CAUSE("triton_mask"), "out-of-bounds", "a_ptr", "`a_ptr[17825792]`");
  assert_contains(field_text(0, "text"), "past the end of its buffer");
}

TEST(too_little_shared_memory_is_given_as_the_launch_gave_it) {
  NEED_NVDISASM();
  assert_cause(CAUSE("gave_count_as_bytes.opt"), "out-of-bounds", "staged",
               "`staged[256]`, but `staged` has 128 elements: the launch gave 1,024 bytes");
  assert_cause(BUG("dynamic"), "out-of-bounds", "scratch",
               "`scratch` has 96 elements: the launch gave 384 bytes");
}

TEST(the_load_from_a_block_that_has_left_is_found_with_no_pc) {
  NEED_NVDISASM();
  assert_cause(CAUSE("peer_has_left"), "absent-block", "box",
               "`box[0]`, in the shared memory of block 0, which has exited");
  assert_field(0, "line", "14");
  assert_cause("tests/fixtures/failures/cluster.opt.core.zst", "absent-block", "null",
               "Block 1, thread 0 loaded from the shared memory of block 0, which has exited");
  assert_field(0, "certain", "true");
  assert_field(0, "count", "32");
}

TEST(an_assertion_gives_its_text_and_its_values_even_with_no_lines) {
  NEED_NVDISASM();
  assert_cause(CAUSE("embedding"), "assert", "null", "it found 1234 >= 1000");
  assert_field(0, "assertion",
               "ind >=0 && ind < ind_dim_size && \"vectorized gather kernel index out of bounds\"");
  assert_contains(field_text(0, "file"), "/IndexKernelUtils.cu");
  assert_field(0, "line", "16");
  assert_cause(BUG("assert"), "assert", "null", "`index < limit`; it found 500 >= 96");
  assert_cause(BUG("assert.opt"), "assert", "null", "`index < limit`; it found 500 >= 96");
  assert_field(0, "assertion", "index < limit");
}

TEST(a_tma_copy_has_its_box_its_coordinates_and_the_rule_that_it_breaks) {
  NEED_NVDISASM();
  assert_cause(CAUSE("tile_off_grid.opt"), "misaligned", "map",
               "Block 1, thread 0 started a TMA load of a 32x8 box at (33, 0) of tensor map `map`, but it "
               "starts 132 "
               "bytes into a row, which must be a multiple of 16");
  assert_contains(field_text(0, "text"),
                  "128x8 elements of type float at 0x7fdc5fe00000, in steps of 512 bytes");
  assert_field(0, "count", "1");
  assert_cause(CAUSE("tile_skewed.opt"), "misaligned", "map",
               "its shared address, 0x410, is not a multiple of 128");
  assert_cause(CAUSE("triton_tma"), "unmapped", "b_desc",
               "warp 1 started a TMA load of a 64x64 box at (64, 0)");
  assert_contains(field_text(0, "text"), "4096x4096 elements of type half at 0x7f53f2000000");
  assert_field(0, "line", "30");
}

TEST(each_known_fault_has_its_cause_and_its_base) {
  NEED_NVDISASM();
  static const struct {
    const char *name, *cause, *base, *optimised_base;
  } bugs[] = {{"negative", "out-of-bounds", "in", "in"},     {"null", "null", "row", "rows[40]"},
              {"gather", "out-of-bounds", "data", "data"},   {"vector", "misaligned", "in", "in"},
              {"crooked", "misaligned", "pool", "pool"},     {"tile", "out-of-bounds", "cells", "cells"},
              {"local", "out-of-bounds", "history", "null"}, {"atomic", "out-of-bounds", "bins", "bins"},
              {"guarded", "out-of-bounds", "out", "out"},    {"trap", "trap", "null", "null"},
              {"stack", "stack-overflow", "null", "null"},   {"mask", "bad-mask", "null", "null"},
              {"call", "bad-jump", "null", "null"},          {"beyond", "unmapped", "gone", "gone"},
              {"chase", "unmapped", "node", "null"},         {"copy", "out-of-bounds", "in", "in"},
              {"loop", "out-of-bounds", "in", "in"}};
  for (size_t at = 0; at < COUNT_OF(bugs); at++) {
    assert_cause(format(BUG("%s"), bugs[at].name), bugs[at].cause, bugs[at].base, "");
    assert_cause(format(BUG("%s.opt"), bugs[at].name), bugs[at].cause, bugs[at].optimised_base, "");
  }
}

TEST(with_no_source_parameters_go_by_number_and_shared_memory_by_bytes) {
  NEED_NVDISASM();
  assert_int_equal(RUN("cp", BUG("gather.opt"), CAUSE("gave_count_as_bytes.opt"), scratch_path("")).status,
                   0);
  assert_contains(RUN(gputui(), "--batch", "-ex", "explain", scratch_path("bug_gather.opt.core.zst")).out,
                  "`param1[1073741824]`");
  assert_contains(
      RUN(gputui(), "--batch", "-ex", "explain", scratch_path("gave_count_as_bytes.opt.core.zst")).out,
      "stored to byte 2,048 of its shared memory, but the launch gave 1,024 bytes");
}

TEST(the_first_row_fits_a_banner) {
  NEED_NVDISASM();
  static const char *const dumps[] = {CAUSE("sort_score"), CAUSE("embedding"), CAUSE("triton_tma"),
                                      CAUSE("triton_overflow")};
  for (size_t at = 0; at < COUNT_OF(dumps); at++) {
    const char *text = RUN(gputui(), "--batch", "-ex", "explain", dumps[at]).out;
    assert_true(starts_with(text, "Block "));
    assert_in_range(strcspn(text, "\n"), 60, 158);
  }
}

// The driver has this thread at the third instruction of its kernel.
TEST(an_assertion_that_the_driver_has_misplaced_is_put_right) {
  NEED_NVDISASM();
  assert_cause(CAUSE("thrust_model.opt"), "assert", "null", "the assertion `label < classes`");
  assert_field(0, "line", "23");
}

TEST(a_rank_beyond_the_cluster_is_named) {
  NEED_NVDISASM();
  BATCH(CAUSE("peers"), "explain");
  assert_contains(field_text(0, "text"), "the shared memory of rank 5, but its cluster has 2 blocks");
  assert_field(0, "line", "15");
}

RUN_TESTS(T(an_assertion_that_the_driver_has_misplaced_is_put_right), T(a_rank_beyond_the_cluster_is_named),
          T(a_shared_array_in_optimised_code_is_named_by_its_line), T(a_guess_says_what_would_settle_it),
          T(a_member_is_named_and_not_the_parameter_that_lies_nearest),
          T(a_vtable_from_the_host_is_told_from_a_bad_object),
          T(an_overflow_is_certain_only_if_no_negative_factor_explains_it),
          T(a_tile_with_no_mask_leaves_the_tensor_that_it_started_from),
          T(too_little_shared_memory_is_given_as_the_launch_gave_it),
          T(the_load_from_a_block_that_has_left_is_found_with_no_pc),
          T(an_assertion_gives_its_text_and_its_values_even_with_no_lines),
          T(a_tma_copy_has_its_box_its_coordinates_and_the_rule_that_it_breaks),
          T(each_known_fault_has_its_cause_and_its_base),
          T(with_no_source_parameters_go_by_number_and_shared_memory_by_bytes),
          T(the_first_row_fits_a_banner))
