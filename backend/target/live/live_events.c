// Brings the debug engine up in the program, and follows its events: contexts, images and stops.
#include <unistd.h>

#include "backend/target/live/live_internal.h"
#include "backend/target/live/process.h"

enum { MOST_IMAGE_MB = 4096, MOST_FUNCTIONS = 1 << 22, MOST_DEVICES = 64 };

void live_add_notice(Live *live, const Error *error) {
  if (strings_find(&live->notices, error->message) == live->notices.count)
    VEC_PUSH(live->notices, xstrdup(error->message));
}

static bool enable_engine(Live *live, pid_t process, Error *error) {
  AUTO_FREE Library cuda = process_library(process, "libcuda.so");
  if (!cuda.path) return FAIL(error, "The program's libcuda has vanished.");
  if (!driver_load(&live->driver, cuda.path, error)) return false;
  const struct {
    const char *name;
    uint32_t value;
  } settings[] = {
      {"cudbgApiClientPid", (uint32_t)getpid()},
      {"cudbgApiClientRevision", live->driver.revision},
      {"cudbgSessionId", 0},
      {"cudbgDebuggerCapabilities", CAPABILITY_LAZY_LOADING | CAPABILITY_SUSPEND_EVENTS |
                                        CAPABILITY_EXITED_WARP_FAULTS | CAPABILITY_NO_CONTEXT_SWITCH_EVENTS},
      {"cudbgIpcFlag", 1},  // last: it switches the engine on
  };
  uint64_t address = 0;
  for (size_t i = 0; i < COUNT_OF(settings); i++) {
    address = library_symbol(&cuda, settings[i].name);
    if (!address || !process_write(process, address, &settings[i].value, sizeof settings[i].value))
      return FAIL(error, "Cannot set %s in the program's libcuda.", settings[i].name);
  }
  if (driver_start(&live->driver, error)) return true;
  // Left on, the program would wait for a debugger that is not there.
  process_write(process, address, &(uint32_t){0}, sizeof(uint32_t));
  return false;
}

void live_start_cuda(Live *live, pid_t process) {
  Error error;
  if (live->gpu_process) {
    error_set(&error, "Process %d also uses CUDA and runs undebugged; gputui follows process %d.", process,
              live->gpu_process);
    live_add_notice(live, &error);
  } else if (enable_engine(live, process, &error)) {
    live->gpu_process = process;
  } else {
    driver_unload(&live->driver);
    free(live->target.failure);
    live->target.failure = xstrdup(error.message);
    live_add_notice(live, &error);
  }
}

void live_end_cuda(Live *live) {
  driver_unload(&live->driver);
  live->code_changed = live->target.images.count;
  while (live->target.images.count) target_remove_image(&live->target, live->target.images.count - 1);
  VEC_EACH (device, live->devices) {
    VEC_FREE(device->contexts);
    free(device->report);
    free(device->sms);
  }
  VEC_FREE(live->devices);
  live_forget_reads(live);
  live->gpu_process = 0;
  live->gpu_stopped = live->owes_acknowledgement = false;
}

LiveDevice *live_device(Live *live, uint32_t id) {
  VEC_EACH (device, live->devices)
    if (device->id == id) return device;
  VEC_PUSH(live->devices, (LiveDevice){.id = id});
  return &live->devices.items[live->devices.count - 1];
}

static size_t find_image(const Live *live, uint64_t module) {
  size_t at = live->target.images.count;
  while (at--)
    if (live->target.images.items[at]->id == module) return at;
  return live->target.images.count;
}

static void unload_image(Live *live, uint64_t module) {
  const size_t at = find_image(live, module);
  if (at < live->target.images.count) target_remove_image(&live->target, at);
}

static bool load_image(Live *live, const DriverEvent *event, Error *error) {
  const uint32_t device = event->image.device;
  if (device >= MOST_DEVICES || event->image.size >> 20 >= MOST_IMAGE_MB)
    return FAIL(error, "The driver announced a module that makes no sense; it is skipped.");
  // A module can arrive before its context has been announced.
  addresses_add(&live_device(live, device)->contexts, event->image.context);
  if (find_image(live, event->image.module) < live->target.images.count) return true;
  Image *image = target_add_image(&live->target, event->image.module, device);
  uint8_t *bytes = arena_alloc(image->arena, event->image.size, 1);
  image->is_system = event->image.properties & DRIVER_SYSTEM_IMAGE;
  const DriverResult result = DRIVER_CALL(&live->driver, read_image, device, event->image.handle,
                                          DRIVER_RELOCATED_IMAGE, bytes, event->image.size);
  if (result == DRIVER_OK) image->bytes = (Bytes){bytes, event->image.size};
  return driver_check(&live->driver, result, "hand over a module", error);
}

static bool load_functions(Live *live, const DriverEvent *event, Error *error) {
  const size_t at = find_image(live, event->functions.module);
  if (at == live->target.images.count || event->functions.count > MOST_FUNCTIONS) return true;
  Image *image = live->target.images.items[at];
  AUTO_FREE DriverFunction *functions = xcalloc(event->functions.count, sizeof *functions);
  const DriverResult result = DRIVER_CALL(&live->driver, loaded_functions, image->device, image->id,
                                          functions, 0, event->functions.count);
  if (!driver_check(&live->driver, result, "say where a function was loaded", error)) return false;
  driver_trace_bytes(&live->driver, "functions",
                     (Bytes){(const uint8_t *)functions, event->functions.count * sizeof *functions});
  for (uint32_t i = 0; i < event->functions.count; i++)
    VEC_PUSH(image->loaded, (LoadedSection){(uint32_t)functions[i].section, functions[i].address});
  return true;
}

static void forget_context(Live *live, uint64_t context) {
  VEC_EACH (device, live->devices)
    for (size_t at = device->contexts.count; at--;)
      if (device->contexts.items[at] == context) VEC_REMOVE(device->contexts, at);
}

static bool handle_event(Live *live, const DriverEvent *event, Error *error) {
  live->code_changed |= event->kind == EVENT_IMAGE_LOADED || event->kind == EVENT_IMAGE_UNLOADED ||
                        event->kind == EVENT_FUNCTIONS_LOADED;
  switch (event->kind) {
    case EVENT_IMAGE_LOADED: return load_image(live, event, error);
    case EVENT_FUNCTIONS_LOADED: return load_functions(live, event, error);
    case EVENT_INTERNAL_ERROR: return driver_check(&live->driver, event->error, "go on debugging", error);
    case EVENT_IMAGE_UNLOADED: unload_image(live, event->image.module); break;
    case EVENT_CONTEXT_DESTROYED: forget_context(live, event->context.id); break;
    case EVENT_SUSPENDED: live->gpu_stopped = true; break;
    case EVENT_CONTEXT_CREATED:
      if (event->context.device < MOST_DEVICES)
        addresses_add(&live_device(live, event->context.device)->contexts, event->context.id);
      break;
    default: break;
  }
  return true;
}

static bool drain_queue(Live *live, DriverQueue queue) {
  for (bool any = false;; any = true) {
    DriverEvent event = {0};
    Error error;
    if (DRIVER_CALL(&live->driver, next_event, queue, &event) != DRIVER_OK || event.kind == EVENT_NONE)
      return any;
    driver_trace_bytes(&live->driver, "event", (Bytes){(const uint8_t *)&event, 48});
    if (!handle_event(live, &event, &error)) live_add_notice(live, &error);
  }
}

void live_drain_events(Live *live) {
  driver_clear_wake();
  if (!live->driver.started) return;
  drain_queue(live, QUEUE_ASYNCHRONOUS);
  live->owes_acknowledgement |= drain_queue(live, QUEUE_SYNCHRONOUS);
}
