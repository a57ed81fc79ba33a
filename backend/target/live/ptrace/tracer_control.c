// Holds and releases the program, and plants its traps.
//
// Traps are in the code only while the program runs. If gputui died at a stop and left them there, the first
// thread to reach one would be killed by SIGTRAP.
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

// Asking by name spares the kernel a look at every thread for each report. A report can remove threads from
// the list, so it is walked from its end.
static void collect_interrupted(Tracer *tracer) {
  for (size_t at = tracer->threads.count; at--;)
    if (at < tracer->threads.count && !tracer->threads.items[at].is_stopped)
      tracer_collect_from(tracer, tracer->threads.items[at].id);
}

// The patience is for each, since thousands take longer than one. None goes on, so this ends.
static void await_stragglers(Tracer *tracer) {
  while (any_runs(tracer))
    if (!tracer_collect_before(tracer, now_ms() + HOLD_PATIENCE_MS)) return;
}

void tracer_hold(Tracer *tracer) {
  if (tracer->is_holding) return;
  tracer->is_holding = true;
  VEC_EACH (thread, tracer->threads)
    if (!thread->is_stopped) ptrace(PTRACE_INTERRUPT, thread->id, NULL, NULL);
  collect_interrupted(tracer);
  await_stragglers(tracer);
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

// A thread that stands on a breakpoint runs that one instruction while the traps are lifted. The other
// threads are still held, so that none slips past. Its signals are deferred meanwhile: otherwise the step
// would go into a handler, and the thread come back to hit the same breakpoint again, for ever under a fast
// timer.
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
  while (any_steps(tracer))
    if (!tracer_collect_before(tracer, deadline)) return;
}

bool tracer_is_before_trap(const Tracer *tracer, pid_t thread) {
  const HostThread *host = tracer_thread(tracer, thread);
  const HostProcess *process = host ? tracer_process(tracer, host->process) : NULL;
  struct user_regs_struct registers;
  if (!process || host->owes_step || ptrace(PTRACE_GETREGS, thread, NULL, &registers) != 0) return false;
  const HostTrap *trap = host_traps_find(&process->traps, registers.rip);
  return trap && trap->uses;
}

// A wait that a hold has broken into begins again when the thread goes on.
static bool is_in_syscall(pid_t thread) {
  struct user_regs_struct registers;
  return ptrace(PTRACE_GETREGS, thread, NULL, &registers) != 0 || (int64_t)registers.orig_rax >= 0;
}

static bool is_free_to_step(const HostThread *thread) {
  return thread && thread->is_stopped && !thread->is_stepping && !thread->signal && !thread->call &&
         !thread->is_group_stopped && !thread->is_inside_syscall && !tracer_keeps_still(thread);
}

// This is the step of step_over_traps. A signal that comes meanwhile waits in the kernel, and a crash is
// queued, until the program is released.
bool tracer_step_alone(Tracer *tracer, pid_t id) {
  HostThread *thread = tracer_thread(tracer, id);
  if (!tracer->is_holding || !is_free_to_step(thread) || is_in_syscall(id) || is_at_syscall(id)) return false;
  if (!host_signals_defer(id, &thread->own_mask)) return false;
  thread->is_stepping = true;
  thread->steps_into_kernel = false;
  thread->owes_step = false;
  tracer_let_go(thread);
  const int64_t deadline = now_ms() + HOLD_PATIENCE_MS;
  while (any_steps(tracer) && tracer_collect_before(tracer, deadline)) continue;
  // The wake that told of these has been used up.
  if (tracer->events.count) tracer_wake_by(tracer, now_ms());
  return is_free_to_step(tracer_thread(tracer, id));
}

void tracer_release(Tracer *tracer, bool with_traps) {
  // Even with no traps: the thread might go into a signal's handler, and come back when they are planted
  // again.
  if (tracer->is_holding) step_over_traps(tracer);
  const TrapUse always = tracer->kept | TRAP_BARRED | TRAP_FENCE | TRAP_REMOTE;
  set_armed(tracer, with_traps ? TRAP_ANY : always);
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
