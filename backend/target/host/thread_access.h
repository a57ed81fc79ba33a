// The registers of a host thread that stands still, and the memory that it can read.
#pragma once

#include <sys/types.h>

#include "backend/base/reader.h"

// As DWARF numbers them on x86-64.
typedef enum {
  HOST_RAX,
  HOST_RDX,
  HOST_RCX,
  HOST_RBX,
  HOST_RSI,
  HOST_RDI,
  HOST_RBP,
  HOST_RSP,
  HOST_R12 = 12,
  HOST_RIP = 16,
  HOST_XMM0,
  HOST_XMM1,
  HOST_REGISTER_COUNT = HOST_XMM0 + 16,
} HostRegister;

// Those up to HOST_RIP, in that order.
// clang-format off
#define HOST_GENERAL_REGISTERS(X) \
  X(rax) X(rdx) X(rcx) X(rbx) X(rsi) X(rdi) X(rbp) X(rsp) \
  X(r8) X(r9) X(r10) X(r11) X(r12) X(r13) X(r14) X(r15) X(rip)
// clang-format on

// Each fails for bytes that lie outside the register.
bool thread_read_register(pid_t thread, HostRegister which, size_t offset, void *bytes, size_t size);
bool thread_write_register(pid_t thread, HostRegister which, size_t offset, Bytes bytes);
// Where its thread-local variables end; 0 if that cannot be read.
uint64_t thread_pointer(pid_t thread);
// Takes "rax".
bool host_register_parse(const char *name, HostRegister *which);
const char *host_register_name(HostRegister which);  // up to HOST_RIP

// Unlike process_read, this fails where the thread itself could not read. The driver keeps the GPU's
// addresses in such a mapping, which would otherwise read as zeros.
bool thread_read_memory(pid_t thread, uint64_t address, void *bytes, size_t size);
