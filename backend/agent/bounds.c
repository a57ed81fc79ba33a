#include "backend/agent/bounds.h"

#include <string.h>

// Exactly one of the sources must point into a buffer. Otherwise anything passes.
BoundsRow bounds_for(Recorder *recorder, const Kernel *kernel, const PointerSources *sources) {
  BoundsRow row = {.size = UNBOUNDED};
  Extent extent = {0};
  uint32_t key = 0, pointers = 0;
  for (size_t at = 0; at < sources->count; at++) {
    uint64_t value;
    if (sources->offsets[at] + sizeof value > kernel->parameter_size) return row;
    memcpy(&value, kernel->parameters + sources->offsets[at], sizeof value);
    key += (uint32_t)value;
    pointers += find_extent(recorder, value, &extent);
  }
  if (pointers == 1)
    row = (BoundsRow){.minus_start = -extent.start, .size = extent.is_freed ? 0 : extent.size};
  row.minus_key = -key;
  return row;
}

// It has no size if there is none.
static BoundsRow margin_for(Recorder *recorder, uint64_t pointer) {
  Extent extent;
  if (!find_extent(recorder, pointer, &extent)) return (BoundsRow){.size = 0};
  const uint64_t start = extent.is_freed ? pointer : extent.start + extent.size,
                 into_grain = start % GRAIN_SIZE;
  return (BoundsRow){.minus_start = -start,
                     .size = into_grain || extent.is_freed ? GRAIN_SIZE - into_grain : 0};
}

// Any word of a structure may be a pointer. One that only looks so does no harm, since its margin is true
// too.
uint32_t find_margins(Recorder *recorder, const Kernel *kernel, BoundsRow margins[MOST_BOUNDS]) {
  uint32_t count = 0;
  uint64_t word;
  for (size_t at = 0; at + sizeof word <= kernel->parameter_size && count + 1 < MOST_BOUNDS;
       at += sizeof word) {
    memcpy(&word, kernel->parameters + at, sizeof word);
    const BoundsRow margin = margin_for(recorder, word);
    bool is_new = margin.size;
    for (uint32_t known = 0; known < count; known++)
      is_new &= margins[known].minus_start != margin.minus_start;
    if (is_new) margins[count++] = margin;
  }
  return count;
}
