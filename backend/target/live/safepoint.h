// Keeps the program from getting on while the driver's threads work for gputui.
//
// A thread of the program's own is detained where it stands, unless it may hold a lock that the driver needs.
// One that is inside the driver runs on, up to a fence on the instruction that the driver returns to.
#pragma once

#include "backend/target/live/live_internal.h"

typedef struct {
  pid_t thread;
  uint64_t address;
} Fence;

typedef struct {
  Live *live;
  pid_t process;
  VEC(Fence) fences;  // of the threads that were found waiting in the driver
  bool has_stray;     // a thread in the driver whose way out could not be found
} Safepoint;

// All three leave the program held.
Safepoint safepoint_begin(Live *live, pid_t process);
// A wait that has ended in success since the safepoint began returns this error instead.
void safepoint_fail_waits(const Safepoint *safepoint, CudaResult error);
void safepoint_end(Safepoint *safepoint);
