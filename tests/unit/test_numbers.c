// Float formats, and the phrases that fold a warp's values.
#include <math.h>

#include "backend/analysis/threads/lane_pattern.h"
#include "backend/values/format.h"
#include "tests/support/test.h"

TEST(small_floats_decode_as_their_standards_say) {
  static const struct {
    const char *type;
    unsigned bits;
    double value;
  } cases[] = {{"half", 0x4ca0, 18.5},         {"half", 0x7bff, 65504},
               {"half", 0x0001, 0x1p-24},      {"half", 0xfc00, -INFINITY},
               {"bfloat16", 0x4049, 3.140625}, {"fp8_e4m3", 0x7e, 448},
               {"fp8_e4m3", 0x01, 0x1p-9},     {"fp8_e5m2", 0x7b, 57344},
               {"fp8_e5m2", 0x7c, INFINITY},   {"__nv_fp8_e8m0", 0x00, 0x1p-127},
               {"__nv_fp8_e8m0", 0x80, 2},     {"__nv_fp6_e2m3", 0x1f, 7.5},
               {"__nv_fp6_e3m2", 0x3f, -28},   {"__nv_fp4_e2m1", 0x7, 6}};
  for (size_t i = 0; i < COUNT_OF(cases); i++)
    assert_true(number_from_bits(type_builtin(cases[i].type), cases[i].bits).real == cases[i].value);
  assert_true(isnan(number_from_bits(type_builtin("fp8_e4m3"), 0x7f).real));
}

TEST(every_small_float_survives_encoding) {
  static const char *const names[] = {"half", "bfloat16", "fp8_e4m3", "fp8_e5m2", "__nv_fp8_e8m0"};
  for (size_t i = 0; i < COUNT_OF(names); i++) {
    const Type *type = type_builtin(names[i]);
    for (unsigned bits = 0; bits < 1U << 8 * type->size; bits++) {
      const Number number = number_from_bits(type, bits);
      if (!isnan(number.real)) assert_int_equal(number_to_bits(type, number), bits);
    }
  }
}

TEST(encoding_rounds_to_even_and_overflows) {
  assert_int_equal(number_to_bits(type_builtin("half"), number_real(2049)), 0x6800);
  assert_int_equal(number_to_bits(type_builtin("half"), number_real(2051)), 0x6802);
  assert_int_equal(number_to_bits(type_builtin("half"), number_real(65520)), 0x7c00);
  assert_int_equal(number_to_bits(type_builtin("fp8_e4m3"), number_real(1e9)), 0x7e);
}

TEST(a_printed_float_reads_back_the_same) {
  assert_string_equal(real_label(0.1F, false).text, "0.1");
  assert_string_equal(real_label(1e6, false).text, "1000000");
  assert_string_equal(real_label(-INFINITY, true).text, "-inf");
  for (int round = 0; round < 5000; round++) {
    const float value = (float)number_from_bits(&type_float, random_below(1ULL << 32)).real;
    assert_true(isnan(value) || strtof(real_label(value, false).text, NULL) == value);
  }
}

static LanePattern pattern_of(double (*value_of)(int lane), SampleKind kind) {
  Label labels[WARP_SIZE];
  LaneSample samples[WARP_SIZE];
  for (int lane = 0; lane < WARP_SIZE; lane++) {
    const double value = value_of(lane);
    labels[lane] = real_label(value, false);
    samples[lane] = (LaneSample){value == -1   ? UNKNOWN_NO_THREAD
                                 : value == -2 ? UNKNOWN_NOT_LIVE
                                               : KNOWN,
                                 labels[lane].text,
                                 kind == SAMPLES_FLOAT ? number_real(value) : number_integer((Integer)value),
                                 false, false};
  }
  return lane_pattern(samples, kind);
}

static void assert_pattern(double (*value_of)(int lane), SampleKind kind, const char *expected) {
  AUTO_FREE const LanePattern pattern = pattern_of(value_of, kind);
  assert_string_equal(pattern.text, expected);
}

static double seven(int lane) { return 7; }
static double seven_but_first(int lane) { return lane ? 7 : 3; }
static double words(int lane) { return 4096 + 4 * lane; }
static double doubles_but_17(int lane) { return lane == 17 ? 99 : 2 * lane; }
static double tenths_and_nan(int lane) { return lane == 31 ? NAN : (float)(0.1 * lane); }
static double falling_four(int lane) { return lane < 4 ? 30 - 10 * lane : -1; }
static double half_dead(int lane) { return lane < 16 ? lane : -2; }
static double dead(int lane) { return -2; }
static double squares(int lane) { return lane < 6 ? lane * lane : -1; }
static double nearly_flat(int lane) { return 1e6 + (lane * lane % 5) * 0.0625 + (lane == 31); }

TEST(a_warp_folds_into_a_phrase) {
  assert_pattern(seven, SAMPLES_INTEGER, "all 7");
  assert_pattern(seven_but_first, SAMPLES_INTEGER, "all 7, except lane 0");
  assert_pattern(words, SAMPLES_ADDRESS, "base + 4*lane");
  assert_pattern(words, SAMPLES_HEX, "0x1000 + 4*lane");
  assert_pattern(doubles_but_17, SAMPLES_INTEGER, "2*lane, except lane 17");
  assert_pattern(tenths_and_nan, SAMPLES_FLOAT, "0.1*lane, except lane 31 (nan)");
  assert_pattern(falling_four, SAMPLES_INTEGER, "30 - 10*lane");
  assert_pattern(half_dead, SAMPLES_INTEGER, "lane; not live here in 16 lanes");
  assert_pattern(dead, SAMPLES_INTEGER, "not live here");
  assert_pattern(squares, SAMPLES_INTEGER, "0 to 25 ▁▁▂▃▄▆");
}

TEST(rounding_is_not_mistaken_for_a_line) {
  Label labels[WARP_SIZE];
  LaneSample samples[WARP_SIZE];
  for (int lane = 0; lane < WARP_SIZE; lane++) {
    labels[lane] = real_label(nearly_flat(lane), false);
    samples[lane] = (LaneSample){KNOWN, labels[lane].text, number_real(nearly_flat(lane)), false, false};
  }
  AUTO_FREE const LanePattern pattern = lane_pattern(samples, SAMPLES_FLOAT);
  assert_lacks(pattern.text, "*lane");
}

static double squares_and_nan(int lane) { return lane < 8 ? NAN : lane * lane; }

TEST(a_pattern_says_what_it_has_found_whatever_its_words) {
  AUTO_FREE const LanePattern odd_one = pattern_of(seven_but_first, SAMPLES_INTEGER);
  assert_true(odd_one.is_constant && odd_one.has_exceptions && !odd_one.has_non_finite && !odd_one.bar_count);
  AUTO_FREE const LanePattern partial = pattern_of(half_dead, SAMPLES_INTEGER);
  assert_true(!partial.is_constant && !partial.has_exceptions && partial.has_unknown);
  AUTO_FREE const LanePattern mixed = pattern_of(squares_and_nan, SAMPLES_FLOAT);
  assert_true(mixed.has_non_finite && mixed.bar_count == 24);
  AUTO_FREE const LanePattern rising = pattern_of(squares, SAMPLES_INTEGER);
  assert_string_equal(rising.text + rising.bars_at, "▁▁▂▃▄▆");

  LaneSample samples[WARP_SIZE];
  for (int lane = 0; lane < WARP_SIZE; lane++) samples[lane] = (LaneSample){.text = "Kind::exception"};
  AUTO_FREE const LanePattern named = lane_pattern(samples, SAMPLES_TEXT);
  assert_string_equal(named.text, "all Kind::exception");
  assert_false(named.has_exceptions);
}

// Of a struct with a float of each name, and then some text.
static Formatted format_record(const char *first, const char *second, float a, float b, size_t most_scalars) {
  AUTO_ARENA Arena *arena = arena_create();
  const struct {
    float a, b[1];
    char text[12];
  } bytes = {a, {b}, "\" nan, inf}"};
  const Member members[] = {
      {.name = first, .type = &type_float},
      {.name = second, .type = type_array(arena, &type_float, 1), .offset = 4},
      {.name = "s", .type = type_array(arena, &type_char, sizeof bytes.text), .offset = 8}};
  const Type record = {
      .kind = TYPE_RECORD, .size = sizeof bytes, .members = &(Members){members, COUNT_OF(members)}};
  const EvalContext context = {.arena = arena};
  Formatted formatted = format_value(&context, value_of_bytes(&context, &record, &bytes),
                                     (Format){.most_scalars = most_scalars});
  formatted.text = format("%s", formatted.text);
  return formatted;
}

TEST(an_aggregate_is_odd_for_its_numbers_and_not_for_its_names) {
  assert_true(format_record("x", "y", NAN, 1, 20).has_non_finite);
  assert_true(format_record("x", "y", 1, INFINITY, 20).has_non_finite);
  const Formatted cut = format_record("x", "y", -INFINITY, 1, 1);
  assert_string_equal(cut.text, "{x = -inf, ...}");
  assert_true(cut.has_non_finite && cut.is_cut);
  const Formatted plain = format_record("nan", "info", 3, 2, 20);
  assert_string_equal(plain.text, "{nan = 3, info = {2}, s = \"\\\" nan, inf}\"}");
  assert_false(plain.has_non_finite);
}

RUN_TESTS(T(a_pattern_says_what_it_has_found_whatever_its_words),
          T(small_floats_decode_as_their_standards_say), T(every_small_float_survives_encoding),
          T(encoding_rounds_to_even_and_overflows), T(a_printed_float_reads_back_the_same),
          T(a_warp_folds_into_a_phrase), T(rounding_is_not_mistaken_for_a_line),
          T(an_aggregate_is_odd_for_its_numbers_and_not_for_its_names))
