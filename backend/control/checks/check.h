// What makes a breakpoint a check: `catch nan`, `catch overrun` or `watch -l`.
#pragma once

#include "backend/analysis/catches/catch.h"

enum { MOST_CHECKS = 16 };

// All zeros for any other breakpoint.
typedef struct {
  CheckKind kind;
  uint32_t gate;
  Watched watched;

  // In this run.
  bool is_in_force;
  bool has_traps;                         // at some of its sites just now
  uint64_t false_alarms, alarmed_launch;  // how often the GPU has held an innocent warp of that launch
  uint64_t passed_launches;               // that were let go for too many of those
  uint64_t unread_warps;                  // that could not be judged
} Check;
