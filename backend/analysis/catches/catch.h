// A warp that a check has stopped just before an access, and what it is about to do wrong.
#pragma once

#include "backend/checks/sites.h"
#include "backend/symbols/type.h"

// What an access must stay within.
typedef struct {
  uint64_t pointer;  // the parameter that its address was computed from; 0 in shared memory and at a margin
  uint64_t start, size;
  bool is_freed;
} Bounds;

// The global memory that `watch -l` is about.
typedef struct {
  const char *expression;
  uint64_t start, size;
  Type unit;      // a number or a pointer; there may be several
  bool is_array;  // of those; anything else that is large is taken word by word
} Watched;

// It holds no pointer, so that a dump can keep it.
typedef struct {
  CheckKind kind;   // CHECK_NONE if the warp has done no wrong
  ThreadId thread;  // the first of the lanes
  LaneMask lanes;
  StoredFloat nan;  // that this thread stores
  Bounds bounds;
} Catch;

// The one that is told comes first.
typedef VEC(Catch) Catches;
