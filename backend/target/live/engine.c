// Switches the driver's debug engine on and off in a process of the program.
//
// The engine has two sides: one in gputui's copy of libcuda, and one in the program's. Before cuInit, flags
// in the program's copy are enough to have its side start. After that, one of the program's threads has to
// call the driver, to attach and again to detach. The driver documents little of this. The order of the steps
// was found on hardware, and a wrong one shows there as a program that hangs, not as an error.
#include <signal.h>
#include <unistd.h>

#include "backend/target/live/live_internal.h"

enum { LOCK_PATIENCE_MS = 5000 };

static void set_process(Live *live, EngineState state, pid_t process) {
  live->engine.state = state;
  live->engine.process = process;
  atomic_store(&live->oversight.pids->gpu, process);
}

// They add a seventh to the cost of a launch, so a run that has nowhere to stop does without.
static bool wants_launch_stacks(const Live *live) {
  return live->mode != LIVE_LAUNCHED || live->code.wants_all_images || live->launch.wants_launch_stacks;
}

// Loads gputui's side, and tells the program's who its debugger is. The ledger names the process before
// anything in it is changed, so that the guardian can take over from any later step.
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
  return program_cuda_set(cuda, "cudbgApiClientPid", (uint32_t)getpid(), error) &&
         program_cuda_set(cuda, "cudbgApiClientRevision", live->driver.revision, error) &&
         program_cuda_set(cuda, "cudbgSessionId", live->driver.session, error) &&
         program_cuda_set(cuda, "cudbgDebuggerCapabilities", capabilities, error);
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

// For when the guardian has nothing left to undo either.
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

static bool start(Live *live, const ProgramCuda *cuda, Error *error) {
  if (!introduce(live, cuda, ENGINE_STARTING, error)) return false;
  if (!program_cuda_set(cuda, "cudbgIpcFlag", 1, error)) return false;
  live_watch_gpu_process(live, true);
  // A job that was attached to must survive a failure, so it waits.
  const bool may_go_ahead = live->mode == LIVE_LAUNCHED && !live_is_stopped(live);
  return may_go_ahead ? start_both_sides(live, error) : start_driver(live, error);
}

bool engine_start(Live *live, pid_t process, Error *error) {
  live->faults.state = FOUND_NO_FAULT;
  AUTO_CUDA const ProgramCuda cuda = program_cuda_find(process);
  if (start(live, &cuda, error)) {
    live->engine.state = ENGINE_READY;
    return true;
  }
  program_cuda_switch_off(&cuda);
  forget_for_good(live);
  return false;
}

// There is no way back once the driver has been called, so a step that fails after that does not keep the
// later ones from being taken: a GPU that was left suspended, or a flag that was left set, would hang the
// program.
static bool leave_engine(Live *live, const ProgramCuda *cuda, pid_t thread, Error *error) {
  Progress *progress = live->oversight.progress;
  Driver *driver = &live->driver;
  progress_set(progress, "detaching, past cancelling: asking the driver");
  live->engine.state = ENGINE_DETACHING;
  if (!engine_call(live, cuda, thread, "cudbgApiDetach", error)) return false;

  // The driver says whether its side has more to do, for which the program must run.
  const uint32_t must_run = driver->started ? program_cuda_get(cuda, "cudbgResumeForAttachDetach") : 0;
  bool ok = true;
  if (must_run) ok = driver_check(driver, DRIVER_CALL(driver, prepare_detach, must_run), "detach", error);
  Error ignored;
  program_cuda_set(cuda, "cudbgDebuggerCapabilities", 0, &ignored);
  program_cuda_set(cuda, "cudbgDebuggerInitialized", 0, &ignored);

  progress_set(progress, "detaching, past cancelling: resuming the GPU");
  ok &= live_resume_devices(live, error);
  driver_trace_note(driver, "must run to detach", must_run);

  driver_await(driver, true);
  // The end is announced by a thread that comes with the first context.
  if (ok && must_run && program_cuda_use_by_threads(cuda->process) == CUDA_HAS_CONTEXT)
    ok = engine_run_until(live, ENGINE_DETACH_COMPLETE, error);
  live_acknowledge(live);
  driver_await(driver, false);
  program_cuda_switch_off(cuda);
  return ok;
}

// The driver refuses while another thread holds one of its locks, so this tries for a while.
static bool ask_to_attach(Live *live, const ProgramCuda *cuda, Error *error) {
  const char *const refusal = "cudbgReportedDriverInternalErrorCode";
  const int64_t deadline = now_ms() + LOCK_PATIENCE_MS;
  for (;;) {
    const pid_t thread = engine_find_caller(live, cuda->process, true, error);
    if (!thread || !program_cuda_set(cuda, refusal, 0, error)) return false;
    if (!engine_call(live, cuda, thread, "cudbgApiAttach", error)) return false;
    const DriverResult result = program_cuda_get(cuda, refusal);
    if (result != DRIVER_CANNOT_ATTACH || now_ms() >= deadline)
      return driver_check(&live->driver, result, "attach", error);
    if (!engine_let_run(live, cuda->process, error)) return false;
  }
}

// The program's side announces every context and module that it has, and runs to do so.
static bool finish_attach(Live *live, const ProgramCuda *cuda, Error *error) {
  if (!start_driver(live, error)) return false;
  const bool must_run = program_cuda_get(cuda, "cudbgResumeForAttachDetach");
  if (must_run && !engine_run_until(live, ENGINE_ATTACH_COMPLETE, error)) return false;
  return program_cuda_set(cuda, "cudbgIpcFlag", 1, error);
}

// A driver that has agreed to an attach waits for its debugger, so it is told that there will be none.
static void undo_attach(Live *live, const ProgramCuda *cuda, bool has_asked) {
  Error ignored;
  const pid_t thread = has_asked ? engine_find_caller(live, cuda->process, false, &ignored) : 0;
  if (thread) leave_engine(live, cuda, thread, &ignored);
  program_cuda_switch_off(cuda);
  forget_for_good(live);
}

static bool enter_engine(Live *live, pid_t process, Error *error) {
  AUTO_CUDA const ProgramCuda cuda = program_cuda_find(process);
  Progress *progress = live->oversight.progress;
  progress_set(progress, "attaching: asking the driver");
  const bool has_asked = introduce(live, &cuda, ENGINE_ATTACHING, error) && ask_to_attach(live, &cuda, error);
  progress_set(progress, "attaching: listing the modules");
  if (!has_asked || !finish_attach(live, &cuda, error)) {
    undo_attach(live, &cuda, has_asked);
    return false;
  }
  live->engine.state = ENGINE_READY;
  // They were left on for the attach, which has told the last one of each function.
  if (live->faults.wants_past_launches) driver_mute_launches(&live->driver);
  live_watch_gpu_process(live, true);
  return true;
}

// The program runs during an attach or a detach, and may come to its end. Its exit handlers would take the
// driver apart under the call, and it would crash. So exit is barred meanwhile.
bool engine_attach(Live *live, pid_t process, Error *error) {
  const char *before = progress_set(live->oversight.progress, "attaching: looking at the host threads");
  bool ok = engine_outlast_exit(live, process, error);
  live_bar_exit(live, process, true);
  ok = ok && enter_engine(live, process, error);
  live_bar_exit(live, process, false);
  // The driver would take five seconds to suspend a context that has died.
  if (process == live->faults.failed_process) live_forget_contexts(live);
  progress_set(live->oversight.progress, before);
  return ok;
}

bool engine_detach(Live *live, Error *error) {
  AUTO_CUDA const ProgramCuda cuda = program_cuda_find(live->engine.process);
  Progress *progress = live->oversight.progress;
  const char *before = progress_set(progress, "detaching: stopping a host thread");
  // Until cuInit is under way there is only a flag to take back.
  const bool has_begun =
      live->engine.devices.count || program_cuda_use_by_threads(cuda.process) != CUDA_UNUSED;
  live_bar_exit(live, cuda.process, true);
  const pid_t thread = has_begun ? engine_find_caller(live, cuda.process, true, error) : 0;
  const bool ok = !has_begun || (thread && leave_engine(live, &cuda, thread, error));
  live_bar_exit(live, cuda.process, false);
  if (ok) {
    program_cuda_switch_off(&cuda);
    forget_for_good(live);
  } else if (thread) {
    // Half detached, it cannot be debugged either. The ledger still names it, for the guardian.
    engine_forget(live);
  }
  progress_set(progress, before);
  return ok;
}
