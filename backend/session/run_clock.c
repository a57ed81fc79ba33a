#include "backend/session/run_clock.h"

#include "backend/base/memory.h"

static void bring_up_to_date(RunClock *clock) {
  const int64_t now = progress_clock_ms(clock->progress);
  if (clock->motion != MOTION_STILL) clock->spent_ms += now - clock->since_ms;
  clock->since_ms = now;
}

static void cancel_if_due(RunClock *clock) {
  if (clock->owes_stop && clock->motion == MOTION_SUPERVISED &&
      !atomic_exchange(&clock->progress->cancelled, true))
    clock->has_cancelled = true;
}

void run_clock_set_motion(RunClock *clock, Motion motion) {
  pthread_mutex_lock(clock->lock);
  bring_up_to_date(clock);
  clock->motion = motion;
  if (motion != MOTION_SUPERVISED && clock->has_cancelled && !atomic_load(clock->closing)) {
    atomic_store(&clock->progress->cancelled, false);
    clock->has_cancelled = false;
  }
  cancel_if_due(clock);
  pthread_mutex_unlock(clock->lock);
}

void run_clock_reset(RunClock *clock) {
  run_clock_set_motion(clock, MOTION_STILL);
  pthread_mutex_lock(clock->lock);
  clock->spent_ms = 0;
  clock->is_overdue = false;
  clock->owes_stop = false;
  pthread_mutex_unlock(clock->lock);
}

bool run_clock_is_overdue(RunClock *clock) {
  pthread_mutex_lock(clock->lock);
  const bool is_overdue = clock->is_overdue;
  pthread_mutex_unlock(clock->lock);
  return is_overdue;
}

bool run_clock_take_interrupt(RunClock *clock) {
  pthread_mutex_lock(clock->lock);
  const bool is_wanted = atomic_exchange(&clock->progress->cancelled, false) || clock->owes_stop;
  clock->owes_stop = clock->has_cancelled = false;
  pthread_mutex_unlock(clock->lock);
  return is_wanted;
}

int64_t run_clock_limit(RunClock *clock, int64_t limit_ms) {
  pthread_mutex_lock(clock->lock);
  bring_up_to_date(clock);
  const int64_t left = MAX(0, limit_ms - clock->spent_ms);
  clock->is_overdue = !left;
  if (!left) clock->owes_stop = true;
  cancel_if_due(clock);
  pthread_mutex_unlock(clock->lock);
  return left;
}
