// Catches the faults that raise no event.
//
// With the debug engine off, as under --on-fault, the driver prints a message and waits. A trap on the
// instruction that takes that message sees the fault wherever the program's output goes.
//
// With it on, a warp that exits before its store has faulted raises nothing, and the program sees
// cudaSuccess. The SM keeps the fault, so the program is held for a look before it exits, or gives
// up a context or a module.
#include <sys/prctl.h>

#include "backend/target/host/library.h"
#include "backend/target/live/live_internal.h"

#define FAULT_MESSAGE "CUDA_DEVICE_WAITS_ON_EXCEPTION is set"

void live_note_fault(Live *live) {
  if (!live_has_fault(live)) live->faults.state = FOUND_FAULT;
}

typedef enum { EXITS_OF_PROCESS, EXITS_OF_CODE } ExitKind;

static void add_exits(pid_t process, ExitKind kind, Addresses *addresses) {
  // The CUDA runtime calls the versions with no suffix.
  static const char *const names[][9] = {
      [EXITS_OF_PROCESS] = {"exit", "_exit"},
      [EXITS_OF_CODE] = {"cuDevicePrimaryCtxReset", "cuDevicePrimaryCtxReset_v2", "cuDevicePrimaryCtxRelease",
                         "cuDevicePrimaryCtxRelease_v2", "cuCtxDestroy", "cuCtxDestroy_v2", "cuModuleUnload",
                         "cuLibraryUnload"}};
  AUTO_ARENA Arena *arena = arena_create();
  const Library library = kind == EXITS_OF_CODE ? library_lookup(process, "libcuda.so", arena)
                                                : library_lookup_libc(process, arena);
  for (const char *const *name = names[kind]; *name; name++) {
    const uint64_t address = library_symbol(&library, *name);
    if (address) addresses_add(addresses, address);
  }
}

void live_watch_exit(Live *live, pid_t process) {
  AUTO_FREE Addresses addresses = {0};
  add_exits(process, EXITS_OF_PROCESS, &addresses);
  add_exits(process, EXITS_OF_CODE, &addresses);
  for (size_t at = addresses.count; at--;)
    if (addresses_contain(&live->faults.spent_exits, addresses.items[at])) VEC_REMOVE(addresses, at);
  tracer_set_traps(live->tracer, process, TRAP_EXIT, &addresses);
}

void live_renew_exit_traps(Live *live) {
  if (!live->faults.spent_exits.count || live->mode == LIVE_ON_FAULT) return;
  live->faults.spent_exits.count = 0;
  live_watch_exit(live, live->engine.process);
}

// Yama lets only a process's ancestors trace it, unless it names one more, and the guardian is no ancestor.
static void admit_guardian(Live *live, pid_t process, Arena *arena) {
  const Library libc = library_lookup_libc(process, arena);
  const HostCall call = {
      library_symbol(&libc, "prctl"), {PR_SET_PTRACER, (uint64_t)live->guardian.pid}, false};
  tracer_hold(live->tracer);
  if (call.function) tracer_call_alone(live->tracer, process, call);
  if (!live_is_stopped(live)) tracer_release(live->tracer, true);
}

// CUDA starts threads of its own long before it runs a kernel.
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

static bool any_sm_has_faulted(Live *live) {
  VEC_EACH (device, live->engine.devices) {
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

static bool find_dead_context(Live *live, bool with_traps) {
  if (live_find_dead_context(live)) return true;
  tracer_release(live->tracer, with_traps);
  return false;
}

static bool find_lost_fault(Live *live, bool with_traps) {
  enum { SUSPICIOUS_SUSPEND_MS = 1000 };
  Error ignored;
  if (live_has_fault(live) || live_is_stopped(live) || !live_has_context(live)) return false;
  if (find_dead_context(live, with_traps)) return true;
  const int64_t start_ms = now_ms();
  if (!live_suspend_devices(live, &ignored)) return false;
  if (any_sm_has_faulted(live)) {
    live->faults.state = FOUND_LOST_FAULT;
    live_settle(live);
    return true;
  }
  // A context has died since it was asked.
  if (now_ms() - start_ms >= SUSPICIOUS_SUSPEND_MS && find_dead_context(live, with_traps)) return true;
  // A breakpoint that was hit meanwhile is still to be reported.
  live_drain_events(live);
  if (live->state == PROGRAM_RUNNING) live_resume_devices(live, &ignored);
  return false;
}

bool live_find_fault_at_exit(Live *live, pid_t process, uint64_t trap) {
  if (process != live->engine.process && !addresses_contain(&live->faults.watched, (uint64_t)process))
    return false;
  // On its way out a program unloads everything, and one look is enough.
  AUTO_FREE Addresses last = {0};
  add_exits(process, EXITS_OF_PROCESS, &last);
  const bool is_leaving = addresses_contain(&last, trap);
  addresses_add(&live->faults.spent_exits, trap);
  const bool must_attach = live->mode == LIVE_ON_FAULT && !engine_is_on(live) && !live_has_fault(live) &&
                           !live_is_stopped(live) && engine_use_of_cuda(process) == CUDA_HAS_CONTEXT;
  if (must_attach) live_engage(live, process);
  if (must_attach) tracer_release(live->tracer, false);
  if (is_leaving) live_set_trap(live, process, TRAP_EXIT, 0);
  if (process == live->engine.process && find_lost_fault(live, !must_attach)) {
    live->faults.leaving_thread = is_leaving ? live->host.parked : 0;
    return true;
  }
  Error ignored;
  if (must_attach && engine_is_on(live)) {
    tracer_hold(live->tracer);
    engine_detach(live, &ignored);
  }
  if (must_attach) tracer_release(live->tracer, true);
  return false;
}
