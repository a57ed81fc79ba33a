// Notices that a process starts CUDA, and gives the debug engine to the one that uses the GPU.
//
// A trap in the loader waits for libcuda, and a second one in cuInit, where the engine can still be started
// with the program. A process that gputui attaches to may be inside cuInit already: past the trap, and not
// yet ready for an attach. It would run undebugged, so a timer looks at it until it is ready.
#include <sys/timerfd.h>
#include <unistd.h>

#include "backend/target/live/live_internal.h"

enum { TIMER_MS = 100 };

static void set_timer(const Live *live, bool ticks) {
  const struct timespec period = {.tv_nsec = ticks ? TIMER_MS * 1000000L : 0};
  timerfd_settime(live->host.cuda_timer, 0, &(struct itimerspec){.it_interval = period, .it_value = period},
                  NULL);
}

// This runs for every library that is loaded, so the loader is looked up only for a change.
static void watch_loader(Live *live, pid_t process, bool wanted, Arena *arena) {
  if (wanted == tracer_has_trap(live->tracer, process, TRAP_LOADER)) return;
  const Library loader = library_lookup(process, "ld-", arena);
  live_set_trap(live, process, TRAP_LOADER, wanted ? library_symbol(&loader, "_dl_debug_state") : 0);
}

void live_watch_process(Live *live, pid_t process) {
  AUTO_ARENA Arena *arena = arena_create();
  const bool awaits_cuda =
      live->mode != LIVE_ON_FAULT && process != live->engine.process && !program_cuda_can_attach(process);
  watch_loader(live, process, awaits_cuda || live->host.watches_code, arena);
  const Library cuda = awaits_cuda ? library_lookup(process, "libcuda.so", arena) : (Library){0};
  live_set_trap(live, process, TRAP_CUDA_INIT, library_symbol(&cuda, "cuInit"));
  if (cuda.path && live->mode == LIVE_ATTACHED) set_timer(live, !engine_is_on(live));
}

static void note_failure(Live *live, const Error *error) {
  free(live->target.failure);
  live->target.failure = xstrdup(error->message);
  live_add_notice(live, error);
}

// The first that has a context, or else the first that has started CUDA, or else 0.
static pid_t choose_process(const Live *live) {
  AUTO_FREE Pids processes = tracer_processes(live->tracer);
  pid_t chosen = 0;
  VEC_EACH (process, processes) {
    const CudaUse use = program_cuda_use(*process);
    if (use == CUDA_HAS_CONTEXT) return *process;
    if (use == CUDA_STARTED && !chosen) chosen = *process;
  }
  return chosen;
}

void live_engage(Live *live, pid_t preferred) {
  if (engine_is_on(live)) return;
  const pid_t process = preferred ? preferred : choose_process(live);
  if (!process) return;
  set_timer(live, false);
  tracer_hold(live->tracer);
  // The driver's thread that is about to announce a fault is the one that serves an attach. One at the
  // loader's trap holds a lock without which no thread can be started, so the attach would never end.
  tracer_unpark_all_at(live->tracer, TRAP_FAULT_MESSAGE | TRAP_LOADER);
  Error error;
  if (engine_attach(live, process, &error))
    live_watch_process(live, process);
  else
    note_failure(live, &error);
}

// The engine serves one process. A launcher that only counts the GPUs would keep it from the child that runs
// the kernels, so a process that has made no context gives it up.
static void leave_launcher(Live *live) {
  const pid_t launcher = live->engine.process;
  tracer_hold(live->tracer);
  Error error;
  if (!engine_detach(live, &error)) live_add_notice(live, &error);
  live_set_trap(live, launcher, TRAP_CUDA_INIT, 0);
}

void live_start_cuda(Live *live, pid_t process) {
  live_give_orders(live, process);
  if (engine_is_on(live) && !live_has_context(live)) leave_launcher(live);
  Error error;
  if (engine_is_on(live)) {
    error_set(&error, "Process %d also uses CUDA and runs undebugged%s; gputui follows process %d.", process,
              live_watch_second_process(live, process) ? " until it faults" : "", live->engine.process);
    live_add_notice(live, &error);
  } else if (!engine_start(live, process, &error)) {
    note_failure(live, &error);
  }
  if (!live->host.watches_code) live_set_trap(live, process, TRAP_LOADER, 0);
  set_timer(live, false);
  if (!live_is_stopped(live)) tracer_release(live->tracer, true);
}

void live_follow_cuda_timer(Live *live) {
  uint64_t ticks;
  const bool has_ticked = read(live->host.cuda_timer, &ticks, sizeof ticks) > 0;
  if (!has_ticked || live_is_stopped(live)) return;
  live_engage(live, 0);
  tracer_release(live->tracer, true);
}
