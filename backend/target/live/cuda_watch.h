// Catches a traced process at the moment it starts CUDA. libcuda is often loaded late, so a trap in the
// dynamic loader waits for the library, and a second one waits in its cuInit.
#pragma once

#include <sys/types.h>

#include "backend/base/memory.h"

typedef struct {
  uint64_t address;  // 0 when not planted
  uint8_t original;
} HostTrap;

// A forked child inherits its parent's traps, so it starts with a copy of this.
typedef struct {
  HostTrap loader, init;
} CudaWatch;

typedef enum { TRAP_FOREIGN, TRAP_HANDLED, TRAP_CUDA_STARTING } TrapKind;

// Call when the process has just executed a new program.
void cuda_watch_start(CudaWatch *watch, pid_t thread);
// Call when a thread has stopped with SIGTRAP. Unless the trap is foreign, the thread is ready to go on.
TrapKind cuda_watch_handle(CudaWatch *watch, pid_t thread);
