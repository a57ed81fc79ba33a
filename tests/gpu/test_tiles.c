// Tensor cores' accumulators and swizzled boxes, against data that is known.
#include "tests/gpu/gpu.h"

#define NEED_HOPPER()                                                                                   \
  do {                                                                                                  \
    NEED_GPU();                                                                                         \
    if (!starts_with(RUN("nvidia-smi", "--query-gpu=compute_cap", "--format=csv,noheader").out, "9.0")) \
      SKIP("wgmma needs a GPU of sm_90");                                                               \
  } while (0)

TEST(an_accumulator_is_the_product) {
  NEED_HOPPER();
  static const char *const kinds[][2] = {{"mma", "MMA"}, {"wgmma", "WGMMA"}};
  for (size_t i = 0; i < COUNT_OF(kinds); i++) {
    BATCH(format(LIVE("tiles.opt|%s"), kinds[i][0]), format("tbreak %s", marked("tiles.cu", kinds[i][1])),
          "run", "tile", "continue");
    assert_field(2, "rows", "64");
    assert_field(2, "columns", "8");
    for (int cell = 0; cell < 64 * 8; cell++)
      assert_field(2, format("values.%d.%d", cell / 8, cell % 8), format("%d", cell / 8 * 100 + cell % 8));
  }
}

TEST(a_box_reads_in_order_with_its_swizzle_undone) {
  NEED_HOPPER();
  for (int bytes = 32; bytes <= 128; bytes *= 2) {
    // The first rows lie in order in any case.
    BATCH(format(LIVE("tiles.opt|%d"), bytes), format("tbreak %s", marked("tiles.cu", "COPIED")), "run",
          "memory &box[192] swizzle", "continue");
    assert_field(2, "swizzle", format("%d", bytes));
    for (int at = 0; at < 64; at++) assert_field(2, format("values.%d", at), format("%d", 192 + at));
  }
}

RUN_TESTS(T(an_accumulator_is_the_product), T(a_box_reads_in_order_with_its_swizzle_undone))
