// Runs and stops the program: the GPU and the host threads together.
#include "backend/target/live/live_internal.h"

static int wake_descriptor(const Target *target) { return live_of(target)->wake; }

void live_add_notice(Live *live, const Error *error) {
  if (strings_find(&live->notices, error->message) == live->notices.count)
    VEC_PUSH(live->notices, xstrdup(error->message));
}

// In a program that is stopped already this is no news, and the next resume ends that stop too.
void live_note_gpu_stop(Live *live) {
  if (live->state == PROGRAM_RUNNING) live->state = PROGRAM_STOPPING;
}

void live_forget_gpu_stop(Live *live) {
  if (live->state == PROGRAM_STOPPING) live->state = PROGRAM_RUNNING;
  if (live->faults.state == FOUND_LOST_FAULT) live->faults.state = FOUND_FAULT;
}

bool live_suspend_devices(Live *live, Error *error) {
  // The thread that waits for this may be the one that the driver needs to finish a trap.
  live_acknowledge(live);
  VEC_EACH (device, live->engine.devices) {
    const DriverResult result =
        device->contexts.count ? DRIVER_MOVE(&live->driver, suspend, device->id) : DRIVER_OK;
    // A trap got there first, and word of it may be yet to come.
    if (result == DRIVER_ALREADY_SUSPENDED) live_note_gpu_stop(live);
    if (result == DRIVER_ALREADY_SUSPENDED || driver_check(&live->driver, result, "stop the GPU", error))
      continue;
    // The program runs on, so the devices that have stopped must too.
    for (const LiveDevice *other = live->engine.devices.items; other < device; other++)
      DRIVER_MOVE(&live->driver, resume, other->id);
    return false;
  }
  return true;
}

bool live_resume_devices(Live *live, Error *error) {
  live_forget_gpu_stop(live);
  live_let_held_warps_go(live);
  live_rearm_bell(live);
  live_forget_reads(live);
  VEC_EACH (device, live->engine.devices) {
    const DriverResult result =
        device->contexts.count ? DRIVER_MOVE(&live->driver, resume, device->id) : DRIVER_OK;
    if (result != DRIVER_ALREADY_RUNNING && !driver_check(&live->driver, result, "resume the GPU", error))
      return false;
  }
  ledger_forget_lifted(live->guardian.ledger);
  return true;
}

void live_settle(Live *live) {
  live_drop_gpu_lock(live);
  tracer_hold(live->tracer);
  live->state = PROGRAM_STOPPED;
  live_time_checks(live);
}

bool live_suspend(Target *target, Error *error) {
  Live *live = live_of(target);
  // The driver may need its threads in the program to finish a trap first.
  if (!live_is_stopped(live) && tracer_is_holding(live->tracer)) tracer_release(live->tracer, false);
  if (!live_suspend_devices(live, error)) return false;
  live_settle(live);
  return true;
}

static bool interrupt(Target *target, bool needs_gpu, Error *error) {
  Live *live = live_of(target);
  if (needs_gpu && live->mode != LIVE_LAUNCHED) live_engage(live, 0);
  bool ok = driver_lock_or_cancel(&live->driver, LOCK_UNTIL_NEW_CANCEL, error);
  if (ok) {
    ok = live_suspend(target, error);
    driver_unlock(&live->driver, DRIVER_OK);
  }
  if (!ok) tracer_release(live->tracer, true);
  return ok;
}

static bool resume(Target *target, Error *error) {
  Live *live = live_of(target);
  // Stepping a warp can queue a stop of its own, which must not be taken for the next one.
  live_drain_events(live);
  if (!driver_lock_or_cancel(&live->driver, LOCK_UNTIL_CANCEL, error)) return false;
  live_keep_gpu_lock(live);
  const int64_t start_ms = now_ms();
  const bool has_resumed = live_resume_devices(live, error);
  if (has_resumed && live->engine.trap_count) live_warn_if_move_was_lost(live, start_ms);
  driver_unlock(&live->driver, DRIVER_OK);
  if (!has_resumed) {
    live_drop_gpu_lock(live);
    return false;
  }
  tracer_release(live->tracer, true);
  live->state = PROGRAM_RUNNING;
  live_time_checks(live);
  // The moment counts from here, since resuming a full GPU takes longer.
  live_keep_gpu_lock(live);
  live_expect_stop(live, false);
  return true;
}

static bool take_notice(Target *target, Error *notice) {
  Live *live = live_of(target);
  if (!live->notices.count) return false;
  AUTO_FREE char *text = live->notices.items[0];
  VEC_REMOVE(live->notices, 0);
  error_set(notice, "%s", text);
  return true;
}

// Word of a stop can come late, after the resume that ended that stop. A GPU that was then taken to be still
// would be resumed once more, past whatever trap it had reached meanwhile. One that is still only says so.
static void make_sure_of_stop(Live *live) {
  VEC_EACH (device, live->engine.devices)
    if (device->contexts.count) DRIVER_MOVE(&live->driver, suspend, device->id);
}

// Any stop will do: one with no trap or fault in it is resumed.
static TargetEvent look_for_lost_stop(Live *live) {
  Error ignored;
  if (!live_may_have_lost_stop(live)) return (TargetEvent){0};
  driver_trace_note(&live->driver, "look for a lost stop", (uint64_t)live->lost_stops.patience_ms);
  if (live_suspend(&live->target, &ignored)) return (TargetEvent){.kind = TARGET_STOPPED};
  live_expect_stop(live, false);
  return (TargetEvent){0};
}

static TargetEvent poll_driver(Live *live) {
  if (!live->code.has_changed) live_acknowledge(live);
  live_drain_events(live);
  if (live->code.has_changed) {
    live->code.has_changed = false;
    return (TargetEvent){.kind = TARGET_CODE_CHANGED};
  }
  if (live->engine.owes_acknowledgement || live->notices.count) return (TargetEvent){.kind = TARGET_BUSY};
  if (live->state != PROGRAM_STOPPING) return look_for_lost_stop(live);
  make_sure_of_stop(live);
  live_settle(live);
  return (TargetEvent){.kind = TARGET_STOPPED};
}

static TargetEvent poll_target(Target *target, Error *notice) {
  Live *live = live_of(target);
  live_end_consult(live);
  // Before the host, whose exit would take them with it.
  if (take_notice(target, notice)) return (TargetEvent){.kind = TARGET_NOTICE};
  const TargetEvent host = live_poll_host(live);
  if (host.kind && host.kind != TARGET_BUSY) return host;
  const TargetEvent gpu = poll_driver(live);
  if (gpu.kind) return gpu;
  const TargetEvent checks = live_poll_checks(live);
  if (checks.kind) return checks;
  return host.kind ? host : live_poll_stalls(live);
}

static bool set_breakpoint(Target *target, uint32_t device, uint64_t pc, bool enabled, Error *error) {
  Live *live = live_of(target);
  const Driver *driver = &live->driver;
  if (enabled && !ledger_add_gpu_trap(live->guardian.ledger, device, pc))
    return FAIL(error, "There can be no more than %s breakpoints in GPU code.",
                with_commas(LEDGER_GPU_TRAPS).text);
  const DriverResult result = enabled ? DRIVER_CALL(driver, set_breakpoint, device, pc)
                                      : DRIVER_CALL(driver, clear_breakpoint, device, pc);
  live_note_trap(live, pc);
  if (enabled != (result == DRIVER_OK)) ledger_lift_gpu_trap(live->guardian.ledger, device, pc);
  if (result == DRIVER_OK)
    live->engine.trap_count = enabled ? live->engine.trap_count + 1 : MAX(live->engine.trap_count, 1) - 1;
  // A function is loaded when it is about to be launched.
  if (result == DRIVER_OK && enabled && !live_is_stopped(live)) live_keep_gpu_lock(live);
  return driver_check(driver, result, enabled ? "set a breakpoint" : "remove a breakpoint", error);
}

static MoveResult finish_move(Live *live, DriverResult result, Error *error) {
  live_end_move(live);
  driver_unlock(&live->driver, result);
  live_forget_reads(live);
  if (result == DRIVER_CANNOT_RESUME_WARP) return MOVE_REFUSED;
  return driver_check(&live->driver, result, "step the warp", error) ? MOVE_DONE : MOVE_FAILED;
}

// Without the flag, a step onto a convergence barrier waits for the warp's other lanes, maybe for good.
static DriverResult step_once(Live *live, Thread thread) {
  uint64_t moved;
  const int64_t start_ms = now_ms();
  const DriverResult result =
      DRIVER_CALL(&live->driver, step_warp, LANE_OF(thread), 1, DRIVER_STEP_INTO_CONVERGENCE, &moved);
  if (result == DRIVER_OK) live_warn_if_move_was_lost(live, start_ms);
  return result;
}

static MoveResult step_warp(Target *target, Thread thread, Error *error) {
  enum { LONGEST_DETOUR = 4096 };
  Live *live = live_of(target);
  if (!driver_lock_or_cancel(&live->driver, LOCK_UNTIL_CANCEL, error)) return MOVE_FAILED;
  live_begin_move(live, thread.warp->block);
  // The new code of a check is all one step.
  DriverResult result = step_once(live, thread);
  for (int steps = 0; result == DRIVER_OK && steps < LONGEST_DETOUR && live_is_in_detour(live, thread);
       steps++)
    result = step_once(live, thread);
  return finish_move(live, result, error);
}

static MoveResult run_warps_to(Target *target, Thread thread, uint64_t slots, uint64_t pc, Error *error) {
  Live *live = live_of(target);
  if (!driver_lock_or_cancel(&live->driver, LOCK_UNTIL_CANCEL, error)) return MOVE_FAILED;
  live_begin_move(live, thread.warp->block);
  live_note_trap(live, pc);
  return finish_move(
      live, DRIVER_CALL(&live->driver, run_warps_to, thread.grid->device, thread.warp->sm, slots, pc), error);
}

static pid_t pid(const Target *target) { return tracer_pid(live_of(target)->tracer); }

static pid_t gpu_process(const Target *target) { return live_of(target)->engine.process; }

static const char *output_path(const Target *target) { return live_of(target)->output_path; }

static const TargetReads reads = {
    .destroy = live_destroy,
    .state = live_state,
    .registers = live_registers,
    .memory = live_memory,
    .resolve = live_resolve,
    .shared_size = live_shared_size,
    .constant_bank = live_constant_bank,
    .return_addresses = live_return_addresses,
    .lone_register = live_lone_register,
};

static const TargetControl control = {
    .wake_descriptor = wake_descriptor,
    .poll = poll_target,
    .take_notice = take_notice,
    .resume = resume,
    .suspend = interrupt,
    .set_breakpoint = set_breakpoint,
    .step_warp = step_warp,
    .run_warps_to = run_warps_to,
    .write_register = live_write_register,
    .write_memory = live_write_memory,
};

static const TargetProcess process = {
    .pid = pid,
    .gpu_process = gpu_process,
    .output_path = output_path,
    .detach = live_detach,
    .abandon = live_abandon,
    .kill_on_destroy = live_kill_on_destroy,
    .go_native = live_go_native,
    .want_all_images = live_want_all_images,
    .write_dump = live_write_dump,
    .list_dump_parts = live_list_dump_parts,
    .read_module = live_read_module,
    .find_context_failure = live_find_context_failure,
    .deliver_fault = live_deliver_fault,
    .turn_to_fault = live_turn_to_fault,
    .why_unrecorded = live_why_unrecorded,
    .survey_tensors = live_survey_tensors,
};

static HostCrash last_crash(Target *target) {
  const Live *live = live_of(target);
  HostCrash crash = {.address = live->host.crash_address};
  uint8_t byte;
  crash.is_on_gpu = crash.address && live->engine.state == ENGINE_READY &&
                    DRIVER_CALL(&live->driver, read_global, crash.address, &byte, 1) == DRIVER_OK;
  return crash;
}

static const TargetHost host_side = {
    .last_crash = last_crash,
    .processes = live_processes,
    .threads = live_threads,
    .is_exiting = live_is_exiting,
    .launch_trace = live_launch_trace,
    .watch_code = live_watch_host_code,
    .set_breakpoints = live_set_host_breakpoints,
    .set_step_traps = live_set_step_traps,
    .step_thread = live_step_host_thread,
    .read_device = live_read_device,
    .write_device = live_write_device,
};

Target live_interface(void) {
  return (Target){
      .reads = &reads, .control = &control, .process = &process, .host = &host_side, .checks = &live_checks};
}
