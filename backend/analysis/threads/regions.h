// Stretches of memory to be shown as tables: at an expression, or all of a block's shared memory.
#pragma once

#include "backend/values/value.h"

typedef struct {
  const char *name, *details;  // its title: "tile", and "float [16][16]"
  Address address;
  const Type *element;
  uint64_t count;
  uint64_t columns;      // 0 to wrap a flat array at any width
  uint32_t swizzle;      // in bytes, that is undone as it is read; or 0
  bool is_open_ended;    // `count` is only a limit
  Availability missing;  // after a failure: why its address is not known, or KNOWN if that was not the reason
} Region;

typedef VEC(Region) Regions;

// Takes "EXPRESSION [as TYPE] [by COLUMNS] [swizzle BYTES]". An array gives its own shape, and a pointer or
// an integer the memory from there on. `element`, if not NULL, overrides the type.
bool region_at(const EvalContext *context, const char *request, const Type *element, Region *region,
               Error *error);
// As an array, read in one go if that works.
Value region_elements(const EvalContext *context, const Region *region, uint64_t first, uint64_t count);
// Lets an open-ended region end where memory stops being readable, unless none of it is.
void region_find_end(const EvalContext *context, Region *region);
// The named shared variables; what has no name is given as words, or as `element`.
Availability shared_regions(const EvalContext *context, const Type *element, Regions *regions);
