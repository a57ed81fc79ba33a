// Gives the program the error of a fault at which it has been stopped.
//
// The driver forgets a fault when the GPU is resumed, and the program would go on with bad data. So the
// engine is detached while the program is at a safepoint, and the context is then made to fail afresh.
#include <signal.h>

#include "backend/target/live/poison.h"
#include "backend/target/live/safepoint.h"

enum { QUEUEING_PATIENCE_MS = 2000, FAILING_PATIENCE_MS = 8000 };

typedef struct {
  uint64_t context;
  FaultCode fault;
  uint64_t stream;  // where a write is queued, or 0
} Victim;

typedef VEC(Victim) Victims;

static void add_victim(Victims *victims, uint64_t context, FaultCode fault) {
  VEC_EACH (victim, *victims)
    if (victim->context == context) return;
  VEC_PUSH(*victims, (Victim){.context = context, .fault = fault});
}

// Where the fault's own context is not known, all of its device's fail.
static void add_victims(Live *live, Victims *victims, uint32_t device, const Grid *grid, FaultCode fault) {
  const Addresses *contexts = &live_device(live, device)->contexts;
  DriverGrid info = {0};
  if (grid && contexts->count > 1) DRIVER_CALL(&live->driver, grid_info, device, grid->id, &info);
  VEC_EACH (context, *contexts)
    if (*context == info.context || !addresses_contain(contexts, info.context))
      add_victim(victims, *context, fault);
}

static Victims find_victims(Live *live, const GpuState *gpu, Thread thread) {
  Victims victims = {0};
  const Grid *last = NULL;
  for (const Warp *warp = gpu->warps; warp < gpu->warps + gpu->warp_count; warp++) {
    if (!warp->fault.code || last == &gpu->grids[warp->grid]) continue;
    last = &gpu->grids[warp->grid];
    add_victims(live, &victims, last->device, last, warp->fault.code);
  }
  const bool has_warps = victims.count;
  for (const OrphanFault *orphan = gpu->orphans; !has_warps && orphan < gpu->orphans + gpu->orphan_count;
       orphan++)
    add_victims(live, &victims, orphan->device, NULL, orphan->fault.code);
  if (!victims.count && thread.warp)
    add_victims(live, &victims, thread.grid->device, thread.grid, FAULT_NONE);
  return victims;
}

static void enter_context(RemoteThread *remote, const Victim *victim) {
  // Otherwise a capture that another thread has begun would forbid the calls.
  REMOTE_CALL(remote, "cuThreadExchangeStreamCaptureMode",
              remote_bytes(remote, &(uint32_t){CUDA_RELAXED_CAPTURE}, sizeof(uint32_t)));
  REMOTE_CALL(remote, "cuCtxSetCurrent", victim->context);
}

// A kernel that is resumed can fault again: with another error, or so that the driver waits for a debugger
// for good. A write that is queued by then comes first. Returns whether the driver waits so.
static bool queue_writes(Live *live, Victims *victims) {
  RemoteThread remote = remote_begin(live, live->engine.process, QUEUEING_PATIENCE_MS);
  const bool waits = remote_has_env_flag(&remote, "CUDA_DEVICE_WAITS_ON_EXCEPTION");
  VEC_EACH (victim, *victims) {
    if (!waits && poison_has_kernel(victim->fault)) continue;
    enter_context(&remote, victim);
    const uint64_t stream = poison_with_write(&remote);
    victim->stream = remote.result == CUDA_FINE ? stream : 0;
    remote_clear_error(&remote);
  }
  remote_end(&remote);
  return waits;
}

typedef enum { BY_QUEUED_WRITE, BY_KERNEL, BY_WRITE } Means;

// Returns the context's error, if it has failed.
static CudaResult try_means(Live *live, pid_t process, const Victim *victim, Means means, Error *error) {
  RemoteThread remote = remote_begin(live, process, FAILING_PATIENCE_MS);
  enter_context(&remote, victim);
  uint64_t stream = victim->stream;
  if (means == BY_KERNEL) stream = poison_with_kernel(&remote, victim->fault);
  if (means == BY_WRITE) stream = poison_with_write(&remote);
  if (REMOTE_CALL(&remote, "cuStreamSynchronize", stream))
    error_set(&remote.failure, "Its context would not fail.");
  const CudaResult result = cuda_fatal_error_name(remote.result) ? remote.result : CUDA_FINE;
  *error = remote.failure;
  remote_end(&remote);
  return result;
}

static CudaResult make_fail(Live *live, pid_t process, const Victim *victim, bool waits, Error *error) {
  CudaResult result = victim->stream ? try_means(live, process, victim, BY_QUEUED_WRITE, error) : CUDA_FINE;
  if (!result && !waits) result = try_means(live, process, victim, BY_KERNEL, error);
  if (!result && !victim->stream) result = try_means(live, process, victim, BY_WRITE, error);
  return result;
}

static CudaResult make_all_fail(Live *live, pid_t process, const Victims *victims, bool waits, Error *error) {
  CudaResult result = CUDA_FINE;
  error_set(error, "The context that faulted is not known.");
  VEC_EACH (victim, *victims)
    if (!(result = make_fail(live, process, victim, waits, error))) break;
  return result;
}

static Delivery conclude(Live *live, const Safepoint *safepoint, CudaResult result) {
  live_note_fault(live);
  live->faults.failed_process = safepoint->process;
  if (!result) {
    kill(safepoint->process, SIGKILL);
    return (Delivery){.kind = DELIVERY_BY_KILLING};
  }
  safepoint_fail_waits(safepoint, result);
  const bool was_too_late = live->faults.leaving_thread &&
                            host_call_replace_zero_argument(live->faults.leaving_thread, EXIT_FAILURE);
  live->faults.leaving_thread = 0;
  return (Delivery){.kind = was_too_late ? DELIVERY_BY_STATUS : DELIVERY_DONE,
                    .error_name = cuda_fatal_error_name(result)};
}

Delivery live_deliver_fault(Target *target, const GpuState *gpu, Thread thread, Error *error) {
  Live *live = live_of(target);
  const pid_t process = live->engine.process;
  if (!process || process == live->faults.failed_process) return (Delivery){.kind = DELIVERY_NEEDLESS};
  const char *before = progress_set(live->oversight.progress, "giving the program its error");
  AUTO_FREE Victims victims = find_victims(live, gpu, thread);
  tracer_unpark_all_at(live->tracer, TRAP_API_ERROR | TRAP_LOADER | TRAP_FAULT_MESSAGE);
  Safepoint safepoint = safepoint_begin(live, process);
  const bool waits = queue_writes(live, &victims);
  Delivery delivery = {.kind = DELIVERY_NOT_BEGUN};
  if (engine_detach(live, error))
    delivery = conclude(live, &safepoint, make_all_fail(live, process, &victims, waits, error));
  else if (!engine_is_on(live))
    delivery = conclude(live, &safepoint, CUDA_FINE);
  safepoint_end(&safepoint);
  progress_set(live->oversight.progress, before);
  return delivery;
}
