// The program's host side as the interface shows it, and the traps that gputui keeps there.
#include "backend/target/live/live_internal.h"

enum { MOST_LAUNCH_FRAMES = 128 };

void live_set_trap(Live *live, pid_t process, TrapUse use, uint64_t address) {
  tracer_set_traps(live->tracer, process, use, &(Addresses){.items = &address, .count = address != 0});
}

// For each call that fails, the driver calls an empty function that exists to be trapped. It counts "not
// ready" as a failure unless it is told not to, and a program that polls a stream would stop at every try.
void live_watch_gpu_process(Live *live, bool wanted) {
  if (!live->tracer || !engine_is_on(live)) return;
  AUTO_ARENA Arena *arena = arena_create();
  const Library cuda = wanted ? library_lookup(live->engine.process, "libcuda.so", arena) : (Library){0};
  const uint64_t flags = library_symbol(&cuda, "cudbgReportDriverApiErrorFlags");
  if (flags) process_write(live->engine.process, flags, &(uint32_t){DRIVER_HIDE_NOT_READY}, sizeof(uint32_t));
  live_set_trap(live, live->engine.process, TRAP_API_ERROR,
                library_symbol(&cuda, "cudbgReportDriverApiError"));
  if (wanted) live_watch_exit(live, live->engine.process);
}

Pids live_processes(const Target *target) { return tracer_processes(live_of(target)->tracer); }

Pids live_threads(const Target *target, pid_t process) {
  return tracer_threads(live_of(target)->tracer, process);
}

HostTrace live_launch_trace(Target *target, const Grid *grid) {
  const Live *live = live_of(target);
  HostTrace trace = {.process = live->engine.process};
  uint64_t found[MOST_LAUNCH_FRAMES];
  uint32_t count = 0;
  const DriverResult result =
      DRIVER_CALL(&live->driver, launch_stack, grid->device, grid->id, found, MOST_LAUNCH_FRAMES, &count);
  if (result != DRIVER_OK) return trace;
  // They are return addresses, and the byte before each lies in its call.
  for (uint32_t at = 0; at < MIN(count, MOST_LAUNCH_FRAMES); at++) VEC_PUSH(trace.pcs, found[at] - 1);
  trace.is_cut = count >= MOST_LAUNCH_FRAMES;
  return trace;
}

void live_watch_host_code(Target *target, bool wanted) {
  Live *live = live_of(target);
  if (live->host.watches_code == wanted) return;
  live->host.watches_code = wanted;
  AUTO_FREE Pids processes = tracer_processes(live->tracer);
  VEC_EACH (process, processes) live_watch_process(live, *process);
}

void live_set_host_breakpoints(Target *target, pid_t process, const Addresses *addresses) {
  tracer_set_traps(live_of(target)->tracer, process, TRAP_BREAKPOINT, addresses);
}

// A child that was forked during a step has inherited its traps.
void live_set_step_traps(Target *target, pid_t process, const Addresses *addresses) {
  Tracer *tracer = live_of(target)->tracer;
  AUTO_FREE Pids processes = tracer_processes(tracer);
  VEC_EACH (each, processes)
    tracer_set_traps(tracer, *each, TRAP_STEP, *each == process ? addresses : &(Addresses){0});
}

HostMove live_step_host_thread(Target *target, pid_t thread) {
  Tracer *tracer = live_of(target)->tracer;
  if (tracer_is_before_trap(tracer, thread)) return HOST_AT_TRAP;
  return tracer_step_alone(tracer, thread) ? HOST_MOVED : HOST_CANNOT_MOVE;
}

static bool has_device_memory(const Live *live, pid_t process, size_t size) {
  return live->engine.state == ENGINE_READY && live->engine.process == process && live_is_stopped(live) &&
         live_has_context(live) && size <= UINT32_MAX;
}

bool live_read_device(Target *target, pid_t process, uint64_t address, void *bytes, size_t size) {
  const Live *live = live_of(target);
  return has_device_memory(live, process, size) &&
         DRIVER_CALL(&live->driver, read_global, address, bytes, (uint32_t)size) == DRIVER_OK;
}

bool live_write_device(Target *target, pid_t process, uint64_t address, Bytes bytes) {
  const Live *live = live_of(target);
  return has_device_memory(live, process, bytes.size) &&
         DRIVER_CALL(&live->driver, write_global, address, bytes.data, (uint32_t)bytes.size) == DRIVER_OK;
}
