// What the files of the dump's writer share.
#pragma once

#include "backend/target/core/core_sink.h"

enum { CORE_PAGE_SIZE = 2 << 20 };

typedef struct {
  Target *target;
  const DumpParts *parts;
  CoreSink sink;
  uint8_t *page;       // room for one read
  uint64_t stack_end;  // of the last stack that was read, or 0
} CoreWriter;

// Reads into `page` as much from the address on as the GPU has, up to `size` bytes. A read that reaches past
// the end fails as a whole, so the end is found by halving.
Bytes core_writer_read(CoreWriter *writer, Thread thread, Address address, size_t size);
// The SMs of a device, down to each thread's registers and stack.
void core_write_threads(CoreWriter *writer, const Device *device, CoreParent parent);
