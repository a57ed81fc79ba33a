// Watches a process that runs with no debug engine: all do under --on-fault, and otherwise those that start
// CUDA while the engine serves another.
//
// A fault raises no event there: the driver prints a message and waits for a debugger. A trap on the
// instruction that takes that message sees the fault wherever the program's output goes.
#include <sys/prctl.h>

#include "backend/target/host/ring_access.h"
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

bool live_is_watched(const Live *live, pid_t process) {
  VEC_EACH (watched, live->faults.watched)
    if (watched->process == process) return true;
  return false;
}

// This is called for each new thread, since CUDA starts threads of its own long before it runs a kernel.
void live_watch_for_fault(Live *live, pid_t process) {
  if (live->mode != LIVE_ON_FAULT || live_is_watched(live, process)) return;
  AUTO_ARENA Arena *arena = arena_create();
  const Library cuda = library_lookup(process, "libcuda.so", arena);
  if (!cuda.path) return;
  VEC_PUSH(live->faults.watched, (WatchedProcess){.process = process, .lock_stamp = gpu_lock_stamp()});
  live_time_stalls(live);
  admit_guardian(live, process, arena);
  live_give_orders(live, process);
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

bool live_watch_second_process(Live *live, pid_t process) {
  AUTO_ARENA Arena *arena = arena_create();
  const Library cuda = library_lookup(process, "libcuda.so", arena),
                recorder = recorder_lookup(process, arena);
  const HostCall call = {.function = library_symbol(&recorder, WAIT_SYMBOL)};
  const uint64_t address = call.function ? library_find_string_use(&cuda, FAULT_MESSAGE) : 0;
  if (!address) return false;
  tracer_hold(live->tracer);
  tracer_call_alone(live->tracer, process, call);
  live_set_trap(live, process, TRAP_FAULT_MESSAGE, address);
  return true;
}

bool live_turn_to_fault(Target *target, Error *error) {
  Live *live = live_of(target);
  const pid_t process = live->faults.waiting.items[0];
  VEC_REMOVE(live->faults.waiting, 0);
  // A program that has not noticed the fault must not exit meanwhile.
  tracer_keep_traps(live->tracer, TRAP_EXIT);
  const bool is_free = !engine_is_on(live) || engine_detach(live, error);
  live->state = PROGRAM_RUNNING;
  if (is_free) live_engage(live, process);
  tracer_keep_traps(live->tracer, TRAP_NONE);
  if (live->engine.process == process) live->faults.state = FOUND_LOST_FAULT;
  const bool has_stopped = live_suspend(target, error);
  if (!has_stopped) live_settle(live);
  return has_stopped &&
         (live->engine.process == process || FAIL(error,
                                                  "The GPU has faulted in process %d, which waits for a "
                                                  "debugger, but gputui could not turn to it.",
                                                  process));
}
