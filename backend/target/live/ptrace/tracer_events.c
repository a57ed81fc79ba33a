// Decodes wait statuses.
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

#include "backend/target/live/ptrace/tracer_internal.h"

enum { SYSCALL_STOP = SIGTRAP | 0x80 };

static enum __ptrace_request way_on(const HostThread *thread) {
  if (thread->is_group_stopped) return PTRACE_LISTEN;
  if (thread->is_stepping) return thread->steps_into_kernel ? PTRACE_SYSCALL : PTRACE_SINGLESTEP;
  const bool is_followed = thread->call || thread->flood.stops_to_follow || thread->flood.has_respite;
  return is_followed ? PTRACE_SYSCALL : PTRACE_CONT;
}

void tracer_let_go(HostThread *thread) {
  const long signal = thread->is_stepping ? 0 : thread->signal;
  ptrace(way_on(thread), thread->id, NULL, signal);
  if (signal) thread->signal = 0;
  thread->is_stopped = false;
}

void tracer_end_step(HostThread *thread) {
  if (thread->is_stepping) host_signals_set_mask(thread->id, thread->own_mask);
  thread->is_stepping = false;
}

static void forget_threads(Tracer *tracer, pid_t id, HostProcess *process) {
  HostThread *gone = tracer_thread(tracer, id);
  if (gone) tracer_remove_thread(tracer, gone);
  for (size_t at = process ? tracer->threads.count : 0; at--;)
    if (tracer->threads.items[at].process == id) tracer_remove_thread(tracer, &tracer->threads.items[at]);
  for (size_t at = tracer->events.count; at--;)
    if (tracer->events.items[at].thread == id || (process && tracer->events.items[at].process == id))
      VEC_REMOVE(tracer->events, at);
  if (!process) return;
  VEC_FREE(process->traps);
  ledger_forget_process(tracer->ledger, id);
}

static void handle_exit(Tracer *tracer, pid_t id, int status) {
  HostProcess *process = tracer_process(tracer, id);
  forget_threads(tracer, id, process);
  if (!process) return;
  VEC_REMOVE(tracer->processes, (size_t)(process - tracer->processes.items));
  VEC_PUSH(tracer->events, (TraceEvent){.kind = id == tracer->root ? TRACE_EXITED : TRACE_PROCESS_GONE,
                                        .process = id,
                                        .exit_code = WIFEXITED(status) ? WEXITSTATUS(status) : 0,
                                        .signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0});
}

static void park(Tracer *tracer, HostThread *thread, TraceEvent event) {
  event.process = thread->process;
  event.thread = thread->id;
  thread->is_parked = true;
  VEC_PUSH(tracer->events, event);
}

static bool is_crash(pid_t thread, int signal) {
  if (signal != SIGSEGV && signal != SIGBUS && signal != SIGILL && signal != SIGFPE && signal != SIGABRT)
    return false;
  return !(process_status(thread, "SigCgt", 16) >> (signal - 1) & 1);
}

static int signal_code(pid_t thread) {
  siginfo_t info;
  return ptrace(PTRACE_GETSIGINFO, thread, NULL, &info) == 0 ? info.si_code : SI_USER;
}

static HostTrap *trap_behind(const Tracer *tracer, const HostThread *thread,
                             struct user_regs_struct *registers) {
  const HostProcess *process = tracer_process(tracer, thread->process);
  return process && process->traps.count && ptrace(PTRACE_GETREGS, thread->id, NULL, registers) == 0
             ? host_traps_find(&process->traps, registers->rip - 1)
             : NULL;
}

// Returns whether the trap was one of ours.
static bool handle_trap(Tracer *tracer, HostThread *thread) {
  struct user_regs_struct registers;
  HostTrap *trap = signal_code(thread->id) == SI_KERNEL ? trap_behind(tracer, thread, &registers) : NULL;
  if (!trap) return false;
  registers.rip = trap->address;
  if (trap->uses & TRAP_REMOTE && tracer_remote_arrives(tracer, thread, &registers)) thread->is_parked = true;
  if (trap->uses & TRAP_FENCE) thread->is_detained = true;
  if (thread->is_parked || trap->uses & TRAP_FENCE) {
    ptrace(PTRACE_SETREGS, thread->id, NULL, &registers);
    return true;
  }
  // Any other thread passes the remote thread's marker unreported.
  const TrapUse uses = trap->uses & TRAP_REMOTE ? TRAP_NONE : trap->uses;
  if (trap->uses & (TRAP_LOADER | TRAP_API_ERROR | TRAP_REMOTE) &&
      process_read(thread->id, registers.rsp, &registers.rip, sizeof registers.rip))
    registers.rsp += sizeof registers.rip;
  ptrace(PTRACE_SETREGS, thread->id, NULL, &registers);
  trap->uses &= ~(TrapUse)(TRAP_CUDA_INIT | TRAP_FAULT_MESSAGE | TRAP_EXIT);
  if (!trap->uses) {
    host_trap_lift(thread->process, trap->address, trap->original);
    trap->is_planted = false;
  }
  if (uses) park(tracer, thread, (TraceEvent){.kind = TRACE_TRAP, .uses = uses, .address = trap->address});
  return true;
}

static void handle_syscall(Tracer *tracer, HostThread *thread) {
  tracer_end_step(thread);
  flood_note_syscall(tracer, thread);
  if (thread->call == CALL_RETURNING) {
    thread->call = CALL_NONE;
    return;
  }
  if (thread->call && host_call_is_returning(thread->id, thread->call_stack_pointer))
    thread->call = CALL_RETURNING;
  thread->is_inside_syscall = true;
}

// Keeps the signal for when the thread goes on.
static void take_signal(Tracer *tracer, HostThread *thread, int signal) {
  // Ctrl-C on a shared terminal reaches both processes, and is meant for the debugger.
  if (signal == SIGINT && tracer->shares_terminal && signal_code(thread->id) == SI_KERNEL) return;
  // A step can meet two of the few that are not deferred, and only one can be passed on at its end.
  if (thread->signal) syscall(SYS_tgkill, thread->process, thread->id, thread->signal);
  thread->signal = signal;
  if (!thread->call) {
    host_call_rejoin_wait(thread->id, thread->broken_wait);
    thread->broken_wait = (BrokenWait){0};
    flood_note_signal(thread, signal);
  }
  if (!is_crash(thread->id, signal)) return;
  tracer_end_step(thread);
  park(tracer, thread, (TraceEvent){.kind = TRACE_CRASH, .signal = signal});
}

static void handle_signal(Tracer *tracer, HostThread *thread, int signal) {
  const int code = thread->is_stepping && signal != SIGSTOP ? signal_code(thread->id) : SI_USER;
  // The instruction has raised it, so it has run or cannot. One that was sent waits for the end of the step.
  const bool ends_step = code > 0;
  if (ends_step) tracer_end_step(thread);
  if (ends_step && signal == SIGTRAP && code != SI_KERNEL) return;
  if (signal != SIGTRAP || !handle_trap(tracer, thread)) take_signal(tracer, thread, signal);
}

// An interrupt is reported ahead of a trap that the thread has just hit. Left pending, that would kill it
// after a detach.
static bool has_unreported_trap(const Tracer *tracer, const HostThread *thread) {
  struct user_regs_struct registers;
  return trap_behind(tracer, thread, &registers) &&
         process_status(thread->id, "SigPnd", 16) >> (SIGTRAP - 1) & 1;
}

static void handle_stop(Tracer *tracer, pid_t id, int status) {
  const int event = status >> 16, signal = WSTOPSIG(status);
  unsigned long child = 0;
  if ((event == PTRACE_EVENT_CLONE || event == PTRACE_EVENT_FORK || event == PTRACE_EVENT_VFORK) &&
      ptrace(PTRACE_GETEVENTMSG, id, NULL, &child) == 0 && process_status((pid_t)child, "TracerPid", 10) &&
      !thread_is_dead((pid_t)child)) {
    tracer_adopt(tracer, (pid_t)child);
    tracer_expect_report(tracer, (pid_t)child);
  }
  if (event == PTRACE_EVENT_EXEC) forget_threads(tracer, id, tracer_process(tracer, id));
  HostThread *thread = tracer_adopt(tracer, id);
  flood_end_respite(thread);
  thread->is_stopped = true;
  thread->is_group_stopped = event == PTRACE_EVENT_STOP && signal != SIGTRAP;
  thread->is_inside_syscall = event && event != PTRACE_EVENT_STOP;
  if (event == PTRACE_EVENT_EXEC) park(tracer, thread, (TraceEvent){.kind = TRACE_EXECUTED});
  if (event == PTRACE_EVENT_CLONE && thread->call && id == tracer->caller) tracer->called = (pid_t)child;
  if (event == PTRACE_EVENT_CLONE && !thread->call && tracer->reports_threads && tracer->armed == TRAP_ANY)
    park(tracer, thread, (TraceEvent){.kind = TRACE_NEW_THREAD});
  if (!event && signal == SYSCALL_STOP) handle_syscall(tracer, thread);
  if (!event && signal != SYSCALL_STOP) handle_signal(tracer, thread, signal);
  const bool must_go_on =
      thread->is_stepping || (event == PTRACE_EVENT_STOP && has_unreported_trap(tracer, thread));
  const bool may_go_on = !tracer->is_holding && !tracer_keeps_still(thread);
  if (may_go_on || (must_go_on && !thread->is_parked)) tracer_let_go(thread);
}

void tracer_handle_status(Tracer *tracer, pid_t id, int status) {
  if (WIFSTOPPED(status))
    handle_stop(tracer, id, status);
  else
    handle_exit(tracer, id, status);
}
