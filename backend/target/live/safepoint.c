#include "backend/target/live/safepoint.h"

#include "backend/base/file.h"
#include "backend/target/host/host_unwind.h"
#include "backend/target/host/library.h"

// The first is time enough for any call that waits for nothing.
enum { CLEARING_MS = 20, MOST_STRAY_TRIES = 10 };

typedef enum { CODE_OF_PROGRAM, CODE_OF_RUNTIME, CODE_OF_DRIVER } CodeOwner;

static CodeOwner owner_of(const Libraries *libraries, uint64_t pc) {
  const Library *library = libraries_at(libraries, pc);
  if (!library) return CODE_OF_PROGRAM;
  const char *name = path_base(library->name);
  if (starts_with(name, "libcuda.so") || starts_with(name, "libcudadebugger.so")) return CODE_OF_DRIVER;
  return library_is_of_c(library) || starts_with(name, "libstdc++") ? CODE_OF_RUNTIME : CODE_OF_PROGRAM;
}

// How many frames there are up to and with the outermost one of this owner.
static size_t depth_of(const Libraries *libraries, const Addresses *pcs, CodeOwner owner) {
  size_t depth = pcs->count;
  while (depth && owner_of(libraries, pcs->items[depth - 1]) != owner) depth--;
  return depth;
}

static size_t depth_of_innermost_runtime(const Libraries *libraries, const Addresses *pcs) {
  size_t depth = 0;
  while (depth < pcs->count && owner_of(libraries, pcs->items[depth]) == CODE_OF_RUNTIME) depth++;
  return depth;
}

// Some of the driver's threads have the program's name, so they are told by who started them.
static void place_thread(Safepoint *safepoint, pid_t thread, const Libraries *libraries, const Addresses *pcs,
                         bool minds_runtime) {
  const size_t own_depth = depth_of(libraries, pcs, CODE_OF_PROGRAM);
  size_t depth = depth_of(libraries, pcs, CODE_OF_DRIVER);
  safepoint->has_stray |= depth && depth == pcs->count;
  if (depth > own_depth && thread != safepoint->process) return;
  if (!depth && minds_runtime && !host_call_is_safe(thread, libraries))
    depth = depth_of_innermost_runtime(libraries, pcs);
  // A thread that stands at the start of exit would never come back to a fence.
  if (depth && depth < pcs->count && thread != safepoint->live->faults.leaving_thread)
    VEC_PUSH(safepoint->fences, (Fence){.thread = thread, .address = pcs->items[depth] + 1});
  else if (!minds_runtime || !depth || depth < pcs->count)
    tracer_detain(safepoint->live->tracer, thread, true);
}

static void plant_fences(const Safepoint *safepoint) {
  AUTO_FREE Addresses addresses = {0};
  VEC_EACH (fence, safepoint->fences) VEC_PUSH(addresses, fence->address);
  tracer_set_traps(safepoint->live->tracer, safepoint->process, TRAP_FENCE, &addresses);
}

static void place_threads(Safepoint *safepoint, bool minds_runtime) {
  Tracer *tracer = safepoint->live->tracer;
  AUTO_ARENA Arena *arena = arena_create();
  AUTO_FREE Pids threads = tracer_threads(tracer, safepoint->process);
  AUTO_FREE Libraries libraries = process_libraries(safepoint->process, arena);
  HostUnwinder *unwinder = NULL;
  safepoint->fences.count = 0;
  safepoint->has_stray = false;
  tracer_detain_all(tracer, true);
  VEC_EACH (thread, threads) {
    tracer_detain(tracer, *thread, false);
    if (tracer_thread_is_kept(tracer, *thread)) continue;
    if (!unwinder) unwinder = host_unwinder_create(*thread);
    AUTO_FREE const Addresses pcs = host_unwinder_trace(unwinder, *thread).pcs;
    place_thread(safepoint, *thread, &libraries, &pcs, minds_runtime);
  }
  host_unwinder_destroy(unwinder);
  plant_fences(safepoint);
}

static bool all_have_arrived(const Safepoint *safepoint) {
  VEC_EACH (fence, safepoint->fences)
    if (!tracer_thread_is_kept(safepoint->live->tracer, fence->thread)) return false;
  return true;
}

Safepoint safepoint_begin(Live *live, pid_t process) {
  Safepoint safepoint = {.live = live, .process = process};
  tracer_hold(live->tracer);
  place_threads(&safepoint, true);
  // Not every instruction of the driver can be unwound from.
  for (int tries = 0; safepoint.has_stray && tries < MOST_STRAY_TRIES; tries++) {
    tracer_release(live->tracer, false);
    tracer_serve_for(live->tracer, 1);
    tracer_hold(live->tracer);
    place_threads(&safepoint, true);
  }
  if (!safepoint.fences.count) return safepoint;
  tracer_release(live->tracer, false);
  for (const int64_t deadline = now_ms() + CLEARING_MS; !all_have_arrived(&safepoint) && now_ms() < deadline;)
    tracer_serve_for(live->tracer, 1);
  tracer_hold(live->tracer);
  // The driver's own threads could run into the fences around the C library.
  place_threads(&safepoint, false);
  driver_trace_note(&live->driver, "threads that wait in the driver", safepoint.fences.count);
  return safepoint;
}

void safepoint_fail_waits(const Safepoint *safepoint, CudaResult error) {
  tracer_hold(safepoint->live->tracer);
  VEC_EACH (fence, safepoint->fences) host_call_replace_success(fence->thread, fence->address, error);
}

void safepoint_end(Safepoint *safepoint) {
  tracer_hold(safepoint->live->tracer);
  VEC_FREE(safepoint->fences);
  plant_fences(safepoint);
  tracer_detain_all(safepoint->live->tracer, false);
}
