#include "backend/control/run/run_control.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include "backend/control/recording.h"
#include "backend/control/run/aftermath.h"
#include "backend/control/run/decision.h"
#include "backend/control/run/events.h"
#include "backend/control/run/refresh.h"
#include "backend/control/step/host_step.h"
#include "backend/control/step/step.h"
#include "backend/target/core/core_writer.h"

bool run_continue(Inferior *inferior, Error *error) {
  if (!inferior_need_live(inferior, error) || !inferior_need_stop(inferior, error)) return false;
  if (inferior->stop->reason == STOP_FAULT && !aftermath_continue(inferior, error)) {
    run_plant(inferior);
    return false;
  }
  if (inferior->stop->reason != STOP_FAULT && run_stops_before_resuming(inferior)) return true;
  if (inferior->invocation->launch.on_fault && !run_needs_gpu(inferior)) {
    run_plant(inferior);
    if (!inferior->target->process->go_native(inferior->target, error)) return false;
  }
  return run_resume(inferior, error);
}

// Warps that are owed a stop get it before the thread moves, so that it is not left in the middle of a line.
static bool step_host(Inferior *inferior, const StepOrder *order, Error *error) {
  if (inferior->stop->reason == STOP_FAULT)
    return FAIL(error,
                "The host cannot be stepped at a fault; \"continue\" lets the program have its error.");
  if (!host_step_begin(inferior, order, error)) return false;
  if (run_stops_before_resuming(inferior)) return true;
  if (host_step_set_out(inferior)) {
    run_plant(inferior);
    return true;
  }
  if (run_resume(inferior, error)) return true;
  inferior_end_host_step(inferior);
  run_plant(inferior);
  return false;
}

bool run_step(Inferior *inferior, const StepOrder *order, Error *error) {
  if (!inferior_need_live(inferior, error) || !inferior_need_stop(inferior, error)) return false;
  if (inferior->host_thread) return step_host(inferior, order, error);
  if (inferior->stop->reason == STOP_FAULT)
    return FAIL(error, "A kernel cannot be stepped after a fault; \"run\" starts the program again.");
  inferior->step = step_create(inferior, order, error);
  if (!inferior->step) return false;
  run_decide(inferior);
  return true;
}

bool run_interrupt(Inferior *inferior, Error *error) {
  if (!inferior_need_live(inferior, error)) return false;
  if (inferior->state != RUN_RUNNING) return FAIL(error, "The program is not running.");
  const char *before = progress_set(inferior->progress, "stopping the GPU");
  const bool stopped = inferior->target->control->suspend(inferior->target, true, error);
  if (stopped) run_report_halt(inferior, (StopCause){.kind = STOPPED_BY_INTERRUPT});
  progress_set(inferior->progress, before);
  return stopped;
}

static void follow_until(Inferior *inferior, int64_t deadline_ms) {
  while (inferior->state == RUN_RUNNING && now_ms() < deadline_ms) {
    if (run_poll(inferior)) continue;
    struct pollfd wake = {.fd = run_wake_descriptor(inferior), .events = POLLIN};
    poll(&wake, 1, (int)MAX(0, deadline_ms - now_ms()));
  }
}

bool run_for_a_moment(Inferior *inferior, int duration_ms, Error *error) {
  // To the user, the program has not run since the attach.
  const bool was_attach = inferior->stop->kind == STOPPED_BY_ATTACH;
  if (run_stops_before_resuming(inferior)) return true;
  if (!run_resume(inferior, error)) return false;
  follow_until(inferior, now_ms() + duration_ms);
  if (inferior->state != RUN_RUNNING) return true;
  if (!inferior->target->control->suspend(inferior->target, true, error)) return false;
  run_report_halt(inferior, (StopCause){.kind = was_attach ? STOPPED_BY_ATTACH : STOPPED_BY_INTERRUPT});
  return true;
}

static bool write_dump(Inferior *inferior, int file, Error *error) {
  const DumpResult result = inferior->target->process->write_dump(inferior->target, file, error);
  if (result != DUMP_REFUSED_BY_DRIVER) return result == DUMP_WRITTEN;
  if (ftruncate(file, 0) != 0 || lseek(file, 0, SEEK_SET) != 0) return false;
  const Error refusal = *error;
  if (!core_write(inferior->target, file, inferior->progress, error)) return false;
  // Memory that could no longer be read would pass for unmapped.
  AUTO_FREE const AddressRanges left = process_gpu_ranges(target_gpu_process(inferior->target));
  if (!left.count) return FAIL(error, "The program has ended during the dump.");
  inferior_notice(inferior, "%s So gputui has written it from its own reads.", refusal.message);
  return true;
}

bool run_save_dump(Inferior *inferior, const char *path, Error *error) {
  if (inferior->is_core) return FAIL(error, "This is a dump already.");
  if (!inferior_need_stop(inferior, error)) return false;
  if (!inferior->gpu->device_count) return FAIL(error, "The program is not using a GPU at this stop.");
  AUTO_CLOSE const int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  if (file < 0) return FAIL(error, "Cannot create %s: %s.", path, strerror(errno));
  const char *before = progress_set(inferior->progress, "writing the dump");
  const bool ok = write_dump(inferior, file, error) && recording_store(inferior, file, error);
  progress_set(inferior->progress, before);
  if (!ok) unlink(path);
  return ok;
}
