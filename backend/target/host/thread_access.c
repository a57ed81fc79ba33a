#include "backend/target/host/thread_access.h"

#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/user.h>

enum { VECTOR_SIZE = 16 };

#define GENERAL(name) \
  { #name, offsetof(struct user_regs_struct, name) }

static const struct {
  const char *name;
  size_t offset;
} general[HOST_XMM0] = {GENERAL(rax), GENERAL(rdx), GENERAL(rcx), GENERAL(rbx), GENERAL(rsi), GENERAL(rdi),
                        GENERAL(rbp), GENERAL(rsp), GENERAL(r8),  GENERAL(r9),  GENERAL(r10), GENERAL(r11),
                        GENERAL(r12), GENERAL(r13), GENERAL(r14), GENERAL(r15), GENERAL(rip)};

typedef union {
  struct user_regs_struct general;
  struct user_fpregs_struct vector;
} Bank;

// Reads the bank that has the register, and gives the place of those bytes in it; or NULL.
static uint8_t *fetch(pid_t thread, HostRegister which, size_t offset, size_t size, Bank *bank) {
  const bool is_vector = which >= HOST_XMM0;
  if (which >= HOST_REGISTER_COUNT || offset + size > (is_vector ? VECTOR_SIZE : sizeof(uint64_t)))
    return NULL;
  if (ptrace(is_vector ? PTRACE_GETFPREGS : PTRACE_GETREGS, thread, NULL, bank) != 0) return NULL;
  if (is_vector)
    return (uint8_t *)bank->vector.xmm_space + (size_t)(which - HOST_XMM0) * VECTOR_SIZE + offset;
  return (uint8_t *)bank + general[which].offset + offset;
}

bool thread_read_register(pid_t thread, HostRegister which, size_t offset, void *bytes, size_t size) {
  Bank bank;
  const uint8_t *place = fetch(thread, which, offset, size, &bank);
  if (place) memcpy(bytes, place, size);
  return place;
}

bool thread_write_register(pid_t thread, HostRegister which, size_t offset, Bytes bytes) {
  Bank bank;
  uint8_t *place = fetch(thread, which, offset, bytes.size, &bank);
  if (!place) return false;
  memcpy(place, bytes.data, bytes.size);
  return ptrace(which >= HOST_XMM0 ? PTRACE_SETFPREGS : PTRACE_SETREGS, thread, NULL, &bank) == 0;
}

uint64_t thread_pointer(pid_t thread) {
  struct user_regs_struct registers;
  return ptrace(PTRACE_GETREGS, thread, NULL, &registers) == 0 ? registers.fs_base : 0;
}

bool host_register_parse(const char *name, HostRegister *which) {
  for (*which = HOST_RAX; *which < HOST_XMM0; ++*which)
    if (strcmp(general[*which].name, name) == 0) return true;
  return false;
}

const char *host_register_name(HostRegister which) { return general[which].name; }

bool thread_read_memory(pid_t thread, uint64_t address, void *bytes, size_t size) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): it is another process's address
  const struct iovec here = {bytes, size}, there = {(void *)(uintptr_t)address, size};
  return process_vm_readv(thread, &here, 1, &there, 1, 0) == (ssize_t)size;
}
