// The breakpoints, as a snapshot holds them.
#pragma once

#include "backend/symbols/source.h"

typedef struct {
  uint32_t id;
  bool enabled;
  SourceLine place;  // its file may be only the end of a path
  uint64_t pc;       // 0 while it is pending
  bool is_on_host;
} BreakpointMark;
