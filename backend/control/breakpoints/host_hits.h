// Decides whether a host thread that has hit a trap stops the program.
#pragma once

#include "backend/control/inferior.h"

typedef struct {
  Breakpoint *breakpoint;  // NULL if none stops it
  size_t frame;            // the one that the breakpoint names, among the calls that are inlined there
  char *doubt;             // why its condition could not be tested, or NULL; the caller frees it
} HostHit;

// The first breakpoint at the event's address that stops the program. It counts those that are passed, and
// has each `dprintf` print.
HostHit host_hit_find(Inferior *inferior, const TargetEvent *event);
