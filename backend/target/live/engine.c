// Switches the driver's debug engine on and off in a process of the program.
#include <poll.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "backend/target/live/live_internal.h"

enum {
  CALLER_PATIENCE_MS = 5000,
  PICKY_MS = 200,  // for this long, only the program's own threads are asked to call the driver
  CALL_PATIENCE_MS = 20000,
  LOCK_PATIENCE_MS = 5000,
  ATTACH_PATIENCE_MS = 300000,  // every module is announced first, and the user can cancel
  DETACH_PATIENCE_MS = 20000,
  NAP_MS = 20,
};

// One process's copy of libcuda.
typedef struct {
  Arena *arena;
  pid_t process;
  Library library;
} Cuda;

static Cuda find_cuda(pid_t process) {
  Arena *arena = arena_create();
  return (Cuda){arena, process, process_library(process, "libcuda.so", arena)};
}

#define AUTO_CUDA __attribute__((cleanup(release_cuda)))
static void release_cuda(const Cuda *cuda) { arena_release(cuda->arena); }

static bool poke(const Cuda *cuda, const char *name, uint32_t value, Error *error) {
  const uint64_t address = library_symbol(&cuda->library, name);
  return (address && process_write(cuda->process, address, &value, sizeof value)) ||
         FAIL(error, "Cannot set %s in the program's libcuda.", name);
}

static uint32_t peek(const Cuda *cuda, const char *name) {
  const uint64_t address = library_symbol(&cuda->library, name);
  uint32_t value;
  return address && process_read(cuda->process, address, &value, sizeof value) ? value : 0;
}

// Left on, the program would wait for a debugger that is not there.
static void switch_off(const Cuda *cuda) {
  Error ignored;
  poke(cuda, "cudbgIpcFlag", 0, &ignored);
  poke(cuda, "cudbgDebuggerCapabilities", 0, &ignored);
}

static void set_gpu_process(Live *live, pid_t process) {
  live->gpu_process = process;
  atomic_store(&live->oversight.pids->gpu, process);
}

static bool introduce(Live *live, const Cuda *cuda, Error *error) {
  const uint32_t capabilities = CAPABILITY_LAZY_LOADING | CAPABILITY_SUSPEND_EVENTS |
                                CAPABILITY_EXITED_WARP_FAULTS | CAPABILITY_NO_CONTEXT_SWITCH_EVENTS |
                                CAPABILITY_LAUNCH_STACKS;
  if (!cuda->library.path) return FAIL(error, "The program's libcuda has vanished.");
  set_gpu_process(live, cuda->process);
  if (!driver_load(&live->driver, cuda->library.path, live->oversight.progress, error)) return false;
  ledger_set_engaged(live->guardian.ledger, cuda->process);
  return poke(cuda, "cudbgApiClientPid", (uint32_t)getpid(), error) &&
         poke(cuda, "cudbgApiClientRevision", live->driver.revision, error) &&
         poke(cuda, "cudbgSessionId", 0, error) &&
         poke(cuda, "cudbgDebuggerCapabilities", capabilities, error);
}

void engine_forget(Live *live) {
  live_watch_api_errors(live, false);
  driver_unload(&live->driver);
  live_forget_modules(live);
  VEC_EACH (device, live->devices) {
    VEC_FREE(device->contexts);
    free(device->report);
    free(device->sms);
  }
  VEC_FREE(live->devices);
  live_forget_reads(live);
  set_gpu_process(live, 0);
  live->gpu_stopped = live->owes_acknowledgement = false;
}

static void forget_for_good(Live *live) {
  ledger_set_engaged(live->guardian.ledger, 0);
  engine_forget(live);
}

bool engine_start(Live *live, pid_t process, Error *error) {
  AUTO_CUDA const Cuda cuda = find_cuda(process);
  if (introduce(live, &cuda, error) && poke(&cuda, "cudbgIpcFlag", 1, error) &&
      driver_start(&live->driver, error)) {
    live_watch_api_errors(live, true);
    return true;
  }
  switch_off(&cuda);
  forget_for_good(live);
  return false;
}

bool engine_can_attach(pid_t process) {
  AUTO_CUDA const Cuda cuda = find_cuda(process);
  return peek(&cuda, "cudbgAttachHandlerAvailable");
}

// Serves the program's threads and the driver for a moment. False if the process has gone.
static bool serve(Live *live, int nap_ms, Error *error) {
  struct pollfd sources[] = {{tracer_wake_descriptor(live->tracer), POLLIN, 0},
                             {driver_wake_descriptor(), POLLIN, 0}};
  poll(sources, COUNT_OF(sources), nap_ms);
  tracer_collect(live->tracer);
  if (!tracer_follows(live->tracer, live->gpu_process)) return FAIL(error, "The program has ended.");
  live_drain_events(live);
  live_acknowledge(live);
  return true;
}

// Lets a held program run for a moment.
static bool let_run(Live *live, int nap_ms, Error *error) {
  tracer_release(live->tracer, false);
  const bool is_there = serve(live, nap_ms, error);
  tracer_hold(live->tracer);
  return is_there;
}

static bool is_cancelled(const Live *live, Error *error) {
  return progress_cancelled(live->oversight.progress) && !FAIL(error, "Cancelled.");
}

static pid_t find_caller(Live *live, bool may_cancel, Error *error) {
  const pid_t process = live->gpu_process;
  for (const int64_t start = now_ms(); !may_cancel || !is_cancelled(live, error);) {
    const int64_t waited = now_ms() - start;
    const pid_t thread = tracer_find_caller(live->tracer, process, waited >= PICKY_MS);
    if (thread) return thread;
    if (tracer_is_suspended(live->tracer, process)) {
      error_set(error, "Process %d is suspended, and the driver needs it to run; kill -CONT %d resumes it.",
                process, process);
      break;
    }
    error_set(error, "No thread of process %d came to a point where it could call the driver.", process);
    if (waited >= CALLER_PATIENCE_MS || !let_run(live, 1, error)) break;
  }
  return 0;
}

// The other threads run meanwhile, since one may hold a lock that the function needs.
static bool call_in(Live *live, pid_t thread, HostCall call, bool may_cancel, Error *error) {
  if (!call.function) return FAIL(error, "This driver cannot be attached to or detached from.");
  if (!tracer_begin_call(live->tracer, thread, call, error)) return false;
  tracer_release(live->tracer, false);
  const int64_t deadline = now_ms() + CALL_PATIENCE_MS;
  bool ok = true;
  while (ok && tracer_is_calling(live->tracer, thread))
    ok = serve(live, NAP_MS, error) && !(may_cancel && is_cancelled(live, error)) &&
         (now_ms() < deadline || FAIL(error, "The driver's code in the program did not return."));
  tracer_hold(live->tracer);
  tracer_abandon_call(live->tracer, thread);
  tracer_unpark(live->tracer, thread, false);
  return ok;
}

static HostCall driver_function(const Cuda *cuda, const char *name) {
  return (HostCall){.function = library_symbol(&cuda->library, name)};
}

// Yama lets only a process's ancestors trace it, and the guardian is not one.
static void admit_guardian(Live *live, const Cuda *cuda) {
  if (live->mode != LIVE_ON_FAULT || access("/proc/sys/kernel/yama/ptrace_scope", F_OK) != 0) return;
  const Library libc = process_library(cuda->process, "libc.so", cuda->arena);
  const HostCall call = {library_symbol(&libc, "prctl"), {PR_SET_PTRACER, (uint64_t)live->guardian.pid}};
  Error ignored;
  const pid_t thread = find_caller(live, true, &ignored);
  if (thread) call_in(live, thread, call, true, &ignored);
}

// The driver refuses while another thread holds one of its locks, so this tries for a while.
static bool ask_to_attach(Live *live, const Cuda *cuda, Error *error) {
  const char *const refusal = "cudbgReportedDriverInternalErrorCode";
  for (const int64_t deadline = now_ms() + LOCK_PATIENCE_MS;;) {
    const pid_t thread = find_caller(live, true, error);
    if (!thread || !poke(cuda, refusal, 0, error) ||
        !call_in(live, thread, driver_function(cuda, "cudbgApiAttach"), false, error))
      return false;
    const DriverResult result = peek(cuda, refusal);
    if (result != DRIVER_CANNOT_ATTACH || now_ms() >= deadline)
      return driver_check(&live->driver, result, "attach", error);
    if (!let_run(live, 1, error)) return false;
  }
}

static bool run_until(Live *live, const bool *is_complete, bool may_cancel, Error *error) {
  tracer_release(live->tracer, false);
  const int64_t deadline = now_ms() + (may_cancel ? ATTACH_PATIENCE_MS : DETACH_PATIENCE_MS);
  bool ok = true;
  for (int nap_ms = 0; ok && !*is_complete; nap_ms = NAP_MS)
    ok = serve(live, nap_ms, error) && !(may_cancel && is_cancelled(live, error)) &&
         (now_ms() < deadline || FAIL(error, "The driver never said that it had finished."));
  tracer_hold(live->tracer);
  return ok || *is_complete;
}

// There is no way back once the driver has been called.
static bool leave_engine(Live *live, const Cuda *cuda, pid_t thread, Error *error) {
  Progress *progress = live->oversight.progress;
  progress_set(progress, "detaching, past cancelling: asking the driver");
  live->detach_is_complete = false;
  if (!call_in(live, thread, driver_function(cuda, "cudbgApiDetach"), false, error)) return false;
  const uint32_t must_run = live->driver.started ? peek(cuda, "cudbgResumeForAttachDetach") : 0;
  bool ok = !must_run || driver_check(&live->driver, DRIVER_CALL(&live->driver, prepare_detach, must_run),
                                      "detach", error);
  Error ignored;
  poke(cuda, "cudbgDebuggerCapabilities", 0, &ignored);
  poke(cuda, "cudbgDebuggerInitialized", 0, &ignored);
  progress_set(progress, "detaching, past cancelling: resuming the GPU");
  ok &= live_resume_devices(live, error);
  if (ok && must_run) ok = run_until(live, &live->detach_is_complete, false, error);
  switch_off(cuda);
  return ok;
}

bool engine_attach(Live *live, pid_t process, Error *error) {
  AUTO_CUDA const Cuda cuda = find_cuda(process);
  Progress *progress = live->oversight.progress;
  const char *before = progress_set(progress, "attaching: asking the driver");
  live->attach_is_complete = false;
  bool ok = introduce(live, &cuda, error);
  if (ok) admit_guardian(live, &cuda);
  const bool has_asked = ok && ask_to_attach(live, &cuda, error);
  progress_set(progress, "attaching: listing the modules");
  ok = has_asked && driver_start(&live->driver, error) &&
       (!peek(&cuda, "cudbgResumeForAttachDetach") ||
        run_until(live, &live->attach_is_complete, true, error)) &&
       poke(&cuda, "cudbgIpcFlag", 1, error);
  if (ok) {
    live_watch_api_errors(live, true);
  } else {
    Error ignored;
    const pid_t thread = has_asked ? find_caller(live, false, &ignored) : 0;
    if (thread) leave_engine(live, &cuda, thread, &ignored);
    switch_off(&cuda);
    forget_for_good(live);
  }
  progress_set(progress, before);
  return ok;
}

bool engine_detach(Live *live, Error *error) {
  AUTO_CUDA const Cuda cuda = find_cuda(live->gpu_process);
  Progress *progress = live->oversight.progress;
  const char *before = progress_set(progress, "detaching: stopping a host thread");
  // Until cuInit is under way there is only a flag to take back.
  const bool has_begun = live->devices.count || peek(&cuda, "cudbgAttachHandlerAvailable") ||
                         peek(&cuda, "cudbgDebuggerInitialized");
  const pid_t thread = has_begun ? find_caller(live, true, error) : 0;
  const bool ok = !has_begun || (thread && leave_engine(live, &cuda, thread, error));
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
