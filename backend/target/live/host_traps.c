#include "backend/target/live/host_traps.h"

#include "backend/target/live/process.h"

static const uint8_t int3 = 0xcc;

HostTrap *host_traps_find(const HostTraps *traps, uint64_t address) {
  VEC_EACH (trap, *traps)
    if (trap->address == address) return trap;
  return NULL;
}

void host_traps_assign(HostTraps *traps, TrapUse use, const Addresses *addresses) {
  VEC_EACH (address, *addresses)
    if (!host_traps_find(traps, *address))
      VEC_PUSH(*traps, (HostTrap){.address = *address, .original = int3});
  VEC_EACH (trap, *traps)
    trap->uses = addresses_contain(addresses, trap->address) ? trap->uses | use : trap->uses & ~use;
}

void host_trap_lift(pid_t process, uint64_t address, uint8_t original) {
  uint8_t byte;
  if (process_read(process, address, &byte, 1) && byte == int3) process_write(process, address, &original, 1);
}

static bool plant(HostTrap *trap, pid_t process, Ledger *ledger) {
  uint8_t byte;
  if (!process_read(process, trap->address, &byte, 1)) return false;
  // The child of a vfork finds its parent's trap there.
  if (byte != int3) trap->original = byte;
  return ledger_add_host_trap(ledger, process, trap->address, trap->original) &&
         process_write(process, trap->address, &int3, 1);
}

void host_traps_apply(HostTraps *traps, pid_t process, TrapUse armed, Ledger *ledger) {
  VEC_EACH (trap, *traps) {
    const bool is_wanted = armed & trap->uses;
    if (!is_wanted && trap->is_planted) host_trap_lift(process, trap->address, trap->original);
    trap->is_planted = is_wanted && (trap->is_planted || plant(trap, process, ledger));
  }
}
