// Catches the faults that raise no event.
//
// With the debug engine off, as under --on-fault, the driver prints a message and waits. A trap on the
// instruction that takes that message sees the fault wherever the program's output goes.
//
// With it on, a warp that exits before its store has faulted raises nothing, and the program sees
// cudaSuccess. The SM keeps the fault, so the program is held for a look before its context goes.
#include "backend/target/live/live_internal.h"

#define FAULT_MESSAGE "CUDA_DEVICE_WAITS_ON_EXCEPTION is set"

void live_watch_exit(Live *live, pid_t process) {
  AUTO_ARENA Arena *arena = arena_create();
  const Library libc = process_library(process, "libc.so", arena);
  uint64_t addresses[] = {library_symbol(&libc, "exit"), library_symbol(&libc, "_exit")};
  tracer_set_traps(live->tracer, process, TRAP_EXIT,
                   &(Addresses){addresses, addresses[0] && addresses[1] ? COUNT_OF(addresses) : 0, 0});
}

// CUDA starts threads of its own long before it runs a kernel.
void live_watch_for_fault(Live *live, pid_t process) {
  if (live->mode != LIVE_ON_FAULT || addresses_contain(&live->cuda_processes, (uint64_t)process)) return;
  AUTO_ARENA Arena *arena = arena_create();
  const Library cuda = process_library(process, "libcuda.so", arena);
  if (!cuda.path) return;
  VEC_PUSH(live->cuda_processes, (uint64_t)process);
  engine_admit_guardian(live, process);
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

static bool any_sm_has_faulted(Live *live) {
  VEC_EACH (device, live->devices) {
    uint32_t count = 0, code = 0;
    Fault fault;
    if (device->contexts.count) DRIVER_CALL(&live->driver, sm_count, device->id, &count);
    for (uint32_t sm = 0; sm < MIN(count, MAX_SMS); sm++)
      if (DRIVER_CALL(&live->driver, sm_fault, device->id, sm, &code, &fault.pc, &fault.has_pc) ==
              DRIVER_OK &&
          code)
        return true;
  }
  return false;
}

bool live_find_lost_fault(Live *live) {
  Error ignored;
  if (live->has_fault || live->stopped || !live_has_context(live) || !live_suspend_devices(live, &ignored))
    return false;
  live->last_look_ms = now_ms();
  if (any_sm_has_faulted(live)) {
    live->has_fault = live->has_lost_fault = live->stopped = true;
    tracer_hold(live->tracer);
    return true;
  }
  // A breakpoint that was hit meanwhile is still to be reported.
  live_drain_queue(live, QUEUE_ASYNCHRONOUS);
  if (!live->gpu_stopped) live_resume_devices(live, &ignored);
  return false;
}

bool live_find_fault_at_exit(Live *live, pid_t process) {
  const bool must_attach = live->mode == LIVE_ON_FAULT && !live->gpu_process && !live->has_fault &&
                           !live->stopped && engine_use_of_cuda(process) == CUDA_HAS_CONTEXT;
  if (must_attach) live_engage(live, process);
  live_set_trap(live, process, TRAP_EXIT, 0);
  if (process == live->gpu_process && live_find_lost_fault(live)) return true;
  Error ignored;
  if (must_attach && live->gpu_process) engine_detach(live, &ignored);
  if (must_attach) tracer_release(live->tracer, true);
  return false;
}
