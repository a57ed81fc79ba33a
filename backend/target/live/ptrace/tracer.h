// Follows a program's threads and child processes with ptrace. SIGCHLD must be blocked in every thread of
// gputui.
//
// A thread stands still for either of two reasons: the whole program is held, or the thread is parked at an
// event. While the program is held its code has no traps, so it can run on if gputui dies then.
#pragma once

#include "backend/target/live/ptrace/host_call.h"
#include "backend/target/live/ptrace/host_traps.h"
#include "backend/target/live/ptrace/launch.h"

typedef struct Tracer Tracer;

typedef enum {
  TRACE_QUIET,
  TRACE_PROCESS_GONE,
  TRACE_EXITED,          // the first process has ended
  TRACE_TRAPS_LEFT_OUT,  // the ledger is full, so the process passes some of its breakpoints
  // After these, `thread` is parked until tracer_unpark.
  TRACE_EXECUTED,    // the process has become another program, with no traps
  TRACE_NEW_THREAD,  // only under --on-fault
  TRACE_TRAP,
  TRACE_CRASH,  // it dies of `signal` when it goes on; `address` is the one that it could not access, or 0
} TraceEventKind;

typedef struct {
  TraceEventKind kind;
  pid_t process, thread;
  int exit_code, signal;
  TrapUse uses;
  uint64_t address;
} TraceEvent;

// `ledger` may be NULL. Whatever fails, an attached program runs on as it was.
Tracer *tracer_launch(const Launch *launch, Ledger *ledger, Error *error);
Tracer *tracer_attach(pid_t pid, Ledger *ledger, Error *error);
// Kills whatever is still traced, and waits for it to go.
void tracer_kill(Tracer *tracer);
// Lets go of whatever is still traced, with its traps lifted.
void tracer_destroy(Tracer *tracer);

pid_t tracer_pid(const Tracer *tracer);
Pids tracer_processes(const Tracer *tracer);
// Those of one process, its first thread first.
Pids tracer_threads(const Tracer *tracer, pid_t process);
bool tracer_follows(const Tracer *tracer, pid_t process);
// Whether a stop signal, such as Ctrl-Z sends, has stopped it.
bool tracer_is_suspended(const Tracer *tracer, pid_t process);

// Readable when tracer_poll may have something.
int tracer_wake_descriptor(const Tracer *tracer);
// A crash is kept back while the program is held.
TraceEvent tracer_poll(Tracer *tracer);
// Keeps the threads going, and leaves their events for tracer_poll.
void tracer_collect(Tracer *tracer);
// Does that when a thread reports, or after this long.
void tracer_serve_for(Tracer *tracer, int nap_ms);
// Does that until the descriptor is readable.
void tracer_serve_until_readable(Tracer *tracer, int descriptor);
// With `passes_trap`, a thread at a breakpoint runs its instruction; without, it hits the breakpoint again.
void tracer_unpark(Tracer *tracer, pid_t thread, bool passes_trap);
// The same for the threads whose hits of such traps are still to be polled.
void tracer_unpark_all_at(Tracer *tracer, TrapUse use);

void tracer_set_traps(Tracer *tracer, pid_t process, TrapUse use, const Addresses *addresses);
bool tracer_has_trap(const Tracer *tracer, pid_t process, TrapUse use);

// Stops every thread, and keeps them so until tracer_release.
void tracer_hold(Tracer *tracer);
bool tracer_is_holding(const Tracer *tracer);
void tracer_release(Tracer *tracer, bool with_traps);
// Whether the thread stands at a trap that it has not hit, or is to hit again.
bool tracer_is_before_trap(const Tracer *tracer, pid_t thread);
// In a held program, has one thread run one instruction. False if that could block, or has raised a signal.
bool tracer_step_alone(Tracer *tracer, pid_t id);
// In a held program. A thread that is detained stays still when the program is released, but for a call.
void tracer_detain(Tracer *tracer, pid_t thread, bool is_detained);
void tracer_detain_all(Tracer *tracer, bool is_detained);
// Whether it is parked, detained or gone.
bool tracer_thread_is_kept(const Tracer *tracer, pid_t thread);
// Has these traps planted even in a release without traps.
void tracer_keep_traps(Tracer *tracer, TrapUse uses);

// In a held program, finds a thread of the process that can safely call a function; 0 if none can just now.
pid_t tracer_find_caller(const Tracer *tracer, pid_t process);
// The call runs when the program is released. If nobody waits for it, it finishes by itself.
bool tracer_begin_call(Tracer *tracer, pid_t thread, HostCall call, Error *error);

// In a held program, makes a call that takes no lock, while the other threads stay held.
void tracer_call_alone(Tracer *tracer, pid_t process, HostCall call);

typedef enum { CALL_IS_UNDER_WAY, CALL_IS_DONE, CALL_GOT_NO_THREAD } CallProgress;

// Of the last call that was begun.
CallProgress tracer_call_progress(const Tracer *tracer);

enum { REMOTE_ARGUMENTS = 6 };

// A remote thread is a new thread of the program that makes one call after another. It starts as a call does,
// and `marker` is an empty function. There is one at a time.
bool tracer_begin_remote(Tracer *tracer, pid_t caller, uint64_t marker, Error *error);
// Whether it waits for its next call. `result` is then that of the last.
bool tracer_remote_is_idle(const Tracer *tracer, uint64_t *result);
bool tracer_call_remote(Tracer *tracer, uint64_t function, const uint64_t arguments[REMOTE_ARGUMENTS]);
// The thread, which is returned, ends by itself: at once, or when its call returns.
pid_t tracer_end_remote(Tracer *tracer);
