#include "backend/target/live/cuda_watch.h"

#include <sys/ptrace.h>
#include <sys/user.h>

#include "backend/target/live/process.h"

#ifndef __x86_64__
#error "gputui drives x86-64 programs only."
#endif

static bool plant(HostTrap *trap, pid_t thread, const char *library_prefix, const char *symbol) {
  static const uint8_t int3 = 0xcc;
  AUTO_FREE Library library = process_library(thread, library_prefix);
  const uint64_t address = library_symbol(&library, symbol);
  if (!address || !process_read(thread, address, &trap->original, 1) ||
      !process_write(thread, address, &int3, 1))
    return false;
  trap->address = address;
  return true;
}

// The address is kept: another thread may have hit the trap already, and be waiting its turn.
static void lift(const HostTrap *trap, pid_t thread) {
  process_write(thread, trap->address, &trap->original, 1);
}

void cuda_watch_start(CudaWatch *watch, pid_t thread) {
  *watch = (CudaWatch){0};
  plant(&watch->loader, thread, "ld-", "_dl_debug_state");
}

static bool is_planted(const HostTrap *trap, pid_t thread) {
  uint8_t byte;
  return trap->address && process_read(thread, trap->address, &byte, 1) && byte != trap->original;
}

TrapKind cuda_watch_handle(CudaWatch *watch, pid_t thread) {
  struct user_regs_struct registers;
  if (ptrace(PTRACE_GETREGS, thread, NULL, &registers) != 0) return TRAP_FOREIGN;
  const uint64_t at = registers.rip - 1;
  TrapKind kind = TRAP_HANDLED;
  if (at == watch->loader.address) {
    // Planted afresh if the library was closed and opened again.
    if (!is_planted(&watch->init, thread) && is_planted(&watch->loader, thread))
      plant(&watch->init, thread, "libcuda.so", "cuInit");
    // The loader's hook is an empty function: returning from it by hand saves stepping over the trap.
    process_read(thread, registers.rsp, &registers.rip, sizeof registers.rip);
    registers.rsp += sizeof registers.rip;
  } else if (at == watch->init.address) {
    if (is_planted(&watch->init, thread)) kind = TRAP_CUDA_STARTING;
    lift(&watch->init, thread);
    lift(&watch->loader, thread);
    registers.rip = at;
  } else {
    return TRAP_FOREIGN;
  }
  ptrace(PTRACE_SETREGS, thread, NULL, &registers);
  return kind;
}
