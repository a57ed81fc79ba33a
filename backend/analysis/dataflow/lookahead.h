// Runs a warp's lanes ahead, on paper, to their next access of some memory.
#pragma once

#include "backend/analysis/dataflow/access.h"

typedef enum { WANT_SHARED = 1, WANT_GLOBAL = 2, WANT_EITHER = WANT_SHARED | WANT_GLOBAL } Wanted;

typedef struct {
  Access access;
  Space space;                // shared or global
  uint32_t distance;          // in instructions
  uint32_t steps_to_address;  // until the address is in its registers; 0 if it is already
} Prospect;

// For the lanes that stand where the thread does. It looks as far as a call that leaves the section, or a
// branch that it cannot decide.
bool lookahead_access(CodeAnalysis *analysis, Thread thread, Wanted wanted, Prospect *prospect, Error *error);
