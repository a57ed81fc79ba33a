// `explain` in a live program: a fault on the GPU, and a host thread that follows the GPU's pointer.
#include "tests/support/standin.h"

// Where `out` points in the dump of fault_address.
#define ON_THE_GPU "0x7f1ac1e00000"

TEST(a_live_fault_has_its_cause_and_its_base) {
  serve("fault_address", "", "");
  BATCH(TARGET, "run", "explain");
  assert_field(1, "cause", "out-of-bounds");
  assert_field(1, "base", "out");
  assert_field(1, "certain", "true");
}

TEST(a_host_crash_on_memory_that_the_driver_can_read_is_on_a_device_pointer) {
  serve("fault_address", "", "");
  BATCH(TARGET "|follows|" ON_THE_GPU, "run", "explain");
  assert_field(0, "signal", "SIGSEGV");
  assert_field(1, "cause", "device-memory");
  assert_field(1, "certain", "true");
  assert_field(1, "line", format("%d", program_line("FOLLOWS")));
  assert_contains(field_text(1, "text"), "accessed " ON_THE_GPU ", which is device memory");
}

TEST(an_address_that_is_only_reserved_is_a_guess) {
  serve("fault_address", "", "");
  BATCH(TARGET "|follows|reserved", "run", "explain");
  assert_field(1, "certain", "false");
  assert_contains(field_text(1, "text"), "which is probably device memory");
}

TEST(any_other_host_crash_is_not_laid_at_the_gpu) {
  serve("fault_address", "", "");
  BATCH(TARGET "|follows|0x123450", "run", "explain");
  assert_field(1, "cause", "null");
  assert_contains(field_text(1, "text"), "crashed on an access to 0x123450");
  assert_lacks(field_text(1, "text"), "device");
}

RUN_TESTS(T(a_live_fault_has_its_cause_and_its_base),
          T(a_host_crash_on_memory_that_the_driver_can_read_is_on_a_device_pointer),
          T(an_address_that_is_only_reserved_is_a_guess), T(any_other_host_crash_is_not_laid_at_the_gpu))
