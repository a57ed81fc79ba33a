// One host thread that stands still: the bytes that it sees, and its real calls as far as they go.
//
// A pointer of the host's says nothing of where it points. So an address is tried in the process, and then on
// the GPU, whose addresses the driver keeps apart from the host's.
#pragma once

#include "backend/symbols/host_code.h"
#include "backend/target/host/thread_access.h"
#include "backend/values/stack.h"

typedef struct {
  Target *target;
  pid_t process, id;
} HostThreadAccess;

// A real call. A Slot's register is a HostRegister here.
typedef struct {
  uint64_t pc;
  uint64_t code;   // the same, or in a caller an address inside its call instruction
  HostFile *file;  // NULL for code that lies in none
  uint64_t bias;
  uint64_t stack_pointer;
  uint64_t frame_address;  // the caller's stack pointer; 0 if it is not known
  Slot registers[HOST_XMM0];
  bool has_vectors;  // no signal's handler has had the vector registers since
  uint64_t scratch;  // a bit for each register that its callees were free to change
} HostActivation;

Availability host_memory_read(HostThreadAccess thread, Address address, void *bytes, size_t size);
bool host_memory_write(HostThreadAccess thread, Address address, Bytes bytes, Error *error);
bool host_points_to_device(HostThreadAccess thread, uint64_t address);

// A scratch register is unknown, unless the compiler vouches for it.
Slot host_register_slot(const HostActivation *call, uint64_t number, bool trusts_scratch);
Availability host_slot_read(HostThreadAccess thread, Slot slot, void *bytes, size_t size);
bool host_slot_write(HostThreadAccess thread, Slot slot, Bytes bytes, Error *error);
