// Decodes wait statuses, and decides whether the thread goes on.
//
// Most stops are none of the user's business, such as a signal that the program handles, or a new thread.
// Those are dealt with here, and the thread goes on at once unless the program is held. The rest park their
// thread and leave a TraceEvent.
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

#include "backend/target/live/ptrace/tracer_internal.h"

enum { SYSCALL_STOP = SIGTRAP | 0x80 };

// A thread that a stop signal has stopped must stay so: PTRACE_CONT would undo the user's Ctrl-Z.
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

static void forget_thread(Tracer *tracer, pid_t id) {
  HostThread *gone = tracer_thread(tracer, id);
  if (gone) tracer_remove_thread(tracer, gone);
  for (size_t at = tracer->events.count; at--;)
    if (tracer->events.items[at].thread == id) VEC_REMOVE(tracer->events, at);
}

// It has ended, or become another program. Its traps have gone with its code, and the guardian must not write
// their bytes into whatever is there now.
static void empty_process(Tracer *tracer, HostProcess *process) {
  for (size_t at = tracer->threads.count; at--;)
    if (tracer->threads.items[at].process == process->id)
      tracer_remove_thread(tracer, &tracer->threads.items[at]);
  for (size_t at = tracer->events.count; at--;)
    if (tracer->events.items[at].process == process->id) VEC_REMOVE(tracer->events, at);
  VEC_FREE(process->traps);
  ledger_forget_process(tracer->ledger, process->id);
}

// `process` is the one that has this thread's number, or NULL.
static void forget_threads(Tracer *tracer, pid_t id, HostProcess *process) {
  forget_thread(tracer, id);
  if (process) empty_process(tracer, process);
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

// `mask` is a field of the thread's status in /proc.
static bool is_in_mask(pid_t thread, const char *mask, int signal) {
  return process_status(thread, mask, 16) >> (signal - 1) & 1;
}

// A program that catches such a signal may mean to get it, as a garbage collector does.
static bool is_crash(pid_t thread, int signal) {
  const bool is_deadly =
      signal == SIGSEGV || signal == SIGBUS || signal == SIGILL || signal == SIGFPE || signal == SIGABRT;
  return is_deadly && !is_in_mask(thread, "SigCgt", signal);
}

// 0 unless the kernel has raised the signal, for an access to memory.
static uint64_t crash_address(pid_t thread) {
  siginfo_t info;
  const bool is_access = ptrace(PTRACE_GETSIGINFO, thread, NULL, &info) == 0 && info.si_signo == SIGSEGV &&
                         info.si_code > SI_USER;
  return is_access ? (uintptr_t)info.si_addr : 0;
}

static int signal_code(pid_t thread) {
  siginfo_t info;
  return ptrace(PTRACE_GETSIGINFO, thread, NULL, &info) == 0 ? info.si_code : SI_USER;
}

// An int3 leaves the thread one byte past itself.
static HostTrap *trap_behind(const Tracer *tracer, const HostThread *thread,
                             struct user_regs_struct *registers) {
  const HostProcess *process = tracer_process(tracer, thread->process);
  if (!process || !process->traps.count) return NULL;
  if (ptrace(PTRACE_GETREGS, thread->id, NULL, registers) != 0) return NULL;
  return host_traps_find(&process->traps, registers->rip - 1);
}

// This is how a thread passes a trap on an empty function. Stepping over it would mean holding every other
// thread, for each library that is loaded and each call that fails.
static void emulate_return(pid_t thread, struct user_regs_struct *registers) {
  if (process_read(thread, registers->rsp, &registers->rip, sizeof registers->rip))
    registers->rsp += sizeof registers->rip;
}

static void spend_single_uses(pid_t process, HostTrap *trap) {
  trap->uses &= ~(TrapUse)(TRAP_CUDA_INIT | TRAP_FAULT_MESSAGE | TRAP_EXIT);
  if (trap->uses) return;
  host_trap_lift(process, trap->address, trap->original);
  trap->is_planted = false;
}

// Returns whether the trap was one of ours.
static bool handle_trap(Tracer *tracer, HostThread *thread) {
  if (signal_code(thread->id) != SI_KERNEL) return false;
  struct user_regs_struct registers;
  HostTrap *trap = trap_behind(tracer, thread, &registers);
  if (!trap) return false;
  registers.rip = trap->address;

  // The remote thread waits at its marker, and any thread at a fence, with no event.
  const bool is_marker = trap->uses & TRAP_REMOTE, is_fence = trap->uses & TRAP_FENCE;
  if (is_marker && tracer_remote_arrives(tracer, thread, &registers)) thread->is_parked = true;
  if (is_fence) thread->is_detained = true;
  if (thread->is_parked || is_fence) {
    ptrace(PTRACE_SETREGS, thread->id, NULL, &registers);
    return true;
  }

  // Any other thread passes the marker unreported.
  const TrapUse uses = is_marker ? TRAP_NONE : trap->uses;
  if (trap->uses & (TRAP_LOADER | TRAP_API_ERROR | TRAP_CONSULT | TRAP_REMOTE))
    emulate_return(thread->id, &registers);
  ptrace(PTRACE_SETREGS, thread->id, NULL, &registers);
  spend_single_uses(thread->process, trap);
  if (uses) park(tracer, thread, (TraceEvent){.kind = TRACE_TRAP, .uses = uses, .address = trap->address});
  return true;
}

// A call that gputui has set up ends in rt_sigreturn. The thread stops as it enters that and as it leaves,
// and only the second time has its own registers back.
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
  const uint64_t address = crash_address(thread->id);
  tracer_end_step(thread);
  park(tracer, thread, (TraceEvent){.kind = TRACE_CRASH, .signal = signal, .address = address});
}

static void handle_signal(Tracer *tracer, HostThread *thread, int signal) {
  const int code = thread->is_stepping && signal != SIGSTOP ? signal_code(thread->id) : SI_USER;
  // The instruction has raised it, so it has run or cannot. One that was sent waits for the end of the step.
  const bool ends_step = code > 0;
  if (ends_step) tracer_end_step(thread);
  const bool is_from_step = ends_step && signal == SIGTRAP && code != SI_KERNEL;
  if (is_from_step) return;
  if (signal == SIGTRAP && handle_trap(tracer, thread)) return;
  take_signal(tracer, thread, signal);
}

// An interrupt is reported ahead of a trap that the thread has just hit. Left pending, that would kill it
// after a detach.
static bool has_unreported_trap(const Tracer *tracer, const HostThread *thread) {
  struct user_regs_struct registers;
  return trap_behind(tracer, thread, &registers) && is_in_mask(thread->id, "SigPnd", SIGTRAP);
}

// A new thread's first report can come after its creator's. It is adopted now, so that a hold waits for it.
// It can also have come and gone already, and a hold would then wait in vain. Returns its number, or 0.
static pid_t adopt_child(Tracer *tracer, pid_t creator) {
  unsigned long message = 0;
  if (ptrace(PTRACE_GETEVENTMSG, creator, NULL, &message) != 0) return 0;
  const pid_t child = (pid_t)message;
  if (process_status(child, "TracerPid", 10) && !thread_is_dead(child)) {
    tracer_adopt(tracer, child);
    tracer_expect_report(tracer, child);
  }
  return child;
}

// A thread that is started by a call of gputui's is not the program's own.
static void handle_clone(Tracer *tracer, HostThread *creator, pid_t child) {
  if (creator->call != CALL_NONE) {
    if (creator->id == tracer->caller) tracer->called = child;
  } else if (tracer->reports_threads && tracer->armed == TRAP_ANY) {
    park(tracer, creator, (TraceEvent){.kind = TRACE_NEW_THREAD});
  }
}

// Even in a held program, a thread finishes its step, and fetches a trap that it has yet to report.
static bool should_go_on(const Tracer *tracer, const HostThread *thread, int event) {
  const bool must_go_on =
      thread->is_stepping || (event == PTRACE_EVENT_STOP && has_unreported_trap(tracer, thread));
  const bool may_go_on = !tracer->is_holding && !tracer_keeps_still(thread);
  return may_go_on || (must_go_on && !thread->is_parked);
}

static void handle_stop(Tracer *tracer, pid_t id, int status) {
  const int event = status >> 16, signal = WSTOPSIG(status);
  // These two change the list of threads, so they come before the thread is looked up.
  const bool has_child =
      event == PTRACE_EVENT_CLONE || event == PTRACE_EVENT_FORK || event == PTRACE_EVENT_VFORK;
  const pid_t child = has_child ? adopt_child(tracer, id) : 0;
  if (event == PTRACE_EVENT_EXEC) forget_threads(tracer, id, tracer_process(tracer, id));

  HostThread *thread = tracer_adopt(tracer, id);
  flood_end_respite(thread);
  thread->is_stopped = true;
  thread->is_group_stopped = event == PTRACE_EVENT_STOP && signal != SIGTRAP;
  thread->is_inside_syscall = event && event != PTRACE_EVENT_STOP;

  if (event == PTRACE_EVENT_EXEC)
    park(tracer, thread, (TraceEvent){.kind = TRACE_EXECUTED});
  else if (event == PTRACE_EVENT_CLONE)
    handle_clone(tracer, thread, child);
  else if (!event && signal == SYSCALL_STOP)
    handle_syscall(tracer, thread);
  else if (!event)
    handle_signal(tracer, thread, signal);

  if (should_go_on(tracer, thread, event)) tracer_let_go(thread);
}

void tracer_handle_status(Tracer *tracer, pid_t id, int status) {
  if (WIFSTOPPED(status))
    handle_stop(tracer, id, status);
  else
    handle_exit(tracer, id, status);
}
