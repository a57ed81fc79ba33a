// How long one command has had the program running, for a batch's time limit. The clock stands while the
// program does, so a dump or a search takes as long as it needs, also among a breakpoint's commands.
//
// The limit is enforced under the session's lock, and taken back under it when the program stops. Otherwise
// one that ran out just as the program stopped by itself would cancel whatever came next.
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "backend/base/progress.h"

typedef enum {
  MOTION_STILL,
  // The worker soon comes back to its loop. What it does meanwhile, such as attaching at a fault, is not
  // cancelled.
  MOTION_FREE,
  // It may be stepping or testing conditions, for as long as it is not cancelled.
  MOTION_SUPERVISED,
} Motion;

// One with only the borrowed fields set has not run.
typedef struct {
  // Borrowed from the session.
  pthread_mutex_t *lock;
  Progress *progress;
  const atomic_bool *closing;  // then the cancel is never taken back

  Motion motion;
  int64_t since_ms, spent_ms;
  bool is_overdue;
  atomic_bool owes_stop;  // the worker has yet to hear of that
  bool has_cancelled;     // the cancel that is pending is the limit's, and not the user's
} RunClock;

// For the caller: see session_limit_run. After a 0 the worker must be woken.
int64_t run_clock_limit(RunClock *clock, int64_t limit_ms);

// For the worker.
void run_clock_set_motion(RunClock *clock, Motion motion);
void run_clock_reset(RunClock *clock);
bool run_clock_is_overdue(RunClock *clock);
// Whether the user or the limit wants the program stopped. It says so once.
bool run_clock_take_interrupt(RunClock *clock);
