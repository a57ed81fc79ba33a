// What each thread of a kernel is there to do: the mbarriers and counters that its way through the code can
// touch. It is worked out from the kernel's start, so it is known for a thread that has exited too.
#pragma once

#include "backend/analysis/dataflow/sync_map.h"

// One instruction with one address.
typedef struct {
  SyncKinds kinds;
  Code site;  // the instruction, or the kernel's call that leads to it
  bool has_address;
  uint64_t address;  // as the instruction has it
} Duty;

typedef VEC(Duty) Duties;

typedef struct {
  Duties duties;
  bool is_complete;
} Role;

// Only `map` is set by its creator.
typedef struct {
  SyncMap *map;
  VEC(Role) roles;
  Index role_index;
} Roles;

void roles_deinit(Roles *roles);
#define AUTO_ROLES __attribute__((cleanup(roles_deinit)))

// Those of some kinds, for a thread of the block that `any` is in. The items last as long as `roles`.
Duties duties_of(Roles *roles, Thread any, uint32_t thread, SyncKinds wanted);
// False only if no way of the thread's leads to this barrier in the kernel's own code.
bool role_may_reach(Roles *roles, Thread thread, Code barrier);
