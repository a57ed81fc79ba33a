// Takes hold of a program, and lets go of it.
#include <errno.h>
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "backend/base/progress.h"
#include "backend/target/host/library.h"
#include "backend/target/live/ptrace/tracer_internal.h"

enum { KILL_PATIENCE_MS = 10000, DETACH_PATIENCE_MS = 1000 };

static Tracer *create(Ledger *ledger, Error *error) {
  sigset_t child_signal;
  sigemptyset(&child_signal);
  sigaddset(&child_signal, SIGCHLD);
  const int child_signals = signalfd(-1, &child_signal, SFD_CLOEXEC | SFD_NONBLOCK);
  if (child_signals < 0) return FAIL_NULL(error, "Cannot watch the program: %s.", strerror(errno));
  Tracer *tracer = xcalloc(1, sizeof *tracer);
  *tracer = (Tracer){.child_signals = child_signals, .ledger = ledger, .armed = TRAP_ANY};
  if (tracer_create_alarm(tracer)) return tracer;
  error_set(error, "Cannot watch the program: %s.", strerror(errno));
  close(child_signals);
  free(tracer);
  return NULL;
}

Tracer *tracer_launch(const Launch *launch, Ledger *ledger, Error *error) {
  Tracer *tracer = create(ledger, error);
  if (!tracer) return NULL;
  tracer->root = launch_traced(launch, error);
  tracer->reports_threads = launch->on_fault;
  tracer->shares_terminal = !launch->own_terminal && !launch->on_fault;
  if (tracer->root > 0) {
    tracer_adopt(tracer, tracer->root);
    // The report of the exec forgets all traps, so it must come before any is planted.
    const int64_t deadline = now_ms() + KILL_PATIENCE_MS;
    while (!tracer->events.count && tracer_collect_before(tracer, deadline)) continue;
    return tracer;
  }
  tracer_destroy(tracer);
  return NULL;
}

// Returns how many more threads are traced now. `cause` becomes why one that is alive could not be.
static size_t seize_threads(Tracer *tracer, int *cause) {
  AUTO_FREE Pids threads = process_threads(tracer->root);
  const size_t before = tracer->threads.count;
  VEC_EACH (id, threads) {
    if (tracer_thread(tracer, *id)) continue;
    const int result = ptrace(PTRACE_SEIZE, *id, NULL, TRACE_OPTIONS) == 0 ? 0 : errno;
    // One that a seized thread has just started is ours already.
    if (!result || (pid_t)process_status(*id, "TracerPid", 10) == gettid())
      tracer_adopt(tracer, *id);
    else if (!thread_is_dead(*id))
      *cause = result;
  }
  return tracer->threads.count - before;
}

Tracer *tracer_attach(pid_t pid, Ledger *ledger, Error *error) {
  const pid_t process = (pid_t)process_status(pid, "Tgid", 10);
  if (!process) return FAIL_NULL(error, "There is no process %d.", pid);
  if (process == getpid()) return FAIL_NULL(error, "Process %d is gputui itself.", pid);
  Tracer *tracer = create(ledger, error);
  if (!tracer) return NULL;
  tracer->root = process;
  int cause = 0;
  while (seize_threads(tracer, &cause) && !cause) continue;
  const bool is_seized = !cause && tracer->threads.count;
  if (is_seized && library_check_process(process, error)) return tracer;
  tracer_destroy(tracer);
  if (is_seized) return FAIL_NULL(error, "%s Nothing in process %d was changed.", error->message, process);
  return cause ? FAIL_NULL(error, "Cannot attach to process %d: %s.", process, strerror(cause))
               : FAIL_NULL(error, "Process %d has ended.", process);
}

void tracer_kill(Tracer *tracer) {
  const int64_t deadline = now_ms() + KILL_PATIENCE_MS;
  // Again after each status, since a process may have forked just before it died.
  do {
    VEC_EACH (process, tracer->processes) {
      if (!process->is_killed) kill(process->id, SIGKILL);
      process->is_killed = true;
    }
  } while (tracer->threads.count && tracer_collect_before(tracer, deadline));
}

// Returns whether any is left that has yet to stop.
static bool detach_stopped_threads(Tracer *tracer) {
  for (size_t at = tracer->threads.count; at--;) {
    HostThread *thread = &tracer->threads.items[at];
    if (thread->is_stopped) tracer_end_step(thread);
    if (thread->is_stopped) ptrace(PTRACE_DETACH, thread->id, NULL, (long)thread->signal);
    if (thread->is_stopped || thread_is_dead(thread->id)) tracer_remove_thread(tracer, thread);
  }
  return tracer->threads.count;
}

void tracer_destroy(Tracer *tracer) {
  if (!tracer) return;
  tracer_hold(tracer);
  // A thread that never stops is let go by the kernel when gputui ends.
  const int64_t deadline = now_ms() + DETACH_PATIENCE_MS;
  while (detach_stopped_threads(tracer) && tracer_collect_before(tracer, deadline)) continue;
  VEC_EACH (process, tracer->processes) {
    VEC_FREE(process->traps);
    ledger_forget_process(tracer->ledger, process->id);
  }
  close(tracer->child_signals);
  tracer_destroy_alarm(tracer);
  VEC_FREE(tracer->threads);
  index_free(&tracer->thread_index);
  VEC_FREE(tracer->processes);
  VEC_FREE(tracer->events);
  free(tracer);
}

pid_t tracer_pid(const Tracer *tracer) { return tracer->root; }

int tracer_wake_descriptor(const Tracer *tracer) { return tracer->child_signals; }

Pids tracer_processes(const Tracer *tracer) {
  Pids ids = {0};
  VEC_EACH (process, tracer->processes) VEC_PUSH(ids, process->id);
  return ids;
}

bool tracer_follows(const Tracer *tracer, pid_t process) { return tracer_process(tracer, process); }

bool tracer_is_suspended(const Tracer *tracer, pid_t process) {
  VEC_EACH (thread, tracer->threads)
    if (thread->process == process && thread->is_group_stopped) return true;
  return false;
}
