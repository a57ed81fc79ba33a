#include "backend/target/live/driver/driver.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <sys/eventfd.h>
#include <unistd.h>

typedef DriverResult GetVersion(uint32_t *major, uint32_t *minor, uint32_t *revision);
typedef DriverResult GetTable(uint32_t major, uint32_t minor, uint32_t revision, DriverSlot *const **table);

// The engine's callback takes no context, and its threads may outlive a run: one descriptor, never closed.
static int wake_descriptor;
static void create_wake_descriptor(void) { wake_descriptor = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK); }

int driver_wake_descriptor(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, create_wake_descriptor);
  return wake_descriptor;
}

void driver_wake(void) { eventfd_write(driver_wake_descriptor(), 1); }

static void wake(DriverWakeInfo *info) {
  (void)info;
  driver_wake();
}

void driver_clear_wake(void) {
  eventfd_t count;
  eventfd_read(driver_wake_descriptor(), &count);
}

// The name is written before the call, so the last line of a trace shows a call that never returned.
void driver_trace_call(const Driver *driver, const char *name) {
  if (driver->progress)
    atomic_store(&driver->progress->in_driver_since_ms,
                 driver->awaited_since_ms ? driver->awaited_since_ms : now_ms());
  if (driver->trace) fprintf(driver->trace, "%" PRId64 " %s", now_ms(), name);
}

DriverResult driver_trace_result(const Driver *driver, DriverResult result) {
  if (driver->progress) atomic_store(&driver->progress->in_driver_since_ms, driver->awaited_since_ms);
  if (driver->trace) fprintf(driver->trace, " = 0x%x at %" PRId64 "\n", result, now_ms());
  return result;
}

void driver_add_gpu(Driver *driver, uint32_t device) {
  uint32_t bus = 0, slot = 0;
  if (DRIVER_CALL(driver, pci_address, device, &bus, &slot) == DRIVER_OK)
    gpu_set_add(&driver->gpus, bus, slot);
  else
    driver->gpus.has_unknown = true;
  driver_trace_note(driver, "PCI bus and slot", (uint64_t)bus << 8 | slot);
}

// A cancel that came before is most likely what the move is for.
void driver_lock(Driver *driver) {
  if (driver->lock_depth++ == 0)
    driver->lock = gpu_lock_acquire(&driver->gpus, LOCK_UNTIL_NEW_CANCEL, driver->progress);
}

bool driver_lock_or_cancel(Driver *driver, LockWait wait, Error *error) {
  if (!driver->lock_depth) {
    const bool has_gpu = driver->gpus.count || driver->gpus.has_unknown;
    driver->lock = has_gpu ? gpu_lock_acquire(&driver->gpus, wait, driver->progress) : GPU_LOCK_NONE;
    if (driver->lock == GPU_LOCK_CANCELLED)
      return FAIL(error, "The wait for another debugger's turn was cancelled.");
  }
  driver->lock_depth++;
  return true;
}

DriverResult driver_unlock(Driver *driver, DriverResult result) {
  if (--driver->lock_depth == 0) driver->lock_stamp = gpu_lock_release(driver->lock);
  return result;
}

void driver_await(Driver *driver, bool is_waiting) {
  driver->awaited_since_ms = is_waiting ? now_ms() : 0;
  if (driver->progress) atomic_store(&driver->progress->in_driver_since_ms, driver->awaited_since_ms);
}

void driver_trace_note(const Driver *driver, const char *what, uint64_t number) {
  if (driver->trace) fprintf(driver->trace, "%" PRId64 " (%s %" PRIu64 ")\n", now_ms(), what, number);
}

void driver_trace_bytes(const Driver *driver, const char *name, Bytes bytes) {
  enum { MOST_BYTES = 16384 };
  if (!driver->trace || bytes.size > MOST_BYTES) return;
  AUTO_FREE Text hex = {0};
  for (size_t i = 0; i < bytes.size; i++) text_printf(&hex, "%02x", bytes.data[i]);
  fprintf(driver->trace, "%s %s\n", name, text_string(&hex));
}

static const char *cause_of(DriverResult result) {
  static const char *const causes[] = {
      [0x02] = "a buffer was too small",
      [0x04] = "it refused the arguments",
      [0x05] = "CUDA has not started yet",
      [0x06] = "there is no such thread",
      [0x07] = "that is the wrong kind of memory",
      [0x08] = "the address is not mapped",
      [0x09] = "it could not map the memory",
      [DRIVER_INTERNAL] = "it had an internal error",
      [0x0b] = "this GPU cannot be debugged",
      [0x0c] = "there is no such SM",
      [0x0d] = "there is no such warp",
      [0x0e] = "there is no such lane",
      [DRIVER_ALREADY_RUNNING] = "the GPU is running",
      [0x12] = "the address is not valid",
      [0x13] = "its debugger interface is incompatible",
      [0x14] =
          "its debug engine did not start; check that libcudadebugger.so.1 is installed and matches libcuda",
      [0x15] = "there is no such kernel launch",
      [0x17] = "a display watchdog is on; pick another GPU with CUDA_VISIBLE_DEVICES",
      [0x18] = "a display watchdog is on; use a GPU that drives no display",
      [0x1c] = "it lost contact with the program",
      [0x1d] = "there is no such context",
      [DRIVER_HOST_ADDRESS] = "the address is not in GPU memory",
      [0x20] = "the display driver is too old",
      [0x21] = "there is no such module",
      [0x24] = "a CUDA environment variable has a bad value",
      [0x25] = "it ran out of descriptors or threads",
      [0x26] = "it could not start a process",
      [0x27] = "no GPU is available",
      [DRIVER_CANNOT_ATTACH] = "it is busy, or the program runs under MPS",
      [DRIVER_CANNOT_RESUME_WARP] = "the warp is waiting",
      [DRIVER_NOT_SUPPORTED] = "it does not support that"};
  return (size_t)result < COUNT_OF(causes) && causes[result] ? causes[result] : "it gave no reason";
}

bool driver_check(const Driver *driver, DriverResult result, const char *action, Error *error) {
  if (result == DRIVER_OK) return true;
  char detail[256] = "";
  uint32_t length;
  if (driver->started && DRIVER_CALL(driver, error_detail, detail, sizeof detail - 1, &length) != DRIVER_OK)
    *detail = '\0';
  return FAIL(error, "The driver could not %s: %s (code 0x%x%s%s).", action, cause_of(result), result,
              *detail ? "; " : "", trim(detail));
}

bool driver_load(Driver *driver, const char *path, TracerHooks hooks, Progress *progress, Error *error) {
  const char *name = getenv("GPUTUI_TRACE");
  const int trace = name && *name ? open(name, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600) : -1;
  *driver = (Driver){
      .progress = progress, .lock_stamp = gpu_lock_stamp(), .trace = trace >= 0 ? fdopen(trace, "a") : NULL};
  if (driver->trace) setvbuf(driver->trace, NULL, _IONBF, 0);
  if (!(driver->thread = driver_thread_create(hooks, error))) return false;
  // Never closed: the library leaves threads and exit handlers behind.
  void *library = dlopen(path, RTLD_LAZY | RTLD_LOCAL);
  if (!library) return FAIL(error, "Cannot load the GPU driver: %s.", dlerror());
  GetVersion *get_version = (GetVersion *)dlsym(library, "cudbgGetAPIVersion");
  GetTable *get_table = (GetTable *)dlsym(library, "cudbgGetAPI");
  uint32_t *client_pid = dlsym(library, "cudbgApiClientPid"),
           *client_revision = dlsym(library, "cudbgApiClientRevision");
  uint32_t *session = dlsym(library, "cudbgSessionId");
  if (!get_version || !get_table || !client_pid || !client_revision || !session)
    return FAIL(error, "%s has no debugger interface; it may be the toolkit's stub rather than the driver.",
                path);

  uint32_t major = 0, minor = 0;
  if (!driver_check(driver, get_version(&major, &minor, &driver->revision), "tell its version", error))
    return false;
  if (driver->revision < DRIVER_OLDEST_REVISION)
    return FAIL(error,
                "The GPU driver is for CUDA %u.%u; gputui needs one for CUDA " DRIVER_OLDEST_CUDA
                " or later (driver " DRIVER_OLDEST_RELEASE ").",
                major, minor);
  if (driver->revision > DRIVER_REVISION) {
    major = DRIVER_MAJOR;
    minor = DRIVER_MINOR;
    driver->revision = DRIVER_REVISION;
  }
  *client_pid = (uint32_t)getpid();
  *client_revision = driver->revision;
  // A process that was debugged earlier must not take the new client for its own.
  static uint32_t sessions;
  *session = driver->session = sessions++;
  DriverSlot *const *table = NULL;
  if (!driver_check(driver, get_table(major, minor, driver->revision, &table), "open its debugger interface",
                    error))
    return false;
  const int revision = (int)driver->revision;
#define BIND_CALL(name, slot, first, parameters) \
  driver->calls.name = revision >= (first) ? (__typeof__(driver->calls.name))table[slot] : NULL;
  DRIVER_CALLS(BIND_CALL)
#undef BIND_CALL
  return true;
}

bool driver_start(Driver *driver, Error *error) {
  driver->started = driver_check(driver, DRIVER_CALL(driver, start), "start debugging", error);
  return driver->started &&
         driver_check(driver, DRIVER_CALL(driver, set_wake, wake), "deliver events", error);
}

// If this fails, launches are only slower.
void driver_mute_launches(const Driver *driver) {
  DRIVER_CALL(driver, set_launch_events, DRIVER_NO_LAUNCH_EVENTS);
}

void driver_unload(Driver *driver) {
  if (driver->started) DRIVER_CALL(driver, finish);
  driver_thread_destroy(driver->thread);
  if (driver->trace) fclose(driver->trace);
  *driver = (Driver){0};
}
