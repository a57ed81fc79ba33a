// The part of thread_access.h that only an x86-64 kernel can give: the values of the registers.
#include <sys/ptrace.h>
#include <sys/user.h>

#include "backend/target/host/thread_access.h"

enum { VECTOR_SIZE = 16 };

#define OFFSET_OF(name) offsetof(struct user_regs_struct, name),
static const size_t general_offsets[HOST_XMM0] = {HOST_GENERAL_REGISTERS(OFFSET_OF)};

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
  return (uint8_t *)bank + general_offsets[which] + offset;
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
