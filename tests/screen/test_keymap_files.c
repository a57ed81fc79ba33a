// Keymap files as editors save them.
#include <uchar.h>

#include "tests/support/fixtures.h"
#include "tests/support/terminal.h"

static void assert_binds(const char *keymap) {
  START(100, 30, "--keymap", keymap, CORE("partial_warp"));
  see("partial_warp.cu");
  type("X");
  see("4242");
  terminal_quit();
}

TEST(a_keymap_with_cr_line_ends_loads) {
  assert_binds(scratch_file("cr", "# mine\rversion 1\rbind global X :print 4200 + 42\r"));
}

TEST(a_keymap_in_utf16_loads) {
  static const char16_t keys[] = u"\ufeff# größe\r\nbind global X :print 4200 + 42\r\n";
  assert_binds(blob_save((Bytes){(const uint8_t *)keys, sizeof keys - sizeof *keys}, scratch_path("wide")));
}

TEST(a_keymap_that_mixes_line_ends_says_so) {
  START(160, 30, "--keymap", scratch_file("mixed", "# mine\rbind global X next\r\nunbind global c\n"),
        CORE("partial_warp"));
  see("mixed:1: the file mixes CR and LF line ends");
  terminal_quit();
}

RUN_TESTS(T(a_keymap_with_cr_line_ends_loads), T(a_keymap_in_utf16_loads),
          T(a_keymap_that_mixes_line_ends_says_so))
