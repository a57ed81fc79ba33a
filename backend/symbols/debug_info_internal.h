// What the files that call libdw share.
#pragma once

#include "backend/base/index.h"
#include "backend/symbols/debug_info.h"
#include "backend/symbols/dwarf_types.h"

typedef struct {
  uint64_t start, end, entry;
  const Scope *scope;  // built on first use
} Subprogram;

typedef struct {
  const char *name;
  uint64_t entry;
} NamedType;

struct DebugInfo {
  TypeReader types;
  Dwarf *dwarf;                 // borrowed from the module's units; NULL if it has none
  VEC(Subprogram) subprograms;  // by start
  VEC(Variable) globals;
  VEC(NamedType) named_types;
  Index names_by_entry;  // into named_types
  // The last answers, since the lanes of a warp ask the same one after another.
  struct {
    uint64_t address;
    const Scope *scope;  // NULL if there is none yet
  } last_scope;
  struct {
    uint64_t entry, address;  // no variable is at entry 0
    Location location;
  } last_location;
};

// Indexed, and never NULL.
DebugInfo *debug_info_of(Module *module);
