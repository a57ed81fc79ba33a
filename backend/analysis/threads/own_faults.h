// Finds the failures that the driver passes off as breakpoints: a __trap(), and an access that Compute
// Sanitizer has caught. Once they are marked, the rest of gputui treats them as any other fault.
#pragma once

#include "backend/analysis/dataflow/code_analysis.h"
#include "backend/symbols/source.h"

// What a trapped warp has to do with a trap instruction of the program's own.
typedef enum {
  OWN_TRAP_NONE,
  OWN_TRAP_PAUSED,  // it has run a __brkpt(), and can go on
  OWN_TRAP_FAILED,  // it has run a __trap()
  OWN_TRAP_AHEAD,   // a breakpoint has stopped it on a __trap(), which the driver's resume would pass over
} OwnTrap;

typedef struct {
  CodeAnalysis *analysis;
  Sources *sources;
  const Addresses *planted;  // the pcs of gputui's traps; NULL in a dump, which does not tell
} TrapFinder;

OwnTrap own_trap_of(const TrapFinder *finder, Thread any);
// Takes over the state, and returns one in which those warps have faults. With `is_resuming`, so do those
// that have a __trap() ahead. It also corrects a failed assertion that the driver has misplaced.
const GpuState *mark_own_faults(const TrapFinder *finder, const GpuState *gpu, bool is_resuming);
