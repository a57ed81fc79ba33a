// The modules that the driver has announced. A program can have thousands, of hundreds of megabytes in all,
// so one becomes an image of the target only when it is needed.
#include "backend/target/live/live_internal.h"

enum { MOST_IMAGE_MB = 4096, MOST_FUNCTIONS = 1 << 22 };

static LiveModule *find_module(const Live *live, uint64_t id) {
  size_t at;
  return index_find(&live->code.index, id, &at) && live->code.modules.items[at].size
             ? &live->code.modules.items[at]
             : NULL;
}

static bool is_recorders(Bytes image) {
  enum { LARGEST = 1 << 16 };
  return image.size && image.size < LARGEST &&
         memmem(image.data, image.size, OWN_KERNEL_PREFIX, strlen(OWN_KERNEL_PREFIX));
}

static Bytes read_image(Live *live, const LiveModule *module, Arena *arena) {
  uint8_t *bytes = arena_alloc(arena, module->size, 1);
  const DriverResult result = DRIVER_CALL(&live->driver, read_image, module->device, module->handle,
                                          DRIVER_RELOCATED_IMAGE, bytes, module->size);
  Error error;
  if (driver_check(&live->driver, result, "hand over a module", &error)) return (Bytes){bytes, module->size};
  live_add_notice(live, &error);
  return (Bytes){0};
}

Bytes live_read_module(Target *target, uint64_t id, Arena *arena) {
  const LiveModule *module = find_module(live_of(target), id);
  return module ? read_image(live_of(target), module, arena) : (Bytes){0};
}

static void fetch(Live *live, LiveModule *module) {
  if (!module || !module->size || module->image) return;
  Image *image = module->image = target_add_image(&live->target, module->id, module->device);
  image->is_system = module->is_system;
  image->context = module->context;
  image->loaded = module->loaded;
  module->loaded = (LoadedSections){0};
  live->code.has_changed = true;
  image->bytes = read_image(live, module, image->arena);
  if (is_recorders(image->bytes)) module->is_system = image->is_system = true;
}

void live_fetch_module(Live *live, uint64_t id) { fetch(live, find_module(live, id)); }

void live_want_all_images(Target *target, bool wants_all) {
  Live *live = live_of(target);
  const bool is_news = wants_all && !live->code.wants_all_images;
  live->code.wants_all_images = wants_all;
  if (!is_news) return;
  const char *before = progress_set(live->oversight.progress, "reading GPU code");
  VEC_EACH (module, live->code.modules) {
    // What is left is fetched when this is next asked for.
    live->code.wants_all_images &= !progress_cancelled(live->oversight.progress);
    if (live->code.wants_all_images) fetch(live, module);
  }
  progress_set(live->oversight.progress, before);
}

bool live_add_module(Live *live, const DriverEvent *event, Error *error) {
  const uint32_t device = event->image.device;
  if (device >= MOST_LIVE_DEVICES || !event->image.size || event->image.size >> 20 >= MOST_IMAGE_MB)
    return FAIL(error, "The driver announced a module that makes no sense; it is skipped.");
  // A module can arrive before its context has been announced.
  addresses_add(&live_device(live, device)->contexts, event->image.context);
  if (find_module(live, event->image.module)) return true;
  index_put(&live->code.index, event->image.module, live->code.modules.count);
  VEC_PUSH(live->code.modules, (LiveModule){.id = event->image.module,
                                            .handle = event->image.handle,
                                            .size = event->image.size,
                                            .context = event->image.context,
                                            .device = device,
                                            .is_system = event->image.properties & DRIVER_SYSTEM_IMAGE});
  if (live->code.wants_all_images) live_fetch_module(live, event->image.module);
  return true;
}

bool live_place_functions(Live *live, const DriverEvent *event, Error *error) {
  LiveModule *module = find_module(live, event->functions.module);
  if (!module || event->functions.count > MOST_FUNCTIONS) return true;
  AUTO_FREE DriverFunction *functions = xcalloc(event->functions.count, sizeof *functions);
  const DriverResult result = DRIVER_CALL(&live->driver, loaded_functions, module->device, module->id,
                                          functions, 0, event->functions.count);
  if (!driver_check(&live->driver, result, "say where a function was loaded", error)) return false;
  driver_trace_bytes(&live->driver, "functions",
                     (Bytes){(const uint8_t *)functions, event->functions.count * sizeof *functions});
  LoadedSections *loaded = module->image ? &module->image->loaded : &module->loaded;
  for (uint32_t i = 0; i < event->functions.count; i++)
    VEC_PUSH(*loaded, (LoadedSection){(uint32_t)functions[i].section, functions[i].address});
  live->code.has_changed |= module->image != NULL;
  return true;
}

static void drop(Live *live, LiveModule *module) {
  for (size_t at = module->image ? live->target.images.count : 0; at--;) {
    if (live->target.images.items[at] != module->image) continue;
    target_remove_image(&live->target, at);
    live->code.has_changed = true;
    break;
  }
  VEC_FREE(module->loaded);
  *module = (LiveModule){0};
}

bool live_is_own_module(const Live *live, uint64_t id) {
  const LiveModule *module = find_module(live, id);
  return !module || !module->is_system;
}

void live_remove_module(Live *live, uint64_t id) {
  LiveModule *module = find_module(live, id);
  if (module) drop(live, module);
}

void live_forget_modules(Live *live) {
  while (live->code.modules.count) drop(live, &live->code.modules.items[--live->code.modules.count]);
  VEC_FREE(live->code.modules);
  index_free(&live->code.index);
}
