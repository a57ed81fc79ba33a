// The int3 instructions in one process's host code.
#pragma once

#include "backend/target/live/ptrace/ledger.h"

// One address can have several uses.
typedef enum {
  TRAP_NONE = 0,
  // On an empty function that exists to be watched. A thread passes by returning from it.
  TRAP_LOADER = 1,
  TRAP_API_ERROR = 2,
  TRAP_CONSULT = 1024,
  // Lifted for good at the first hit.
  TRAP_CUDA_INIT = 4,
  TRAP_FAULT_MESSAGE = 8,
  TRAP_EXIT = 16,  // on the ways out, for a look at lost faults
  // A thread has to step over it.
  TRAP_BREAKPOINT = 32,
  // On `exit`, in an attach or a detach: a thread waits until it is lifted, and nothing is reported. It is
  // planted even in a release without traps.
  TRAP_BARRED = 64,
  // These two are planted then too, and not reported either. A thread that comes to a fence is detained.
  TRAP_FENCE = 128,
  TRAP_REMOTE = 256,  // on an empty function; see tracer_remote.c
  TRAP_STEP = 512,    // where a step may end; in all else it is a breakpoint
  TRAP_ANY = 2047,
} TrapUse;

typedef struct {
  uint64_t address;
  // A trap with no use is kept: a thread may have hit it already, and be waiting its turn.
  TrapUse uses;
  uint8_t original;
  bool is_planted;
  LedgerHostTrap *entry;  // NULL until it has one
} HostTrap;

// In the order of their addresses.
typedef VEC(HostTrap) HostTraps;

HostTrap *host_traps_find(const HostTraps *traps, uint64_t address);
// Gives this use to these addresses, and to no other.
void host_traps_assign(HostTraps *traps, TrapUse use, const Addresses *addresses);
// Plants those that have one of the `armed` uses, and lifts the rest. False if the ledger had no room for
// some.
bool host_traps_apply(HostTraps *traps, pid_t process, TrapUse armed, Ledger *ledger);
// A forked child inherits its parent's traps. This gives it its own list, with none planted.
HostTraps host_traps_inherit(const HostTraps *of_parent, pid_t child, Ledger *ledger);
// Puts the byte back, unless something else has been mapped there since.
void host_trap_lift(pid_t process, uint64_t address, uint8_t original);
