// Finds the recorder in a process, and reads its ring: see ring.h.
#pragma once

#include "backend/target/host/process.h"
#include "backend/target/host/ring.h"

bool library_is_recorder(const Library *library);
// Its `path` is NULL if the process has none.
Library recorder_lookup(pid_t process, Arena *arena);

typedef struct {
  pid_t process;
  bool has_recorder;
  uint64_t address;   // 0 if nothing has been recorded
  RingHeader header;  // as it was when the ring was found
} RingAccess;

RingAccess ring_find(pid_t process);
// `offset` is within the Ring.
bool ring_read(const RingAccess *ring, size_t offset, void *bytes, size_t size);
// The bytes of an entry of the log, in `arena`; none if it has been overwritten, or makes no sense.
Bytes ring_log_entry(const RingAccess *ring, LogPlace place, Arena *arena, LogKind *kind);
