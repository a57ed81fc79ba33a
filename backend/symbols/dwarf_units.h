// Opens a module's .debug_info and finds its units, but reads no further. That is all that a line table
// needs.
#pragma once

#include "backend/base/index.h"
#include "backend/symbols/dwarf_entry.h"

struct DwarfUnits {
  Dwarf *dwarf;     // NULL if the module has none
  Addresses roots;  // the offsets of the units' first entries
  VEC(const char *) directories;
  Index directories_by_lines;  // by the offset of a unit's line program
};

// Never NULL; the module keeps them.
const DwarfUnits *dwarf_units_of(Module *module);
void dwarf_units_destroy(DwarfUnits *units);  // NULL is fine
// The directory in which the unit with this line program was compiled, or "".
const char *dwarf_unit_directory(Module *module, uint64_t line_offset);
