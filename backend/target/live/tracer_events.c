// Decodes wait statuses, and keeps the lists of threads and processes.
#include <poll.h>
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/signalfd.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

#include "backend/base/progress.h"
#include "backend/target/live/tracer_internal.h"

enum { SYSCALL_STOP = SIGTRAP | 0x80 };

HostProcess *tracer_process(const Tracer *tracer, pid_t id) {
  VEC_EACH (process, tracer->processes)
    if (process->id == id) return process;
  return NULL;
}

HostThread *tracer_thread(const Tracer *tracer, pid_t id) {
  VEC_EACH (thread, tracer->threads)
    if (thread->id == id) return thread;
  return NULL;
}

static void add_process(Tracer *tracer, pid_t id) {
  const HostProcess *parent = tracer_process(tracer, (pid_t)process_status(id, "PPid", 10));
  HostProcess child = {.id = id};
  for (size_t at = 0; parent && at < parent->traps.count; at++) {
    // It may have been planted at the fork, whatever it is now.
    HostTrap trap = parent->traps.items[at];
    ledger_add_host_trap(tracer->ledger, id, trap.address, trap.original);
    host_trap_lift(id, trap.address, trap.original);
    trap.is_planted = false;
    VEC_PUSH(child.traps, trap);
  }
  host_traps_apply(&child.traps, id, tracer->armed, tracer->ledger);
  VEC_PUSH(tracer->processes, child);
}

// A new thread's first stop can come before its parent's report of it, so either one adds it.
HostThread *tracer_adopt(Tracer *tracer, pid_t id) {
  if (tracer_thread(tracer, id)) return tracer_thread(tracer, id);
  const pid_t process = (pid_t)process_status(id, "Tgid", 10);
  if (process && !tracer_process(tracer, process)) add_process(tracer, process);
  VEC_PUSH(tracer->threads, (HostThread){.id = id, .process = process});
  return &tracer->threads.items[tracer->threads.count - 1];
}

void tracer_let_go(HostThread *thread) {
  const long signal = thread->is_stepping ? 0 : thread->signal;
  ptrace(thread->is_group_stopped ? PTRACE_LISTEN
         : thread->is_stepping    ? PTRACE_SINGLESTEP
         : thread->call           ? PTRACE_SYSCALL
                                  : PTRACE_CONT,
         thread->id, NULL, signal);
  if (signal) thread->signal = 0;
  thread->is_stopped = false;
}

static void forget_threads(Tracer *tracer, pid_t id, HostProcess *process) {
  for (size_t at = tracer->threads.count; at--;) {
    const HostThread *thread = &tracer->threads.items[at];
    if (thread->id == id || (process && thread->process == id)) VEC_REMOVE(tracer->threads, at);
  }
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
  const TrapUse uses = trap->uses;
  registers.rip = trap->address;
  if (uses & (TRAP_LOADER | TRAP_API_ERROR) &&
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

static void handle_signal(Tracer *tracer, HostThread *thread, int signal) {
  if (signal == SYSCALL_STOP && thread->call == CALL_RETURNING) {
    thread->call = CALL_NONE;
  } else if (signal == SYSCALL_STOP) {
    if (thread->call && host_call_is_returning(thread->id, thread->call_stack_pointer))
      thread->call = CALL_RETURNING;
    thread->is_inside_syscall = true;
  } else if (signal == SIGTRAP && thread->is_stepping) {
    thread->is_stepping = false;
  } else if (signal != SIGTRAP || !handle_trap(tracer, thread)) {
    // Ctrl-C on a shared terminal reaches both processes, and is meant for the debugger.
    if (signal == SIGINT && tracer->shares_terminal && signal_code(thread->id) == SI_KERNEL) return;
    thread->signal = signal;
    if (!is_crash(thread->id, signal)) return;
    thread->is_stepping = false;
    park(tracer, thread, (TraceEvent){.kind = TRACE_CRASH, .signal = signal});
  }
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
      !thread_is_dead((pid_t)child))
    tracer_adopt(tracer, (pid_t)child);
  if (event == PTRACE_EVENT_EXEC) forget_threads(tracer, id, tracer_process(tracer, id));
  HostThread *thread = tracer_adopt(tracer, id);
  thread->is_stopped = true;
  thread->is_group_stopped = event == PTRACE_EVENT_STOP && signal != SIGTRAP;
  thread->is_inside_syscall = event && event != PTRACE_EVENT_STOP;
  if (event == PTRACE_EVENT_EXEC) park(tracer, thread, (TraceEvent){.kind = TRACE_EXECUTED});
  if (event == PTRACE_EVENT_CLONE && thread->call && id == tracer->caller) tracer->called = (pid_t)child;
  if (event == PTRACE_EVENT_CLONE && !thread->call && tracer->reports_threads && tracer->armed == TRAP_ANY)
    park(tracer, thread, (TraceEvent){.kind = TRACE_NEW_THREAD});
  if (!event) handle_signal(tracer, thread, signal);
  const bool must_go_on =
      thread->is_stepping || (event == PTRACE_EVENT_STOP && has_unreported_trap(tracer, thread));
  if (!thread->is_parked && (must_go_on || !tracer->is_holding)) tracer_let_go(thread);
}

static bool collect_one(Tracer *tracer) {
  int status;
  const pid_t id = waitpid(-1, &status, WNOHANG | __WALL | __WNOTHREAD);
  if (id <= 0) return false;
  if (WIFSTOPPED(status))
    handle_stop(tracer, id, status);
  else
    handle_exit(tracer, id, status);
  return true;
}

static void clear_wake(const Tracer *tracer) {
  struct signalfd_siginfo info;
  while (read(tracer->child_signals, &info, sizeof info) > 0) continue;
}

bool tracer_collect_before(Tracer *tracer, int64_t deadline) {
  enum { LONGEST_NAP_MS = 20 };
  for (clear_wake(tracer); !collect_one(tracer); clear_wake(tracer)) {
    const int64_t left = deadline - now_ms();
    if (left <= 0) return false;
    poll(&(struct pollfd){tracer->child_signals, POLLIN, 0}, 1, (int)MIN(left, LONGEST_NAP_MS));
  }
  return true;
}

void tracer_collect(Tracer *tracer) {
  clear_wake(tracer);
  // Bounded, since a program that forks without end always has another status.
  for (size_t left = tracer->threads.count + 1; left; left--)
    if (!collect_one(tracer)) return;
  kill(getpid(), SIGCHLD);
}

TraceEvent tracer_poll(Tracer *tracer) {
  tracer_collect(tracer);
  for (size_t at = 0; at < tracer->events.count; at++) {
    const TraceEvent event = tracer->events.items[at];
    if (event.kind == TRACE_CRASH && tracer->is_holding) continue;
    VEC_REMOVE(tracer->events, at);
    return event;
  }
  return (TraceEvent){0};
}
