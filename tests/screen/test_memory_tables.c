// The Memory and Shared panes of the real binary. In tiled_matmul, a[r][c] == 100 * r + c in 64 columns, and
// b, which is twice the identity, follows it.
#include "backend/base/text.h"
#include "tests/support/terminal.h"

#define END "\033[F"

static void open_memory(int width, int height, const char *request) {
  START(width, height, CORE("tiled_matmul"));
  see(" thread ");
  type(format("M%s\r", request));
  see("@global 0x");
}

static float element(int index) {
  const int row = index / 64, column = index % 64;
  return (float)(100 * row + column);
}

static const char *pair_as_long(int index) {
  const float pair[] = {element(2 * index), element(2 * index + 1)};
  int64_t whole;
  memcpy(&whole, pair, sizeof whole);
  return format("%ld", whole);
}

TEST(every_wide_value_is_drawn) {
  open_memory(120, 35, "a as long");
  for (int index = 0; index < 6; index++) see(pair_as_long(index));
  terminal_quit();
}

TEST(a_table_that_is_cut_is_marked_and_scrolls_to_its_last_column) {
  open_memory(80, 24, "a by 64");
  see_together("100 101 102", "…");
  for (int column = 0; column < 70; column++) type(RIGHT);
  see("160 161 162 163");
  // It has gone no further than it had to.
  see("150 151");
  type(LEFT);
  see_no("162 163");
  terminal_quit();
}

TEST(no_value_is_out_of_reach_in_a_pane_of_two_rows) {
  open_memory(80, 24, "a by 64");
  type("z");
  resize(40, 6);
  see_no("100 101");
  type(DOWN DOWN);
  see("100 101");
  terminal_quit();
}

TEST(a_struct_has_a_column_for_each_member) {
  START(80, 24, CORE("rich_values"));
  see(" thread ");
  type("Mbits\r");
  see("low negative  flag   wide");
  see("  0        0 false 100000");
  terminal_quit();
}

TEST(end_goes_to_the_end_of_the_data_and_then_of_the_memory) {
  open_memory(80, 24, "a by 64");
  type(END);
  see("Only zeros follow");
  see("│ 127 ");
  assert_lacks(screen_text(), "│ 128 ");
  type(END);
  see("│8191 ");
  assert_lacks(screen_text(), "dump");
  terminal_quit();
}

TEST(end_stays_with_data_that_ends_in_view) {
  START(80, 24, CORE("partial_warp"));
  see(" thread ");
  type("Mcells\r");
  see("@global 0x");
  type(END);
  see("Only zeros follow");
  see("10      20      30      40");
  terminal_quit();
}

TEST(all_digits_are_shown_on_request_and_always_copied) {
  open_memory(80, 24, "*(double *)(a + 14)@2");
  see("1.678e+07");
  see_together("rounded", "+ for all digits");
  type("y");
  see_clipboard("16777220.0859375\t50331656.1875");
  type("+");
  see("16777220.0859375 ");
  see_no("rounded");
  type("-");
  see("1.678e+07");
  terminal_quit();
}

TEST(the_legend_gives_the_ends_of_the_values_in_view) {
  open_memory(80, 24, "*(float (*)[2][4])(a + 64)");
  see("100 ■■■■■ 107");
  const char *coldest = format("%s", foreground_of("■■■■■")), *hottest = format("%s", foreground_of("■ 107"));
  assert_string_not_equal(coldest, hottest);
  assert_string_equal(foreground_of("100 101"), coldest);
  assert_string_equal(foreground_of("107      "), hottest);
  terminal_quit();
}

TEST(a_search_finds_values_that_are_out_of_view) {
  open_memory(80, 24, "a by 64");
  type("/463\rNNNN");
  see("4462 4463");
  type("/363\r");
  see("4362 4363");
  type("NNN");
  see(" 362 ");
  type("P");
  see("6362 6363");
  type("/nan\r");
  see("\"nan\" is not in this pane");
  type("Ma by 1\r");
  see_no("6362 6363");
  type("/nan\r");
  see("\"nan\" is not in the first part of this memory; N looks further");
  terminal_quit();
}

TEST(a_search_in_shared_memory_finds_names_and_values) {
  START(80, 24, CORE("tiled_matmul"));
  see(" thread ");
  type("9/b_tile\r");
  see("b_tile  float [16][16]");
  type("/755\r");
  see("754 755 756");
  type("/nan\r");
  see("\"nan\" is not in this pane");
  terminal_quit();
}

TEST(a_batch_keeps_many_columns_apart) {
  const Ran ran = RUN(gputui(), "--batch", "-ex", "memory a as half by 48", CORE("tiled_matmul"));
  AUTO_FREE char *row = xstrdup(strstr(ran.out, "\n0x") + 1);
  row[strcspn(row, "\n")] = '\0';
  int words = 0;
  for (char *rest = row; next_word(&rest);) words++;
  assert_int_equal(words, 1 + 48);
}

RUN_TESTS(T(every_wide_value_is_drawn), T(a_table_that_is_cut_is_marked_and_scrolls_to_its_last_column),
          T(no_value_is_out_of_reach_in_a_pane_of_two_rows), T(a_struct_has_a_column_for_each_member),
          T(end_goes_to_the_end_of_the_data_and_then_of_the_memory), T(end_stays_with_data_that_ends_in_view),
          T(all_digits_are_shown_on_request_and_always_copied),
          T(the_legend_gives_the_ends_of_the_values_in_view), T(a_search_finds_values_that_are_out_of_view),
          T(a_search_in_shared_memory_finds_names_and_values), T(a_batch_keeps_many_columns_apart))
