// The Variables and Registers panes of the real binary: small, cut, copied and searched.
#include "tests/support/terminal.h"

TEST(four_rows_hold_four_variables_with_their_summaries) {
  START(80, 24, "-ex", "cuda thread 33", CORE("typed_values"));
  see("thread 33");
  type("7z");
  resize(80, 8);
  see("Variables lane 1");
  see("{origin = {x = 33, y = 66, z = 99}");
  see_together("weight", "8.25  8 + 0.25*lane");
  see_together("dim", "16.5  16 + 0.5*lane");
  see_together("history", "{33, 34, 35, 36}");
  terminal_quit();
}

TEST(a_long_integer_keeps_its_sign_and_its_first_digits) {
  START(80, 24, "-ex", "cuda block 1 thread 13", CORE("fault_address"));
  see("thread 13");
  type("7z");
  see_together("-1099511627776 ", "lane, except lane 13");
  terminal_quit();
}

TEST(a_struct_is_copied_whole_whether_folded_or_not) {
  START(80, 24, CORE("typed_values"));
  see(" thread ");
  type("7");
  see("▸ ray");
  type("y");
  see_clipboard("{origin = {x = 32, y = 64, z = 96}, bounces = 2, kind = Primary}");
  type("\r");
  see("▸ origin");
  type(DOWN "\r");
  see("▾ origin");
  type("y");
  see_clipboard("{x = 32, y = 64, z = 96}");
  terminal_quit();
}

TEST(what_is_cut_can_be_scrolled_to) {
  START(80, 24, CORE("typed_values"));
  see(" thread ");
  type("7z");
  resize(60, 8);
  see_together("{origin = {x = 32", "…");
  see("+ shows all");
  type("+" RIGHT RIGHT RIGHT);
  see("kind = Primary}");
  see("thread 32");
  type("-" RIGHT);
  see("thread 33");
  terminal_quit();
}

TEST(a_register_shows_all_its_digits_when_zoomed_in) {
  START(80, 24, CORE("tiled_matmul"));
  see(" thread ");
  type("6ff");
  see_together("R0 ", "-1.924e+12 ");
  type("+");
  see_together("R0 ", "-1924145348608 ");
  terminal_quit();
}

TEST(a_search_finds_variables_out_of_view_by_name_and_by_value) {
  START(80, 24, CORE("rich_values"));
  see(" thread ");
  type("7/letter\r");
  see("97 'a'");
  type("/(nan)\r");
  see("except lane 17 (nan)");
  type("/Mode::\r");
  see_together("mode ", "Mode::Fast");
  type("/120 'x'\r");
  see("thread 23");
  see_together("letter", "120 'x'");
  type("/nowhere\r");
  see("\"nowhere\" is not in this pane");
  terminal_quit();
}

TEST(a_search_finds_registers_out_of_view_by_name_and_by_value) {
  START(80, 24, CORE("tiled_matmul"));
  see(" thread ");
  type("6/UP\r");
  see("UP0");
  type("PP");
  see("UP5");
  type("/00000009\r");
  see("thread 9,0");
  type("/nowhere\r");
  see("\"nowhere\" is not in this pane");
  terminal_quit();
}

RUN_TESTS(T(four_rows_hold_four_variables_with_their_summaries),
          T(a_long_integer_keeps_its_sign_and_its_first_digits),
          T(a_struct_is_copied_whole_whether_folded_or_not), T(what_is_cut_can_be_scrolled_to),
          T(a_register_shows_all_its_digits_when_zoomed_in),
          T(a_search_finds_variables_out_of_view_by_name_and_by_value),
          T(a_search_finds_registers_out_of_view_by_name_and_by_value))
