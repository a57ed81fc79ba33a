// Finds the faults that raise no event although the debug engine is on.
//
// A warp that exits before its store has faulted raises nothing, and the program sees cudaSuccess. The SM
// keeps the fault, so the program is held for a look before it exits, or gives up a context or a module.
#include "backend/target/live/live_internal.h"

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

// A look suspends the GPU, and a program may unload thousands of modules in a row. So each trap is good for
// one look, until new code has been loaded that could have faulted since.
void live_renew_exit_traps(Live *live) {
  if (!live->faults.spent_exits.count || live->mode == LIVE_ON_FAULT) return;
  live->faults.spent_exits.count = 0;
  live_watch_exit(live, live->engine.process);
}

static bool sm_has_faulted(const Live *live, uint32_t device, uint32_t sm) {
  uint32_t code = 0;
  Fault fault;
  const DriverResult result =
      DRIVER_CALL(&live->driver, sm_fault, device, sm, &code, &fault.pc, &fault.has_pc);
  return result == DRIVER_OK && code != FAULT_NONE;
}

static bool any_sm_has_faulted(const Live *live) {
  VEC_EACH (device, live->engine.devices) {
    if (!device->contexts.count) continue;
    uint32_t count = 0;
    DRIVER_CALL(&live->driver, sm_count, device->id, &count);
    for (uint32_t sm = 0; sm < MIN(count, MAX_SMS); sm++)
      if (sm_has_faulted(live, device->id, sm)) return true;
  }
  return false;
}

// The question leaves the program held, and the GPU cannot be suspended while it is.
static bool find_dead_context(Live *live, bool with_traps) {
  if (live_find_dead_context(live)) return true;
  tracer_release(live->tracer, with_traps);
  return false;
}

// The wait for a turn is left out of the time.
static bool suspend_and_time(Live *live, int64_t *taken_ms) {
  Error ignored;
  live_acknowledge(live);
  driver_lock(&live->driver);
  const int64_t start_ms = now_ms();
  const bool has_stopped = live_suspend_devices(live, &ignored);
  *taken_ms = now_ms() - start_ms;
  driver_unlock(&live->driver, DRIVER_OK);
  return has_stopped;
}

// It is no stop, since a healthy program's look can be as slow while another debugger writes a dump.
static void warn_of_lost_kernel(Live *live) {
  Error notice;
  error_set(
      &notice,
      "The driver was slow to stop the GPU, and showed no fault. If the program is stuck, the driver may "
      "have lost a kernel that failed: interrupt it, and see `info cuda launches`.");
  live_add_notice(live, &notice);
}

// The contexts are asked before the SMs: the driver takes five seconds to suspend one that has died, and then
// shows nothing.
static bool find_lost_fault(Live *live, bool with_traps) {
  enum { SUSPICIOUS_SUSPEND_MS = 1000 };
  Error ignored;
  if (live_has_fault(live) || live_is_stopped(live) || !live_has_context(live)) return false;
  if (find_dead_context(live, with_traps)) return true;
  int64_t taken_ms;
  if (!suspend_and_time(live, &taken_ms)) return false;
  live_read_counts(live);
  if (any_sm_has_faulted(live)) {
    live->faults.state = FOUND_LOST_FAULT;
    live_settle(live);
    return true;
  }
  // A context has died since it was asked.
  if (taken_ms >= SUSPICIOUS_SUSPEND_MS && find_dead_context(live, with_traps)) return true;
  if (taken_ms >= ABANDONED_MOVE_MS) warn_of_lost_kernel(live);
  // A breakpoint that was hit meanwhile is still to be reported.
  live_drain_events(live);
  if (live->state == PROGRAM_RUNNING) live_resume_devices(live, &ignored);
  return false;
}

static bool is_exit_of_process(pid_t process, uint64_t trap) {
  AUTO_FREE Addresses exits = {0};
  add_exits(process, EXITS_OF_PROCESS, &exits);
  return addresses_contain(&exits, trap);
}

bool live_needs_engine_for_look(const Live *live, pid_t process) {
  if (live->mode != LIVE_ON_FAULT || engine_is_on(live)) return false;
  if (live_has_fault(live) || live_is_stopped(live)) return false;
  return program_cuda_use(process) == CUDA_HAS_CONTEXT;
}

static void attach_for_look(Live *live, pid_t process) {
  live_engage(live, process);
  tracer_release(live->tracer, false);
}

static void detach_after_look(Live *live) {
  if (engine_is_on(live)) {
    tracer_hold(live->tracer);
    Error ignored;
    engine_detach(live, &ignored);
  }
  tracer_release(live->tracer, true);
}

bool live_find_fault_at_exit(Live *live, pid_t process, uint64_t trap) {
  if (process != live->engine.process && !live_is_watched(live, process)) return false;
  const bool is_leaving = is_exit_of_process(process, trap);
  addresses_add(&live->faults.spent_exits, trap);

  const bool must_attach = live_needs_engine_for_look(live, process);
  if (must_attach) attach_for_look(live, process);
  // On its way out a program unloads everything, and one look is enough.
  if (is_leaving) live_set_trap(live, process, TRAP_EXIT, 0);
  if (process == live->engine.process && find_lost_fault(live, !must_attach)) {
    live->faults.leaving_thread = is_leaving ? live->host.parked : 0;
    return true;
  }
  if (must_attach) detach_after_look(live);
  return false;
}

bool live_rest_engine(Live *live) {
  if (!engine_is_on(live) || live_has_fault(live) || live->engine.trap_count) return false;
  if (find_lost_fault(live, true)) return true;
  if (live->state == PROGRAM_RUNNING) detach_after_look(live);
  return false;
}
