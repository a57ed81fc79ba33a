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
