// Arrays as a whole, tensor cores' tiles, and swizzles.
#include <math.h>
#include <unistd.h>

#include "tests/support/fixtures.h"
#include "tests/support/test.h"

// A product of 256 x 512 ones, with a NaN at [70][3], and 512 x 256 halves.
#define PRODUCT "--source-map=/src/programs=tests/fixtures/causes|tests/fixtures/causes/triton_nan.core.zst"
#define FACTOR "*(half (*)[256][512])a_ptr"

TEST(stats_counts_the_nans_and_sums_up_the_rest) {
  BATCH(PRODUCT, "stats " FACTOR, "stats *(short *)a_ptr@65536", "stats ((half *)a_ptr)[70 * 512 + 3]@1");
  assert_field(0, "count", "131072");
  assert_field(0, "nans", "1");
  assert_field(0, "infinities", "0");
  assert_field(0, "first_nan", "35843");
  assert_field(0, "mean", "1.0");
  assert_contains(BATCH_TEXT(PRODUCT, "stats " FACTOR), "the first at [70][3]");
  assert_field(1, "min", "15360");
  assert_field(1, "first_nan", "null");
  assert_field(2, "min", "null");
  assert_field(2, "mean", "null");

  BATCH(CORE("tiled_matmul"), "stats a_tile", "stats *(float4 *)a@16", "stats {-3, 5}",
        "stats {1e308, 1.7e308, 1.0 / 0}");
  assert_field(0, "min", "48.0");
  assert_field(0, "max", "1563.0");
  assert_field(0, "mean", "805.5");
  assert_field(1, "shape", "[16,4]");
  assert_field(2, "min", "-3");
  assert_field(3, "infinities", "1");
  assert_true(fabs(json_real_value(field(3, "mean")) / 1.35e308 - 1) < 1e-9);
}

TEST(what_is_no_array_or_cannot_be_read_is_refused) {
  const char *path = scratch_path("part.npy");
  BATCH(PRODUCT, "stats a_ptr", "stats M", "stats *(half *)a_ptr@100000000",
        format("dump npy %s *(half *)a_ptr@10000000", path), "dump npy alone");
  assert_contains(field_text(0, "error"), "no length");
  assert_contains(field_text(1, "error"), "not an array");
  assert_contains(field_text(2, "error"), "cannot be read: not in this dump");
  assert_contains(field_text(3, "error"), "cannot be read");
  assert_int_not_equal(access(path, F_OK), 0);
  assert_contains(field_text(4, "error"), "Give the file and the array");
}

static const uint8_t *npy_data(Blob file, const char *dictionary, size_t size) {
  const size_t start = 10 + (file.data[8] | file.data[9] << 8);
  assert_memory_equal(file.data, "\x93NUMPY\x01\x00", 8);
  assert_int_equal(start % 64, 0);
  assert_int_equal(file.data[start - 1], '\n');
  assert_memory_equal(file.data + 10, dictionary, strlen(dictionary));
  assert_int_equal(file.size - start, size);
  return file.data + start;
}

TEST(an_npy_file_has_the_shape_and_the_type_and_replaces_nothing) {
  AUTO_ARENA Arena *arena = arena_create();
  const char *halves = scratch_path("a b.npy"), *wide = scratch_path("wide.npy");
  BATCH(PRODUCT, format("dump npy \"%s\" " FACTOR, halves), format("dump npy \"%s\" {1}", halves),
        format("dump npy %s *(bfloat16 *)a_ptr@3", wide));
  assert_field(0, "shape", "[256,512]");
  assert_field(0, "dtype", "float16");
  assert_contains(field_text(1, "error"), "is there already");
  const uint8_t *data = npy_data(blob_load(arena, halves),
                                 "{'descr': '<f2', 'fortran_order': False, 'shape': (256, 512, ), }", 262144);
  assert_memory_equal(data, "\x00\x3c", 2);
  assert_int_equal(data[2 * 35843 + 1] & 0x7e, 0x7e);

  assert_field(2, "dtype", "float32");
  assert_contains(BATCH_TEXT(PRODUCT, format("dump npy %s.2 *(bfloat16 *)a_ptr@3", wide)), "NumPy has no");
  assert_memory_equal(
      npy_data(blob_load(arena, wide), "{'descr': '<f4', 'fortran_order': False, 'shape': (3, ), }", 12),
      "\0\0\0\x3c", 4);
}

TEST(a_tile_has_its_nans_in_their_row_alone) {
  NEED_NVDISASM();
  BATCH(PRODUCT, "cuda block 0,0", "tile", "tile $R30", "tile $R2", "tile acc", "cuda block 1,0", "tile");
  assert_field(1, "rows", "128");
  assert_field(1, "columns", "128");
  for (size_t row = 0; row < 128; row++)
    for (size_t column = 0; column < 128; column++)
      assert_string_equal(json_string_value(json_array_get(json_array_get(field(1, "values"), row), column)),
                          row == 70 ? "nan" : "256");
  assert_contains(BATCH_TEXT(PRODUCT, "cuda block 0,0", "tile"), "  70 NNNN");
  assert_field(2, "rows", "64");
  assert_field(2, "values.6.0", "nan");
  assert_contains(field_text(3, "error"), "in no accumulator");
  assert_contains(field_text(4, "error"), "Give a register");
  assert_field(6, "rows", "128");
  assert_lacks(field_text(6, "values"), "nan");
  BATCH(CORE("tiled_matmul"), "tile");
  assert_contains(field_text(0, "error"), "no mma or wgmma");
}

// a_tile[r][c] is 100 r + 48 + c, and its rows have 64 bytes.
TEST(a_swizzle_is_undone_by_the_shared_address) {
  BATCH(CORE("tiled_matmul"), "memory a_tile swizzle 32", "memory &a_tile[4][0] as float by 16 swizzle 64",
        "memory &a_tile[8][0] as float by 32 swizzle 128", "memory a swizzle 128",
        "memory a_tile swizzle 16");
  assert_field(0, "values.0", "48");
  assert_field(0, "values.32", "252");
  assert_field(1, "values.0", "456");
  assert_field(2, "values.0", "948");
  assert_contains(field_text(3, "error"), "Only shared memory");
  assert_contains(field_text(4, "error"), "32, 64 or 128");
}

#define TILES(name) \
  "--source-map=/src/programs=tests/programs|tests/fixtures/optimised/tiles_" name ".core.zst"

// Each half of the box has its own place in it, and the left factor has its row in column 0.
TEST(a_swizzle_is_taken_from_the_tensor_map_or_the_descriptor) {
  NEED_NVDISASM();
  for (int bytes = 32; bytes <= 128; bytes *= 2) {
    BATCH(format(TILES("%d"), bytes), "up", "memory &box[192] swizzle");
    assert_field(1, "swizzle", format("%d", bytes));
    for (int at = 0; at < 64; at++) assert_field(1, format("values.%d", at), format("%d", 192 + at));
  }
  BATCH(TILES("wgmma"), "memory &a[5 * 64] swizzle", "memory out swizzle", "memory a");
  assert_field(0, "swizzle", "128");
  assert_field(0, "values.0", "5");
  assert_contains(field_text(1, "error"), "Only shared memory");
  assert_field(2, "swizzle", "null");
  BATCH(CORE("tiled_matmul"), "memory a_tile swizzle");
  assert_contains(field_text(0, "error"), "Name the swizzle");
}

// Each of these lines has begun long before: its first instruction loads `out`.
TEST(a_line_starts_after_the_product_and_the_barrier_before_it) {
  assert_contains(BATCH_TEXT(TILES("mma"), "info line tiles.cu:24"), "at by_warp+512 ");
  assert_contains(BATCH_TEXT(TILES("wgmma"), "info line tiles.cu:49"), "at by_group+1648 ");
}

RUN_TESTS(T(a_swizzle_is_taken_from_the_tensor_map_or_the_descriptor),
          T(a_line_starts_after_the_product_and_the_barrier_before_it),
          T(stats_counts_the_nans_and_sums_up_the_rest), T(what_is_no_array_or_cannot_be_read_is_refused),
          T(an_npy_file_has_the_shape_and_the_type_and_replaces_nothing),
          T(a_tile_has_its_nans_in_their_row_alone), T(a_swizzle_is_undone_by_the_shared_address))
