#include "backend/target/live/ptrace/host_traps.h"

#include "backend/base/index.h"
#include "backend/target/host/process.h"

static const uint8_t int3 = 0xcc;

HostTrap *host_traps_find(const HostTraps *traps, uint64_t address) {
  const size_t below = COUNT_UP_TO(traps->items, traps->count, address, address);
  return below && traps->items[below - 1].address == address ? &traps->items[below - 1] : NULL;
}

static int compare_traps(const void *a, const void *b) {
  return COMPARE(((const HostTrap *)a)->address, ((const HostTrap *)b)->address);
}

void host_traps_assign(HostTraps *traps, TrapUse use, const Addresses *addresses) {
  AUTO_FREE Addresses added = {0};
  VEC_EACH (trap, *traps) trap->uses &= ~use;
  VEC_EACH (address, *addresses) {
    HostTrap *known = host_traps_find(traps, *address);
    if (known)
      known->uses |= use;
    else
      VEC_PUSH(added, *address);
  }
  addresses_sort(&added);
  VEC_EACH (address, added)
    if (address == added.items || *address != address[-1])
      VEC_PUSH(*traps, (HostTrap){.address = *address, .uses = use, .original = int3});
  if (added.count) VEC_SORT(*traps, compare_traps);
}

void host_trap_lift(pid_t process, uint64_t address, uint8_t original) {
  uint8_t byte;
  if (process_read(process, address, &byte, 1) && byte == int3) process_write(process, address, &original, 1);
}

HostTraps host_traps_inherit(const HostTraps *of_parent, pid_t child, Ledger *ledger) {
  HostTraps traps = {0};
  VEC_EACH (inherited, *of_parent) {
    HostTrap trap = {.address = inherited->address, .uses = inherited->uses, .original = inherited->original};
    // It may have been planted at the fork, whatever it is now.
    ledger_add_host_trap(ledger, child, trap.address, trap.original, &trap.entry);
    host_trap_lift(child, trap.address, trap.original);
    VEC_PUSH(traps, trap);
  }
  return traps;
}

// False if the ledger is full. A trap whose code has been unloaded is no failure.
static bool plant(HostTrap *trap, pid_t process, Ledger *ledger) {
  uint8_t byte;
  if (!process_read(process, trap->address, &byte, 1)) return true;
  // The child of a vfork finds its parent's trap there.
  if (byte != int3) trap->original = byte;
  if (!ledger_add_host_trap(ledger, process, trap->address, trap->original, &trap->entry)) return false;
  trap->is_planted = process_write(process, trap->address, &int3, 1);
  return true;
}

bool host_traps_apply(HostTraps *traps, pid_t process, TrapUse armed, Ledger *ledger) {
  bool has_room = true;
  VEC_EACH (trap, *traps) {
    const bool is_wanted = armed & trap->uses;
    if (is_wanted == trap->is_planted) continue;
    if (is_wanted) {
      has_room &= plant(trap, process, ledger);
    } else {
      host_trap_lift(process, trap->address, trap->original);
      trap->is_planted = false;
    }
  }
  return has_room;
}
