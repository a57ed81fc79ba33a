#include "backend/target/live/remote_thread.h"

#include "backend/target/host/library.h"

enum { SCRATCH_SIZE = 1 << 16, SCRATCH_ALIGNMENT = 16, NAP_MS = 5, END_PATIENCE_MS = 200 };

static bool give_up(RemoteThread *remote, const char *name, const char *what) {
  remote->result = CUDA_UNANSWERED;
  return FAIL(&remote->failure, "%s %s in the program.", name, what);
}

// While the GPU runs, the driver's events must wait for the breakpoints that they may call for.
static bool serve(const RemoteThread *remote) {
  Live *live = remote->live;
  Error ignored;
  if (live_is_stopped(live) || !live->code.wants_all_images)
    return engine_serve(live, remote->process, NAP_MS, &ignored);
  tracer_serve_for(live->tracer, NAP_MS);
  return tracer_follows(live->tracer, remote->process);
}

static bool returns_within(RemoteThread *remote, int patience_ms, uint64_t *result) {
  Tracer *tracer = remote->live->tracer;
  if (tracer_is_holding(tracer)) tracer_release(tracer, false);
  for (const int64_t deadline = now_ms() + patience_ms; !tracer_remote_is_idle(tracer, result);)
    if (!serve(remote) || now_ms() > deadline) return false;
  return true;
}

static bool await(RemoteThread *remote, const char *name, uint64_t *result) {
  return returns_within(remote, remote->patience_ms, result) || give_up(remote, name, "did not return");
}

bool remote_start(RemoteThread *remote, uint64_t function) {
  return remote->result == CUDA_FINE && function &&
         tracer_call_remote(remote->live->tracer, function, (const uint64_t[REMOTE_ARGUMENTS]){0});
}

bool remote_has_returned(RemoteThread *remote, int patience_ms) {
  uint64_t unused;
  return returns_within(remote, patience_ms, &unused);
}

static bool call(RemoteThread *remote, const Library *library, const char *name,
                 const uint64_t arguments[REMOTE_ARGUMENTS], uint64_t *result) {
  if (remote->result != CUDA_FINE) return false;
  const uint64_t function = library_symbol(library, name);
  if (!function || !tracer_call_remote(remote->live->tracer, function, arguments))
    return give_up(remote, name, "could not be called");
  const bool has_returned = await(remote, name, result);
  driver_trace_note(&remote->live->driver, name, *result);
  return has_returned;
}

RemoteThread remote_begin(Live *live, pid_t process, int patience_ms) {
  Arena *arena = arena_create();
  RemoteThread remote = {.live = live,
                         .process = process,
                         .arena = arena,
                         .cuda = library_lookup(process, "libcuda.so", arena),
                         .libc = library_lookup_libc(process, arena),
                         .patience_ms = patience_ms};
  const Library loader = library_lookup(process, "ld-", arena);
  const uint64_t marker = library_symbol(&loader, "_dl_debug_state");
  error_set(&remote.failure, "The program's loader is of an unknown kind.");
  const pid_t caller = marker ? engine_find_caller(live, process, false, &remote.failure) : 0;
  uint64_t unused;
  if (!caller || !tracer_begin_remote(live->tracer, caller, marker, &remote.failure))
    remote.result = CUDA_UNANSWERED;
  else if (await(&remote, "pthread_create", &unused))
    call(&remote, &remote.libc, "malloc", (const uint64_t[REMOTE_ARGUMENTS]){SCRATCH_SIZE}, &remote.scratch);
  return remote;
}

void remote_clear_error(RemoteThread *remote) {
  if (remote->result != CUDA_UNANSWERED) remote->result = CUDA_FINE;
}

void remote_end(RemoteThread *remote) {
  Tracer *tracer = remote->live->tracer;
  uint64_t unused;
  remote_clear_error(remote);
  call(remote, &remote->libc, "free", (const uint64_t[REMOTE_ARGUMENTS]){remote->scratch}, &unused);
  const bool is_idle = tracer_remote_is_idle(tracer, &unused);
  const pid_t thread = tracer_end_remote(tracer);
  if (tracer_is_holding(tracer)) tracer_release(tracer, false);
  // It would be listed among the program's threads.
  const int64_t deadline = now_ms() + END_PATIENCE_MS;
  while (is_idle && !tracer_thread_is_kept(tracer, thread) && now_ms() < deadline && serve(remote)) continue;
  tracer_hold(tracer);
  arena_release(remote->arena);
}

bool remote_call(RemoteThread *remote, const char *name, const uint64_t arguments[REMOTE_ARGUMENTS]) {
  uint64_t result;
  if (!call(remote, &remote->cuda, name, arguments, &result)) return false;
  remote->result = (CudaResult)(uint32_t)result;
  return remote->result == CUDA_FINE || FAIL(&remote->failure, "%s returned error %u.", name, remote->result);
}

uint64_t remote_make(RemoteThread *remote, const char *name, const uint64_t arguments[REMOTE_ARGUMENTS]) {
  uint64_t made = 0, all[REMOTE_ARGUMENTS];
  memcpy(all, arguments, sizeof all);
  all[0] = remote_bytes(remote, &made, sizeof made);
  if (remote_call(remote, name, all) && !process_read(remote->process, all[0], &made, sizeof made))
    give_up(remote, name, "left no result");
  return made;
}

uint64_t remote_bytes(RemoteThread *remote, const void *bytes, size_t size) {
  const uint64_t address = remote->scratch + remote->scratch_used;
  if (remote->result != CUDA_FINE) return 0;
  remote->scratch_used += (size / SCRATCH_ALIGNMENT + 1) * SCRATCH_ALIGNMENT;
  if (!remote->scratch || remote->scratch_used > SCRATCH_SIZE ||
      !process_write(remote->process, address, bytes, size))
    give_up(remote, "An argument", "found no room");
  return address;
}

uint64_t remote_text(RemoteThread *remote, const char *text) {
  return remote_bytes(remote, text, strlen(text) + 1);
}

bool remote_has_env_flag(RemoteThread *remote, const char *name) {
  uint64_t value = 0;
  char first = '\0';
  return call(remote, &remote->libc, "getenv", (const uint64_t[REMOTE_ARGUMENTS]){remote_text(remote, name)},
              &value) &&
         value && process_read(remote->process, value, &first, 1) && first && first != '0';
}
