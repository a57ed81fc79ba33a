// The recorder's memory, and what every event goes through.
#include <errno.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>

#include "backend/agent/agent.h"

// gputui finds the ring by this name.
EXPORT Recorder *_Atomic gputui_ring;

static THREAD_LOCAL bool is_recording;
static THREAD_LOCAL int programs_errno;

void *map_unforked(size_t size) {
  void *fresh = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (fresh == MAP_FAILED) return NULL;
  // With huge pages, a program that launches one kernel would pay for megabytes.
  madvise(fresh, size, MADV_NOHUGEPAGE);
  if (madvise(fresh, size, MADV_WIPEONFORK) == 0) return fresh;
  munmap(fresh, size);
  return NULL;
}

static Recorder *create(void) {
  Recorder *fresh = map_unforked(sizeof *fresh), *earlier = NULL;
  if (!fresh || atomic_compare_exchange_strong(&gputui_ring, &earlier, fresh)) return fresh;
  munmap(fresh, sizeof *fresh);
  return earlier;
}

Recorder *recorder_enter(void) {
  Recorder *recorder = gputui_ring;
  if (is_recording) {
    if (recorder) __atomic_fetch_add(&recorder->ring.header.left_out, 1, __ATOMIC_RELAXED);
    return NULL;
  }
  is_recording = true;
  programs_errno = errno;
  if (!recorder) recorder = create();
  if (!recorder) recorder_leave();
  return recorder;
}

void recorder_leave(void) {
  errno = programs_errno;
  is_recording = false;
}

Ring *recorder_ring(void) {
  Recorder *recorder = gputui_ring;
  return recorder ? &recorder->ring : NULL;
}

static bool is_autograd_thread(void) {
  static const char prefix[] = "pt_autograd_";
  static THREAD_LOCAL char name[16];
  if (!*name) prctl(PR_GET_NAME, name);
  return memcmp(name, prefix, sizeof prefix - 1) == 0;
}

// A framework's own threads run no Python, and their native stacks would cost more than the launch and tell
// the user nothing. Another thread's frames may be changing, so its last recorded stack stands in.
static RingEvent lock_with_python_stack(Recorder *recorder) {
  PythonCalls stack;
  python_walk(&stack);
  const bool is_backward = is_autograd_thread();
  pthread_mutex_lock(&recorder->lock);
  if (!stack.count)
    return (RingEvent){.stack = recorder->last_python_stack,
                       .caller = is_backward ? CALLER_OF_BACKWARD : CALLER_ELSEWHERE};
  const LogPlace place = python_log(recorder, &stack);
  if (is_backward) return (RingEvent){.stack = place, .backward_stack = recorder->last_python_stack};
  recorder->last_python_stack = place;
  return (RingEvent){.stack = place};
}

static RingEvent lock_with_native_stack(Recorder *recorder) {
  NativeCalls stack;
  native_walk(recorder, &stack);
  pthread_mutex_lock(&recorder->lock);
  const LogHeader header = {.kind = LOG_NATIVE_STACK,
                            .size = (uint32_t)(stack.count * sizeof *stack.returns)};
  return (RingEvent){.stack = log_copy(recorder, stack.key, header, stack.returns)};
}

RingEvent recorder_begin_event(Recorder *recorder) {
  RingEvent event =
      python_is_readable() ? lock_with_python_stack(recorder) : lock_with_native_stack(recorder);
  recorder->ring.header.version = RING_VERSION;
  event.serial = ++recorder->ring.header.serial;
  return event;
}

void recorder_end_event(Recorder *recorder) { pthread_mutex_unlock(&recorder->lock); }

void withdraw_event(RingEvent *record) {
  record->serial = 0;
  atomic_signal_fence(memory_order_seq_cst);
}

void publish_event(RingEvent *record, RingEvent event) {
  record->stack = event.stack;
  record->backward_stack = event.backward_stack;
  record->caller = event.caller;
  atomic_signal_fence(memory_order_seq_cst);
  record->serial = event.serial;
}
