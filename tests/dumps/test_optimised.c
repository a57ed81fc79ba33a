// Names, the types of registers, and the history of values, in an H100's dumps of optimised code.
#include <sys/stat.h>

#include "tests/support/fixtures.h"
#include "tests/support/test.h"

#define CAUSE(name) "--source-map=/src/programs=tests/fixtures/causes|tests/fixtures/causes/" name ".core.zst"
#define BUG(name) "tests/fixtures/bugs/bug_" name ".core.zst"

TEST(a_parameter_keeps_its_number_and_gains_its_name) {
  BATCH(BUG("gather.opt"), "info args", "print index[173]", "print param0[173]", "complete print da");
  assert_field(0, "variables.1.name", "param1");
  assert_field(0, "variables.1.source_name", "data");
  assert_field(1, "value", "1073741824");
  assert_field(2, "value", "1073741824");
  assert_contains(field_text(3, ""), "print data");
}

TEST(a_dynamic_shared_array_has_its_type_and_the_launchs_length) {
  BATCH(BUG("dynamic.opt"), "whatis scratch", "print scratch[95]", "info locals");
  assert_contains(field_text(0, "type"), "int [96]");
  assert_field(1, "value", "95");
  assert_field(2, "variables.0.inferred", "true");
  assert_contains(BATCH_TEXT(BUG("dynamic.opt"), "info locals"), "the source has changed");
}

TEST(a_local_is_marked_as_inferred_and_names_hold_only_in_the_kernels_frame) {
  BATCH(CAUSE("too_wide_table.opt"), "info locals", "print at", "print width");
  assert_field(0, "variables.0.name", "row");
  assert_field(0, "variables.0.inferred", "true");
  assert_field(0, "variables.0.reason", "not in this dump");
  assert_field(1, "inferred", "true");
  assert_field(2, "inferred", "(missing)");
  BATCH(CORE("typed_values.opt"), "frame 2", "print image", "frame 1", "print image");
  assert_field(1, "type", "float *");
  assert_field(3, "reason", "no debug info");
}

TEST(tritons_parameters_are_named_by_its_signature) {
  setenv("TRITON_CACHE_DIR", scratch_path("none"), 1);
  BATCH(CAUSE("triton_nan"), "print M", "print stride_cm", "info args");
  assert_field(0, "value", "256");
  assert_field(1, "value", "256");
  assert_field(2, "variables.5.source_name", "K");
  assert_lacks(field_text(2, "variables.9"), "source_name");
  BATCH(CAUSE("triton_tma"), "print K", "info args");
  assert_field(0, "value", "4096");
  assert_field(1, "variables.5.source_name", "b_desc");
  BATCH(CAUSE("triton_overflow"), "whatis table", "whatis cache", "info args");
  assert_contains(field_text(0, "type"), "int *");
  assert_contains(field_text(1, "type"), "void *");
  assert_field(2, "variables.1.type", "void *");
  BATCH(CORE("triton_fault"), "print stride", "whatis table");
  assert_field(0, "value", "-1099511627776");
  assert_contains(field_text(1, "type"), "float *");
}

// The kernel is on line 34, as in the real file.
static const char *paged_with(const char *parameters) {
  AUTO_FREE Text source = {0};
  for (int line = 1; line < 34; line++) text_add(&source, "\n");
  text_printf(&source, "@triton.jit\ndef paged(%s):\n    page_stride *= 2\n", parameters);
  scratch_file("triton_bugs.py", source.data);
  return format("--source-map=/src/programs=%s|tests/fixtures/causes/triton_overflow.core.zst",
                scratch_path(""));
}

static void add_cache_entry(const char *entry, bool has_same_code, const char *element) {
  AUTO_ARENA Arena *arena = arena_create();
  mkdir(scratch_path("triton"), 0700);
  mkdir(scratch_path(format("triton/%s", entry)), 0700);
  const Blob core = blob_load(
      arena, has_same_code ? "tests/fixtures/causes/triton_overflow.core.zst" : CORE("triton_fault"));
  blob_save(blob_bytes(blob_last_cubin(core)), scratch_path(format("triton/%s/paged.cubin", entry)));
  // As Triton 3.6 writes it.
  scratch_file(format("triton/%s/paged.ttir", entry),
               format("module {\n  tt.func public @paged(%%cache: !tt.ptr<%s> {tt.divisibility = 16 : i32} "
                      "loc(\"cache\"(#loc)), "
                      "%%table: !tt.ptr<i32> loc(\"table\"(#loc)), %%out: !tt.ptr<f16> loc(\"out\"(#loc)), "
                      "%%page_stride: i32 loc(\"page_stride\"(#loc))) attributes {noinline = false} {\n",
                      element));
}

TEST(where_triton_has_left_an_argument_out_only_its_cache_tells) {
  setenv("TRITON_CACHE_DIR", scratch_path("triton"), 1);
  const char *target = paged_with("cache, table, out, unit, page_stride, D: tl.constexpr");
  add_cache_entry("A", false, "f32");
  BATCH(target, "info args");
  assert_lacks(field_text(0, "variables"), "source_name");

  add_cache_entry("B", true, "f16");
  BATCH(target, "print page_stride@entry", "whatis cache", "print unit", "print page_stride");
  assert_field(0, "value", "1048576");
  assert_contains(field_text(1, "type"), "__half *");
  assert_field(2, "value", "null");
  assert_contains(field_text(3, "reason"), "may have changed");

  add_cache_entry("C", true, "bf16");
  BATCH(target, "info args");
  assert_lacks(field_text(0, "variables"), "source_name");
}

TEST(a_register_is_a_float_where_one_is_meant_and_an_integer_elsewhere) {
  NEED_NVDISASM();
  BATCH(CAUSE("triton_nan"), "which isnan($R24)", "print $R24", "print/x $R24", "print $R24 > 255.5",
        "print $R24 >> 23", "info registers R24");
  assert_contains(BATCH_TEXT(CAUSE("triton_nan"), "which isnan($R24)"), "8 of 512");
  assert_field(1, "value", "1132462080");
  assert_field(1, "holds.type", "float");
  assert_field(1, "holds.value", "256");
  assert_field(2, "value", "0x43800000");
  assert_field(3, "value", "true");
  assert_field(4, "value", "135");
  assert_field(5, "holds.R24.value", "256");
}

TEST(an_address_is_a_pointer) {
  NEED_NVDISASM();
  BATCH(CORE("stuck_barrier.opt"), "info registers");
  assert_contains(field_text(0, "holds"), "void *");
  assert_lacks(field_text(0, "holds"), "float");
}

static json_t *step_with(const char *key, const char *text) {
  size_t at;
  json_t *step;
  json_array_foreach (field(0, "steps"), at, step)
    if (same_text(json_string_value(json_object_get(step, key)), text)) return step;
  FAIL_TEST("no step has the %s %s:\n%s", key, text, field_text(0, ""));
}

TEST(why_reaches_the_value_that_was_wrong_and_marks_it) {
  NEED_NVDISASM();
  static const char *const cases[][2] = {
      {"gather", "1073741824"}, {"null", "0x0"},      {"atomic", "1073741824"},
      {"copy", "1073741824"},   {"dynamic", "70000"}, {"guarded", "1073741824"},
      {"last", "1073741824"},   {"local", "1000000"}, {"negative", "-1073741824"},
      {"pair", "1073741824"},   {"tally", "80000"},   {"tile", "9000"}};
  for (size_t at = 0; at < COUNT_OF(cases); at++) {
    BATCH(format(BUG("%s.opt"), cases[at][0]), "why");
    assert_field(0, "steps.0.depth", "0");
    assert_true(json_is_true(json_object_get(step_with("value", cases[at][1]), "parts")));
  }
  BATCH(CAUSE("triton_overflow"), "why");
  assert_contains(json_string_value(json_object_get(step_with("value", "-2092957696"), "text")),
                  "× page_stride");
  BATCH(CAUSE("embedding"), "why");
  assert_contains(json_string_value(json_object_get(step_with("value", "1234"), "note")), "may have changed");
  assert_contains(BATCH_TEXT(CAUSE("embedding"), "why"), "blockIdx.x = 17");
}

TEST(why_goes_back_to_coordinates_with_each_steps_line) {
  NEED_NVDISASM();
  for (int is_optimised = 0; is_optimised < 2; is_optimised++) {
    BATCH(is_optimised ? BUG("gather.opt") : BUG("gather"), "why");
    assert_int_equal(json_integer_value(json_object_get(step_with("value", "173"), "line")), 28);
    assert_string_equal(json_string_value(json_object_get(step_with("text", "threadIdx.x"), "value")), "77");
    assert_contains(field_text(0, "steps"), "index[173], loaded");
  }
}

TEST(why_finds_where_a_nan_was_born) {
  NEED_NVDISASM();
  BATCH("--source-map=/src/exercises=docs/exercises|tui/tour/directions.core.zst", "why",
        "cuda block 9 thread 82", "why", "why east");
  assert_contains(field_text(0, "error"), "no NaN");
  assert_contains(field_text(2, "steps.0.text"), " / ");
  assert_field(2, "steps.0.line", "8");
  assert_field(2, "steps.0.parts", "true");
  assert_field(2, "steps.1.value", "0");
  assert_field(3, "steps.0.value", "nan");
}

TEST(why_says_where_the_trail_ends) {
  NEED_NVDISASM();
  BATCH(BUG("chase.opt"), "why", "why param0", "why $R4 = 1");
  assert_contains(field_text(0, "steps.1.note"), "loop or a branch: it was set on line 133");
  assert_field(1, "steps.0.note", "the launch gave it");
  assert_contains(field_text(2, "error"), "cannot assign");
  BATCH(BUG("stack.opt"), "why");
  assert_contains(field_text(0, "error"), "no one value");
}

TEST(an_expression_takes_the_maths_functions_of_kernels) {
  BATCH(CORE("tiled_matmul"), "print sqrtf(16.0f)", "print min(3, -4)", "print fmaxf(1.5f, 2.5f)",
        "print sqrtf(1, 2)");
  assert_field(0, "value", "4");
  assert_field(1, "value", "-4");
  assert_field(2, "value", "2.5");
  assert_field(3, "ok", "false");
}

#define LOCALS(stop) "--source-map=/src/locals=tests/locals|tests/fixtures/optimised/" stop ".core.zst"

// The values are those of the same thread in the -G build.
TEST(a_local_that_has_changed_or_was_loaded_is_read_from_its_register) {
  NEED_NVDISASM();
  BATCH(LOCALS("tuning_40"), "print value", "print total");
  assert_field(0, "value", "36.722");
  assert_field(1, "value", "79.072");
  BATCH(LOCALS("held_out_27"), "print moved");
  assert_field(0, "value", "1.842");
}

RUN_TESTS(T(a_local_that_has_changed_or_was_loaded_is_read_from_its_register),
          T(an_expression_takes_the_maths_functions_of_kernels),
          T(a_parameter_keeps_its_number_and_gains_its_name),
          T(a_dynamic_shared_array_has_its_type_and_the_launchs_length),
          T(a_local_is_marked_as_inferred_and_names_hold_only_in_the_kernels_frame),
          T(tritons_parameters_are_named_by_its_signature),
          T(where_triton_has_left_an_argument_out_only_its_cache_tells),
          T(a_register_is_a_float_where_one_is_meant_and_an_integer_elsewhere), T(an_address_is_a_pointer),
          T(why_reaches_the_value_that_was_wrong_and_marks_it),
          T(why_goes_back_to_coordinates_with_each_steps_line), T(why_finds_where_a_nan_was_born),
          T(why_says_where_the_trail_ends))
