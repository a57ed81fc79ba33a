// What a dump of a live GPU must hold, for when gputui writes one itself.
#pragma once

#include "backend/target/gpu_state.h"
#include "backend/target/host/process.h"

typedef struct {
  uint64_t id, context;
  uint32_t device;
} ListedModule;

typedef struct {
  const GpuState *gpu;     // as the driver reports it, with no check's new code hidden
  Addresses grid_modules;  // the id of each grid's module
  VEC(ListedModule) modules;
  AddressRanges places;  // where global memory may be; most of that is not in use
} DumpParts;

static inline void dump_parts_deinit(DumpParts *parts) {
  if (parts->gpu) arena_release(parts->gpu->arena);
  VEC_FREE(parts->grid_modules);
  VEC_FREE(parts->modules);
  VEC_FREE(parts->places);
}
#define AUTO_DUMP_PARTS __attribute__((cleanup(dump_parts_deinit)))
