#include "backend/session/run_clock.h"

#include <sys/eventfd.h>

#include "backend/session/mailbox.h"

static void bring_up_to_date(RunClock *clock) {
  const int64_t now = now_ms();
  if (clock->motion != MOTION_STILL) clock->spent_ms += now - clock->since_ms;
  clock->since_ms = now;
}

static void cancel_if_due(Session *session) {
  RunClock *clock = &session->run_clock;
  if (clock->owes_stop && clock->motion == MOTION_SUPERVISED &&
      !atomic_exchange(&session->progress.cancelled, true))
    clock->has_cancelled = true;
}

void run_clock_set_motion(Session *session, Motion motion) {
  RunClock *clock = &session->run_clock;
  pthread_mutex_lock(&session->lock);
  bring_up_to_date(clock);
  clock->motion = motion;
  if (motion != MOTION_SUPERVISED && clock->has_cancelled && !atomic_load(&session->closing)) {
    atomic_store(&session->progress.cancelled, false);
    clock->has_cancelled = false;
  }
  cancel_if_due(session);
  pthread_mutex_unlock(&session->lock);
}

void run_clock_reset(Session *session) {
  run_clock_set_motion(session, MOTION_STILL);
  pthread_mutex_lock(&session->lock);
  session->run_clock.spent_ms = 0;
  session->run_clock.is_overdue = false;
  session->run_clock.owes_stop = false;
  pthread_mutex_unlock(&session->lock);
}

bool run_clock_is_overdue(Session *session) {
  pthread_mutex_lock(&session->lock);
  const bool is_overdue = session->run_clock.is_overdue;
  pthread_mutex_unlock(&session->lock);
  return is_overdue;
}

bool run_clock_take_interrupt(Session *session) {
  RunClock *clock = &session->run_clock;
  pthread_mutex_lock(&session->lock);
  const bool is_wanted = atomic_exchange(&session->progress.cancelled, false) || clock->owes_stop;
  clock->owes_stop = clock->has_cancelled = false;
  pthread_mutex_unlock(&session->lock);
  return is_wanted;
}

int64_t session_limit_run(Session *session, int64_t limit_ms) {
  RunClock *clock = &session->run_clock;
  pthread_mutex_lock(&session->lock);
  bring_up_to_date(clock);
  const int64_t left = MAX(0, limit_ms - clock->spent_ms);
  clock->is_overdue = !left;
  if (!left) clock->owes_stop = true;
  cancel_if_due(session);
  pthread_mutex_unlock(&session->lock);
  if (!left) eventfd_write(session->to_worker, 1);
  return left;
}
