// What the tracer's files share.
#pragma once

#include <sys/user.h>

#include "backend/base/index.h"
#include "backend/target/live/ptrace/host_signals.h"
#include "backend/target/live/ptrace/tracer.h"

// A thread in an uninterruptible wait, such as the parent of a vfork, stops late or never.
enum { HOLD_PATIENCE_MS = 300 };
enum { LIVELY_THREADS = 8 };

typedef enum { CALL_NONE, CALL_RUNNING, CALL_RETURNING } CallStage;

// See tracer_floods.c.
typedef struct {
  uint64_t digest;            // of the registers at a recent signal
  SignalMask seen, repeated;  // at those registers
  uint64_t matches;
  int misses, stops_to_follow;
  bool has_respite;
} Flood;

typedef struct {
  pid_t id, process;
  uint64_t arrival;  // how many were adopted before it
  bool is_stopped, is_parked, is_detained, is_group_stopped;
  bool is_inside_syscall;  // at a fork or exec, where its registers are not yet final
  bool owes_step, is_stepping;
  bool steps_into_kernel;  // the instruction is a system call, so the step ends as that begins
  SignalMask own_mask;     // while it steps, or has a respite
  int signal;              // to deliver when it goes on
  CallStage call;
  uint64_t call_stack_pointer;
  BrokenWait broken_wait;  // by its last call, until its next signal
  Flood flood;
} HostThread;

typedef struct {
  pid_t id;
  HostTraps traps;
  bool is_killed;
  bool lacks_traps;  // and that has been reported
} HostProcess;

typedef struct {
  pid_t process, thread;  // the thread is 0 until it has arrived
  uint64_t marker, stack_pointer, result;
  bool is_idle;
} TracedRemote;

static inline bool tracer_keeps_still(const HostThread *thread) {
  return thread->is_parked || (thread->is_detained && !thread->call);
}

struct Tracer {
  TracedRemote remote;
  pid_t root;
  int child_signals;
  int alarm;                          // a timer that sends SIGCHLD
  int64_t alarm_ms, respites_end_ms;  // 0 for none
  int64_t searched_ms;                // when every thread was last asked for a report
  pid_t lively[LIVELY_THREADS];       // those that had one or were new, the latest first
  Ledger *ledger;
  pid_t caller, called;  // of the last call: the thread that began it, and the one that it started
  bool call_needs_thread;
  bool is_holding, shares_terminal, reports_threads;
  TrapUse armed, kept;
  VEC(HostThread) threads;  // in no order
  Index thread_index;
  uint64_t arrivals;
  VEC(HostProcess) processes;
  VEC(TraceEvent) events;
};

// tracer_threads.c
HostProcess *tracer_process(const Tracer *tracer, pid_t id);
HostThread *tracer_thread(const Tracer *tracer, pid_t id);
// Finds the thread, or adds it.
HostThread *tracer_adopt(Tracer *tracer, pid_t id);
// The last thread takes its place.
void tracer_remove_thread(Tracer *tracer, HostThread *thread);
// Plants the traps that are armed, and lifts the rest.
void tracer_apply_traps(Tracer *tracer, HostProcess *process);

// tracer_events.c
void tracer_handle_status(Tracer *tracer, pid_t id, int status);
// Lets a stopped thread run.
void tracer_let_go(HostThread *thread);
// Gives a stopped thread its own signal mask back, if it is stepping.
void tracer_end_step(HostThread *thread);

// tracer_remote.c. For a thread at the marker: whether it is the remote thread's, and is to wait there.
bool tracer_remote_arrives(Tracer *tracer, const HostThread *thread,
                           const struct user_regs_struct *registers);

// tracer_collect.c
bool tracer_create_alarm(Tracer *tracer);
void tracer_destroy_alarm(const Tracer *tracer);
// Makes the wake descriptor readable at this time, or at an earlier one that is still to come.
void tracer_wake_by(Tracer *tracer, int64_t time_ms);
void tracer_expect_report(Tracer *tracer, pid_t id);
// Handles a wait status of this thread, if it has one. The kernel finds that without a look at every other.
bool tracer_collect_from(Tracer *tracer, pid_t id);
// Handles one wait status, waiting for it until the deadline.
bool tracer_collect_before(Tracer *tracer, int64_t deadline);

// tracer_floods.c. The first three are for a thread that has just stopped.
void flood_note_signal(HostThread *thread, int signal);
void flood_note_syscall(Tracer *tracer, HostThread *thread);
void flood_end_respite(HostThread *thread);
void flood_end_overdue_respites(Tracer *tracer);
