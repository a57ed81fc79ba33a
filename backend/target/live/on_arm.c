// What an Arm build has in place of the rest of this folder, and of host/x86_registers.c. Traps, calls into
// the program and the recorder are all written for x86-64, so here every way to a running program refuses.
#include <stdlib.h>

#include "backend/target/host/thread_access.h"
#include "backend/target/live/live.h"

const char *live_refusal(void) {
  return "Live debugging needs an x86-64 host; on Arm, run the program with "
         "CUDA_ENABLE_COREDUMP_ON_EXCEPTION=1 and give gputui the dump that the driver writes at a fault.";
}

Target *live_launch(const Launch *launch, Oversight oversight, Error *error) {
  (void)launch, (void)oversight;
  return FAIL_NULL(error, "%s", live_refusal());
}

Target *live_attach(pid_t pid, Oversight oversight, Error *error) {
  (void)pid, (void)oversight;
  return FAIL_NULL(error, "%s", live_refusal());
}

// With no program, there is none to guard, and no thread of one to read.

bool live_is_guardian(const char *name) {
  (void)name;
  return false;
}

int live_run_guardian(void) { return EXIT_FAILURE; }

bool thread_read_register(pid_t thread, HostRegister which, size_t offset, void *bytes, size_t size) {
  (void)thread, (void)which, (void)offset, (void)bytes, (void)size;
  return false;
}

bool thread_write_register(pid_t thread, HostRegister which, size_t offset, Bytes bytes) {
  (void)thread, (void)which, (void)offset, (void)bytes;
  return false;
}

uint64_t thread_pointer(pid_t thread) {
  (void)thread;
  return 0;
}
