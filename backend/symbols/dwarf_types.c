// Turns DWARF type entries into Types, once each.
#include "backend/symbols/debug_info_internal.h"
#include "backend/symbols/demangle.h"

static const Type *type_at(Module *module, Dwarf_Die *entry, int depth);

static const Type *type_of(Module *module, Dwarf_Die *entry, int depth) {
  Dwarf_Attribute attribute;
  Dwarf_Die target;
  if (!dwarf_attr_integrate(entry, DW_AT_type, &attribute)) return &type_void;
  if (dwarf_formref_die(&attribute, &target) && dwarf_tag(&target) != DW_TAG_invalid)
    return type_at(module, &target, depth + 1);
  entry_note_damage(module, entry, "the type of the entry");
  return &type_unknown;
}

static const char *name_of(const Module *module, Dwarf_Die *entry) {
  size_t at;
  if (index_find(&module->debug->names_by_entry, dwarf_dieoffset(entry), &at))
    return module->debug->named_types.items[at].name;
  const char *name = entry_text(entry, DW_AT_name);
  return name ? name : "<anonymous>";
}

static void fill_base(Dwarf_Die *entry, Type *type) {
  const uint64_t encoding = entry_number(entry, DW_AT_encoding, 0);
  type->kind = encoding == DW_ATE_boolean ? TYPE_BOOL : encoding == DW_ATE_float ? TYPE_FLOAT : TYPE_INTEGER;
  type->is_signed = encoding == DW_ATE_signed || encoding == DW_ATE_signed_char;
  type->is_character = type->kind == TYPE_INTEGER && type->size == 1 && strcmp(type->name, "char") == 0;
  type->format = type->size == 8            ? FLOAT_64
                 : type->size == 4          ? FLOAT_32
                 : strstr(type->name, "bf") ? FLOAT_BRAIN_16
                                            : FLOAT_16;
  const bool fits = type->kind == TYPE_FLOAT ? type->size == 2 || type->size == 4 || type->size == 8
                                             : type->size && type->size <= 16;
  if (!fits) type->kind = TYPE_UNKNOWN;
}

// A union's members state none.
static bool read_member_offset(Dwarf_Die *entry, uint64_t *offset) {
  Dwarf_Attribute attribute;
  Dwarf_Op *ops;
  size_t count;
  if (!dwarf_attr(entry, DW_AT_data_member_location, &attribute)) return true;
  if (dwarf_getlocation(&attribute, &ops, &count) != 0 || !count) return false;
  *offset = ops[0].number;
  return true;
}

static Member read_member(Module *module, Dwarf_Die *entry, int depth) {
  const char *name = entry_text(entry, DW_AT_name);
  Member member = {.name = name ? name : "", .type = type_of(module, entry, depth)};
  if (!read_member_offset(entry, &member.offset)) {
    entry_note_damage(module, entry, "the offset of the member");
    member.type = &type_unknown;
  }
  // nvcc writes a base class as a member with a special name.
  member.is_base = dwarf_tag(entry) == DW_TAG_inheritance || starts_with(member.name, "__b_");
  if (member.is_base) member.name = member.type->name ? member.type->name : "";
  member.bit_count = (uint32_t)MIN(entry_number(entry, DW_AT_bit_size, 0), 64);
  if (member.bit_count) {
    // DWARF 2 counts from the top of the storage unit.
    const uint64_t from_top = entry_number(entry, DW_AT_byte_size, member.type->size) * 8 -
                              entry_number(entry, DW_AT_bit_offset, 0) - member.bit_count;
    const uint64_t bit = entry_number(entry, DW_AT_data_bit_offset, member.offset * 8 + from_top);
    member.offset = bit / 8;
    member.first_bit = bit % 8;
  }
  return member;
}

static void fill_members(Module *module, Dwarf_Die *entry, Type *type, int depth) {
  Members *members = ARENA_NEW(module->arena, Members, 1);
  type->members = members;
  AUTO_FREE VEC(Member) found = {0};
  EACH_CHILD (child, module, entry) {
    const int tag = dwarf_tag(child);
    const char *name = entry_text(child, DW_AT_name);
    if (tag == DW_TAG_enumerator && name) {
      AUTO_FREE char *plain = demangle_name(name);
      VEC_PUSH(found, (Member){.name = arena_strdup(module->arena, plain),
                               .type = type,
                               .value = (int64_t)entry_number(child, DW_AT_const_value, 0)});
      type->is_signed |= found.items[found.count - 1].value < 0;
    } else if ((tag == DW_TAG_member || tag == DW_TAG_inheritance) &&
               !dwarf_hasattr(child, DW_AT_declaration)) {
      const Member member = read_member(module, child, depth);
      VEC_PUSH(found, member);
    }
  }
  *members = (Members){ARENA_COPY_VEC(module->arena, found), found.count};
}

static Type array_of(Module *module, Dwarf_Die *entry, int depth) {
  enum { MOST_DIMENSIONS = 16 };
  uint64_t counts[MOST_DIMENSIONS];
  size_t dimensions = 0;
  EACH_CHILD (child, module, entry)
    if (dwarf_tag(child) == DW_TAG_subrange_type && dimensions < MOST_DIMENSIONS)
      counts[dimensions++] =
          entry_number(child, DW_AT_count, entry_number(child, DW_AT_upper_bound, UINT64_MAX) + 1);
  if (!dimensions) counts[dimensions++] = 0;
  const Type *type = type_of(module, entry, depth);
  while (dimensions--) {
    uint64_t size;
    const bool is_absurd =
        counts[dimensions] >> 48 || __builtin_mul_overflow(counts[dimensions], type->size, &size);
    type = type_array(module->arena, type, is_absurd ? 0 : counts[dimensions]);
  }
  return *type;
}

static void fill_record(Module *module, Dwarf_Die *entry, Type *type, int depth) {
  const Type *small_float = type_small_float(module->arena, type->name);
  if (small_float && small_float->size == type->size) {
    *type = *small_float;
  } else {
    type->kind = TYPE_RECORD;
    if (dwarf_tag(entry) == DW_TAG_class_type) type->keyword = "class";
    if (dwarf_tag(entry) == DW_TAG_union_type) type->keyword = "union";
    fill_members(module, entry, type, depth);
  }
}

static void fill_type(Module *module, Dwarf_Die *entry, Type *type, int depth) {
  const int tag = dwarf_tag(entry);
  const char *name = type->name;
  const Type *base;
  switch (tag) {
    case DW_TAG_base_type: fill_base(entry, type); break;
    case DW_TAG_unspecified_type: *type = type_void; break;
    case DW_TAG_subroutine_type: *type = (Type){.kind = TYPE_VOID, .name = "<function>", .size = 1}; break;
    case DW_TAG_array_type: *type = array_of(module, entry, depth); break;
    case DW_TAG_structure_type:
    case DW_TAG_class_type:
    case DW_TAG_union_type: fill_record(module, entry, type, depth); break;
    case DW_TAG_enumeration_type:
      type->kind = type->size && type->size <= 8 ? TYPE_ENUM : TYPE_UNKNOWN;
      fill_members(module, entry, type, depth);
      break;
    case DW_TAG_pointer_type:
    case DW_TAG_reference_type:
    case DW_TAG_rvalue_reference_type:
      *type = (Type){.kind = tag == DW_TAG_pointer_type ? TYPE_POINTER : TYPE_REFERENCE,
                     .size = 8,
                     .target = &type_unknown,
                     .space = entry_space(entry)};
      type->target = type_of(module, entry, depth);
      break;
    case DW_TAG_typedef:
    case DW_TAG_const_type:
    case DW_TAG_volatile_type:
    case DW_TAG_restrict_type:
      base = type_of(module, entry, depth);
      *type = *base;
      if (tag == DW_TAG_typedef) {
        type->name = name;
        type->aliased = base;
      }
      type->is_const = tag == DW_TAG_const_type || (type->is_const && tag != DW_TAG_typedef);
      type->is_volatile = tag == DW_TAG_volatile_type || (type->is_volatile && tag != DW_TAG_typedef);
      break;
    default: break;
  }
}

// Only a record is remembered before it is complete, which is enough to end the recursion of a list node;
// anything else would be copied half-made by a typedef that is reached on the way.
static const Type *type_at(Module *module, Dwarf_Die *entry, int depth) {
  DebugInfo *debug = module->debug;
  size_t at;
  if (index_find(&debug->types_by_entry, dwarf_dieoffset(entry), &at)) return debug->types.items[at];
  // A long chain of records that point to one another is only more than is followed at once. One with no
  // record in it can only be a circle.
  if (debug->types_since_record > DEEPEST_ENTRY / 2) {
    module_note_damage(module, "the type at byte %lu of .debug_info is made of itself",
                       dwarf_dieoffset(entry));
    return &type_unknown;
  }
  if (depth > DEEPEST_ENTRY || !module_has_room(module, ".debug_info")) return &type_unknown;
  Type *type = ARENA_NEW(module->arena, Type, 1);
  *type = (Type){.name = name_of(module, entry), .size = entry_number(entry, DW_AT_byte_size, 0)};
  const int tag = dwarf_tag(entry);
  const bool early = tag == DW_TAG_structure_type || tag == DW_TAG_class_type || tag == DW_TAG_union_type ||
                     tag == DW_TAG_enumeration_type;
  const int since_record = debug->types_since_record;
  debug->types_since_record = early ? 0 : since_record + 1;
  if (!early) fill_type(module, entry, type, depth);
  index_put(&debug->types_by_entry, dwarf_dieoffset(entry), debug->types.count);
  VEC_PUSH(debug->types, type);
  if (early) fill_type(module, entry, type, depth);
  debug->types_since_record = since_record;
  return type;
}

const Type *variable_type(Module *module, const Variable *variable) {
  Dwarf_Die entry;
  if (!dwarf_offdie(debug_info_of(module)->dwarf, variable->entry, &entry)) return &type_unknown;
  const Type *type = type_of(module, &entry, 0);
  return type->kind == TYPE_VOID ? &type_unknown : type;
}

const Type *debug_info_find_type(Module *module, const char *name) {
  const DebugInfo *debug = debug_info_of(module);
  Dwarf_Die entry;
  VEC_EACH (named, debug->named_types)
    if (strcmp(named->name, name) == 0 && dwarf_offdie(debug->dwarf, named->entry, &entry))
      return type_at(module, &entry, 0);
  VEC_EACH (named, debug->named_types)
    if (name_matches(named->name, name) && dwarf_offdie(debug->dwarf, named->entry, &entry))
      return type_at(module, &entry, 0);
  return NULL;
}

const Type *debug_info_find_enumerator(Module *module, const char *name, int64_t *value) {
  const DebugInfo *debug = debug_info_of(module);
  Dwarf_Die entry;
  VEC_EACH (named, debug->named_types) {
    if (!dwarf_offdie(debug->dwarf, named->entry, &entry) || dwarf_tag(&entry) != DW_TAG_enumeration_type)
      continue;
    const Type *type = type_at(module, &entry, 0);
    for (size_t i = 0; type->members && i < type->members->count; i++) {
      const Member *member = &type->members->items[i];
      if (!name_matches(member->name, name) && !name_matches(name, member->name)) continue;
      *value = member->value;
      return type;
    }
  }
  return NULL;
}
