// The lists of threads and processes. Finding, adding and removing a thread cost the same however many there
// are.
#include "backend/base/progress.h"
#include "backend/target/live/ptrace/tracer_internal.h"

HostProcess *tracer_process(const Tracer *tracer, pid_t id) {
  VEC_EACH (process, tracer->processes)
    if (process->id == id) return process;
  return NULL;
}

// The index still has the threads that have gone.
HostThread *tracer_thread(const Tracer *tracer, pid_t id) {
  size_t at;
  if (!index_find(&tracer->thread_index, (uint64_t)id, &at) || at >= tracer->threads.count) return NULL;
  return tracer->threads.items[at].id == id ? &tracer->threads.items[at] : NULL;
}

static void tidy_index(Tracer *tracer) {
  enum { SPARE = 1024 };
  if (tracer->thread_index.count < 2 * tracer->threads.count + SPARE) return;
  index_free(&tracer->thread_index);
  for (size_t at = 0; at < tracer->threads.count; at++)
    index_put(&tracer->thread_index, (uint64_t)tracer->threads.items[at].id, at);
}

void tracer_remove_thread(Tracer *tracer, HostThread *thread) {
  *thread = tracer->threads.items[--tracer->threads.count];
  index_put(&tracer->thread_index, (uint64_t)thread->id, (size_t)(thread - tracer->threads.items));
}

void tracer_apply_traps(Tracer *tracer, HostProcess *process) {
  if (host_traps_apply(&process->traps, process->id, tracer->armed, tracer->ledger) || process->lacks_traps)
    return;
  process->lacks_traps = true;
  VEC_PUSH(tracer->events, (TraceEvent){.kind = TRACE_TRAPS_LEFT_OUT, .process = process->id});
  tracer_wake_by(tracer, now_ms());
}

static void add_process(Tracer *tracer, pid_t id) {
  const HostProcess *parent = tracer_process(tracer, (pid_t)process_status(id, "PPid", 10));
  HostProcess child = {.id = id};
  if (parent) child.traps = host_traps_inherit(&parent->traps, id, tracer->ledger);
  tracer_apply_traps(tracer, &child);
  VEC_PUSH(tracer->processes, child);
}

// A new thread's first stop can come before its parent's report of it, so either one adds it.
HostThread *tracer_adopt(Tracer *tracer, pid_t id) {
  if (tracer_thread(tracer, id)) return tracer_thread(tracer, id);
  const pid_t process = (pid_t)process_status(id, "Tgid", 10);
  if (process && !tracer_process(tracer, process)) add_process(tracer, process);
  tidy_index(tracer);
  index_put(&tracer->thread_index, (uint64_t)id, tracer->threads.count);
  VEC_PUSH(tracer->threads, (HostThread){.id = id, .process = process, .arrival = tracer->arrivals++});
  return &tracer->threads.items[tracer->threads.count - 1];
}

static int compare_arrivals(const void *a, const void *b) {
  return COMPARE(((const HostThread *)a)->arrival, ((const HostThread *)b)->arrival);
}

Pids tracer_threads(const Tracer *tracer, pid_t process) {
  AUTO_FREE VEC(HostThread) own = {0};
  VEC_EACH (thread, tracer->threads)
    if (thread->process == process && (thread->is_stopped || !thread_is_dead(thread->id)))
      VEC_PUSH(own, *thread);
  VEC_SORT(own, compare_arrivals);
  Pids ids = {0};
  VEC_EACH (thread, own) VEC_PUSH(ids, thread->id);
  return ids;
}
