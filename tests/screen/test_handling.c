// The mouse, tabs, copying, and sources that are awkward to draw.
#include "tests/support/job.h"
#include "tests/support/terminal.h"

TEST(borders_follow_a_drag_and_keep_their_share_through_a_resize) {
  START(151, 43, CORE("tiled_matmul"));
  see("Threads 16x16");
  const int column = column_of("5 SASS"), row = row_of("4 Source"), threads = column_of("2 Threads");
  drag_from("5 SASS", -1, 2, -27, 0);
  AWAIT(column_of("5 SASS") == column - 27);
  AWAIT(column_of("8 Stack") == column - 27);
  drag_from("4 Source", 30, 0, 0, -4);
  AWAIT(row_of("4 Source") == row - 4);
  // Neither a drag that starts inside a pane nor one past a neighbour does harm.
  drag_from("4 Source", 20, 3, 9, 5);
  drag_from("2 Threads", -1, 1, -100, 0);
  AWAIT(column_of("2 Threads") < threads);
  AWAIT(row_of("4 Source") == row - 4);
  see("1 Block");
  resize(301, 43);
  AWAIT(column_of("5 SASS") - 1 == 2 * (column - 27 - 1));
  terminal_quit();
}

TEST(every_tab_has_its_whole_name_at_80_columns_and_can_be_clicked) {
  static const char *const tabs[] = {"9 Shared", "m Memory", "0 Output", "a Which", "L Log", "E Explain"};
  START(80, 24, CORE("fault_shared"));
  see("Block 1, thread 13");
  assert_string_equal(foreground_of("bins[100000]"), "202");
  for (size_t i = 0; i < COUNT_OF(tabs); i++) {
    click_at(tabs[i], 2, 0);
    AWAIT(is_reversed(tabs[i] + 2));
    for (size_t other = 0; other < COUNT_OF(tabs); other++) see(tabs[other]);
  }
  resize(40, 12);
  see_together("4 Source", "+");
  click_at(" +", 1, 0);
  see("Registers as used");
  terminal_quit();
}

TEST(one_key_copies_what_is_at_the_cursor) {
  START(160, 48, "-ex", "cuda thread 37", CORE("typed_values"));
  see_together("weight", "0.25*lane");
  type("ay");
  see("There is nothing to copy in the Which pane");
  click_at("weight   ", 0, 0);
  type("y");
  see_clipboard("9.25");
  see("Sent to the clipboard: 9.25");
  type("6" DOWN "y");
  see("Sent to the clipboard: 0x00fff");
  type("8");
  see("inlined");
  type("y");
  see_clipboard(
      "#0 shade at /src/programs/typed_values.cu:24\n#1 trace at /src/programs/typed_values.cu:30\n"
      "#2 render at /src/programs/typed_values.cu:35");
  type("vy");
  see_clipboard("render");
  terminal_quit();

  START(160, 48, CORE("fault_shared"));
  see("Explain fault");
  type("Ey");
  see_clipboard(
      "Block 1, thread 13 stored to `bins[100000]`, but `bins` has 64 elements; the other 31 lanes are in "
      "bounds. "
      "It faulted at faults.cu:23, and stopped on line 24.");
  terminal_quit();

  START(160, 48, "-ex", "memory a_tile[4][0]@2", CORE("tiled_matmul"));
  see("a_tile[4][0]@2");
  type("my");
  see_clipboard("448\t449");
  terminal_quit();
}

static void open_source(const char *environment, const char *keys, const char *text) {
  scratch_file("partial_warp.cu", text);
  terminal_start(100, 30, environment,
                 (const char *const[]){
                     gputui(), "--keymap", scratch_file("keys", format("set layout compact\n%s", keys)),
                     format("--source-map=/src/programs=%s", scratch_path("")), CORE("partial_warp"), NULL});
  see("SASS bump");
}

TEST(tabs_wide_characters_and_combining_marks_line_up) {
  const char *text =
      "abcdefgh|1\n\t\t|2\n线程\t\t|3\n// "
      "中文\t|4\ne\u0301e\u0301e\u0301\t\t|5\na\u200db\ufe0f\tcd\t|6\n\nlast\n";
  open_source("", "", text);
  see("// 中文 |4");
  see("e\u0301e\u0301e\u0301     |5");
  const int column = column_of("|1"), border = column_of("5 SASS") - 1;
  for (int line = 2; line <= 6; line++) {
    assert_int_equal(column_of(format("|%d", line)), line == 3 ? column + 4 : column);
    see(format("|%d%*s│", line, border - column - (line == 3 ? 6 : 2), ""));
  }
  terminal_quit();

  open_source("", "set glyphs ascii\nset tab-width 8", text);
  see("? ?     ");
  assert_int_equal(column_of("|4"), column);
  assert_int_equal(column_of("|2"), column + 8);
  for (const char *at = terminal_bytes(); *at; at++) assert_true(*at > 0);
  terminal_quit();
}

TEST(long_lines_scroll_sideways_and_a_search_goes_to_its_match) {
  open_source("", "",
              format("x中文中文中文 marker\n0123456789abcdefghij%0100000d needle\n\n\n\n\n\nlast\n", 0));
  see("0000… │");
  const int column = column_of("marker");
  type(RIGHT);
  see("from column 9");
  see("…9abcdefghij");
  see("…中文 marker");
  assert_int_equal(column_of("marker"), column - 8);
  type(format("\033[<68;%d;%dM", column, row_of("marker") + 1));
  see("x中文中文中文 marker");
  type("/needle\r");
  see("0 needle");
  assert_true(is_reversed("needle"));
  type(RIGHT RIGHT RIGHT "=");
  see("0123456789abc");
  terminal_quit();
}

RUN_TESTS(T(borders_follow_a_drag_and_keep_their_share_through_a_resize),
          T(every_tab_has_its_whole_name_at_80_columns_and_can_be_clicked),
          T(one_key_copies_what_is_at_the_cursor), T(tabs_wide_characters_and_combining_marks_line_up),
          T(long_lines_scroll_sideways_and_a_search_goes_to_its_match))
