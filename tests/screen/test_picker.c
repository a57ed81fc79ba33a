// The picker of kernels and files, on dumps.
#include "tests/support/job.h"
#include "tests/support/terminal.h"

#define PICK "\017"

TEST(scattered_letters_find_a_file_and_enter_shows_it) {
  START(80, 24, CORE("linked"));
  see("linked_part.cu");
  type("8" PICK "lnkmain");
  see_together("▶ file   linked_main.cu", "/src/programs/");
  see("1 of 1; Enter shows it");
  type("\r");
  see("Source linked_main.cu");
  AWAIT(is_reversed("Source"));
  type(PICK "part:1\r");
  see("Source linked_part.cu");
  type("y");
  AUTO_FREE char *text = xstrdup(file_text("tests/programs/linked_part.cu"));
  char *cursor = text;
  see_clipboard(next_line(&cursor));
  type(PICK);
  click_at("file   linked_main.cu", 0, 0);
  see("Source linked_main.cu");
  terminal_quit();
}

TEST(a_kernel_is_shown_at_its_first_line_even_if_it_was_chosen_before_the_list_came) {
  START(80, 24, CORE("fault_shared"));
  see("faults.cu");
  see_no("odd_load");
  type(PICK "ODD load\r");
  see_together("__global__", "odd_load");
  type("y");
  see_clipboard("__global__ void odd_load(int *out) {");
  type(PICK "odd_load\t");
  see("a dump does not run");
  type("zz");
  see("No kernel or file has those letters.");
  type(CANCEL);
  see_no("Kernels and files");
  terminal_quit();
}

TEST(the_users_code_comes_before_a_librarys_and_long_names_keep_their_place) {
  START(80, 24, "tests/fixtures/libraries/sort.opt.core.zst");
  see("q quit");
  type(PICK);
  see_together("▶ file", "n11_thrust.cu");
  type("blocksortk");
  see_together("▶ kernel", "(CUB)");
  see_together("▶ kernel", "merge_sort.cuh:130");
  see("DeviceMergeSortBlockSortKernel<");
  type(CANCEL);
  terminal_quit();
}

RUN_TESTS(T(scattered_letters_find_a_file_and_enter_shows_it),
          T(a_kernel_is_shown_at_its_first_line_even_if_it_was_chosen_before_the_list_came),
          T(the_users_code_comes_before_a_librarys_and_long_names_keep_their_place))
