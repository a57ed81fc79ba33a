#include "backend/target/live/driver/driver_thread.h"

#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "backend/base/file.h"

// On x86-64 a function ignores the arguments that it does not take.
typedef DriverResult AnyCall(uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t,
                             uintptr_t);

struct DriverThread {
  TracerHooks hooks;
  pthread_t id;
  sem_t asked;
  int answered;           // an eventfd
  DriverRequest request;  // one with no function ends the thread
  _Atomic DriverResult result;
};

static void *make_calls(void *argument) {
  DriverThread *thread = argument;
  for (;;) {
    while (sem_wait(&thread->asked) != 0) continue;
    if (!thread->request.function) return NULL;
    const uintptr_t *word = thread->request.arguments;
    thread->result = ((AnyCall *)thread->request.function)(word[0], word[1], word[2], word[3], word[4],
                                                           word[5], word[6], word[7]);
    eventfd_write(thread->answered, 1);
  }
}

static void release(DriverThread *thread) {
  close_pointee(&thread->answered);
  sem_destroy(&thread->asked);
  free(thread);
}

DriverThread *driver_thread_create(TracerHooks hooks, Error *error) {
  DriverThread *thread = xcalloc(1, sizeof *thread);
  thread->hooks = hooks;
  sem_init(&thread->asked, 0, 0);
  thread->answered = eventfd(0, EFD_CLOEXEC);
  const int cause = thread->answered < 0 ? errno : pthread_create(&thread->id, NULL, make_calls, thread);
  if (!cause) return thread;
  release(thread);
  return FAIL_NULL(error, "Cannot start a thread for the driver: %s.", strerror(cause));
}

void driver_thread_destroy(DriverThread *thread) {
  if (!thread) return;
  thread->request.function = NULL;
  sem_post(&thread->asked);
  pthread_join(thread->id, NULL);
  release(thread);
}

bool driver_thread_is_needed(const DriverThread *thread) {
  return thread && !thread->hooks.is_holding(thread->hooks.tracer);
}

DriverResult driver_thread_call(DriverThread *thread, DriverRequest request) {
  thread->request = request;
  sem_post(&thread->asked);
  thread->hooks.serve_until_readable(thread->hooks.tracer, thread->answered);
  eventfd_t count;
  eventfd_read(thread->answered, &count);
  return thread->result;
}
