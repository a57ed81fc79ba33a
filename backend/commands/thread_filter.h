// The filters of `info cuda`: "block 1,2 thread current", "sm all" or "breakpoint 2".
#pragma once

#include "backend/commands/coordinates.h"
#include "backend/commands/handlers.h"

typedef struct {
  CoordinateFilter coordinates;
  const Breakpoints *breakpoints;  // NULL unless the threads must be at one
  uint64_t breakpoint;             // 0 for any
} ThreadFilter;

// `focus` has no warp if there is none. What is not named is free, so a lone "all" passes every thread.
bool thread_filter_parse(const Call *call, Thread focus, ThreadFilter *filter);
// The coordinate is to be that of the focus.
void thread_filter_keep(ThreadFilter *filter, Coordinate by, Thread focus);
LaneMask thread_filter_lanes(const ThreadFilter *filter, const GpuState *gpu, const Warp *warp);
