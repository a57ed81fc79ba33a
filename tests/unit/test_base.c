// Text, paths, byte readers and the index.
#include "backend/base/index.h"
#include "backend/base/reader.h"
#include "tests/support/test.h"

TEST(paths_are_joined_and_tidied) {
  static const char *const cases[][3] = {{"/a/b", "c.cu", "/a/b/c.cu"},
                                         {"/a/b", "/c.cu", "/c.cu"},
                                         {"/a/bin", "../inc/./x.h", "/a/inc/x.h"},
                                         {"", "./x.cu", "x.cu"},
                                         {"", "../../x.cu", "../../x.cu"},
                                         {"/a", "../b", "/b"},
                                         {"a//b/", "..", "a"}};
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    AUTO_FREE char *joined = path_join(cases[i][0], cases[i][1]);
    assert_string_equal(joined, cases[i][2]);
  }
}

TEST(a_tail_is_whole_components) {
  assert_true(path_ends_with("/src/a/main.cu", "a/main.cu"));
  assert_true(path_ends_with("main.cu", "main.cu"));
  assert_false(path_ends_with("/src/domain.cu", "main.cu"));
}

TEST(every_character_survives_utf8) {
  for (int round = 0; round < 2000; round++) {
    const uint32_t character = 1 + random_below(round % 2 ? 0xd7ff : 0x10ffff);
    if (character >> 11 == 0x1b) continue;
    AUTO_FREE Text text = {0};
    text_add_codepoint(&text, character);
    const char *cursor = text.data;
    assert_int_equal(utf8_next(&cursor), character);
    assert_int_equal(*cursor, 0);
  }
}

TEST(what_is_printed_is_utf8_with_no_controls) {
  AUTO_FREE Text text = {0};
  text_add_printable(&text, "caf\xe9 \033[2J\x9b\n");
  assert_string_equal(text.data, "café ?[2J?\n");
}

TEST(numbers_are_whole_or_refused) {
  uint64_t number;
  assert_true(parse_number("0x10", &number));
  assert_int_equal(number, 16);
  assert_true(parse_number("010", &number));
  assert_int_equal(number, 10);
  assert_false(parse_number("12x", &number) || parse_number("-1", &number) || parse_number("", &number) ||
               parse_number("99999999999999999999", &number));
  assert_string_equal(with_commas(270036).text, "270,036");
}

TEST(a_reader_stops_at_its_end) {
  Reader reader = reader_of((Bytes){(const uint8_t *)"\xe5\x8e\x26\x7f"
                                                     "ab",
                                    6});
  assert_int_equal(read_uleb(&reader), 624485);
  assert_int_equal(read_sleb(&reader), -1);
  assert_string_equal(read_string(&reader), "");
  assert_true(reader.failed);
  assert_null(bytes_slice(reader.bytes, 2, UINT64_MAX).data);
}

TEST(the_index_finds_all_that_was_put) {
  AUTO_FREE Index index = {0};
  size_t found;
  for (uint64_t key = 0; key < 5000; key++) index_put(&index, key << 32, key);
  for (uint64_t key = 0; key < 5000; key++) {
    assert_true(index_find(&index, key << 32, &found));
    assert_int_equal(found, key);
  }
  assert_false(index_find(&index, 1, &found));
}

RUN_TESTS(T(paths_are_joined_and_tidied), T(a_tail_is_whole_components), T(every_character_survives_utf8),
          T(what_is_printed_is_utf8_with_no_controls), T(numbers_are_whole_or_refused),
          T(a_reader_stops_at_its_end), T(the_index_finds_all_that_was_put))
