// Keeps account of every warp that comes to a breakpoint.
//
// One stop of the GPU can hold thousands of them, at several breakpoints, and the driver forgets which have
// trapped as soon as any warp is stepped. So each is counted when it is first seen, and waits in its
// breakpoint's queue until its condition has been tested or the GPU is resumed.
#pragma once

#include "backend/base/index.h"
#include "backend/target/gpu_state.h"

typedef struct {
  ThreadId leader;  // the first of the lanes
  LaneMask lanes;
  uint64_t pc;
} Arrival;

typedef VEC(Arrival) ArrivalQueue;

// Since the GPU was last resumed. All zeros is an empty one.
typedef struct {
  Index trapped;        // from a warp to the pc where it has trapped, while it stands there
  ArrivalQueue pauses;  // at a __brkpt() of the program's own, and not yet told
} Arrivals;

// Returns whether this is news.
bool arrivals_add(Arrivals *arrivals, Thread any);
// Whether the warp has trapped where it stands, whatever the driver now says.
bool arrivals_has(const Arrivals *arrivals, Thread any);
void arrivals_clear(Arrivals *arrivals);

Arrival arrival_of(Thread any);
// Its first lane; no warp if that has moved on.
Thread arrival_find(const Arrival *arrival, const GpuState *gpu);
