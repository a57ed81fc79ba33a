#include "backend/base/progress.h"

#include <time.h>

int64_t now_ms(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

const char *progress_set(Progress *progress, const char *activity) {
  atomic_store(&progress->since_ms, now_ms());
  return atomic_exchange(&progress->activity, activity);
}

bool progress_cancelled(const Progress *progress) { return atomic_load(&progress->cancelled); }

void progress_pause(Progress *progress) { atomic_store(&progress->pause_since_ms, now_ms()); }

void progress_unpause(Progress *progress) {
  atomic_fetch_add(&progress->paused_ms, now_ms() - atomic_load(&progress->pause_since_ms));
  atomic_store(&progress->pause_since_ms, 0);
}

int64_t progress_clock_ms(const Progress *progress) {
  const int64_t since = atomic_load(&progress->pause_since_ms);
  return (since ? since : now_ms()) - atomic_load(&progress->paused_ms);
}
