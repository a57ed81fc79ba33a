// Has a thread of the held program call a function. host_call.h says how the thread finds its way back.
#include "backend/base/progress.h"
#include "backend/target/live/ptrace/tracer_internal.h"

// A thread inside a system call would have its registers overwritten by the kernel.
static bool can_call(const HostThread *thread) {
  return thread->is_stopped && !thread->is_parked && !thread->is_group_stopped &&
         !thread->is_inside_syscall && !thread->is_stepping && !thread->call;
}

// The first thread comes first, but one that is about to take a signal comes last. Under a fast timer there
// may be no other; the call defers that signal too, so the kernel queues it again.
static Pids possible_callers(const Tracer *tracer, pid_t process) {
  AUTO_FREE Pids threads = tracer_threads(tracer, process), signalled = {0};
  Pids callers = {0};
  VEC_EACH (id, threads) {
    const HostThread *thread = tracer_thread(tracer, *id);
    if (!can_call(thread)) continue;
    if (!thread->signal)
      VEC_PUSH(callers, *id);
    else if (host_signal_can_be_deferred(thread->signal))
      VEC_PUSH(signalled, *id);
  }
  VEC_EACH (id, signalled) VEC_PUSH(callers, *id);
  return callers;
}

pid_t tracer_find_caller(const Tracer *tracer, pid_t process) {
  AUTO_ARENA Arena *arena = arena_create();
  AUTO_FREE Libraries libraries = process_libraries(process, arena);
  AUTO_FREE Pids callers = possible_callers(tracer, process);
  VEC_EACH (id, callers)
    if (host_call_is_safe(*id, &libraries)) return *id;
  return 0;
}

// The thread that began the last call, or NULL if it is back or has gone.
static HostThread *calling_thread(const Tracer *tracer) {
  HostThread *thread = tracer_thread(tracer, tracer->caller);
  return thread && thread->call != CALL_NONE ? thread : NULL;
}

void tracer_call_alone(Tracer *tracer, pid_t process, HostCall call) {
  Error ignored;
  AUTO_FREE Pids callers = possible_callers(tracer, process);
  VEC_EACH (id, callers) {
    if (!tracer_begin_call(tracer, *id, call, &ignored)) continue;
    tracer_let_go(tracer_thread(tracer, *id));
    break;
  }
  const int64_t deadline = now_ms() + HOLD_PATIENCE_MS;
  while (calling_thread(tracer) && tracer_collect_before(tracer, deadline)) {
    // It stops at each system call, and nothing else lets it go while the program is held.
    HostThread *thread = calling_thread(tracer);
    if (thread && thread->is_stopped) tracer_let_go(thread);
  }
}

bool tracer_begin_call(Tracer *tracer, pid_t thread, HostCall call, Error *error) {
  HostThread *host = tracer_thread(tracer, thread);
  host->call_stack_pointer = host_call_begin(thread, call, &host->broken_wait, error);
  host->call = host->call_stack_pointer ? CALL_RUNNING : CALL_NONE;
  tracer->caller = thread;
  tracer->called = 0;
  tracer->call_needs_thread = call.needs_own_thread;
  return host->call;
}

CallProgress tracer_call_progress(const Tracer *tracer) {
  if (calling_thread(tracer)) return CALL_IS_UNDER_WAY;
  if (tracer->called) return tracer_thread(tracer, tracer->called) ? CALL_IS_UNDER_WAY : CALL_IS_DONE;
  return tracer->call_needs_thread ? CALL_GOT_NO_THREAD : CALL_IS_DONE;
}
