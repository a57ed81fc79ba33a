#include "backend/target/target.h"

#include <errno.h>
#include <inttypes.h>

void target_destroy(Target *target) {
  if (!target) return;
  while (target->images.count) target_remove_image(target, target->images.count - 1);
  VEC_FREE(target->images);
  free(target->failure);
  target->reads->destroy(target);
}

pid_t target_pid(const Target *target) { return target->process ? target->process->pid(target) : 0; }

pid_t target_gpu_process(const Target *target) {
  return target->process ? target->process->gpu_process(target) : 0;
}

static bool beyond_shared(Target *target, Thread thread, Address address, size_t size) {
  uint32_t limit;
  return address.space == SPACE_SHARED && target->reads->shared_size(target, thread, &limit) == KNOWN &&
         (address.offset > limit || size > limit - address.offset);
}

static Address resolve(Target *target, Thread thread, Address address) {
  return address.space == SPACE_GENERIC ? target->reads->resolve(target, thread, address) : address;
}

Availability target_read(Target *target, Thread thread, Address address, void *bytes, size_t size) {
  address = resolve(target, thread, address);
  if (beyond_shared(target, thread, address, size)) return UNKNOWN_OUT_OF_BOUNDS;
  return target->reads->memory(target, thread, address, bytes, size);
}

bool target_write(Target *target, Thread thread, Address address, Bytes bytes, Error *error) {
  address = resolve(target, thread, address);
  if (beyond_shared(target, thread, address, bytes.size))
    return FAIL(error, "Address 0x%" PRIx64 " is outside this block's shared memory.", address.offset);
  return target->control->write_memory(target, thread, address, bytes, error);
}

Availability target_read_register(Target *target, Thread thread, Register where, uint32_t *value) {
  if (where.bank == BANK_GENERAL && target->reads->lone_register &&
      target->reads->lone_register(target, thread, where.number, value))
    return KNOWN;
  RegisterValues values;
  const Availability availability = target->reads->registers(target, thread, where.bank, &values);
  if (availability != KNOWN) return availability;
  if (where.number >= values.count) return UNKNOWN_NOT_LIVE;
  *value = values.values[where.number];
  return KNOWN;
}

Image *target_add_image(Target *target, uint64_t id, uint32_t device) {
  Arena *arena = arena_create();
  Image *image = ARENA_NEW(arena, Image, 1);
  *image = (Image){.arena = arena, .id = id, .device = device};
  VEC_PUSH(target->images, image);
  return image;
}

void target_remove_image(Target *target, size_t at) {
  Image *image = target->images.items[at];
  VEC_FREE(image->loaded);
  image->is_unloaded = true;
  arena_release(image->arena);
  VEC_REMOVE(target->images, at);
}

bool target_check_dump_written(int cause, Error *error) {
  if (cause == ECANCELED) return FAIL(error, "The dump was cancelled.");
  return !cause || FAIL(error, "Cannot write the dump: %s.", strerror(cause));
}
