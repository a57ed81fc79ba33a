// Optimised code on the screen: names, the types of registers, and the pane that follows a value back.
#include "tests/support/terminal.h"

#define WITH_SOURCE "--source-map=/src/programs=tests/fixtures/causes"

TEST(why_is_one_key_from_the_banner_and_its_rows_move_the_source) {
  NEED_NVDISASM();
  START(120, 35, "tests/fixtures/bugs/bug_crooked.opt.core.zst");
  see("Y why");
  see_no("odd_one(int");
  type("Y");
  see("H Why");
  see("the address =");
  type(DOWN DOWN DOWN);
  see("odd_one(int");
  see_together("FAULT", "bugs.cu:41");
  type(CANCEL);
  see_no("the address =");
  type("H");
  see("the address =");
  terminal_quit();
}

TEST(parameters_have_their_names_and_inferred_locals_a_mark) {
  NEED_NVDISASM();
  START(160, 48, WITH_SOURCE, "tests/fixtures/causes/too_wide_table.opt.core.zst");
  see("~ inferred");
  see_together("width", "8000");
  see("~row");
  terminal_quit();
}

TEST(a_register_is_shown_as_it_is_used_until_a_format_is_chosen) {
  NEED_NVDISASM();
  START(160, 60, WITH_SOURCE, "-ex", "cuda block 0,0 thread 24", "tests/fixtures/causes/triton_nan.core.zst");
  see("thread 24");
  type("6z");
  see_together("R24 f32", "nan");
  type("f");
  see_together("R24 ", "2147483647");
  type("ff");
  see_together("R24 ", "7fffffff");
  terminal_quit();
}

RUN_TESTS(T(why_is_one_key_from_the_banner_and_its_rows_move_the_source),
          T(parameters_have_their_names_and_inferred_locals_a_mark),
          T(a_register_is_shown_as_it_is_used_until_a_format_is_chosen))
