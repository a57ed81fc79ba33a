// A class that has virtual parts, copies or destroys itself in a way of its own, or cannot be copied at all,
// stays in memory. Clang says which it is. For gcc it is worked out from the methods, and what they do not
// settle is left in doubt: to read the wrong place would show a value that the program never had.
#include "backend/symbols/host_passing.h"

#include "backend/symbols/dwarf_entry.h"

enum { DEEPEST_MEMBER = 16, FIRST_VERSION_WITH_DEFAULTED = 5 };

// What a class's author has declared.
typedef struct {
  bool has_own_destructor, has_own_copy, has_default_copy, has_move_assignment;
} Methods;

// It fails for a class that is described elsewhere.
static bool bare_type_of(Dwarf_Die *owner, Dwarf_Die *type) {
  return entry_bare_type(owner, type) && !dwarf_hasattr(type, DW_AT_signature);
}

static bool may_take_own_class(Dwarf_Die *method, const char *class_name, int reference_tag) {
  EACH_CHILD (parameter, NULL, method) {
    Dwarf_Die type;
    if (dwarf_tag(parameter) != DW_TAG_formal_parameter || !bare_type_of(parameter, &type) ||
        dwarf_tag(&type) != reference_tag)
      continue;
    if (!bare_type_of(&type, &type)) return true;
    const char *name = entry_text(&type, DW_AT_name);
    if (name && same_text(name, class_name)) return true;
  }
  return false;
}

static void note_method(Methods *methods, Dwarf_Die *method, const char *class_name) {
  const char *name = entry_text(method, DW_AT_name);
  if (!name || !class_name || dwarf_hasattr(method, DW_AT_artificial)) return;
  const bool is_default = entry_number(method, DW_AT_defaulted, DW_DEFAULTED_no) == DW_DEFAULTED_in_class;
  const bool moves = may_take_own_class(method, class_name, DW_TAG_rvalue_reference_type);
  const size_t length = strcspn(class_name, "<");
  const bool copies = strlen(name) == length && !strncmp(name, class_name, length) &&
                      (moves || may_take_own_class(method, class_name, DW_TAG_reference_type));
  methods->has_own_destructor |= *name == '~' && !is_default && !dwarf_hasattr(method, DW_AT_deleted);
  methods->has_own_copy |= copies && !is_default;
  methods->has_default_copy |= copies && is_default;
  methods->has_move_assignment |= moves && same_text(name, "operator=");
}

static Passing passing_by_methods(Methods methods, Dwarf_Die *type) {
  Dwarf_Half version = 0;
  dwarf_cu_info(type->cu, &version, NULL, NULL, NULL, NULL, NULL, NULL);
  if (methods.has_own_destructor && version >= FIRST_VERSION_WITH_DEFAULTED) return PASSED_IN_MEMORY;
  // A move assignment takes away the constructors that the compiler would have written.
  const bool cannot_be_copied = methods.has_move_assignment && !methods.has_default_copy;
  return methods.has_own_destructor || methods.has_own_copy || cannot_be_copied ? PASSED_IN_DOUBT
                                                                                : PASSED_BY_VALUE;
}

static Passing passing_of(Dwarf_Die *owner, int depth) {
  Dwarf_Die type;
  if (depth == DEEPEST_MEMBER || !bare_type_of(owner, &type) || dwarf_hasattr(&type, DW_AT_declaration))
    return PASSED_IN_DOUBT;
  if (dwarf_tag(&type) == DW_TAG_array_type) return passing_of(&type, depth + 1);
  const uint64_t convention = entry_number(&type, DW_AT_calling_convention, 0);
  if (convention) return convention == DW_CC_pass_by_value ? PASSED_BY_VALUE : PASSED_IN_MEMORY;

  Methods methods = {0};
  Passing of_parts = PASSED_BY_VALUE;
  EACH_CHILD (child, NULL, &type) {
    const int tag = dwarf_tag(child);
    if (entry_number(child, DW_AT_virtuality, DW_VIRTUALITY_none) != DW_VIRTUALITY_none)
      return PASSED_IN_MEMORY;
    if (tag == DW_TAG_subprogram) note_method(&methods, child, entry_text(&type, DW_AT_name));
    if (tag != DW_TAG_inheritance && (tag != DW_TAG_member || dwarf_hasattr(child, DW_AT_declaration)))
      continue;
    const Passing part = passing_of(child, depth + 1);
    of_parts = MAX(of_parts, part);
  }
  const Passing own = passing_by_methods(methods, &type);
  return MAX(own, of_parts);
}

Passing host_passing(Dwarf_Die *owner) { return passing_of(owner, 0); }
