// When a kernel traps during another debugger's turn, the driver may never announce the stop. So the turn is
// kept while a trap is likely, and a stop that comes later is looked for. Each look pauses the program, so
// there is one only after such a turn, and ever more seldom.
#include <sys/epoll.h>
#include <sys/inotify.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "backend/target/live/driver/gpu_lock.h"
#include "backend/target/live/live_internal.h"

enum { KEPT_LOCK_MS = 200, FIRST_PATIENCE_MS = 400, LAST_PATIENCE_MS = 8000 };

static void set_timer(const LostStops *lost, int delay_ms) {
  const struct timespec delay = {delay_ms / 1000, delay_ms % 1000 * 1000000L};
  timerfd_settime(lost->timer, 0, &(struct itimerspec){.it_value = delay}, NULL);
}

static void wait_again(const LostStops *lost) {
  if (!lost->keeps_lock) set_timer(lost, lost->patience_ms);
}

void live_keep_gpu_lock(Live *live) {
  if (!live->engine.trap_count || !live_has_context(live)) return;
  if (!live->lost_stops.keeps_lock) driver_lock(&live->driver);
  live->lost_stops.keeps_lock = true;
  set_timer(&live->lost_stops, KEPT_LOCK_MS);
}

void live_drop_gpu_lock(Live *live) {
  if (live->lost_stops.keeps_lock) driver_unlock(&live->driver, DRIVER_OK);
  live->lost_stops.keeps_lock = false;
  set_timer(&live->lost_stops, 0);
}

void live_expect_stop(Live *live, bool is_afresh) {
  if (is_afresh || !live->lost_stops.patience_ms) live->lost_stops.patience_ms = FIRST_PATIENCE_MS;
  wait_again(&live->lost_stops);
}

// Not made sooner, since closing one takes the kernel some milliseconds.
static bool watch_lock(Live *live) {
  int *watch = &live->lost_stops.watch;
  if (*watch < 0 && (*watch = inotify_init1(IN_CLOEXEC | IN_NONBLOCK)) >= 0)
    epoll_ctl(live->wake, EPOLL_CTL_ADD, *watch, &(struct epoll_event){.events = EPOLLIN});
  return gpu_lock_watch(*watch);
}

static bool is_readable(int descriptor) {
  char news[256];
  return descriptor >= 0 && read(descriptor, news, sizeof news) > 0;
}

bool live_may_have_lost_stop(Live *live) {
  LostStops *lost = &live->lost_stops;
  const bool is_due = is_readable(lost->timer), has_seen_turn = is_readable(lost->watch);
  if (is_due && lost->keeps_lock) {
    driver_trace_note(&live->driver, "kept the turn in vain", KEPT_LOCK_MS);
    live_drop_gpu_lock(live);
    live_expect_stop(live, false);
    return false;
  }
  if (live_is_stopped(live) || !live_has_context(live)) return false;
  if (!is_due) {
    if (has_seen_turn) wait_again(lost);
    return false;
  }
  // The watch comes first, so that no turn falls between the two.
  if (!watch_lock(live)) wait_again(lost);
  if (gpu_lock_stamp() == live->driver.lock_stamp) return false;
  lost->patience_ms = MIN(2 * lost->patience_ms, LAST_PATIENCE_MS);
  return true;
}

void live_warn_if_move_was_lost(Live *live, int64_t start_ms) {
  if (now_ms() - start_ms < ABANDONED_MOVE_MS) return;
  Error notice;
  error_set(&notice,
            "The driver took seconds to move the GPU, as it does when another program there makes it lose a "
            "warp. A warp may have run past a breakpoint or the end of a step.");
  live_add_notice(live, &notice);
}
