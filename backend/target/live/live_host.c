// Acts on what the program's host side does: it loads libraries, starts CUDA, faults, fails calls, crashes.

#include <sys/timerfd.h>
#include <unistd.h>

#include "backend/target/host/library.h"
#include "backend/target/live/live_internal.h"

enum { TIMER_MS = 100, MOST_LAUNCH_FRAMES = 128, LONGEST_NAME = 256 };

void live_set_trap(Live *live, pid_t process, TrapUse use, uint64_t address) {
  tracer_set_traps(live->tracer, process, use, &(Addresses){&address, address != 0, 1});
}

static void set_timer(const Live *live, bool ticks) {
  const struct timespec period = {0, ticks ? TIMER_MS * 1000000L : 0};
  timerfd_settime(live->host.cuda_timer, 0, &(struct itimerspec){period, period}, NULL);
}

void live_watch_process(Live *live, pid_t process) {
  AUTO_ARENA Arena *arena = arena_create();
  const bool awaits_cuda =
      live->mode != LIVE_ON_FAULT && process != live->engine.process && !engine_can_attach(process);
  const bool watches_loader = awaits_cuda || live->host.watches_code;
  if (watches_loader != tracer_has_trap(live->tracer, process, TRAP_LOADER)) {
    const Library loader = library_lookup(process, "ld-", arena);
    live_set_trap(live, process, TRAP_LOADER,
                  watches_loader ? library_symbol(&loader, "_dl_debug_state") : 0);
  }
  const Library cuda = awaits_cuda ? library_lookup(process, "libcuda.so", arena) : (Library){0};
  live_set_trap(live, process, TRAP_CUDA_INIT, library_symbol(&cuda, "cuInit"));
  // The process may be inside cuInit already, past the trap.
  if (cuda.path && live->mode == LIVE_ATTACHED) set_timer(live, !engine_is_on(live));
}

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

static uint64_t read_global(pid_t process, const Library *cuda, const char *field, const char *suffix) {
  AUTO_FREE char *name = xformat("cudbgReportedDriverApiError%s%s", field, suffix);
  const uint64_t address = library_symbol(cuda, name);
  uint64_t value;
  return address && process_read(process, address, &value, sizeof value) ? value : 0;
}

static const char *read_name(pid_t process, const Library *cuda, const char *field, Arena *arena) {
  const size_t size = MIN(read_global(process, cuda, field, "Size"), LONGEST_NAME);
  char *name = ARENA_NEW(arena, char, size + 1);
  return size && process_read(process, read_global(process, cuda, field, "Addr"), name, size) ? name : NULL;
}

static ApiError read_api_error(const Live *live, pid_t process) {
  const Library cuda = library_lookup(process, "libcuda.so", live->host.scratch);
  return (ApiError){read_name(process, &cuda, "FuncName", live->host.scratch),
                    read_name(process, &cuda, "Name", live->host.scratch),
                    read_name(process, &cuda, "String", live->host.scratch),
                    (uint32_t)read_global(process, &cuda, "Code", "")};
}

static void note_failure(Live *live, const Error *error) {
  free(live->target.failure);
  live->target.failure = xstrdup(error->message);
  live_add_notice(live, error);
}

void live_engage(Live *live, pid_t preferred) {
  AUTO_FREE Pids processes = tracer_processes(live->tracer);
  CudaUse most = preferred ? CUDA_HAS_CONTEXT : CUDA_UNUSED;
  VEC_EACH (process, processes) {
    const CudaUse use =
        engine_is_on(live) || most == CUDA_HAS_CONTEXT ? CUDA_UNUSED : engine_use_of_cuda(*process);
    if (use > most) preferred = *process;
    most = MAX(most, use);
  }
  if (!preferred || engine_is_on(live)) return;
  Error error;
  set_timer(live, false);
  tracer_hold(live->tracer);
  // The driver's thread that is about to announce a fault is the one that serves an attach.
  tracer_unpark_all_at(live->tracer, TRAP_FAULT_MESSAGE);
  if (!engine_attach(live, preferred, &error))
    note_failure(live, &error);
  else
    live_watch_process(live, preferred);
}

static void start_cuda(Live *live, pid_t process) {
  Error error;
  if (engine_is_on(live) && !live_has_context(live)) {
    // The engine serves one process, and this one is a launcher that has made no use of the GPU.
    const pid_t launcher = live->engine.process;
    tracer_hold(live->tracer);
    if (!engine_detach(live, &error)) live_add_notice(live, &error);
    live_set_trap(live, launcher, TRAP_CUDA_INIT, 0);
  }
  if (engine_is_on(live)) {
    error_set(&error, "Process %d also uses CUDA and runs undebugged; gputui follows process %d.", process,
              live->engine.process);
    live_add_notice(live, &error);
  } else if (!engine_start(live, process, &error)) {
    note_failure(live, &error);
  }
  if (!live->host.watches_code) live_set_trap(live, process, TRAP_LOADER, 0);
  set_timer(live, false);
  if (!live_is_stopped(live)) tracer_release(live->tracer, true);
}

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
  const ApiError error = read_api_error(live, event->process);
  if (cuda_fatal_error_name(error.code) && event->process == live->engine.process)
    live->faults.fatal_error = (CudaResult)error.code;
  return (TargetEvent){
      .kind = TARGET_API_ERROR, .process = event->process, .thread = event->thread, .api_error = error};
}

// It comes one poll after the error, so that the call is on record.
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

static TargetEvent handle_trap(Live *live, const TraceEvent *event) {
  if (event->uses & TRAP_CUDA_INIT) start_cuda(live, event->process);
  if (event->uses & TRAP_LOADER) {
    live_watch_process(live, event->process);
    return (TargetEvent){.kind = live->host.watches_code ? TARGET_HOST_CODE_CHANGED : TARGET_QUIET,
                         .process = event->process};
  }
  if (event->uses & TRAP_API_ERROR) return handle_api_error(live, event);
  if (event->uses & TRAP_EXIT && live_find_fault_at_exit(live, event->process, event->address))
    return (TargetEvent){.kind = TARGET_FAULTED};
  if (event->uses & TRAP_FAULT_MESSAGE) {
    live_note_fault(live);
    tracer_unpark(live->tracer, event->thread, false);
    if (live_is_stopped(live)) return (TargetEvent){0};
    // A program that has not noticed the fault must not exit during the attach.
    tracer_keep_traps(live->tracer, TRAP_EXIT);
    live_engage(live, event->process);
    tracer_keep_traps(live->tracer, TRAP_NONE);
    live->faults.state = FOUND_LOST_FAULT;
    return halt(live, TARGET_FAULTED, event);
  }
  // A second thread that has reached a breakpoint hits it again when the program goes on.
  if (!(event->uses & TRAP_BREAKPOINT) || live_is_stopped(live)) return (TargetEvent){0};
  const TargetEvent stop = halt(live, TARGET_HOST_BREAKPOINT, event);
  tracer_unpark(live->tracer, event->thread, true);
  return stop;
}

static void report_traps_left_out(Live *live, pid_t process) {
  Error error;
  error_set(&error,
            "Process %d will pass some host breakpoints: a program that outlives gputui can have %s in all "
            "its processes.",
            process, with_commas(LEDGER_HOST_TRAPS).text);
  live_add_notice(live, &error);
}

static TargetEvent handle_event(Live *live, const TraceEvent *event) {
  const bool is_gone = event->kind == TRACE_PROCESS_GONE || event->kind == TRACE_EXECUTED;
  for (size_t at = is_gone ? live->faults.watched.count : 0; at--;)
    if (live->faults.watched.items[at] == (uint64_t)event->process) VEC_REMOVE(live->faults.watched, at);
  if (is_gone && event->process == live->faults.failed_process) {
    live->faults.failed_process = live->faults.leaving_thread = 0;
    if (!engine_is_on(live)) live->faults.state = FOUND_NO_FAULT;
    live->faults.spent_exits.count = 0;
  }
  if (is_gone && event->process == live->engine.process) {
    live->faults.state = FOUND_NO_FAULT;
    live->faults.spent_exits.count = 0;
    ledger_set_engaged(live->guardian.ledger, 0);
    engine_forget(live);
  }
  switch (event->kind) {
    case TRACE_EXITED:
      return (TargetEvent){.kind = TARGET_EXITED, .exit_code = event->exit_code, .signal = event->signal};
    case TRACE_CRASH: return halt(live, TARGET_CRASHED, event);
    case TRACE_TRAP: return handle_trap(live, event);
    case TRACE_TRAPS_LEFT_OUT: report_traps_left_out(live, event->process); break;
    case TRACE_NEW_THREAD: live_watch_for_fault(live, event->process); break;
    case TRACE_EXECUTED:
      live_watch_process(live, event->process);
      if (live->host.watches_code)
        return (TargetEvent){.kind = TARGET_HOST_CODE_CHANGED, .process = event->process};
      break;
    default: break;
  }
  return (TargetEvent){0};
}

static void follow_timer(Live *live) {
  uint64_t ticks;
  if (read(live->host.cuda_timer, &ticks, sizeof ticks) <= 0 || live_is_stopped(live)) return;
  live_engage(live, 0);
  tracer_release(live->tracer, true);
}

TargetEvent live_poll_host(Live *live) {
  if (follow_fatal_error(live)) return (TargetEvent){.kind = TARGET_FAULTED};
  follow_timer(live);
  // Bounded, so that a program that never stops making threads cannot keep the worker from the user.
  for (int left = 64; left; left--) {
    tracer_unpark(live->tracer, live->host.parked, false);
    arena_release(live->host.scratch);
    live->host.scratch = arena_create();
    const TraceEvent event = tracer_poll(live->tracer);
    live->host.parked = event.thread;
    if (!event.kind) return (TargetEvent){0};
    const TargetEvent result = handle_event(live, &event);
    if (result.kind) return result;
  }
  return (TargetEvent){.kind = TARGET_BUSY};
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
  if (DRIVER_CALL(&live->driver, launch_stack, grid->device, grid->id, found, MOST_LAUNCH_FRAMES, &count) !=
      DRIVER_OK)
    return trace;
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
