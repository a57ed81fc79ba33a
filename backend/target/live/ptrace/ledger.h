// What gputui has done to a program that must outlive it, written down before it is done, in memory that the
// guardian shares. gputui can die between any two instructions, so an entry counts only once its first field
// is set. Every function here takes NULL for no ledger.
#pragma once

#include <limits.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/types.h>

#include "backend/base/memory.h"

// Each process has its own host traps. Pages that hold no entry take no memory.
enum { LEDGER_HOST_TRAPS = 1 << 20, LEDGER_GPU_TRAPS = 1 << 17, LEDGER_SWITCHES = 1 << 10 };

typedef struct {
  _Atomic pid_t process;
  uint8_t original;
  uint64_t address;
} LedgerHostTrap;

typedef struct {
  _Atomic uint64_t pc;
  uint32_t device;
  bool is_lifted;  // the warps that it has stopped have yet to be moved back onto its instruction
} LedgerGpuTrap;

// Memory of the program's that keeps checks in force until it is zeroed.
typedef struct {
  _Atomic pid_t process;
  uint32_t size;
  uint64_t address;
} LedgerSwitch;

typedef struct {
  // Robust, and held by the tracing thread. The kernel hands it on before it lets go of that thread's
  // tracees, which is earlier than a pipe would close.
  pthread_mutex_t life;
  _Atomic pid_t engaged;          // the process in which the debug engine may be on
  char output_path[PATH_MAX];     // where the program's output goes after gputui
  atomic_bool wants_output_kept;  // the program may still be running
  _Atomic size_t host_count, gpu_count;
  size_t host_search_start;  // no entry before it is free
  LedgerSwitch switches[LEDGER_SWITCHES];
  LedgerHostTrap host[LEDGER_HOST_TRAPS];
  LedgerGpuTrap gpu[LEDGER_GPU_TRAPS];
} Ledger;

// Both fail if the ledger is full, and the trap must then not be planted. `*entry` is NULL for a new trap,
// and is good until its process is forgotten.
bool ledger_add_host_trap(Ledger *ledger, pid_t process, uint64_t address, uint8_t original,
                          LedgerHostTrap **entry);
bool ledger_add_gpu_trap(Ledger *ledger, uint32_t device, uint64_t pc);
void ledger_add_switch(Ledger *ledger, pid_t process, uint64_t address, uint32_t size);
void ledger_forget_process(Ledger *ledger, pid_t process);
// A lifted trap stays in the ledger until the GPU has been resumed.
void ledger_lift_gpu_trap(Ledger *ledger, uint32_t device, uint64_t pc);
void ledger_forget_lifted(Ledger *ledger);
// With 0, the GPU's traps are forgotten too.
void ledger_set_engaged(Ledger *ledger, pid_t process);
