// Forms of variable location that nvcc's own output does not have, evaluated in a real thread.
#include <dwarf.h>

#include "backend/control/debugger.h"
#include "backend/values/format.h"
#include "backend/values/location.h"
#include "tests/support/test.h"

static Progress progress;
static Debugger debugger;
static Focused focused;

static int open_dump(void **state) {
  Error error;
  debugger_init(&debugger, &progress, NULL);
  return !debugger_open_core(&debugger, CORE("typed_values"), &error) ||
         !focused_open(&focused, debugger.inferior, &error);
}

static int close_dump(void **state) {
  focused_close(&focused);
  debugger_deinit(&debugger);
  return 0;
}

static const char *read_at(const Type *type, Location location) {
  return format_value(&focused.context, location_evaluate(&focused.context, &location, type),
                      (Format){.most_scalars = 9})
      .text;
}

#define AT(space, ...) \
  ((Location){KNOWN, space, sizeof((LocationOp[]){__VA_ARGS__}) / sizeof(LocationOp), {__VA_ARGS__}})

// In this thread R1 is 0xfffd40, where `ray` lies, and R18:R17 hold `wide`, 2^40 + 32.
TEST(a_sass_register_can_be_named_in_ascii) {
  assert_string_equal(read_at(&type_unsigned, AT(SPACE_GENERIC, {DW_OP_regx, 21041, 0})), "16776512");
  assert_string_equal(read_at(&type_float, AT(SPACE_GENERIC, {DW_OP_bregx, 21041, 4})), "64");
  assert_string_equal(read_at(&type_int, AT(SPACE_GENERIC, {DW_OP_regx, 'R' << 16 | '1' << 8 | '8', 0})),
                      "32");
  assert_string_equal(read_at(&type_int, AT(SPACE_GENERIC, {DW_OP_regx, 5 << 24 | 18, 0})), "32");
}

TEST(a_value_can_be_in_pieces_of_which_one_is_gone) {
  const Type *triple = type_array(focused.context.arena, &type_int, 3);
  assert_string_equal(read_at(triple, AT(SPACE_GENERIC, {DW_OP_regx, 5 << 24 | 18, 0}, {DW_OP_piece, 4, 0},
                                         {DW_OP_piece, 4, 0}, {DW_OP_lit7, 0, 0}, {DW_OP_stack_value, 0, 0},
                                         {DW_OP_piece, 4, 0})),
                      "{32, <not live here>, 7}");
}

TEST(an_address_space_can_be_given_as_llvm_does) {
  assert_string_equal(read_at(&type_float, AT(SPACE_GENERIC, {DW_OP_addr, 0xfffd48, 0}, {DW_OP_constu, 6, 0},
                                              {DW_OP_swap, 0, 0}, {DW_OP_xderef, 0, 0})),
                      "96");
}

TEST(a_location_that_makes_no_sense_is_unknown_and_never_zero) {
  assert_string_equal(read_at(&type_int, AT(SPACE_GENERIC, {DW_OP_plus, 0, 0})), "<no debug info>");
  assert_string_equal(read_at(&type_int, AT(SPACE_GENERIC, {DW_OP_addr, 8, 0}, {DW_OP_lo_user, 0, 0})),
                      "<no debug info>");
  assert_string_equal(read_at(&type_int, AT(SPACE_GENERIC, {DW_OP_regx, '%' << 16 | 'z' << 8 | '9', 0})),
                      "<not live here>");
}

#define IN_DUMP(name) cmocka_unit_test_setup_teardown(name, open_dump, close_dump)
RUN_TESTS(IN_DUMP(a_sass_register_can_be_named_in_ascii),
          IN_DUMP(a_value_can_be_in_pieces_of_which_one_is_gone),
          IN_DUMP(an_address_space_can_be_given_as_llvm_does),
          IN_DUMP(a_location_that_makes_no_sense_is_unknown_and_never_zero))
