#include "backend/target/host/thread_access.h"

#include <sys/uio.h>

#define NAME_OF(name) #name,
static const char *const names[HOST_XMM0] = {HOST_GENERAL_REGISTERS(NAME_OF)};

bool host_register_parse(const char *name, HostRegister *which) {
  for (*which = HOST_RAX; *which < HOST_XMM0; ++*which)
    if (strcmp(names[*which], name) == 0) return true;
  return false;
}

const char *host_register_name(HostRegister which) { return names[which]; }

bool thread_read_memory(pid_t thread, uint64_t address, void *bytes, size_t size) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): it is another process's address
  const struct iovec here = {bytes, size}, there = {(void *)(uintptr_t)address, size};
  return process_vm_readv(thread, &here, 1, &there, 1, 0) == (ssize_t)size;
}
