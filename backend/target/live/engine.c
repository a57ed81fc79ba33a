// Switches the driver's debug engine on and off in a process of the program.
#include <poll.h>
#include <signal.h>
#include <unistd.h>

#include "backend/target/host/library.h"
#include "backend/target/live/live_internal.h"

enum {
  CALLER_PATIENCE_MS = 5000,
  CALL_PATIENCE_MS = 20000,
  LOCK_PATIENCE_MS = 5000,
  ATTACH_PATIENCE_MS = 300000,  // every module is announced first, and the user can cancel
  DETACH_PATIENCE_MS = 20000,
  EXIT_PATIENCE_MS = 3000,
  NAP_MS = 20,
};

// One process's copy of libcuda.
typedef struct {
  Arena *arena;
  pid_t process;
  Library library;
} ProgramCuda;

static ProgramCuda find_cuda(pid_t process) {
  Arena *arena = arena_create();
  return (ProgramCuda){arena, process, library_lookup(process, "libcuda.so", arena)};
}

#define AUTO_CUDA __attribute__((cleanup(release_cuda)))
static void release_cuda(const ProgramCuda *cuda) { arena_release(cuda->arena); }

static bool poke(const ProgramCuda *cuda, const char *name, uint32_t value, Error *error) {
  const uint64_t address = library_symbol(&cuda->library, name);
  return (address && process_write(cuda->process, address, &value, sizeof value)) ||
         FAIL(error, "Cannot set %s in the program's libcuda.", name);
}

static uint32_t peek(const ProgramCuda *cuda, const char *name) {
  const uint64_t address = library_symbol(&cuda->library, name);
  uint32_t value;
  return address && process_read(cuda->process, address, &value, sizeof value) ? value : 0;
}

// Left on, the program would wait for a debugger that is not there.
static void switch_off(const ProgramCuda *cuda) {
  Error ignored;
  poke(cuda, "cudbgIpcFlag", 0, &ignored);
  poke(cuda, "cudbgDebuggerCapabilities", 0, &ignored);
}

static void set_process(Live *live, EngineState state, pid_t process) {
  live->engine.state = state;
  live->engine.process = process;
  atomic_store(&live->oversight.pids->gpu, process);
}

// They add a seventh to the cost of a launch, so a run that has nowhere to stop does without.
static bool wants_launch_stacks(const Live *live) {
  return live->mode != LIVE_LAUNCHED || live->code.wants_all_images || live->launch.wants_launch_stacks;
}

static bool introduce(Live *live, const ProgramCuda *cuda, EngineState state, Error *error) {
  const uint32_t capabilities = CAPABILITY_LAZY_LOADING | CAPABILITY_SUSPEND_EVENTS |
                                CAPABILITY_EXITED_WARP_FAULTS | CAPABILITY_NO_CONTEXT_SWITCH_EVENTS |
                                (wants_launch_stacks(live) ? CAPABILITY_LAUNCH_STACKS : 0);
  if (!cuda->library.path) return FAIL(error, "The program's libcuda has vanished.");
  if (!library_check_loadable(&cuda->library, error)) return false;
  set_process(live, state, cuda->process);
  const TracerHooks hooks = {.tracer = live->tracer,
                             .is_holding = tracer_is_holding,
                             .serve_until_readable = tracer_serve_until_readable};
  if (!driver_load(&live->driver, cuda->library.path, hooks, live->oversight.progress, error)) return false;
  ledger_set_engaged(live->guardian.ledger, cuda->process);
  return poke(cuda, "cudbgApiClientPid", (uint32_t)getpid(), error) &&
         poke(cuda, "cudbgApiClientRevision", live->driver.revision, error) &&
         poke(cuda, "cudbgSessionId", live->driver.session, error) &&
         poke(cuda, "cudbgDebuggerCapabilities", capabilities, error);
}

void engine_forget(Live *live) {
  live_watch_gpu_process(live, false);
  live_drop_gpu_lock(live);
  driver_unload(&live->driver);
  live->engine.trap_count = 0;
  live_forget_modules(live);
  VEC_EACH (device, live->engine.devices) {
    VEC_FREE(device->contexts);
    free(device->report);
    free(device->sms);
  }
  VEC_FREE(live->engine.devices);
  live_forget_reads(live);
  set_process(live, ENGINE_OFF, 0);
  live_forget_gpu_stop(live);
  live->engine.owes_acknowledgement = false;
}

static void forget_for_good(Live *live) {
  ledger_set_engaged(live->guardian.ledger, 0);
  engine_forget(live);
}

static bool start_driver(Live *live, Error *error) {
  if (!driver_start(&live->driver, error)) return false;
  if (!live->faults.wants_past_launches) driver_mute_launches(&live->driver);
  return true;
}

// The engine's two sides come up at once, the program's in cuInit: if gputui's does not find the other, it
// looks again only half a second later.
static bool start_both_sides(Live *live, Error *error) {
  tracer_release(live->tracer, true);
  // The program's side is a library that it has yet to load.
  tracer_keep_traps(live->tracer, TRAP_ANY & ~TRAP_LOADER);
  tracer_release(live->tracer, false);
  tracer_unpark(live->tracer, live->host.parked, false);
  live->host.parked = 0;
  const bool ok = start_driver(live, error);
  tracer_keep_traps(live->tracer, TRAP_NONE);
  AUTO_ARENA Arena *arena = arena_create();
  if (!ok && library_lookup(live->engine.process, "libcudadebugger.so", arena).path) {
    error_set(error, "%s The program would wait for it for ever, so it has been ended.", error->message);
    kill(live->engine.process, SIGKILL);
  }
  return ok;
}

bool engine_start(Live *live, pid_t process, Error *error) {
  live->faults.state = FOUND_NO_FAULT;
  AUTO_CUDA const ProgramCuda cuda = find_cuda(process);
  if (introduce(live, &cuda, ENGINE_STARTING, error) && poke(&cuda, "cudbgIpcFlag", 1, error)) {
    live_watch_gpu_process(live, true);
    // A job that was attached to must survive a failure, so it waits.
    const bool may_go_ahead = live->mode == LIVE_LAUNCHED && !live_is_stopped(live);
    if (may_go_ahead ? start_both_sides(live, error) : start_driver(live, error)) {
      live->engine.state = ENGINE_READY;
      return true;
    }
  }
  switch_off(&cuda);
  forget_for_good(live);
  return false;
}

bool engine_can_attach(pid_t process) {
  AUTO_CUDA const ProgramCuda cuda = find_cuda(process);
  return peek(&cuda, "cudbgAttachHandlerAvailable");
}

static CudaUse driver_threads(pid_t process) {
  AUTO_FREE Pids threads = process_threads(process);
  CudaUse use = CUDA_UNUSED;
  VEC_EACH (thread, threads) {
    const Label name = process_name(*thread);
    if (*thread != process && starts_with(name.text, "cuda"))
      use = MAX(use, strcmp(name.text, "cuda-EvtHandlr") == 0 ? CUDA_HAS_CONTEXT : CUDA_STARTED);
  }
  return use;
}

// A forked child has its parent's flags, but not the driver's threads.
CudaUse engine_use_of_cuda(pid_t process) {
  const CudaUse use = driver_threads(process);
  return use && engine_can_attach(process) ? use : CUDA_UNUSED;
}

// The last events are left unacknowledged, so that the program does not get ahead of whatever they lead to.
bool engine_serve(Live *live, pid_t process, int nap_ms, Error *error) {
  struct pollfd sources[] = {{tracer_wake_descriptor(live->tracer), POLLIN, 0},
                             {driver_wake_descriptor(), POLLIN, 0}};
  live_acknowledge(live);
  poll(sources, COUNT_OF(sources), nap_ms);
  tracer_collect(live->tracer);
  if (!tracer_follows(live->tracer, process)) return FAIL(error, "The program has ended.");
  live_drain_events(live);
  return true;
}

// Lets a held program run for a moment.
static bool let_run(Live *live, pid_t process, Error *error) {
  tracer_release(live->tracer, false);
  const bool is_there = engine_serve(live, process, 1, error);
  poll(NULL, 0, 1);
  tracer_hold(live->tracer);
  return is_there;
}

static bool is_cancelled(const Live *live, Error *error) {
  return progress_cancelled(live->oversight.progress) && !FAIL(error, "Cancelled.");
}

// A call of the driver would crash a program that is on its way out. One that is still there after a while
// hangs in an exit handler, which is worth a look. False if it has gone.
static bool outlast_exit(Live *live, pid_t process, Error *error) {
  if (!live_is_exiting(&live->target, process)) return true;
  progress_set(live->oversight.progress, "attaching: the program is exiting");
  tracer_release(live->tracer, false);
  bool ok = true;
  for (const int64_t deadline = now_ms() + EXIT_PATIENCE_MS; ok && now_ms() < deadline;)
    ok = engine_serve(live, process, NAP_MS, error) && !is_cancelled(live, error);
  tracer_hold(live->tracer);
  return ok && (engine_can_attach(process) || FAIL(error, "The program is exiting, and has shut CUDA down."));
}

pid_t engine_find_caller(Live *live, pid_t process, bool may_cancel, Error *error) {
  for (const int64_t deadline = now_ms() + CALLER_PATIENCE_MS; !may_cancel || !is_cancelled(live, error);) {
    const pid_t thread = tracer_find_caller(live->tracer, process);
    if (thread) return thread;
    if (tracer_is_suspended(live->tracer, process)) {
      error_set(error, "Process %d is suspended, and the driver needs it to run; kill -CONT %d resumes it.",
                process, process);
      break;
    }
    error_set(error, "No thread of process %d came to a point where it could call the driver.", process);
    if (now_ms() >= deadline || !let_run(live, process, error)) break;
  }
  return 0;
}

// The other threads run meanwhile, since one may hold a lock that the function needs.
static bool call_in(Live *live, pid_t process, pid_t thread, HostCall call, Error *error) {
  if (!call.function) return FAIL(error, "This driver cannot be attached to or detached from.");
  if (!tracer_begin_call(live->tracer, thread, call, error)) return false;
  driver_trace_note(&live->driver, "call in thread", (uint64_t)thread);
  driver_await(&live->driver, true);
  tracer_release(live->tracer, false);
  const int64_t deadline = now_ms() + CALL_PATIENCE_MS;
  bool ok = true;
  while (ok && tracer_call_progress(live->tracer) == CALL_IS_UNDER_WAY)
    ok = engine_serve(live, process, NAP_MS, error) &&
         (now_ms() < deadline || FAIL(error, "The driver's code in the program did not return."));
  tracer_hold(live->tracer);
  driver_await(&live->driver, false);
  driver_trace_note(&live->driver, "call returned", ok);
  return ok && (tracer_call_progress(live->tracer) == CALL_IS_DONE ||
                FAIL(error, "The program could not start a thread for the driver."));
}

static HostCall driver_function(const ProgramCuda *cuda, const char *name) {
  return (HostCall){.function = library_symbol(&cuda->library, name), .needs_own_thread = true};
}

// The driver refuses while another thread holds one of its locks, so this tries for a while.
static bool ask_to_attach(Live *live, const ProgramCuda *cuda, Error *error) {
  const char *const refusal = "cudbgReportedDriverInternalErrorCode";
  for (const int64_t deadline = now_ms() + LOCK_PATIENCE_MS;;) {
    const pid_t thread = engine_find_caller(live, cuda->process, true, error);
    if (!thread || !poke(cuda, refusal, 0, error) ||
        !call_in(live, cuda->process, thread, driver_function(cuda, "cudbgApiAttach"), error))
      return false;
    const DriverResult result = peek(cuda, refusal);
    if (result != DRIVER_CANNOT_ATTACH || now_ms() >= deadline)
      return driver_check(&live->driver, result, "attach", error);
    if (!let_run(live, cuda->process, error)) return false;
  }
}

static bool run_until(Live *live, EngineState goal, bool may_cancel, Error *error) {
  tracer_release(live->tracer, false);
  const int64_t deadline = now_ms() + (may_cancel ? ATTACH_PATIENCE_MS : DETACH_PATIENCE_MS);
  bool ok = true;
  for (int nap_ms = 0; ok && live->engine.state != goal; nap_ms = NAP_MS)
    ok = engine_serve(live, live->engine.process, nap_ms, error) &&
         !(may_cancel && is_cancelled(live, error)) &&
         (now_ms() < deadline || FAIL(error, "The driver never said that it had finished."));
  tracer_hold(live->tracer);
  return ok || live->engine.state == goal;
}

// There is no way back once the driver has been called.
static bool leave_engine(Live *live, const ProgramCuda *cuda, pid_t thread, Error *error) {
  Progress *progress = live->oversight.progress;
  progress_set(progress, "detaching, past cancelling: asking the driver");
  live->engine.state = ENGINE_DETACHING;
  if (!call_in(live, cuda->process, thread, driver_function(cuda, "cudbgApiDetach"), error)) return false;
  const uint32_t must_run = live->driver.started ? peek(cuda, "cudbgResumeForAttachDetach") : 0;
  bool ok = !must_run || driver_check(&live->driver, DRIVER_CALL(&live->driver, prepare_detach, must_run),
                                      "detach", error);
  Error ignored;
  poke(cuda, "cudbgDebuggerCapabilities", 0, &ignored);
  poke(cuda, "cudbgDebuggerInitialized", 0, &ignored);
  progress_set(progress, "detaching, past cancelling: resuming the GPU");
  ok &= live_resume_devices(live, error);
  driver_trace_note(&live->driver, "must run to detach", must_run);
  driver_await(&live->driver, true);
  // The end is announced by a thread that comes with the first context.
  if (ok && must_run && driver_threads(cuda->process) == CUDA_HAS_CONTEXT)
    ok = run_until(live, ENGINE_DETACH_COMPLETE, false, error);
  live_acknowledge(live);
  driver_await(&live->driver, false);
  switch_off(cuda);
  return ok;
}

static bool enter_engine(Live *live, pid_t process, Error *error) {
  AUTO_CUDA const ProgramCuda cuda = find_cuda(process);
  Progress *progress = live->oversight.progress;
  progress_set(progress, "attaching: asking the driver");
  bool ok = introduce(live, &cuda, ENGINE_ATTACHING, error);
  const bool has_asked = ok && ask_to_attach(live, &cuda, error);
  progress_set(progress, "attaching: listing the modules");
  ok = has_asked && start_driver(live, error) &&
       (!peek(&cuda, "cudbgResumeForAttachDetach") || run_until(live, ENGINE_ATTACH_COMPLETE, true, error)) &&
       poke(&cuda, "cudbgIpcFlag", 1, error);
  if (ok) {
    live->engine.state = ENGINE_READY;
    if (live->faults.wants_past_launches) driver_mute_launches(&live->driver);
    live_watch_gpu_process(live, true);
  } else {
    Error ignored;
    const pid_t thread = has_asked ? engine_find_caller(live, process, false, &ignored) : 0;
    if (thread) leave_engine(live, &cuda, thread, &ignored);
    switch_off(&cuda);
    forget_for_good(live);
  }
  return ok;
}

bool engine_attach(Live *live, pid_t process, Error *error) {
  const char *before = progress_set(live->oversight.progress, "attaching: looking at the host threads");
  bool ok = outlast_exit(live, process, error);
  live_bar_exit(live, process, true);
  ok = ok && enter_engine(live, process, error);
  live_bar_exit(live, process, false);
  if (process == live->faults.failed_process) live_forget_contexts(live);
  progress_set(live->oversight.progress, before);
  return ok;
}

bool engine_detach(Live *live, Error *error) {
  AUTO_CUDA const ProgramCuda cuda = find_cuda(live->engine.process);
  Progress *progress = live->oversight.progress;
  const char *before = progress_set(progress, "detaching: stopping a host thread");
  // Until cuInit is under way there is only a flag to take back.
  const bool has_begun = live->engine.devices.count || driver_threads(cuda.process) != CUDA_UNUSED;
  live_bar_exit(live, cuda.process, true);
  const pid_t thread = has_begun ? engine_find_caller(live, cuda.process, true, error) : 0;
  const bool ok = !has_begun || (thread && leave_engine(live, &cuda, thread, error));
  live_bar_exit(live, cuda.process, false);
  if (ok) {
    switch_off(&cuda);
    forget_for_good(live);
  } else if (thread) {
    // Half detached, it cannot be debugged either. The ledger still names it, for the guardian.
    engine_forget(live);
  }
  progress_set(progress, before);
  return ok;
}
