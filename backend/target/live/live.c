// Runs and stops the program: the GPU and the host threads together.
#include <errno.h>
#include <sys/epoll.h>
#include <unistd.h>

#include "backend/target/live/live_internal.h"

static void destroy(Target *target) {
  Live *live = (Live *)target;
  tracer_destroy(live->tracer);
  live_end_cuda(live);
  close_pointee(&live->wake);
  strings_free(&live->notices);
  free(live);
}

static int wake_descriptor(const Target *target) { return ((const Live *)target)->wake; }

static bool suspend(Target *target, Error *error) {
  Live *live = (Live *)target;
  VEC_EACH (device, live->devices) {
    const DriverResult result =
        device->contexts.count ? DRIVER_CALL(&live->driver, suspend, device->id) : DRIVER_OK;
    if (result != DRIVER_ALREADY_SUSPENDED && !driver_check(&live->driver, result, "stop the GPU", error))
      return false;
  }
  tracer_hold(live->tracer);
  live->stopped = true;
  return true;
}

static bool resume(Target *target, Error *error) {
  Live *live = (Live *)target;
  // Stepping a warp can queue a stop of its own, which must not be taken for the next one.
  live_drain_events(live);
  live->gpu_stopped = false;
  live_forget_reads(live);
  VEC_EACH (device, live->devices) {
    const DriverResult result =
        device->contexts.count ? DRIVER_CALL(&live->driver, resume, device->id) : DRIVER_OK;
    if (result != DRIVER_ALREADY_RUNNING && !driver_check(&live->driver, result, "resume the GPU", error))
      return false;
  }
  tracer_release(live->tracer);
  live->stopped = false;
  return true;
}

static TargetEvent poll_host(Live *live, Error *notice) {
  for (;;) {
    const TraceEvent event = tracer_poll(live->tracer);
    if (event.kind == TRACE_QUIET) return (TargetEvent){0};
    if (event.kind == TRACE_EXITED) return (TargetEvent){TARGET_EXITED, event.exit_code, event.signal};
    if (event.kind == TRACE_PROCESS_GONE && event.process == live->gpu_process) live_end_cuda(live);
    if (event.kind == TRACE_CUDA_STARTING) live_start_cuda(live, event.process);
    if (event.kind == TRACE_CRASH && !live->stopped && suspend(&live->target, notice))
      return (TargetEvent){TARGET_CRASHED, 0, event.signal};
    if (event.kind != TRACE_PROCESS_GONE && !live->stopped) tracer_release(live->tracer);
  }
}

static bool take_notice(Live *live, Error *notice) {
  if (!live->notices.count) return false;
  AUTO_FREE char *text = live->notices.items[0];
  VEC_REMOVE(live->notices, 0);
  error_set(notice, "%s", text);
  return true;
}

static TargetEvent poll_driver(Live *live, Error *notice) {
  do {
    if (live->owes_acknowledgement && !live->code_changed) {
      DRIVER_CALL(&live->driver, acknowledge);
      live->owes_acknowledgement = false;
    }
    live_drain_events(live);
  } while (live->owes_acknowledgement && !live->code_changed);
  if (take_notice(live, notice)) return (TargetEvent){.kind = TARGET_NOTICE};
  if (live->code_changed) {
    live->code_changed = false;
    return (TargetEvent){.kind = TARGET_CODE_CHANGED};
  }
  if (!live->gpu_stopped || live->stopped) return (TargetEvent){0};
  live->gpu_stopped = false;
  live->stopped = true;
  tracer_hold(live->tracer);
  return (TargetEvent){.kind = TARGET_STOPPED};
}

static TargetEvent poll_target(Target *target, Error *notice) {
  // Before the host, whose exit would take them with it.
  if (take_notice((Live *)target, notice)) return (TargetEvent){.kind = TARGET_NOTICE};
  const TargetEvent event = poll_host((Live *)target, notice);
  return event.kind ? event : poll_driver((Live *)target, notice);
}

static bool set_breakpoint(Target *target, uint32_t device, uint64_t pc, bool enabled, Error *error) {
  const Driver *driver = &((Live *)target)->driver;
  const DriverResult result = enabled ? DRIVER_CALL(driver, set_breakpoint, device, pc)
                                      : DRIVER_CALL(driver, clear_breakpoint, device, pc);
  return driver_check(driver, result, enabled ? "set a breakpoint" : "remove a breakpoint", error);
}

static MoveResult finish_move(Live *live, DriverResult result, Error *error) {
  live_forget_reads(live);
  if (result == DRIVER_CANNOT_RESUME_WARP) return MOVE_REFUSED;
  return driver_check(&live->driver, result, "step the warp", error) ? MOVE_DONE : MOVE_FAILED;
}

static MoveResult step_warp(Target *target, Thread thread, Error *error) {
  Live *live = (Live *)target;
  uint64_t moved;
  // Without the flag, a step onto a convergence barrier waits for the warp's other lanes, maybe for good.
  return finish_move(
      live, DRIVER_CALL(&live->driver, step_warp, LANE_OF(thread), 1, DRIVER_STEP_INTO_CONVERGENCE, &moved),
      error);
}

static MoveResult run_warp_to(Target *target, Thread thread, uint64_t pc, Error *error) {
  Live *live = (Live *)target;
  return finish_move(live,
                     DRIVER_CALL(&live->driver, run_warps_to, thread.grid->device, thread.warp->sm,
                                 1ULL << thread.warp->slot, pc),
                     error);
}

static bool write_dump(Target *target, const char *path, Error *error) {
  const Driver *driver = &((Live *)target)->driver;
  return driver_check(driver, DRIVER_CALL(driver, write_dump, path, 0), "write the dump", error);
}

static bool watch(int set, int descriptor) {
  return epoll_ctl(set, EPOLL_CTL_ADD, descriptor, &(struct epoll_event){.events = EPOLLIN}) == 0;
}

Target *live_launch(const Launch *launch, Error *error) {
  static const TargetReads reads = {
      destroy,      live_state,       live_registers,     live_memory,
      live_resolve, live_shared_size, live_constant_bank, live_return_addresses};
  static const TargetControl control = {wake_descriptor,   poll_target, resume,      suspend,
                                        set_breakpoint,    step_warp,   run_warp_to, live_write_register,
                                        live_write_memory, write_dump};
  Live *live = xcalloc(1, sizeof *live);
  live->target = (Target){.reads = &reads, .control = &control};
  live->wake = epoll_create1(EPOLL_CLOEXEC);
  live->tracer = tracer_create(launch, error);
  if (live->tracer && watch(live->wake, tracer_wake_descriptor(live->tracer)) &&
      watch(live->wake, driver_wake_descriptor()))
    return &live->target;
  if (live->tracer) error_set(error, "Cannot wait for the program: %s.", strerror(errno));
  target_destroy(&live->target);
  return NULL;
}

pid_t live_pid(const Target *target) { return tracer_pid(((const Live *)target)->tracer); }
