// Unwinding when only some of a process's threads have stopped, as when one is stuck in the driver.
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

#include "backend/target/host/host_unwind.h"
#include "tests/support/test.h"

TEST(a_thread_that_has_not_stopped_costs_only_its_own_stack) {
  const pid_t child = fork();
  if (!child) _exit((int)sleep(20));
  HostUnwinder *unwinder = host_unwinder_create(child);
  AUTO_FREE const Addresses running = host_unwinder_trace(unwinder, child).pcs;
  const bool has_stopped = ptrace(PTRACE_ATTACH, child, 0, 0) == 0 && waitpid(child, NULL, 0) == child;
  AUTO_FREE const Addresses stopped = host_unwinder_trace(unwinder, child).pcs;
  host_unwinder_destroy(unwinder);
  kill(child, SIGKILL);
  waitpid(child, NULL, 0);
  assert_true(has_stopped);
  assert_int_equal(running.count, 0);
  assert_true(stopped.count > 0);
}

RUN_TESTS(T(a_thread_that_has_not_stopped_costs_only_its_own_stack))
