// `explain` on faults whose address comes through an instruction that is easily misread.
#include "tests/support/test.h"

static void assert_blames(const char *dump, const char *thread, const char *words) {
  BATCH(format("tests/fixtures/made_up/%s.core.zst", dump), "explain");
  assert_field(0, "count", "1");
  assert_field(0, "culprits.0.thread", thread);
  assert_field(0, "certain", "true");
  assert_contains(field_text(0, "text"), words);
}

TEST(masked_lanes_of_a_copy_are_not_blamed_for_their_null_pointers) {
  NEED_NVDISASM();
  assert_blames("idioms.masked.sm_90", "[7,0,0]", "the other 19 lanes are in bounds");
}

TEST(an_address_is_recomputed_through_a_constant_that_is_loaded_as_two_halves) {
  NEED_NVDISASM();
  assert_blames("idioms.scale.sm_80", "[31,0,0]", "at 0x7f0000201000");
}

TEST(an_address_is_recomputed_through_a_maximum_of_64_bits) {
  NEED_NVDISASM();
  assert_blames("halo.sm_120", "[31,0,0]", "at 0x7f0000200078");
}

RUN_TESTS(T(masked_lanes_of_a_copy_are_not_blamed_for_their_null_pointers),
          T(an_address_is_recomputed_through_a_constant_that_is_loaded_as_two_halves),
          T(an_address_is_recomputed_through_a_maximum_of_64_bits))
