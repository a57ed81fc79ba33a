// Whatever a dump, a source or a program holds is shown, and never obeyed.
#include "tests/support/fixtures.h"
#include "tests/support/terminal.h"

// Setting the title, writing the clipboard, the one-byte CSI raw and in UTF-8, and reversing the text.
#define COMMANDS "\033]0;owned\007\033]52;c;b3duZWQ=\007\23331m\302\23331m\u202e\u202c"

static void assert_harmless(const char *bytes) {
  assert_lacks(bytes, "\033]0;");
  assert_lacks(bytes, "\033]52;");
  assert_lacks(bytes,
               "\x9b"
               "31m");
  assert_lacks(bytes, "\033c");
  assert_lacks(bytes, (const char[]){'\342', '\200', '\256', 0});
}

static void quit(void) {
  terminal_quit();
  assert_harmless(terminal_bytes());
}

static void replace_all(Blob blob, const char *old, const char *new) {
  assert_int_equal(strlen(old), strlen(new));
  for (uint8_t *at = blob.data; (at = memmem(at, blob.size - (at - blob.data), old, strlen(old)));)
    memcpy(at, new, strlen(old));
}

// The kernel, a variable, the source's name, its text and the GPU's name all hold commands.
static const char *hostile_dump(void) {
  AUTO_ARENA Arena *arena = arena_create();
  const Blob core = blob_load(arena, CORE("partial_warp"));
  replace_all(core, "bump", "b\033cp");
  replace_all(core, "before", "be\033cre");
  replace_all(core, "partial_warp.cu", "p\033]0;owned\007x.cu");
  replace_all(core, "NVIDIA H200", "GPU \033]0;ow\007");
  scratch_file("p\033]0;owned\007x.cu", "\n\n\n\n\n\n\nfirst " COMMANDS " last\n");
  return blob_save(blob_bytes(core), scratch_path("dump " COMMANDS));
}

TEST(names_and_sources_are_only_shown_on_the_screen) {
  START(200, 50, hostile_dump());
  see("b?cp");
  see("p?]0;owned?x.cu");
  see_together("first ?]0;owned?", "last");
  type(":info locals\r");
  see("be?cre");
  type(":info cuda devices\r");
  see_together("GPU ", "sm_90");
  quit();
}

TEST(they_are_only_shown_in_a_batch) {
  const char *dump = hostile_dump();
  const Ran ran = RUN(gputui(), "--batch", "-ex", "info program", "-ex", "info locals", "-ex",
                      "info cuda devices", "-ex", "groups", "-ex", "list", "-ex", "print " COMMANDS, dump);
  assert_contains(ran.out, "in b?cp at p?]0;owned?x.cu:8");
  assert_contains(ran.out, "first ?]0;owned?");
  assert_contains(ran.out, "be?cre = ");
  assert_contains(ran.err, "print ?]0;owned?");
  assert_harmless(ran.out);
  assert_harmless(ran.err);
  assert_harmless(BATCH(dump, "backtrace", "list").out);
  assert_field(0, "frames.0.function", "b\033cp");
  const Ran refused = RUN(gputui(), "--batch", "./" COMMANDS);
  assert_contains(refused.err, "./?]0;owned?");
  assert_harmless(refused.err);
}

TEST(the_programs_output_and_arguments_are_only_shown) {
  START(160, 40, "sh", "-c", "printf 'one%stwo \\033cthree \\303\\251\\bfour\\n' \"$0\"; exec cat", COMMANDS);
  see("one?31m?31m??two three four");
  quit();
}

TEST(a_keymaps_faults_and_commands_are_only_shown) {
  START(200, 50, "--keymap", scratch_file("keys", "bind global F5 :print " COMMANDS "\n\033cwhat\n"),
        CORE("partial_warp"));
  see("keys:2: a line starts with");
  type("?\033[F");
  see_together("F5", "print ?]0;owned?");
  type("?");
  quit();
}

TEST(the_screen_says_that_a_dump_is_cut_off) {
  AUTO_ARENA Arena *arena = arena_create();
  const Blob core = blob_load(arena, CORE("tiled_matmul"));
  START(160, 48, blob_save((Bytes){core.data, core.size - 4000000}, scratch_path("cut")));
  see("This dump is cut off after 15.3 MB, with 3.8 MB missing");
  see("c[row * side + col] = total;");
  quit();
}

RUN_TESTS(T(names_and_sources_are_only_shown_on_the_screen), T(they_are_only_shown_in_a_batch),
          T(the_programs_output_and_arguments_are_only_shown),
          T(a_keymaps_faults_and_commands_are_only_shown), T(the_screen_says_that_a_dump_is_cut_off))
