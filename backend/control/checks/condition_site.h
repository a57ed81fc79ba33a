// A place at which the GPU may test a breakpoint's condition. conditions.h says how they come and go.
#pragma once

#include "backend/checks/sites.h"

typedef enum {
  CONDITION_REFUSED,  // it keeps its trap
  CONDITION_WAITING,  // it has its trap until the GPU is next idle
  CONDITION_PATCHED,
  CONDITION_RETIRED,  // its branch is yet to be taken out
} ConditionState;

typedef struct {
  ConditionState state;
  uint64_t pc, serial;          // of the breakpoint
  const Expression *condition;  // only to be compared
  Sieve sieve;
  Capture capture;  // empty unless its threads print with no stop
  SiteMap map;
  uint32_t gate;
  Encoding branch;  // 0 until its stub is written
} ConditionSite;

// All zeros is none.
typedef struct {
  VEC(ConditionSite) sites;
  uint32_t next_gate;
  uint64_t unloads;     // of modules, when the sites were last followed
  GateCounts credited;  // to the breakpoints so far
} ConditionSites;
