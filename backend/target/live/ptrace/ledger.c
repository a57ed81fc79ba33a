#include "backend/target/live/ptrace/ledger.h"

bool ledger_add_host_trap(Ledger *ledger, pid_t process, uint64_t address, uint8_t original,
                          LedgerHostTrap **entry) {
  if (!ledger) return true;
  if (*entry) {
    (*entry)->original = original;
    return true;
  }
  size_t spare = ledger->host_search_start;
  while (spare < ledger->host_count && ledger->host[spare].process) spare++;
  ledger->host_search_start = spare;
  if (spare == LEDGER_HOST_TRAPS) return false;
  *entry = &ledger->host[spare];
  (*entry)->address = address;
  (*entry)->original = original;
  (*entry)->process = process;
  ledger->host_count = MAX(ledger->host_count, spare + 1);
  return true;
}

void ledger_add_switch(Ledger *ledger, pid_t process, uint64_t address, uint32_t size) {
  for (size_t at = 0; ledger && at < LEDGER_SWITCHES; at++) {
    LedgerSwitch *entry = &ledger->switches[at];
    if (entry->process) continue;
    entry->address = address;
    entry->size = size;
    entry->process = process;
    return;
  }
}

void ledger_forget_process(Ledger *ledger, pid_t process) {
  for (size_t at = 0; ledger && at < LEDGER_SWITCHES; at++)
    if (ledger->switches[at].process == process) ledger->switches[at].process = 0;
  for (size_t at = 0; ledger && at < ledger->host_count; at++) {
    if (ledger->host[at].process != process) continue;
    ledger->host[at].process = 0;
    ledger->host_search_start = MIN(ledger->host_search_start, at);
  }
}

bool ledger_add_gpu_trap(Ledger *ledger, uint32_t device, uint64_t pc) {
  if (!ledger) return true;
  const size_t at = ledger->gpu_count;
  if (at == LEDGER_GPU_TRAPS) return false;
  ledger->gpu[at].device = device;
  ledger->gpu[at].is_lifted = false;
  ledger->gpu[at].pc = pc;
  ledger->gpu_count = at + 1;
  return true;
}

void ledger_lift_gpu_trap(Ledger *ledger, uint32_t device, uint64_t pc) {
  for (size_t at = 0; ledger && at < ledger->gpu_count; at++)
    ledger->gpu[at].is_lifted |= ledger->gpu[at].pc == pc && ledger->gpu[at].device == device;
}

void ledger_forget_lifted(Ledger *ledger) {
  for (size_t at = ledger ? ledger->gpu_count : 0; at--;) {
    LedgerGpuTrap *trap = &ledger->gpu[at];
    const LedgerGpuTrap *last = &ledger->gpu[ledger->gpu_count - 1];
    if (!trap->is_lifted) continue;
    // The last entry takes its place; for a moment it is there twice, which does no harm.
    const uint64_t pc = last->pc;
    trap->pc = 0;
    trap->device = last->device;
    trap->is_lifted = last->is_lifted;
    trap->pc = pc;
    ledger->gpu_count--;
  }
}

void ledger_set_engaged(Ledger *ledger, pid_t process) {
  if (!ledger) return;
  ledger->engaged = process;
  if (!process) ledger->gpu_count = 0;
}
