// Many host breakpoints, frames and threads, and a full ledger.
#include <sys/mman.h>
#include <unistd.h>

#include "backend/target/host/host_unwind.h"
#include "backend/target/live/ptrace/host_traps.h"
#include "tests/support/job.h"

#define BUSY_HOST "build/standin/busy_host"

TEST(a_change_to_the_first_of_many_breakpoints_counts) {
  enum { COUNT = 72 };
  const char *source = "", *calls = "", *commands[COUNT + 8] = {0};
  for (int at = 0; at < COUNT; at++) {
    source = format("%svoid f%d(void) {}\n", source, at + 1);
    calls = format("f%d(); %s", at + 1, calls);
    commands[at] = format("break -host f%d", at + 1);
  }
  const char *file =
      scratch_file("many.c", format("%sint main(void) { f2(); f1(); f1(); %s }\n", source, calls));
  assert_int_equal(RUN("cc", "-g", "-o", scratch_path("many"), file).status, 0);
  const char *const rest[] = {"disable 1", "run", "enable 1", "continue", "delete 1", "continue"};
  memcpy(commands + COUNT, rest, sizeof rest);
  batch_with(scratch_path("many"), commands);
  assert_field(COUNT + 1, "breakpoint", "2");
  assert_field(COUNT + 3, "breakpoint", "1");
  assert_field(COUNT + 5, "breakpoint", "72");
}

TEST(a_deep_stack_is_whole) {
  BATCH(BUSY_HOST "|deep|500", "break -host arrive", "run", "backtrace");
  assert_field(2, "frames.500.function", "descend");
  assert_field(2, "frames.501.function", "main");
  assert_null(json_object_get(field(2, "frames.501"), "truncated"));
  BATCH(BUSY_HOST "|deep|50000", "break -host arrive", "run", "frame 50001");
  assert_field(2, "function", "main");
}

TEST(a_stack_that_leads_in_a_circle_is_said_to_be_cut) {
  const char *file =
      scratch_file("circle.c",
                   "asm(\".globl circle\\n.type circle,@function\\ncircle: .cfi_startproc\\n.cfi_same_value "
                   "rbx\\n.cfi_register rip, rbx\\n\"\n"
                   "    \"lea 1f(%rip), %rbx\\nnop\\n1: ud2\\n.cfi_endproc\\n.size circle, .-circle\");\n"
                   "void circle(void);\nint main(void) { circle(); }\n");
  assert_int_equal(RUN("cc", "-o", scratch_path("circle"), file).status, 0);
  BATCH(scratch_path("circle"), "run", format("frame %d", MOST_HOST_FRAMES - 1));
  assert_field(1, "function", "circle");
  assert_field(1, "truncated", "true");
}

TEST(every_one_of_many_threads_has_its_stack) {
  enum { COUNT = 600 };
  BATCH(format(BUSY_HOST "|threads|%d", COUNT), "break -host arrive", "run", "info threads", "continue");
  assert_int_equal(json_array_size(field(2, "threads")), COUNT + 1);
  assert_field(2, "threads.0.function", "arrive");
  for (int at = 1; at <= COUNT; at++) assert_field(2, format("threads.%d.function", at), "rest");
  assert_field(3, "exit_code", "0");
}

TEST(a_full_ledger_is_told_and_its_room_is_used_again) {
  static uint8_t code[2] = {0x90, 0x90};
  Ledger *ledger = mmap(NULL, sizeof *ledger, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  for (uint64_t at = 1; at < LEDGER_HOST_TRAPS; at++) {
    LedgerHostTrap *entry = NULL;
    assert_true(ledger_add_host_trap(ledger, -1, at, 0, &entry));
  }
  AUTO_FREE HostTraps traps = {0};
  host_traps_assign(&traps, TRAP_BREAKPOINT,
                    &(Addresses){(uint64_t[]){(uintptr_t)&code[1], (uintptr_t)code}, 2, 2});
  assert_false(host_traps_apply(&traps, getpid(), TRAP_ANY, ledger));
  assert_memory_equal(code, "\xcc\x90", 2);
  ledger_forget_process(ledger, -1);
  assert_true(host_traps_apply(&traps, getpid(), TRAP_ANY, ledger));
  assert_memory_equal(code, "\xcc\xcc", 2);
  munmap(ledger, sizeof *ledger);
}

RUN_TESTS(T(a_change_to_the_first_of_many_breakpoints_counts), T(a_deep_stack_is_whole),
          T(a_stack_that_leads_in_a_circle_is_said_to_be_cut), T(every_one_of_many_threads_has_its_stack),
          T(a_full_ledger_is_told_and_its_room_is_used_again))
