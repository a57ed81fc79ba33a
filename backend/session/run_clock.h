// How long one command has had the program running, for a batch's time limit. The clock stands while the
// program does, so a dump or a search takes as long as it needs, also among a breakpoint's commands.
//
// The limit is enforced under the session's lock, and taken back under it when the program stops. Otherwise
// one that ran out just as the program stopped by itself would cancel whatever came next.
#pragma once

#include <stdatomic.h>

#include "backend/session/session.h"

typedef enum {
  MOTION_STILL,
  // The worker soon comes back to its loop. What it does meanwhile, such as attaching at a fault, is not
  // cancelled.
  MOTION_FREE,
  // It may be stepping or testing conditions, for as long as it is not cancelled.
  MOTION_SUPERVISED,
} Motion;

// All zeros is a clock that has not run.
typedef struct {
  Motion motion;
  int64_t since_ms, spent_ms;
  bool is_overdue;
  atomic_bool owes_stop;  // the worker has yet to hear of that
  bool has_cancelled;     // the cancel that is pending is the limit's, and not the user's
} RunClock;

// For the worker. The caller's side is session_limit_run.
void run_clock_set_motion(Session *session, Motion motion);
void run_clock_reset(Session *session);
bool run_clock_is_overdue(Session *session);
// Whether the user or the limit wants the program stopped. It says so once.
bool run_clock_take_interrupt(Session *session);
