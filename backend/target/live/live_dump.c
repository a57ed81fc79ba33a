// Has the driver write a core dump. Its call blocks and cannot be interrupted, but it gives up when a write
// fails. So it writes into a pipe, and a thread that copies from there closes the pipe on a cancel.
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include "backend/base/file.h"
#include "backend/target/live/live_internal.h"

enum { CHUNK_SIZE = 1 << 20, CANCEL_CHECK_MS = 50 };

typedef struct {
  int from, to;
  Progress *progress;
  int cause;  // of a failed write, or ECANCELED
} Copy;

static void *copy_dump(void *job) {
  Copy *copy = job;
  AUTO_FREE uint8_t *chunk = xcalloc(CHUNK_SIZE, 1);
  while (!copy->cause) {
    const bool is_ready = poll(&(struct pollfd){copy->from, POLLIN, 0}, 1, CANCEL_CHECK_MS) > 0;
    if (progress_cancelled(copy->progress)) copy->cause = ECANCELED;
    if (!is_ready || copy->cause) continue;
    const ssize_t size = read(copy->from, chunk, CHUNK_SIZE);
    if (size <= 0) break;
    if (!write_all(copy->to, chunk, (size_t)size)) copy->cause = errno;
    atomic_fetch_add(&copy->progress->bytes, (uint64_t)size);
    int64_t since = atomic_load(&copy->progress->in_driver_since_ms);
    if (since) atomic_compare_exchange_strong(&copy->progress->in_driver_since_ms, &since, now_ms());
  }
  close(copy->from);
  return NULL;
}

static DumpResult fail_to_write(int cause, Error *error) {
  target_check_dump_written(cause, error);
  return DUMP_FAILED;
}

DumpResult live_write_dump(Target *target, int file, Error *error) {
  const Live *live = live_of(target);
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) return fail_to_write(errno, error);
  fcntl(ends[0], F_SETPIPE_SZ, CHUNK_SIZE);
  Copy copy = {ends[0], file, live->oversight.progress, 0};
  pthread_t copier;
  const int cause = pthread_create(&copier, NULL, copy_dump, &copy);
  const Label path = label_format("/proc/%d/fd/%d", getpid(), ends[1]);
  const DriverResult result = cause ? DRIVER_OK : DRIVER_CALL(&live->driver, write_dump, path.text, 0);
  close(ends[1]);
  if (cause)
    close(ends[0]);
  else
    pthread_join(copier, NULL);
  atomic_store(&copy.progress->bytes, 0);
  if (cause || copy.cause) return fail_to_write(cause ? cause : copy.cause, error);
  return driver_check(&live->driver, result, "write the dump", error) ? DUMP_WRITTEN : DUMP_REFUSED_BY_DRIVER;
}

bool live_list_dump_parts(Target *target, DumpParts *parts, Error *error) {
  Live *live = live_of(target);
  const GpuState *gpu = parts->gpu = live_reported_state(live, error);
  if (!gpu) return false;
  if (!gpu->device_count) return FAIL(error, "The program is no longer using a GPU.");
  for (const Grid *grid = gpu->grids; grid < gpu->grids + gpu->grid_count; grid++) {
    DriverGrid info = {0};
    DRIVER_CALL(&live->driver, grid_info, grid->device, grid->id, &info);
    VEC_PUSH(parts->grid_modules, info.module);
  }
  VEC_EACH (module, live->code.modules)
    if (module->size)
      VEC_PUSH(parts->modules,
               (ListedModule){.id = module->id, .context = module->context, .device = module->device});
  parts->places = process_gpu_ranges(live->engine.process);
  return true;
}
