// Watches a program that runs with the debug engine off, as under --on-fault.
//
// A fault raises no event there: the driver prints a message and waits for a debugger. A trap on the
// instruction that takes that message sees the fault wherever the program's output goes.
#include <sys/prctl.h>

#include "backend/target/live/live_internal.h"

#define FAULT_MESSAGE "CUDA_DEVICE_WAITS_ON_EXCEPTION is set"

// Yama lets only a process's ancestors trace it, unless it names one more, and the guardian is no ancestor.
static void admit_guardian(Live *live, pid_t process, Arena *arena) {
  const Library libc = library_lookup_libc(process, arena);
  const HostCall call = {.function = library_symbol(&libc, "prctl"),
                         .arguments = {PR_SET_PTRACER, (uint64_t)live->guardian.pid}};
  tracer_hold(live->tracer);
  if (call.function) tracer_call_alone(live->tracer, process, call);
  if (!live_is_stopped(live)) tracer_release(live->tracer, true);
}

// This is called for each new thread, since CUDA starts threads of its own long before it runs a kernel.
void live_watch_for_fault(Live *live, pid_t process) {
  if (live->mode != LIVE_ON_FAULT || addresses_contain(&live->faults.watched, (uint64_t)process)) return;
  AUTO_ARENA Arena *arena = arena_create();
  const Library cuda = library_lookup(process, "libcuda.so", arena);
  if (!cuda.path) return;
  VEC_PUSH(live->faults.watched, (uint64_t)process);
  admit_guardian(live, process, arena);
  const uint64_t address = library_find_string_use(&cuda, FAULT_MESSAGE);
  live_set_trap(live, process, TRAP_FAULT_MESSAGE, address);
  live_watch_exit(live, process);
  if (address) return;
  Error error;
  error_set(&error,
            "With this driver gputui cannot tell when the GPU faults. If the program says that it waits for "
            "a debugger, interrupt it.");
  live_add_notice(live, &error);
}
