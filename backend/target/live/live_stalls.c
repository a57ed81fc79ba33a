// Looks for a fault that the driver has never announced to a process under --on-fault.
//
// A kernel that faults while another debugger attaches to the same GPU can stay trapped with no word from the
// driver, and its program then waits for ever. Only the debug engine can tell, and attaching it pauses the
// program. So there is a look only if another debugger has had a turn, and the recorder has then seen nothing
// for a while. Each look in vain doubles that while, which thus soon outgrows the program's own pauses.
#include <sys/timerfd.h>
#include <unistd.h>

#include "backend/target/host/ring_access.h"
#include "backend/target/live/live_internal.h"

enum { FIRST_PATIENCE_S = 3 };

static void set_patience(Stalls *stalls, time_t patience_s) {
  const struct timespec period = {.tv_sec = patience_s};
  stalls->patience_s = patience_s;
  timerfd_settime(stalls->timer, 0, &(struct itimerspec){.it_interval = period, .it_value = period}, NULL);
}

void live_time_stalls(Live *live) {
  if (!live->stalls.patience_s) set_patience(&live->stalls, FIRST_PATIENCE_S);
}

// Since the last tick. A process with no recorder always seems to have.
static bool has_stalled(WatchedProcess *watch) {
  const uint64_t serial = ring_find(watch->process).header.serial;
  const bool is_as_before = watch->has_serial && watch->serial == serial;
  watch->has_serial = true;
  watch->serial = serial;
  return is_as_before;
}

// The program runs without its traps during an attach.
static bool could_miss_trap(const Live *live) {
  AUTO_FREE Pids processes = tracer_processes(live->tracer);
  VEC_EACH (process, processes)
    if (tracer_has_trap(live->tracer, *process, TRAP_BREAKPOINT | TRAP_STEP | TRAP_CONSULT)) return true;
  return false;
}

static WatchedProcess *find_suspect(Live *live) {
  const int64_t lock_stamp = gpu_lock_stamp();
  WatchedProcess *suspect = NULL;
  VEC_EACH (watch, live->faults.watched) {
    if (watch->lock_stamp == lock_stamp || !live_needs_engine_for_look(live, watch->process))
      watch->has_serial = false;
    else if (has_stalled(watch) && (!suspect || watch->lock_stamp < suspect->lock_stamp))
      suspect = watch;
  }
  return suspect;
}

TargetEvent live_poll_stalls(Live *live) {
  uint64_t ticks;
  const bool has_ticked = read(live->stalls.timer, &ticks, sizeof ticks) > 0;
  WatchedProcess *suspect = has_ticked && !could_miss_trap(live) ? find_suspect(live) : NULL;
  if (!suspect) return (TargetEvent){.kind = TARGET_QUIET};

  live_engage(live, suspect->process);
  tracer_release(live->tracer, true);
  if (live_rest_engine(live)) return (TargetEvent){.kind = TARGET_FAULTED};
  suspect->lock_stamp = gpu_lock_stamp();
  set_patience(&live->stalls, 2 * live->stalls.patience_s);
  return (TargetEvent){.kind = TARGET_BUSY};
}
