#include "backend/target/live/tracer.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "backend/base/progress.h"
#include "backend/target/live/cuda_watch.h"
#include "backend/target/live/process.h"

// A thread in an uninterruptible wait, such as the parent of a vfork, stops late or never.
enum { HOLD_PATIENCE_MS = 300, KILL_PATIENCE_MS = 10000 };

typedef struct {
  pid_t id, process;
  bool held, group_stopped;
  int signal;  // to deliver on release
} HostThread;

typedef struct {
  pid_t id;
  CudaWatch watch;
} HostProcess;

struct Tracer {
  pid_t root;
  int child_signals;
  bool holding, shares_terminal;
  VEC(HostThread) threads;
  VEC(HostProcess) processes;
  VEC(TraceEvent) events;
};

static HostProcess *find_process(const Tracer *tracer, pid_t id) {
  VEC_EACH (process, tracer->processes)
    if (process->id == id) return process;
  return NULL;
}

// A new thread's first stop can come before its parent's report of it, so either one adds it.
static HostThread *adopt(Tracer *tracer, pid_t id) {
  VEC_EACH (thread, tracer->threads)
    if (thread->id == id) return thread;
  const pid_t process = (pid_t)process_status(id, "Tgid", 10);
  if (!find_process(tracer, process)) {
    const HostProcess *parent = find_process(tracer, (pid_t)process_status(id, "PPid", 10));
    const HostProcess child = {process, parent ? parent->watch : (CudaWatch){.loader = {0}}};
    VEC_PUSH(tracer->processes, child);
  }
  VEC_PUSH(tracer->threads, (HostThread){.id = id, .process = process});
  return &tracer->threads.items[tracer->threads.count - 1];
}

static void let_go(HostThread *thread) {
  ptrace(thread->group_stopped ? PTRACE_LISTEN : PTRACE_CONT, thread->id, NULL, (long)thread->signal);
  *thread = (HostThread){.id = thread->id, .process = thread->process};
}

static void forget_threads(Tracer *tracer, pid_t id, bool whole_process) {
  for (size_t at = tracer->threads.count; at--;) {
    const HostThread *thread = &tracer->threads.items[at];
    if (thread->id == id || (whole_process && thread->process == id)) VEC_REMOVE(tracer->threads, at);
  }
}

static void handle_exit(Tracer *tracer, pid_t id, int status) {
  const HostProcess *process = find_process(tracer, id);
  forget_threads(tracer, id, process);
  if (!process) return;
  VEC_REMOVE(tracer->processes, (size_t)(process - tracer->processes.items));
  VEC_PUSH(tracer->events, (TraceEvent){id == tracer->root ? TRACE_EXITED : TRACE_PROCESS_GONE, id,
                                        WIFEXITED(status) ? WEXITSTATUS(status) : 0,
                                        WIFSIGNALED(status) ? WTERMSIG(status) : 0});
}

static bool is_crash(pid_t thread, int signal) {
  if (signal != SIGSEGV && signal != SIGBUS && signal != SIGILL && signal != SIGFPE && signal != SIGABRT)
    return false;
  return !(process_status(thread, "SigCgt", 16) >> (signal - 1) & 1);
}

// Ctrl-C on a shared terminal reaches both processes, and is meant for the debugger.
static bool is_our_interrupt(const Tracer *tracer, pid_t thread, int signal) {
  siginfo_t info;
  return signal == SIGINT && tracer->shares_terminal && ptrace(PTRACE_GETSIGINFO, thread, NULL, &info) == 0 &&
         info.si_code == SI_KERNEL;
}

// Returns whether the thread must stay held for an event.
static bool handle_signal(Tracer *tracer, HostThread *thread, int signal) {
  HostProcess *process = find_process(tracer, thread->process);
  const TrapKind trap =
      signal == SIGTRAP && process ? cuda_watch_handle(&process->watch, thread->id) : TRAP_FOREIGN;
  if (trap == TRAP_FOREIGN && !is_our_interrupt(tracer, thread->id, signal)) thread->signal = signal;
  const TraceEventKind kind = trap == TRAP_CUDA_STARTING     ? TRACE_CUDA_STARTING
                              : is_crash(thread->id, signal) ? TRACE_CRASH
                                                             : TRACE_QUIET;
  if (kind) VEC_PUSH(tracer->events, (TraceEvent){kind, thread->process, 0, signal});
  return kind;
}

static void handle_stop(Tracer *tracer, pid_t id, int status) {
  const int event = status >> 16, signal = WSTOPSIG(status);
  unsigned long child;
  if ((event == PTRACE_EVENT_CLONE || event == PTRACE_EVENT_FORK || event == PTRACE_EVENT_VFORK) &&
      ptrace(PTRACE_GETEVENTMSG, id, NULL, &child) == 0 && process_status((pid_t)child, "TracerPid", 10))
    adopt(tracer, (pid_t)child);
  if (event == PTRACE_EVENT_EXEC) forget_threads(tracer, id, true);
  HostThread *thread = adopt(tracer, id);
  HostProcess *process = find_process(tracer, thread->process);
  if (event == PTRACE_EVENT_EXEC && process) {
    cuda_watch_start(&process->watch, id);
    VEC_PUSH(tracer->events, (TraceEvent){.kind = TRACE_PROCESS_GONE, .process = id});
  }
  thread->held = true;
  thread->group_stopped = event == PTRACE_EVENT_STOP && signal != SIGTRAP;
  const bool keep = event == 0 && handle_signal(tracer, thread, signal);
  if (!keep && !tracer->holding) let_go(thread);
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

// Handles one status, waiting for it until the deadline.
static bool collect_before(Tracer *tracer, int64_t deadline) {
  for (clear_wake(tracer); !collect_one(tracer); clear_wake(tracer)) {
    const int64_t left = deadline - now_ms();
    if (left <= 0) return false;
    poll(&(struct pollfd){tracer->child_signals, POLLIN, 0}, 1, (int)MIN(left, 20));
  }
  return true;
}

TraceEvent tracer_poll(Tracer *tracer) {
  clear_wake(tracer);
  while (!tracer->events.count && collect_one(tracer)) continue;
  if (!tracer->events.count) return (TraceEvent){0};
  const TraceEvent event = tracer->events.items[0];
  VEC_REMOVE(tracer->events, 0);
  return event;
}

static bool all_held(const Tracer *tracer) {
  VEC_EACH (thread, tracer->threads)
    if (!thread->held) return false;
  return true;
}

void tracer_hold(Tracer *tracer) {
  tracer->holding = true;
  VEC_EACH (thread, tracer->threads)
    if (!thread->held) ptrace(PTRACE_INTERRUPT, thread->id, NULL, NULL);
  const int64_t deadline = now_ms() + HOLD_PATIENCE_MS;
  while (!all_held(tracer) && collect_before(tracer, deadline)) continue;
}

static bool awaits_event(const Tracer *tracer, const HostThread *thread) {
  VEC_EACH (event, tracer->events)
    if (event->process == thread->process &&
        (event->kind == TRACE_CUDA_STARTING || event->kind == TRACE_CRASH))
      return true;
  return false;
}

void tracer_release(Tracer *tracer) {
  tracer->holding = false;
  VEC_EACH (thread, tracer->threads)
    if (thread->held && !awaits_event(tracer, thread)) let_go(thread);
}

Tracer *tracer_create(const Launch *launch, Error *error) {
  sigset_t child_signal;
  sigemptyset(&child_signal);
  sigaddset(&child_signal, SIGCHLD);
  const int child_signals = signalfd(-1, &child_signal, SFD_CLOEXEC | SFD_NONBLOCK);
  if (child_signals < 0) return FAIL_NULL(error, "Cannot watch the program: %s.", strerror(errno));
  const pid_t root = launch_traced(launch, error);
  if (root < 0) {
    close(child_signals);
    return NULL;
  }
  Tracer *tracer = xcalloc(1, sizeof *tracer);
  *tracer = (Tracer){.root = root, .child_signals = child_signals, .shares_terminal = !launch->own_terminal};
  adopt(tracer, root);
  return tracer;
}

void tracer_destroy(Tracer *tracer) {
  if (!tracer) return;
  const int64_t deadline = now_ms() + KILL_PATIENCE_MS;
  // Again after each status, since a process may have forked just before it died.
  do {
    VEC_EACH (process, tracer->processes)
      if (process->id > 0) kill(process->id, SIGKILL);
  } while (tracer->threads.count && collect_before(tracer, deadline));
  close(tracer->child_signals);
  VEC_FREE(tracer->threads);
  VEC_FREE(tracer->processes);
  VEC_FREE(tracer->events);
  free(tracer);
}

pid_t tracer_pid(const Tracer *tracer) { return tracer->root; }
int tracer_wake_descriptor(const Tracer *tracer) { return tracer->child_signals; }
