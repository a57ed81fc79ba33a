// Waits for the driver's side in the program, and keeps both going meanwhile.
//
// That side runs on the program's threads. A thread that takes a signal stands still until the tracer lets it
// go, and one that has raised an event until gputui acknowledges it. So a wait that only slept would never
// end: each one here serves the tracer and the driver, and has a deadline. All but engine_serve need the
// program held, release it without its traps, and leave it held.
#include <poll.h>

#include "backend/target/live/live_internal.h"

enum {
  CALLER_PATIENCE_MS = 5000,
  CALL_PATIENCE_MS = 20000,
  ATTACH_PATIENCE_MS = 300000,  // every module is announced first, and the user can cancel
  DETACH_PATIENCE_MS = 20000,
  EXIT_PATIENCE_MS = 3000,
  NAP_MS = 20,
};

static bool check_not_cancelled(const Live *live, Error *error) {
  return !progress_cancelled(live->oversight.progress) || FAIL(error, "Cancelled.");
}

// The last events are left unacknowledged, so that the program does not get ahead of whatever they lead to.
bool engine_serve(Live *live, pid_t process, int nap_ms, Error *error) {
  struct pollfd sources[] = {{.fd = tracer_wake_descriptor(live->tracer), .events = POLLIN},
                             {.fd = driver_wake_descriptor(), .events = POLLIN}};
  live_acknowledge(live);
  poll(sources, COUNT_OF(sources), nap_ms);
  tracer_collect(live->tracer);
  if (!tracer_follows(live->tracer, process)) return FAIL(error, "The program has ended.");
  live_drain_events(live);
  return true;
}

bool engine_let_run(Live *live, pid_t process, Error *error) {
  tracer_release(live->tracer, false);
  const bool is_there = engine_serve(live, process, 1, error);
  poll(NULL, 0, 1);
  tracer_hold(live->tracer);
  return is_there;
}

// A call of the driver would crash a program that is on its way out. One that is still there after a while
// hangs in an exit handler, which is worth a look.
bool engine_outlast_exit(Live *live, pid_t process, Error *error) {
  if (!live_is_exiting(&live->target, process)) return true;
  progress_set(live->oversight.progress, "attaching: the program is exiting");
  tracer_release(live->tracer, false);
  const int64_t deadline = now_ms() + EXIT_PATIENCE_MS;
  bool ok = true;
  while (ok && now_ms() < deadline)
    ok = engine_serve(live, process, NAP_MS, error) && check_not_cancelled(live, error);
  tracer_hold(live->tracer);
  if (!ok) return false;
  return program_cuda_can_attach(process) || FAIL(error, "The program is exiting, and has shut CUDA down.");
}

// A thread that was stopped inside malloc or the loader holds a lock that the call needs, and would wait for
// itself. So the program runs a little at a time, until one of its threads is found elsewhere.
pid_t engine_find_caller(Live *live, pid_t process, bool may_cancel, Error *error) {
  const int64_t deadline = now_ms() + CALLER_PATIENCE_MS;
  for (;;) {
    if (may_cancel && !check_not_cancelled(live, error)) return 0;
    const pid_t thread = tracer_find_caller(live->tracer, process);
    if (thread) return thread;
    if (tracer_is_suspended(live->tracer, process)) {
      error_set(error, "Process %d is suspended, and the driver needs it to run; kill -CONT %d resumes it.",
                process, process);
      return 0;
    }
    error_set(error, "No thread of process %d came to a point where it could call the driver.", process);
    if (now_ms() >= deadline || !engine_let_run(live, process, error)) return 0;
  }
}

static bool await_return(Live *live, pid_t process, Error *error) {
  const int64_t deadline = now_ms() + CALL_PATIENCE_MS;
  while (tracer_call_progress(live->tracer) == CALL_IS_UNDER_WAY) {
    if (!engine_serve(live, process, NAP_MS, error)) return false;
    if (now_ms() >= deadline) return FAIL(error, "The driver's code in the program did not return.");
  }
  return true;
}

// The other threads run meanwhile, since one may hold a lock that the function needs.
bool engine_call(Live *live, const ProgramCuda *cuda, pid_t thread, const char *function, Error *error) {
  const HostCall call = {.function = library_symbol(&cuda->library, function), .needs_own_thread = true};
  if (!call.function) return FAIL(error, "This driver cannot be attached to or detached from.");
  if (!tracer_begin_call(live->tracer, thread, call, error)) return false;
  driver_trace_note(&live->driver, "call in thread", (uint64_t)thread);

  driver_await(&live->driver, true);
  tracer_release(live->tracer, false);
  const bool has_returned = await_return(live, cuda->process, error);
  tracer_hold(live->tracer);
  driver_await(&live->driver, false);

  driver_trace_note(&live->driver, "call returned", has_returned);
  if (!has_returned) return false;
  return tracer_call_progress(live->tracer) == CALL_IS_DONE ||
         FAIL(error, "The program could not start a thread for the driver.");
}

static bool await_state(Live *live, EngineState goal, Error *error) {
  const bool is_attach = goal == ENGINE_ATTACH_COMPLETE;
  const int64_t deadline = now_ms() + (is_attach ? ATTACH_PATIENCE_MS : DETACH_PATIENCE_MS);
  for (int nap_ms = 0; live->engine.state != goal; nap_ms = NAP_MS) {
    if (!engine_serve(live, live->engine.process, nap_ms, error)) return false;
    if (is_attach && !check_not_cancelled(live, error)) return false;
    if (now_ms() >= deadline) return FAIL(error, "The driver never said that it had finished.");
  }
  return true;
}

bool engine_run_until(Live *live, EngineState goal, Error *error) {
  tracer_release(live->tracer, false);
  const bool ok = await_state(live, goal, error);
  tracer_hold(live->tracer);
  // The word may have come together with a cancel, or with the deadline.
  return ok || live->engine.state == goal;
}
