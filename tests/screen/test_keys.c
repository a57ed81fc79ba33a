// The shipped keymaps and the user's own file, in the real binary.
#include "tests/support/job.h"
#include "tests/support/standin.h"

TEST(vims_keys_work_and_show_in_hints_and_help) {
  START(120, 40, "--keymap", "vim", CORE("tiled_matmul"));
  see("Z,Z quit");
  see("▶ 128w 21");
  type("gg");
  see(" 1 //");
  type("/__sync\rny");
  see_clipboard("__syncthreads();");
  type("\027");
  see_together("Ctrl-w and then", "o full-screen");
  type("o");
  see_no("Registers");
  type("gx");
  see("g,x does nothing");
  type("g" CANCEL "?");
  see_together("Ctrl-n", "step the focused thread one line");
  type("ZZ");
  assert_int_equal(terminal_finish(), 0);
}

TEST(emacs_keys_work) {
  START(160, 80, "--keymap", "emacs", CORE("tiled_matmul"));
  see("Alt-x actions");
  see("▶ 128w 21");
  type("2\016\006\006\033b\033w");
  see_clipboard("block 0,0 thread 1,1");
  type("\030o");
  AWAIT(is_reversed("Warps"));
  type("\033xshow-log\r\0301");
  see_no("Registers");
  type("\030\003");
  assert_int_equal(terminal_finish(), 0);
}

TEST(visual_studios_keys_drive_a_program) {
  serve("tiled_matmul", "", "");
  START(120, 40, "--keymap", "visual-studio", "-b", "tiled_matmul.cu:21", PROGRAM, LIBRARY);
  see("F5 continue  F10 next  F11 step");
  see("●▶ 128w 21");
  type("\033[20~");
  see("Deleted breakpoint 1");
  see_no("●▶ 128w 21");
  type("\033[20~");
  see("Breakpoint 2");
  type("\033[21~");
  see("STOPPED step");
  type("\033[15;2~");
  see("Kill the program?");
  type("y");
  see("EXITED");
  see("F5 runs it again");
  type("\033[15~");
  see("STOPPED breakpoint 2");
  terminal_quit();
}

TEST(the_users_file_sets_keys_theme_and_layout_and_survives_bad_lines) {
  RUN("mkdir", "-p", scratch_path("home/.config/gputui"));
  scratch_file("home/.config/gputui/keymap",
               "\xef\xbb\xbfVersion 1\r\n BASE vs\r\nset Theme LIGHT\r\nset layout pair\r\nset split "
               "70\r\nset mouse off\r\n"
               "bind global F2 fly\r\nBind Global ctrl-T,p :print 6 * 7\r\nset colours many\r\nbind global ; "
               "prompt\r\nunbind global :");
  START_WITH(format("XDG_CONFIG_HOME= HOME=%s", scratch_path("home")), 201, 50, CORE("partial_warp"));
  see_together(".config/gputui/keymap:7: there is no action \"fly\"", "L shows it");
  assert_int_equal(column_of("7 Variables"), 141);
  assert_int_equal(row_of("7 Variables"), 1);
  assert_string_equal(background_of("gputui  "), "254");
  assert_lacks(terminal_bytes(), "\033[?1000h");
  assert_lacks(terminal_bytes(), "\033]11;");
  type("Lz");
  see("keymap:9: colours is auto, true, 256, 8 or none, not \"many\"");
  see("; command");
  type("\024p");
  see("6 * 7 = 42");
  type("?");
  see_together("; help", "lists the commands");
  see_together("F10 n", "step the focused thread");
  type("?");
  terminal_quit();
}

RUN_TESTS(T(vims_keys_work_and_show_in_hints_and_help), T(emacs_keys_work),
          T(visual_studios_keys_drive_a_program),
          T(the_users_file_sets_keys_theme_and_layout_and_survives_bad_lines))
