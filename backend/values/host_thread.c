#include "backend/values/host_thread.h"

static bool read_device(HostThreadAccess thread, uint64_t address, void *bytes, size_t size) {
  return thread.target->host->read_device(thread.target, thread.process, address, bytes, size);
}

Availability host_memory_read(HostThreadAccess thread, Address address, void *bytes, size_t size) {
  if (address.space != SPACE_GENERIC && address.space != SPACE_GLOBAL) return UNKNOWN_NO_THREAD;
  const bool ok = thread_read_memory(thread.id, address.offset, bytes, size) ||
                  read_device(thread, address.offset, bytes, size);
  return ok ? KNOWN : UNKNOWN_READ_FAILED;
}

bool host_points_to_device(HostThreadAccess thread, uint64_t address) {
  uint8_t byte;
  return address && !thread_read_memory(thread.id, address, &byte, 1) &&
         read_device(thread, address, &byte, 1);
}

// A write that would run off the end of a mapping is not begun.
bool host_memory_write(HostThreadAccess thread, Address address, Bytes bytes, Error *error) {
  if (address.space != SPACE_GENERIC && address.space != SPACE_GLOBAL)
    return FAIL(error, "Only a GPU thread has %s memory.", space_name(address.space));
  AUTO_FREE uint8_t *old = xcalloc(bytes.size + 1, 1);
  const bool ok =
      thread_read_memory(thread.id, address.offset, old, bytes.size)
          ? process_write(thread.id, address.offset, bytes.data, bytes.size)
          : thread.target->host->write_device(thread.target, thread.process, address.offset, bytes);
  return ok || FAIL(error, "The memory at 0x%lx cannot be written.", address.offset);
}

Slot host_register_slot(const HostActivation *call, uint64_t number, bool trusts_scratch) {
  if (number >= HOST_REGISTER_COUNT) return (Slot){.why = UNKNOWN_UNSUPPORTED};
  if (call->scratch >> number & 1 && !trusts_scratch) return (Slot){.why = UNKNOWN_OPTIMISED_OUT};
  if (number < HOST_XMM0) return call->registers[number];
  if (!call->has_vectors) return (Slot){.why = UNKNOWN_OPTIMISED_OUT};
  return (Slot){.kind = SLOT_REGISTER, .where.number = (uint32_t)number};
}

static Address address_of(Slot slot) {
  return (Address){slot.address.space, slot.address.offset + slot.offset};
}

Availability host_slot_read(HostThreadAccess thread, Slot slot, void *bytes, size_t size) {
  switch (slot.kind) {
    case SLOT_MEMORY: return host_memory_read(thread, address_of(slot), bytes, size);
    case SLOT_REGISTER:
      return thread_read_register(thread.id, slot.where.number, slot.offset, bytes, size)
                 ? KNOWN
                 : UNKNOWN_READ_FAILED;
    case SLOT_CONSTANT:
      if (slot.offset + size > sizeof slot.constant) return UNKNOWN_OPTIMISED_OUT;
      memcpy(bytes, (const uint8_t *)&slot.constant + slot.offset, size);
      return KNOWN;
    default: return slot.why;
  }
}

bool host_slot_write(HostThreadAccess thread, Slot slot, Bytes bytes, Error *error) {
  switch (slot.kind) {
    case SLOT_MEMORY: return host_memory_write(thread, address_of(slot), bytes, error);
    case SLOT_REGISTER:
      return thread_write_register(thread.id, slot.where.number, slot.offset, bytes) ||
             FAIL(error, "The register that holds it cannot be written.");
    case SLOT_CONSTANT: return FAIL(error, "It cannot be changed: the compiler keeps it nowhere.");
    default: return FAIL(error, "It cannot be changed: %s.", availability_text(slot.why));
  }
}
