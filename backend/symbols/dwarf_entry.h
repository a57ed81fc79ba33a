// Reads DWARF entries through libdw, and notes in the module what cannot be read. A host file has none.
#pragma once

#include <dwarf.h>
#include <elfutils/libdw.h>

#include "backend/symbols/module.h"

// Far beyond what compilers emit; it keeps damaged information from exhausting the stack.
enum { DEEPEST_ENTRY = 512 };

// These look through abstract origins and specifications.
uint64_t entry_number(Dwarf_Die *entry, unsigned attribute, uint64_t absent);
const char *entry_text(Dwarf_Die *entry, unsigned attribute);
// The entry of its type, past typedefs and qualifiers.
bool entry_bare_type(Dwarf_Die *entry, Dwarf_Die *type);

// Notes that libdw could not read `what` at this entry.
void entry_note_damage(Module *module, Dwarf_Die *entry, const char *what);
// Each gives NULL at the end, and notes the damage if that is why.
Dwarf_Die *entry_first_child(Module *module, Dwarf_Die *parent, Dwarf_Die *child);
Dwarf_Die *entry_next_sibling(Module *module, Dwarf_Die *entry);

#define EACH_CHILD(child, module, parent)                                                          \
  for (Dwarf_Die child##_entry, *child = entry_first_child(module, parent, &child##_entry); child; \
       (child) = entry_next_sibling(module, child))
