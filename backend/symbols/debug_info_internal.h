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
  Addresses units;  // the offsets of their first entries
  VEC(const char *) directories;
  Index directories_by_lines;   // by the offset of a unit's line program
  VEC(Subprogram) subprograms;  // by start
  VEC(Variable) globals;
  VEC(NamedType) named_types;
  Index names_by_entry;  // into named_types
  VEC(const Type *) types;
  Index types_by_entry;
  int types_since_record;  // among those that are being built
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
// These look through abstract origins and specifications.
uint64_t entry_number(Dwarf_Die *entry, unsigned attribute, uint64_t absent);
const char *entry_text(Dwarf_Die *entry, unsigned attribute);
Space entry_space(Dwarf_Die *entry);

// Notes that libdw could not read `what` at this entry.
void entry_note_damage(Module *module, Dwarf_Die *entry, const char *what);
// Each gives NULL at the end, and notes the damage if that is why.
Dwarf_Die *entry_first_child(Module *module, Dwarf_Die *parent, Dwarf_Die *child);
Dwarf_Die *entry_next_sibling(Module *module, Dwarf_Die *entry);

#define EACH_CHILD(child, module, parent)                                                          \
  for (Dwarf_Die child##_entry, *child = entry_first_child(module, parent, &child##_entry); child; \
       (child) = entry_next_sibling(module, child))
