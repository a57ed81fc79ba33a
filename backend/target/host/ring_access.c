#include "backend/target/host/ring_access.h"

#include "backend/base/file.h"
#include "backend/target/host/library.h"

#define FILE_NAME "memfd:" RECORDER_NAME

bool library_is_recorder(const Library *library) { return same_text(path_base(library->name), FILE_NAME); }

Library recorder_lookup(pid_t process, Arena *arena) { return library_lookup(process, FILE_NAME, arena); }

RingAccess ring_find(pid_t process) {
  AUTO_ARENA Arena *arena = arena_create();
  const Library recorder = recorder_lookup(process, arena);
  const uint64_t pointer = library_symbol(&recorder, RING_SYMBOL);
  RingAccess ring = {.process = process, .has_recorder = pointer != 0};
  if (!pointer || !process_read(process, pointer, &ring.address, sizeof ring.address) ||
      !ring_read(&ring, offsetof(Ring, header), &ring.header, sizeof ring.header))
    ring.address = 0;
  return ring;
}

bool ring_read(const RingAccess *ring, size_t offset, void *bytes, size_t size) {
  return ring->address && (!size || process_read(ring->process, ring->address + offset, bytes, size));
}

Bytes ring_log_entry(const RingAccess *ring, LogPlace place, Arena *arena, LogKind *kind) {
  const uint64_t end = ring->header.log_end;
  const size_t start = place % RING_LOG_SIZE;
  LogHeader header;
  if (!place || place >= end || end - place > RING_LOG_SIZE || start > RING_LOG_SIZE - sizeof header ||
      !ring_read(ring, offsetof(Ring, log) + start, &header, sizeof header) ||
      header.size > MIN(RING_LOG_ENTRY, RING_LOG_SIZE - sizeof header - start))
    return (Bytes){0};
  uint8_t *bytes = ARENA_NEW(arena, uint8_t, header.size + 1);
  *kind = header.kind;
  const bool is_read = ring_read(ring, offsetof(Ring, log) + start + sizeof header, bytes, header.size);
  return is_read ? (Bytes){bytes, header.size} : (Bytes){0};
}
