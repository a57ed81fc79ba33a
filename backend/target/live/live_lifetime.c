// How a live target begins and ends: launch, attach, detach, kill and rescue.
#include <errno.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "backend/target/live/live_internal.h"

enum { RELEASE_PATIENCE_MS = 10000, RELEASE_CHECK_MS = 5 };

static Live *create(LiveMode mode, Oversight oversight) {
  Live *live = xcalloc(1, sizeof *live);
  *live = (Live){
      .target = live_interface(),
      .mode = mode,
      .oversight = oversight,
      .wake = epoll_create1(EPOLL_CLOEXEC),
      .host.cuda_timer = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK),
      .lost_stops = {.timer = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK), .watch = -1},
      .stalls.timer = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK),
      .checks.timer = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK),
      .runs_on = mode == LIVE_ATTACHED};
  return live;
}

static bool follow(Live *live, Tracer *tracer, Error *error) {
  live->tracer = tracer;
  if (!tracer) return false;
  atomic_store(&live->oversight.pids->first, tracer_pid(tracer));
  const int sources[] = {tracer_wake_descriptor(tracer), driver_wake_descriptor(), live->host.cuda_timer,
                         live->lost_stops.timer,         live->stalls.timer,       live->checks.timer};
  for (size_t at = 0; at < COUNT_OF(sources); at++)
    if (epoll_ctl(live->wake, EPOLL_CTL_ADD, sources[at], &(struct epoll_event){.events = EPOLLIN}) != 0)
      return FAIL(error, "Cannot wait for the program: %s.", strerror(errno));
  return true;
}

static Target *finish_creating(Live *live, bool ok) {
  if (!ok) target_destroy(&live->target);
  return ok ? &live->target : NULL;
}

const char *live_refusal(void) { return NULL; }

Target *live_launch(const Launch *launch, Oversight oversight, Error *error) {
  Live *live = create(launch->on_fault ? LIVE_ON_FAULT : LIVE_LAUNCHED, oversight);
  live->launch = *launch;
  const bool ok = (!launch->on_fault || guardian_start(&live->guardian, launch, error)) &&
                  follow(live, tracer_launch(launch, live->guardian.ledger, error), error);
  if (ok) live->output_path = guardian_keep_output(&live->guardian, launch, tracer_pid(live->tracer));
  return finish_creating(live, ok);
}

static bool stop_attached(Live *live, Error *error) {
  const pid_t process = tracer_pid(live->tracer);
  tracer_hold(live->tracer);
  // The trap comes first, so that CUDA cannot start unseen between the two.
  live_watch_process(live, process);
  if (program_cuda_can_attach(process) && !engine_attach(live, process, error)) return false;
  live_watch_process(live, process);
  // A dead context is asked for only if this shows no warp, though suspending one takes five seconds. The
  // question runs a thread in the job, which a healthy job would not survive if gputui died meanwhile.
  if (live_suspend(&live->target, error)) return true;
  Error ignored;
  atomic_store(&live->oversight.progress->cancelled, false);
  tracer_hold(live->tracer);
  engine_detach(live, &ignored);
  return false;
}

Target *live_attach(pid_t pid, Oversight oversight, Error *error) {
  Live *live = create(LIVE_ATTACHED, oversight);
  return finish_creating(live, guardian_start(&live->guardian, &live->launch, error) &&
                                   follow(live, tracer_attach(pid, live->guardian.ledger, error), error) &&
                                   stop_attached(live, error));
}

bool live_go_native(Target *target, Error *error) {
  Live *live = live_of(target);
  return live->mode != LIVE_ON_FAULT || !engine_is_on(live) || live_has_fault(live) ||
         engine_detach(live, error);
}

void live_abandon(Target *target) {
  Live *live = live_of(target);
  live->runs_on = live->guardian.ledger;
}

bool live_detach(Target *target, Error *error) {
  Live *live = live_of(target);
  // Somebody has to read the output of a launched program after gputui.
  if (!live->guardian.ledger && live->launch.outlet_count &&
      !guardian_start(&live->guardian, &live->launch, error))
    return false;
  tracer_hold(live->tracer);
  live->state = PROGRAM_STOPPED;
  live_end_checks(live);
  if (engine_is_on(live) && !engine_detach(live, error)) return false;
  live->output_path = guardian_keep_output(&live->guardian, &live->launch, tracer_pid(live->tracer));
  live->runs_on = true;
  return true;
}

void live_kill_on_destroy(Target *target) { live_of(target)->runs_on = false; }

void live_destroy(Target *target) {
  Live *live = live_of(target);
  if (live->tracer && !live->runs_on) tracer_kill(live->tracer);
  if (live->tracer && live->runs_on) live_end_checks(live);
  // After a detach that has failed half way, only the ledger still names the process.
  Ledger *ledger = live->guardian.ledger;
  if (ledger && (!live->runs_on || process_is_dead(ledger->engaged))) ledger_set_engaged(ledger, 0);
  engine_forget(live);
  tracer_destroy(live->tracer);
  guardian_dismiss(&live->guardian, live->runs_on);
  atomic_store(&live->oversight.pids->first, 0);
  close_pointee(&live->wake);
  close_pointee(&live->host.cuda_timer);
  close_pointee(&live->lost_stops.timer);
  close_pointee(&live->lost_stops.watch);
  close_pointee(&live->stalls.timer);
  close_pointee(&live->checks.timer);
  detours_deinit(&target->detours);
  VEC_FREE(live->checks.processes);
  VEC_FREE(live->checks.held);
  VEC_FREE(live->checks.lines);
  VEC_FREE(live->checks.disturbed);
  strings_free(&live->notices);
  VEC_FREE(live->faults.watched);
  VEC_FREE(live->faults.waiting);
  VEC_FREE(live->faults.spent_exits);
  VEC_FREE(live->faults.failure.launches);
  arena_release(live->host.scratch);
  free(live);
}

// The kernel lets go of the program a moment after gputui has gone.
static void await_release(pid_t process) {
  const int64_t deadline = now_ms() + RELEASE_PATIENCE_MS;
  while (process_status(process, "TracerPid", 10) && now_ms() < deadline) poll(NULL, 0, RELEASE_CHECK_MS);
}

// A warp that has trapped stands one instruction past its breakpoint, and only a client that has set that
// breakpoint itself moves it back. So each is set again before it is cleared.
static void clear_gpu(Live *live, const Ledger *ledger, Error *error) {
  live_suspend(&live->target, error);
  tracer_hold(live->tracer);
  const LedgerGpuTrap *const end = ledger->gpu + ledger->gpu_count;
  for (const LedgerGpuTrap *trap = ledger->gpu; trap < end; trap++)
    if (trap->pc) DRIVER_CALL(&live->driver, set_breakpoint, trap->device, trap->pc);
  const GpuState *state = live_state(&live->target, error);
  for (const LedgerGpuTrap *trap = ledger->gpu; trap < end; trap++)
    if (trap->pc) DRIVER_CALL(&live->driver, clear_breakpoint, trap->device, trap->pc);
  if (!state) return;
  if (gpu_state_shows_fault(state)) live_deliver_fault(&live->target, state, (Thread){0}, error);
  arena_release(state->arena);
}

static bool attach_and_leave(Live *live, Ledger *ledger, pid_t process, Error *error) {
  if (!follow(live, tracer_attach(process, ledger, error), error)) return false;
  tracer_hold(live->tracer);
  if (!engine_attach(live, process, error)) return false;
  clear_gpu(live, ledger, error);
  // The delivery of a fault has detached already.
  return !engine_is_on(live) || engine_detach(live, error);
}

// In the guardian: takes the place of the debugger that has died, for as long as a proper detach needs.
static bool rescue(Ledger *ledger, Error *error) {
  const pid_t process = ledger->engaged;
  await_release(process);
  Progress progress = {.activity = NULL};
  ProgramPids pids = {0};
  Live *live = create(LIVE_ATTACHED, (Oversight){.progress = &progress, .pids = &pids});
  const bool ok = attach_and_leave(live, ledger, process, error);
  target_destroy(&live->target);
  return ok || process_is_dead(process);
}

bool live_is_guardian(const char *name) { return same_text(name, GUARDIAN_NAME); }

int live_run_guardian(void) { return guardian_run(rescue); }
