// Finds the types of a module's variables, and its types and enumerators by name.
#include "backend/symbols/debug_info_internal.h"
#include "backend/symbols/demangle.h"

const Type *variable_type(Module *module, const Variable *variable) {
  Dwarf_Die entry;
  if (!dwarf_offdie(debug_info_of(module)->dwarf, variable->entry, &entry)) return &type_unknown;
  const Type *type = type_reader_type_of(&module->debug->types, &entry);
  return type->kind == TYPE_VOID ? &type_unknown : type;
}

const Type *debug_info_find_type(Module *module, const char *name) {
  const DebugInfo *debug = debug_info_of(module);
  Dwarf_Die entry;
  VEC_EACH (named, debug->named_types)
    if (strcmp(named->name, name) == 0 && dwarf_offdie(debug->dwarf, named->entry, &entry))
      return type_reader_read(&module->debug->types, &entry);
  VEC_EACH (named, debug->named_types)
    if (name_matches(named->name, name) && dwarf_offdie(debug->dwarf, named->entry, &entry))
      return type_reader_read(&module->debug->types, &entry);
  return NULL;
}

const Type *debug_info_find_enumerator(Module *module, const char *name, int64_t *value) {
  const DebugInfo *debug = debug_info_of(module);
  Dwarf_Die entry;
  VEC_EACH (named, debug->named_types) {
    if (!dwarf_offdie(debug->dwarf, named->entry, &entry) || dwarf_tag(&entry) != DW_TAG_enumeration_type)
      continue;
    const Type *type = type_reader_read(&module->debug->types, &entry);
    for (size_t i = 0; type->members && i < type->members->count; i++) {
      const Member *member = &type->members->items[i];
      if (!name_matches(member->name, name) && !name_matches(name, member->name)) continue;
      *value = member->value;
      return type;
    }
  }
  return NULL;
}
