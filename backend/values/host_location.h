// Runs the DWARF expressions of host code: where a variable is, and where a caller's registers are. What is
// not understood makes the result unknown.
#pragma once

#include "backend/values/host_thread.h"

typedef struct HostLocator {
  HostThreadAccess thread;
  const HostActivation *call;
  Dwarf_Die *function;         // for its frame base; may be NULL
  Dwarf_Attribute *attribute;  // that has the operations; may be NULL
  // What a register held when the function was called; may be NULL.
  bool (*entry_value)(const struct HostLocator *locator, uint64_t number, uint64_t *value);
  struct HostStack *stack;  // for that
  size_t depth;
} HostLocator;

typedef struct {
  uint64_t size;  // 0 for the whole value
  Slot slot;
} HostPiece;

typedef VEC(HostPiece) HostPieces;

typedef struct {
  Dwarf_Op *items;
  size_t count;
} HostOps;

// There is at least one. The caller frees them.
HostPieces host_locate(const HostLocator *locator, HostOps ops);
// The same for the attribute's expression, or the one that its list has for the call's address.
HostPieces host_locate_attribute(HostLocator locator, Dwarf_Attribute *attribute);
// For a place that comes in one piece. A number that is worked out comes as an address.
Slot host_locate_whole(const HostLocator *locator, HostOps ops);
// Of an attribute that is a constant, an expression or another entry's value, such as an array's bound.
bool host_attribute_number(HostLocator locator, Dwarf_Attribute *attribute, uint64_t *number);
// The register that the attribute names and no more.
bool host_attribute_register(Dwarf_Attribute *attribute, uint64_t *number);
void host_pieces_add_bytes(HostPieces *pieces, Bytes bytes);
