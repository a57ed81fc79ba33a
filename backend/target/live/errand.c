#include "backend/target/live/errand.h"

#include "backend/target/live/library.h"

enum { ROOM_SIZE = 1 << 16, ROOM_ALIGNMENT = 16, NAP_MS = 5, END_PATIENCE_MS = 200 };

static bool give_up(Errand *errand, const char *name, const char *what) {
  errand->result = CUDA_UNANSWERED;
  return FAIL(&errand->failure, "%s %s in the program.", name, what);
}

// While the GPU runs, the driver's events must wait for the breakpoints that they may call for.
static bool serve(const Errand *errand) {
  Live *live = errand->live;
  Error ignored;
  if (live->stopped || !live->wants_all_images) return engine_serve(live, errand->process, NAP_MS, &ignored);
  tracer_serve_for(live->tracer, NAP_MS);
  return tracer_follows(live->tracer, errand->process);
}

static bool await(Errand *errand, const char *name, uint64_t *result) {
  Tracer *tracer = errand->live->tracer;
  if (tracer_is_holding(tracer)) tracer_release(tracer, false);
  for (const int64_t deadline = now_ms() + errand->patience_ms; !tracer_errand_is_idle(tracer, result);)
    if (!serve(errand) || now_ms() > deadline) return give_up(errand, name, "did not return");
  return true;
}

static bool call(Errand *errand, const Library *library, const char *name,
                 const uint64_t arguments[ERRAND_ARGUMENTS], uint64_t *result) {
  if (errand->result != CUDA_FINE) return false;
  const uint64_t function = library_symbol(library, name);
  if (!function || !tracer_send_errand(errand->live->tracer, function, arguments))
    return give_up(errand, name, "could not be called");
  const bool has_returned = await(errand, name, result);
  driver_trace_note(&errand->live->driver, name, *result);
  return has_returned;
}

Errand errand_begin(Live *live, pid_t process, int patience_ms) {
  Arena *arena = arena_create();
  Errand errand = {.live = live,
                   .process = process,
                   .arena = arena,
                   .cuda = process_library(process, "libcuda.so", arena),
                   .libc = process_libc(process, arena),
                   .patience_ms = patience_ms};
  const Library loader = process_library(process, "ld-", arena);
  const uint64_t marker = library_symbol(&loader, "_dl_debug_state");
  error_set(&errand.failure, "The program's loader is of an unknown kind.");
  const pid_t caller = marker ? engine_find_caller(live, process, false, &errand.failure) : 0;
  uint64_t unused;
  if (!caller || !tracer_begin_errand(live->tracer, caller, marker, &errand.failure))
    errand.result = CUDA_UNANSWERED;
  else if (await(&errand, "pthread_create", &unused))
    call(&errand, &errand.libc, "malloc", (const uint64_t[ERRAND_ARGUMENTS]){ROOM_SIZE}, &errand.room);
  return errand;
}

void errand_forgive(Errand *errand) {
  if (errand->result != CUDA_UNANSWERED) errand->result = CUDA_FINE;
}

void errand_end(Errand *errand) {
  Tracer *tracer = errand->live->tracer;
  uint64_t unused;
  errand_forgive(errand);
  call(errand, &errand->libc, "free", (const uint64_t[ERRAND_ARGUMENTS]){errand->room}, &unused);
  const bool is_idle = tracer_errand_is_idle(tracer, &unused);
  const pid_t thread = tracer_end_errand(tracer);
  if (tracer_is_holding(tracer)) tracer_release(tracer, false);
  // It would be listed among the program's threads.
  const int64_t deadline = now_ms() + END_PATIENCE_MS;
  while (is_idle && !tracer_thread_is_kept(tracer, thread) && now_ms() < deadline && serve(errand)) continue;
  tracer_hold(tracer);
  arena_release(errand->arena);
}

bool errand_call(Errand *errand, const char *name, const uint64_t arguments[ERRAND_ARGUMENTS]) {
  uint64_t result;
  if (!call(errand, &errand->cuda, name, arguments, &result)) return false;
  errand->result = (CudaResult)(uint32_t)result;
  return errand->result == CUDA_FINE || FAIL(&errand->failure, "%s returned error %u.", name, errand->result);
}

uint64_t errand_make(Errand *errand, const char *name, const uint64_t arguments[ERRAND_ARGUMENTS]) {
  uint64_t made = 0, all[ERRAND_ARGUMENTS];
  memcpy(all, arguments, sizeof all);
  all[0] = errand_bytes(errand, &made, sizeof made);
  if (errand_call(errand, name, all) && !process_read(errand->process, all[0], &made, sizeof made))
    give_up(errand, name, "left no result");
  return made;
}

uint64_t errand_bytes(Errand *errand, const void *bytes, size_t size) {
  const uint64_t address = errand->room + errand->room_used;
  if (errand->result != CUDA_FINE) return 0;
  errand->room_used += (size / ROOM_ALIGNMENT + 1) * ROOM_ALIGNMENT;
  if (!errand->room || errand->room_used > ROOM_SIZE || !process_write(errand->process, address, bytes, size))
    give_up(errand, "An argument", "found no room");
  return address;
}

uint64_t errand_text(Errand *errand, const char *text) {
  return errand_bytes(errand, text, strlen(text) + 1);
}

bool errand_finds_switch(Errand *errand, const char *name) {
  uint64_t value = 0;
  char first = '\0';
  return call(errand, &errand->libc, "getenv", (const uint64_t[ERRAND_ARGUMENTS]){errand_text(errand, name)},
              &value) &&
         value && process_read(errand->process, value, &first, 1) && first && first != '0';
}
