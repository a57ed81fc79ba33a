// Finds a kernel that has failed with no stop, as one does whose warps have all gone before their stores
// fail.
//
// The context dies and the program gets its error. The driver takes five seconds to suspend such a context,
// holds up the machine's other programs meanwhile, and then shows nothing. All that it still has to tell is
// the last launch of each function, in a fresh attach.
#include "backend/target/live/remote_thread.h"
#include "backend/target/live/safepoint.h"

enum { QUESTION_PATIENCE_MS = 2000 };

// A question to the null stream would spoil a capture that is under way; asking about the capture does not.
static void ask_context(RemoteThread *remote, uint64_t context) {
  REMOTE_CALL(remote, "cuCtxSetCurrent", context);
  REMOTE_CALL(remote, "cuStreamIsCapturing", 0, remote_bytes(remote, &(uint32_t){0}, sizeof(uint32_t)));
  REMOTE_CALL(remote, "cuStreamQuery", 0);
  if (!cuda_fatal_error_name(remote->result)) remote_clear_error(remote);
}

static CudaResult ask_contexts(Live *live) {
  Safepoint safepoint = safepoint_begin(live, live->engine.process);
  live_acknowledge(live);
  AUTO_FREE Addresses contexts = {0};
  VEC_EACH (device, live->engine.devices)
    VEC_EACH (context, device->contexts) VEC_PUSH(contexts, *context);
  RemoteThread remote = remote_begin(live, live->engine.process, QUESTION_PATIENCE_MS);
  REMOTE_CALL(&remote, "cuThreadExchangeStreamCaptureMode",
              remote_bytes(&remote, &(uint32_t){CUDA_RELAXED_CAPTURE}, sizeof(uint32_t)));
  VEC_EACH (context, contexts) ask_context(&remote, *context);
  const CudaResult result = cuda_fatal_error_name(remote.result) ? remote.result : CUDA_FINE;
  if (remote.result == CUDA_UNANSWERED && tracer_follows(live->tracer, live->engine.process)) {
    Error notice;
    error_set(&notice, "gputui cannot tell whether a kernel has failed with no stop: %s",
              remote.failure.message);
    live_add_notice(live, &notice);
  }
  remote_end(&remote);
  safepoint_end(&safepoint);
  return result;
}

void live_forget_contexts(Live *live) {
  VEC_EACH (device, live->engine.devices) device->contexts.count = 0;
}

static int compare_launches(const void *a, const void *b) {
  return COMPARE(((const PastLaunch *)b)->grid, ((const PastLaunch *)a)->grid);
}

void live_examine_dead_context(Live *live, CudaResult result) {
  const pid_t process = live->engine.process;
  const char *before = progress_set(live->oversight.progress, "looking for the kernel that failed");
  live_note_fault(live);
  live->faults.has_untold_failure = true;
  live->faults.failed_process = process;
  live->faults.failure.code = result;
  live->faults.failure.name = cuda_fatal_error_name(result);
  live->faults.failure.launches.count = 0;
  tracer_hold(live->tracer);
  tracer_unpark_all_at(live->tracer, TRAP_API_ERROR);
  Safepoint safepoint = safepoint_begin(live, process);
  Error error;
  live->faults.wants_past_launches = true;
  if (!engine_detach(live, &error) || !engine_attach(live, process, &error)) live_add_notice(live, &error);
  live->faults.wants_past_launches = false;
  live_forget_contexts(live);
  VEC_SORT(live->faults.failure.launches, compare_launches);
  live_settle(live);
  safepoint_end(&safepoint);
  progress_set(live->oversight.progress, before);
}

bool live_find_dead_context(Live *live) {
  const CudaResult result = !live_has_fault(live) && live_has_context(live) ? ask_contexts(live) : CUDA_FINE;
  if (result) live_examine_dead_context(live, result);
  return result;
}

const ContextFailure *live_find_context_failure(Target *target) {
  Live *live = live_of(target);
  live_find_dead_context(live);
  const bool is_news = live->faults.has_untold_failure;
  live->faults.has_untold_failure = false;
  return is_news ? &live->faults.failure : NULL;
}
