// Holds and releases the program, plants its traps, and has its threads call functions.
#include <sys/ptrace.h>
#include <sys/user.h>

#include "backend/base/progress.h"
#include "backend/target/live/ptrace/tracer_internal.h"

static void set_armed(Tracer *tracer, TrapUse armed) {
  tracer->armed = armed;
  VEC_EACH (process, tracer->processes) tracer_apply_traps(tracer, process);
}

void tracer_set_traps(Tracer *tracer, pid_t process, TrapUse use, const Addresses *addresses) {
  HostProcess *host = tracer_process(tracer, process);
  if (!host) return;
  host_traps_assign(&host->traps, use, addresses);
  tracer_apply_traps(tracer, host);
}

bool tracer_has_trap(const Tracer *tracer, pid_t process, TrapUse use) {
  const HostProcess *host = tracer_process(tracer, process);
  for (size_t at = 0; host && at < host->traps.count; at++)
    if (host->traps.items[at].uses & use) return true;
  return false;
}

// A first thread that has exited is not reported until the others have.
static bool any_runs(const Tracer *tracer) {
  VEC_EACH (thread, tracer->threads)
    if (!thread->is_stopped && thread->id != thread->process) return true;
  VEC_EACH (thread, tracer->threads)
    if (!thread->is_stopped && !thread_is_dead(thread->id)) return true;
  return false;
}

void tracer_hold(Tracer *tracer) {
  if (tracer->is_holding) return;
  tracer->is_holding = true;
  VEC_EACH (thread, tracer->threads)
    if (!thread->is_stopped) ptrace(PTRACE_INTERRUPT, thread->id, NULL, NULL);
  for (size_t at = tracer->threads.count; at--;)
    if (at < tracer->threads.count && !tracer->threads.items[at].is_stopped)
      tracer_collect_from(tracer, tracer->threads.items[at].id);
  // The patience is for each, since thousands take longer than one. None goes on, so this ends.
  while (any_runs(tracer) && tracer_collect_before(tracer, now_ms() + HOLD_PATIENCE_MS)) continue;
  set_armed(tracer, TRAP_NONE);
}

bool tracer_is_holding(const Tracer *tracer) { return tracer->is_holding; }

static bool any_steps(const Tracer *tracer) {
  VEC_EACH (thread, tracer->threads)
    if (thread->is_stepping) return true;
  return false;
}

static bool is_at_syscall(pid_t thread) {
  struct user_regs_struct registers;
  uint8_t code[2];
  return ptrace(PTRACE_GETREGS, thread, NULL, &registers) == 0 &&
         process_read(thread, registers.rip, code, sizeof code) && memcmp(code, "\x0f\x05", sizeof code) == 0;
}

// While the traps are lifted and the other threads are held, so that none slips past.
static void step_over_traps(Tracer *tracer) {
  VEC_EACH (thread, tracer->threads) {
    if (!thread->owes_step || !thread->is_stopped || thread->is_parked || thread->call) continue;
    if (!thread->is_stepping && !host_signals_defer(thread->id, &thread->own_mask)) continue;
    thread->is_stepping = true;
    // A system call may wait for long, and must see the thread's own mask.
    thread->steps_into_kernel = is_at_syscall(thread->id);
    tracer_let_go(thread);
  }
  const int64_t deadline = now_ms() + HOLD_PATIENCE_MS;
  while (any_steps(tracer) && tracer_collect_before(tracer, deadline)) continue;
}

void tracer_release(Tracer *tracer, bool with_traps) {
  // Even with no traps: the thread might go into a signal's handler, and come back when they are planted
  // again.
  if (tracer->is_holding) step_over_traps(tracer);
  set_armed(tracer, with_traps ? TRAP_ANY : tracer->kept | TRAP_BARRED | TRAP_FENCE | TRAP_REMOTE);
  tracer->is_holding = false;
  // A wait may have taken the alarm's signal for its own.
  if (tracer->alarm_ms) tracer_wake_by(tracer, now_ms());
  VEC_EACH (thread, tracer->threads) {
    if (!thread->is_stopped || tracer_keeps_still(thread)) continue;
    // One that is making a call comes back to its breakpoint, and passes it since no traps are planted.
    thread->owes_step = false;
    tracer_let_go(thread);
  }
}

void tracer_unpark(Tracer *tracer, pid_t thread, bool passes_trap) {
  HostThread *host = tracer_thread(tracer, thread);
  if (!host || !host->is_parked) return;
  host->is_parked = false;
  host->owes_step |= passes_trap;
  if (!tracer->is_holding && !tracer_keeps_still(host)) tracer_let_go(host);
}

void tracer_unpark_all_at(Tracer *tracer, TrapUse use) {
  VEC_EACH (event, tracer->events)
    if (event->kind == TRACE_TRAP && event->uses & use) tracer_unpark(tracer, event->thread, false);
}

void tracer_detain(Tracer *tracer, pid_t thread, bool is_detained) {
  HostThread *host = tracer_thread(tracer, thread);
  if (host) host->is_detained = is_detained;
}

void tracer_detain_all(Tracer *tracer, bool is_detained) {
  VEC_EACH (thread, tracer->threads) thread->is_detained = is_detained;
}

bool tracer_thread_is_kept(const Tracer *tracer, pid_t thread) {
  const HostThread *host = tracer_thread(tracer, thread);
  return !host || tracer_keeps_still(host);
}

void tracer_keep_traps(Tracer *tracer, TrapUse uses) { tracer->kept = uses; }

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
    if (can_call(thread) && !thread->signal) VEC_PUSH(callers, *id);
    if (can_call(thread) && thread->signal && host_signal_can_be_deferred(thread->signal))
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

void tracer_call_alone(Tracer *tracer, pid_t process, HostCall call) {
  Error ignored;
  AUTO_FREE Pids callers = possible_callers(tracer, process);
  VEC_EACH (id, callers) {
    if (!tracer_begin_call(tracer, *id, call, &ignored)) continue;
    tracer_let_go(tracer_thread(tracer, *id));
    break;
  }
  const int64_t deadline = now_ms() + HOLD_PATIENCE_MS;
  for (HostThread *thread; (thread = tracer_thread(tracer, tracer->caller)) && thread->call &&
                           tracer_collect_before(tracer, deadline);)
    if ((thread = tracer_thread(tracer, tracer->caller)) && thread->call && thread->is_stopped)
      tracer_let_go(thread);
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
  const HostThread *caller = tracer_thread(tracer, tracer->caller);
  if ((caller && caller->call) || (tracer->called && tracer_thread(tracer, tracer->called)))
    return CALL_IS_UNDER_WAY;
  return tracer->call_needs_thread && !tracer->called ? CALL_GOT_NO_THREAD : CALL_IS_DONE;
}
