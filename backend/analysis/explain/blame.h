// Which lanes of a faulted warp are at fault. The hardware names only the warp.
#pragma once

#include "backend/analysis/dataflow/backtrack.h"

// The driver maps device memory in pages of the first size. Addresses within the second of each other are
// taken for one allocation when nothing else tells.
enum { LARGE_PAGE_BITS = 21, NEIGHBOURHOOD_BITS = 26 };

typedef enum {
  BLAME_ADDRESS,
  BLAME_PEER,  // the address is in a block of the cluster that is not there
  BLAME_BULK_COPY,
  BLAME_CAUGHT,  // by Compute Sanitizer, before it made its access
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
  bool is_by_warp;         // the warp did it as one, and its first lane stands for it
  bool has_gone_on;        // lanes may have exited since, the guilty one among them
  const Operand *operand;  // of the access; NULL if none is to blame
  Access access;
  uint32_t mask;  // for BLAME_MASK
} Blame;

static inline bool blame_has_access(const Blame *blame) { return blame->operand; }
// The warp must have a fault.
Blame blame_warp(CodeAnalysis *analysis, const GpuState *gpu, Thread any);
// For a warp that has the same fault as `model`, stands where that does, and has made this access in every
// lane.
Blame blame_twin(const Blame *model, Thread any, const Access *access);
