// The picker of kernels and files, on a live program.
#include "tests/support/fixtures.h"
#include "tests/support/job.h"
#include "tests/support/standin.h"

#define PICK "\017"

// The stand-in's program, with the GPU code of partial_warp.cu in its file.
static const char *program_with(const char *fatbin) {
  AUTO_ARENA Arena *arena = arena_create();
  const Blob library = blob_load(arena, format("tests/fixtures/fatbins/%s.so.zst", fatbin));
  const Blob section = blob_section(library, blob_section_named(library, ".nv_fatbin"));
  const char *saved = blob_save(blob_bytes(section), scratch_path("fatbin")), *program = scratch_path(fatbin);
  assert_int_equal(RUN("objcopy", "--add-section", format(".nv_fatbin=%s", saved), PROGRAM, program).status,
                   0);
  return program;
}

TEST(a_kernel_and_a_line_get_breakpoints_before_any_code_is_loaded) {
  serve("partial_warp", "spin", "");
  START(80, 24, program_with("debug"), LIBRARY, "late");
  see("RUNNING");
  see("Ctrl-o find kernel/file");
  type(PICK "bmp");
  see_together("▶ kernel bump", "partial_warp.cu:5");
  see("Enter shows it, Tab sets a breakpoint");
  type("\t");
  see("Breakpoint 1 at bump will be set");
  type(PICK "warp.cu\t");
  see("add a line");
  type(":8\t");
  see("Breakpoint 2 at partial_warp.cu:8 will be set");
  allow("start");
  AWAIT(read_board()->launch_depth);
  type("\003");
  see("STOPPED");
  type("Sz");
  see_together("1 on   bump", "partial_warp.cu:");
  see_together("2 on   partial_warp.cu:8", "0 hits");
  terminal_quit();
}

TEST(a_kernel_is_listed_from_the_programs_file) {
  const char *program = program_with("debug");
  scratch_file("partial_warp.cu", file_text("tests/programs/partial_warp.cu"));
  BATCH(program, "list bump", "list partial_warp.cu:8", "list nothing");
  assert_field(0, "ok", "true");
  assert_field(1, "line", "8");
  assert_contains(field_text(2, "error"), "No GPU code");

  serve("partial_warp", "", "");
  START(80, 24, program, LIBRARY, "late");
  see("RUNNING");
  type(PICK "bump\r");
  see("__global__ void bump");
  type(DOWN "b");
  see("Breakpoint 1 at partial_warp.cu:6");
  terminal_quit();
}

TEST(a_kernel_with_no_lines_can_still_get_a_breakpoint) {
  serve("partial_warp", "", "");
  START(80, 24, program_with("bare"), LIBRARY, "late");
  see("RUNNING");
  type(PICK "\r");
  see_together("▶ kernel bump", "no lines");
  see("it has no lines to show");
  type("\t");
  see("Breakpoint 1 at bump");
  terminal_quit();
}

TEST(code_that_only_the_driver_has_is_listed_among_thousands_of_modules) {
  serve("fault_shared", "thousands", "");
  START(80, 24, PROGRAM, LIBRARY, "late");
  see("RUNNING");
  type(PICK);
  see("The program's own file has no GPU code.");
  allow("start");
  see_together("kernel odd_load", "faults.cu:");
  type("odd_l\tS");
  see_together("1 on   odd_load", "in odd_load");
  terminal_quit();
}

RUN_TESTS(T(a_kernel_and_a_line_get_breakpoints_before_any_code_is_loaded),
          T(a_kernel_is_listed_from_the_programs_file), T(a_kernel_with_no_lines_can_still_get_a_breakpoint),
          T(code_that_only_the_driver_has_is_listed_among_thousands_of_modules))
