// Looks for a fault that the driver has never announced to a process under --on-fault.
//
// On a GPU that several processes share, a kernel that faults can stay trapped with no word from the driver,
// and its program then waits for ever. Only the debug engine can tell, and attaching it pauses the program.
// So there is a look only once the recorder has seen nothing for a while: soon if another debugger has had a
// turn, and otherwise later, if a thread waits for the GPU. Each look in vain doubles that while, which
// thus soon outgrows the program's own pauses.
#include <sys/timerfd.h>
#include <unistd.h>

#include "backend/target/host/host_unwind.h"
#include "backend/target/host/library.h"
#include "backend/target/host/ring_access.h"
#include "backend/target/live/live_internal.h"

enum { FIRST_PATIENCE_S = 3, TICKS_OF_LONG_STALL = 4 };

static void set_patience(Stalls *stalls, time_t patience_s) {
  const struct timespec period = {.tv_sec = patience_s};
  stalls->patience_s = patience_s;
  timerfd_settime(stalls->timer, 0, &(struct itimerspec){.it_interval = period, .it_value = period}, NULL);
}

void live_time_stalls(Live *live) {
  if (!live->stalls.patience_s) set_patience(&live->stalls, FIRST_PATIENCE_S);
}

// A process with no recorder always seems to have stalled.
static void count_tick(WatchedProcess *watched) {
  const RingAccess ring = ring_find(watched->process);
  const bool is_as_before = watched->has_serial && watched->serial == ring.header.serial;
  watched->stalled_ticks = is_as_before ? watched->stalled_ticks + 1 : 0;
  watched->has_serial = true;
  watched->serial = ring.header.serial;
  watched->has_recorder = ring.has_recorder;
}

// Other calls can be long too, as one that compiles PTX is, but may hold a lock that the attach would need.
static bool waits_for_gpu(const Live *live, pid_t process) {
  static const char *const waits[] = {"cuCtxSynchronize",     "cuCtxSynchronize_v2",
                                      "cuStreamSynchronize",  "cuStreamSynchronize_ptsz",
                                      "cuEventSynchronize",   "cuMemcpy",
                                      "cuMemcpyAsync",        "cuMemcpyDtoH_v2",
                                      "cuMemcpyDtoHAsync_v2", "cuMemcpyHtoD_v2",
                                      "cuMemcpyHtoDAsync_v2"};
  AUTO_ARENA Arena *arena = arena_create();
  const Library cuda = library_lookup(process, "libcuda.so", arena);
  AUTO_FREE const Pids threads = tracer_threads(live->tracer, process);
  AUTO_FREE const Addresses calls = host_calls_under_way(&threads);
  for (size_t at = 0; at < COUNT_OF(waits); at++)
    if (library_function_holds(&cuda, waits[at], &calls)) return true;
  return false;
}

// Reading the stacks holds the program, so it is done ever more seldom in one stall.
static bool has_waited_long(Live *live, const WatchedProcess *watched) {
  const uint32_t ticks = watched->stalled_ticks;
  if (!watched->has_recorder || ticks < TICKS_OF_LONG_STALL || __builtin_popcount(ticks) != 1) return false;
  tracer_hold(live->tracer);
  const bool waits =
      !tracer_is_suspended(live->tracer, watched->process) && waits_for_gpu(live, watched->process);
  tracer_release(live->tracer, true);
  return waits;
}

// The program runs without its traps during an attach.
static bool could_miss_trap(const Live *live) {
  AUTO_FREE Pids processes = tracer_processes(live->tracer);
  VEC_EACH (process, processes)
    if (tracer_has_trap(live->tracer, *process, TRAP_BREAKPOINT | TRAP_STEP | TRAP_CONSULT)) return true;
  return false;
}

// Of several, the one that has gone longest with no look.
static WatchedProcess *find_suspect(Live *live) {
  const int64_t lock_stamp = gpu_lock_stamp();
  WatchedProcess *suspect = NULL;
  VEC_EACH (watched, live->faults.watched) {
    if (!live_needs_engine_for_look(live, watched->process)) {
      watched->has_serial = false;
      continue;
    }
    count_tick(watched);
    if (!watched->stalled_ticks || (suspect && suspect->lock_stamp <= watched->lock_stamp)) continue;
    if (watched->lock_stamp != lock_stamp || has_waited_long(live, watched)) suspect = watched;
  }
  return suspect;
}

TargetEvent live_poll_stalls(Live *live) {
  uint64_t ticks;
  const bool has_ticked = read(live->stalls.timer, &ticks, sizeof ticks) > 0;
  if (!has_ticked || could_miss_trap(live)) return (TargetEvent){.kind = TARGET_QUIET};
  WatchedProcess *suspect = find_suspect(live);
  // A hold may have collected events, which the next poll takes.
  if (!suspect) return (TargetEvent){.kind = TARGET_BUSY};

  live_engage(live, suspect->process);
  tracer_release(live->tracer, true);
  if (live_rest_engine(live)) return (TargetEvent){.kind = TARGET_FAULTED};
  suspect->lock_stamp = gpu_lock_stamp();
  set_patience(&live->stalls, 2 * live->stalls.patience_s);
  return (TargetEvent){.kind = TARGET_BUSY};
}
