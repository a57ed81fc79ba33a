#include "backend/symbols/dwarf_entry.h"

uint64_t entry_number(Dwarf_Die *entry, unsigned attribute, uint64_t absent) {
  Dwarf_Attribute storage;
  Dwarf_Word value;
  return dwarf_formudata(dwarf_attr_integrate(entry, attribute, &storage), &value) == 0 ? value : absent;
}

const char *entry_text(Dwarf_Die *entry, unsigned attribute) {
  Dwarf_Attribute storage;
  return dwarf_formstring(dwarf_attr_integrate(entry, attribute, &storage));
}

bool entry_bare_type(Dwarf_Die *entry, Dwarf_Die *type) {
  Dwarf_Attribute attribute;
  return dwarf_formref_die(dwarf_attr_integrate(entry, DW_AT_type, &attribute), type) &&
         dwarf_peel_type(type, type) == 0;
}

void entry_note_damage(Module *module, Dwarf_Die *entry, const char *what) {
  if (module)
    module_note_damage(module, "%s at byte %lu of .debug_info cannot be read", what, dwarf_dieoffset(entry));
}

static Dwarf_Die *checked(Module *module, int status, Dwarf_Die *from, Dwarf_Die *entry) {
  const bool is_bad = status < 0 || (status == 0 && dwarf_tag(entry) == DW_TAG_invalid);
  if (is_bad) entry_note_damage(module, status < 0 ? from : entry, "the entry");
  return status == 0 && !is_bad && (!module || module_has_room(module, ".debug_info")) ? entry : NULL;
}

Dwarf_Die *entry_first_child(Module *module, Dwarf_Die *parent, Dwarf_Die *child) {
  return checked(module, dwarf_child(parent, child), parent, child);
}

Dwarf_Die *entry_next_sibling(Module *module, Dwarf_Die *entry) {
  Dwarf_Die from = *entry;
  return checked(module, dwarf_siblingof(&from, entry), &from, entry);
}
