// Acts on what the program's host side does: it loads libraries, starts CUDA, faults, fails calls, crashes.
//
// The thread that caused an event stays parked until the next poll. So whoever is told of it can plant a
// breakpoint in a new library, or read the stack of a failed call, before that thread has moved on.
#include "backend/target/live/live_internal.h"

// So that a program that never stops making threads cannot keep the worker from the user.
enum { MOST_EVENTS_AT_ONCE = 64 };

static const TargetEvent quiet = {.kind = TARGET_QUIET};

// The event is told even if the GPU will not stop.
static TargetEvent halt(Live *live, TargetEventKind kind, const TraceEvent *event) {
  Error error;
  if (!live_suspend(&live->target, &error)) {
    live_add_notice(live, &error);
    live_settle(live);
  }
  return (TargetEvent){.kind = kind,
                       .signal = event->signal,
                       .process = event->process,
                       .thread = event->thread,
                       .address = event->address};
}

static TargetEvent handle_api_error(Live *live, const TraceEvent *event) {
  const ApiError error = program_cuda_api_error(event->process, live->host.scratch);
  if (live_is_recorders_error(event->process, error.function)) return quiet;
  if (cuda_fatal_error_name(error.code) && event->process == live->engine.process)
    live->faults.fatal_error = (CudaResult)error.code;
  return (TargetEvent){
      .kind = TARGET_API_ERROR, .process = event->process, .thread = event->thread, .api_error = error};
}

// A call that returns the error of a failed kernel, with no stop before it, means that the context has died.
// The look at that comes one poll after the error, so that the call is on record.
static bool follow_fatal_error(Live *live) {
  const CudaResult result = live->faults.fatal_error;
  if (live_is_stopped(live)) return false;
  live->faults.fatal_error = CUDA_FINE;
  if (!result || live_has_fault(live) || !engine_is_on(live)) return false;
  tracer_hold(live->tracer);
  tracer_unpark(live->tracer, live->host.parked, false);
  live->host.parked = 0;
  live_examine_dead_context(live, result);
  return true;
}

static TargetEvent handle_new_code(Live *live, pid_t process) {
  live_watch_process(live, process);
  if (!live->host.watches_code) return quiet;
  return (TargetEvent){.kind = TARGET_HOST_CODE_CHANGED, .process = process};
}

// The GPU has faulted with the engine off: see live_on_fault.c. The thread goes on first, since it is the one
// that serves the attach.
static TargetEvent handle_fault_message(Live *live, const TraceEvent *event) {
  tracer_unpark(live->tracer, event->thread, false);
  if (engine_is_on(live) && event->process != live->engine.process) {
    VEC_PUSH(live->faults.waiting, event->process);
    return quiet;
  }
  live_note_fault(live);
  if (live_is_stopped(live)) return quiet;
  // A program that has not noticed the fault must not exit during the attach.
  tracer_keep_traps(live->tracer, TRAP_EXIT);
  live_engage(live, event->process);
  tracer_keep_traps(live->tracer, TRAP_NONE);
  live->faults.state = FOUND_LOST_FAULT;
  return halt(live, TARGET_FAULTED, event);
}

static TargetEvent handle_breakpoint(Live *live, const TraceEvent *event) {
  // A second thread that has reached a breakpoint hits it again when the program goes on.
  if (live_is_stopped(live)) return quiet;
  const TargetEvent stop = halt(live, TARGET_HOST_BREAKPOINT, event);
  tracer_unpark(live->tracer, event->thread, true);
  // The thread can be parked anew before the next poll, by a crash in a step. That poll must not let it go.
  live->host.parked = 0;
  return stop;
}

// One address can have several uses, as when the user has a breakpoint on cuInit or on exit. gputui's own
// come first, and the breakpoint is still told after them.
static TargetEvent handle_trap(Live *live, const TraceEvent *event) {
  if (event->uses & TRAP_CUDA_INIT) live_start_cuda(live, event->process);
  if (event->uses & TRAP_LOADER) return handle_new_code(live, event->process);
  if (event->uses & TRAP_CONSULT) return live_handle_consult(live, event->process);
  if (event->uses & TRAP_API_ERROR) return handle_api_error(live, event);
  if (event->uses & TRAP_EXIT) live_collect_lines(live);
  if (event->uses & TRAP_EXIT && live_find_fault_at_exit(live, event->process, event->address))
    return (TargetEvent){.kind = TARGET_FAULTED};
  if (event->uses & TRAP_FAULT_MESSAGE) return handle_fault_message(live, event);
  if (event->uses & (TRAP_BREAKPOINT | TRAP_STEP)) return handle_breakpoint(live, event);
  return quiet;
}

static void report_traps_left_out(Live *live, pid_t process) {
  Error error;
  error_set(&error,
            "Process %d will pass some host breakpoints: a program that outlives gputui can have %s in all "
            "its processes.",
            process, with_commas(LEDGER_HOST_TRAPS).text);
  live_add_notice(live, &error);
}

// It has ended, or has become another program. A later process may use the GPU, and must not be taken to have
// faulted already.
static void forget_process(Live *live, pid_t process) {
  Faults *faults = &live->faults;
  live_forget_checks_of(live, process);
  for (size_t at = faults->watched.count; at--;)
    if (faults->watched.items[at].process == process) VEC_REMOVE(faults->watched, at);
  for (size_t at = faults->waiting.count; at--;)
    if (faults->waiting.items[at] == process) VEC_REMOVE(faults->waiting, at);
  if (process == faults->failed_process) {
    faults->failed_process = 0;
    faults->leaving_thread = 0;
    if (!engine_is_on(live)) faults->state = FOUND_NO_FAULT;
    faults->spent_exits.count = 0;
  }
  if (process == live->engine.process) {
    faults->state = FOUND_NO_FAULT;
    faults->spent_exits.count = 0;
    ledger_set_engaged(live->guardian.ledger, 0);
    engine_forget(live);
  }
}

static TargetEvent handle_event(Live *live, const TraceEvent *event) {
  switch (event->kind) {
    case TRACE_EXITED:
      return (TargetEvent){.kind = TARGET_EXITED, .exit_code = event->exit_code, .signal = event->signal};
    case TRACE_EXECUTED:
      forget_process(live, event->process);
      live_load_recorder(live, event->process);
      return handle_new_code(live, event->process);
    case TRACE_CRASH: live->host.crash_address = event->address; return halt(live, TARGET_CRASHED, event);
    case TRACE_TRAP: return handle_trap(live, event);
    case TRACE_PROCESS_GONE: forget_process(live, event->process); break;
    case TRACE_TRAPS_LEFT_OUT: report_traps_left_out(live, event->process); break;
    case TRACE_NEW_THREAD: live_watch_for_fault(live, event->process); break;
    case TRACE_QUIET: break;
  }
  return quiet;
}

static void finish_last_event(Live *live) {
  tracer_unpark(live->tracer, live->host.parked, false);
  arena_release(live->host.scratch);
  live->host.scratch = arena_create();
}

TargetEvent live_poll_host(Live *live) {
  if (follow_fatal_error(live)) return (TargetEvent){.kind = TARGET_FAULTED};
  // That may lead to an attach, for which no thread may still be parked in the loader.
  finish_last_event(live);
  live_follow_cuda_timer(live);
  for (int count = 0; count < MOST_EVENTS_AT_ONCE; count++) {
    finish_last_event(live);
    const TraceEvent event = tracer_poll(live->tracer);
    live->host.parked = event.thread;
    const bool is_quiet = event.kind == TRACE_QUIET;
    if (is_quiet && live->faults.waiting.count && live->state == PROGRAM_RUNNING)
      return halt(live, TARGET_FAULTED_ELSEWHERE, &event);
    if (is_quiet) return quiet;
    const TargetEvent result = handle_event(live, &event);
    if (result.kind != TARGET_QUIET) return result;
  }
  return (TargetEvent){.kind = TARGET_BUSY};
}
