// What the files that call libdw share.
#pragma once

#include <dwarf.h>
#include <elfutils/libdw.h>

#include "backend/base/index.h"
#include "backend/symbols/debug_info.h"

// Far beyond what compilers emit; it keeps damaged information from exhausting the stack.
enum { DEEPEST_ENTRY = 512 };

typedef struct {
  uint64_t start, end, entry;
  const Scope *scope;  // built on first use
} Subprogram;

typedef struct {
  const char *name;
  uint64_t entry;
} NamedType;

struct DebugInfo {
  Dwarf *dwarf;  // NULL if the module has none
  bool indexed;
  VEC(Subprogram) subprograms;  // by start
  VEC(Variable) globals;
  VEC(NamedType) named_types;
  Index names_by_entry;  // into named_types
  VEC(const Type *) types;
  Index types_by_entry;
};

// Indexed, and never NULL.
DebugInfo *debug_info_of(Module *module);
// These look through abstract origins and specifications.
uint64_t entry_number(Dwarf_Die *entry, unsigned attribute, uint64_t absent);
const char *entry_text(Dwarf_Die *entry, unsigned attribute);
Space entry_space(Dwarf_Die *entry);

#define EACH_CHILD(child, parent)                                                                            \
  for (Dwarf_Die child##_entry, *child = dwarf_child(parent, &child##_entry) ? NULL : &child##_entry; child; \
       (child) = dwarf_siblingof(child, child) ? NULL : (child))
