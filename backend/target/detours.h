// The code that gputui has added to a kernel, and how it is kept from the user's sight.
//
// An instruction that is checked is replaced by a branch to new code, which tests, runs the instruction and
// branches back. A warp in there is shown at that instruction, or at the next. One that has failed its check
// waits in a loop, and is shown as if it had trapped at a breakpoint.
#pragma once

#include "backend/base/index.h"
#include "backend/isa/register_set.h"
#include "backend/target/gpu_state.h"

typedef enum {
  DETOUR_TESTING,
  DETOUR_BORROWING,  // some of the thread's registers are on its stack
  DETOUR_HOLDING,
  DETOUR_AT_INSTRUCTION,
  DETOUR_RETURNING,
  DETOUR_PHASE_COUNT
} DetourPhase;

// A run of new instructions.
typedef struct {
  uint64_t start, end;
  uint64_t site;  // the pc of the instruction that is checked
  DetourPhase phase;
  uint32_t predicate;  // a warp is held for as long as this is set in all its lanes
  Loans loans;         // while it is borrowing
} Detour;

typedef VEC(Detour) DetourList;

// The registers that are dead at a site, and that its checks use. They no longer have their last values.
typedef struct {
  uint64_t site;
  RegisterSet registers;
} Spoilage;

// All zeros is an empty set. Nothing is ever removed, since a warp may still be there.
typedef struct {
  DetourList list;  // by start
  VEC(Spoilage) spoilage;
  Index by_site;
} Detours;

void detours_deinit(Detours *detours);
void detours_add(Detours *detours, const DetourList *added);
void detours_add_spoilage(Detours *detours, const Spoilage *spoilage);
// NULL for a pc that is not in new code, and for a site that has never had any.
const Detour *detours_find(const Detours *detours, uint64_t pc);
const RegisterSet *detours_spoilt(const Detours *detours, uint64_t site);

// Adds what the site's checks have spoilt, if any.
void detours_add_spoilt(const Detours *detours, uint64_t site, RegisterSet *registers);
bool detours_spoil_between(const Detours *detours, uint64_t start, uint64_t end, Register where);

// Some of a warp's lanes, which wait together.
typedef struct {
  LaneMask lanes;  // 0 for none
  uint32_t predicate;
} Hold;

// Gives a warp its original pcs. Returns lanes that are in a holding loop, if it has any.
Hold detours_hide(const Detours *detours, Warp *warp);
void detours_hide_fault(const Detours *detours, Fault *fault);
// Shows those lanes as trapped, unless the warp has trapped or faulted. Returns whether it does.
bool warp_show_hold(Warp *warp, Hold hold);
// Both of those for a whole state, which it takes over.
const GpuState *detours_hide_all(const Detours *detours, const GpuState *gpu);
