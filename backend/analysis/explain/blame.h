// Which lanes of a faulted warp are at fault. The hardware names only the warp.
#pragma once

#include "backend/analysis/machine/hindsight.h"

typedef enum {
  BLAME_ADDRESS,
  BLAME_ASSERTION,
  BLAME_TRAP,
  BLAME_STACK,  // it has run out
  BLAME_MASK,   // the lane is not in the mask of its own warp-wide operation
  BLAME_JUMP,   // to where there is no code
  BLAME_OTHER,
} BlameKind;

typedef struct {
  BlameKind kind;
  Thread any;  // a thread of the warp
  Code code;   // the instruction; no function if that is not known
  LaneMask guilty;
  bool is_certain;
  bool has_gone_on;  // lanes may have exited since, the guilty one among them
  Access access;     // for BLAME_ADDRESS
  uint32_t mask;     // for BLAME_MASK
} Blame;

// Whether the warp has faulted, or stands at a __trap().
bool warp_is_to_blame(const Program *program, const Warp *warp);
Blame blame_warp(Analyst *analyst, Thread any);
// The lanes of another warp that have made the same access, and as wrongly. The GPU stops at the first fault,
// so only some of the warps that share a bug carry one.
Blame blame_likewise(Analyst *analyst, Thread any, const Blame *like);
