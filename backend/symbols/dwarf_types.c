#include "backend/symbols/dwarf_types.h"

#include "backend/symbols/demangle.h"

static const Type *type_at(TypeReader *reader, Dwarf_Die *entry, int depth);

static const Type *type_of(TypeReader *reader, Dwarf_Die *entry, int depth) {
  Dwarf_Attribute attribute;
  Dwarf_Die target;
  if (!dwarf_attr_integrate(entry, DW_AT_type, &attribute)) return &type_void;
  if (dwarf_formref_die(&attribute, &target) && dwarf_tag(&target) != DW_TAG_invalid)
    return type_at(reader, &target, depth + 1);
  entry_note_damage(reader->module, entry, "the type of the entry");
  return &type_unknown;
}

static const char *name_of(TypeReader *reader, Dwarf_Die *entry) {
  const char *name = reader->full_name(reader, entry);
  if (!name) name = entry_text(entry, DW_AT_name);
  return name ? name : "<anonymous>";
}

static void fill_complex(TypeReader *reader, Type *type) {
  const Type *part = type->size == 2 * type_float.size ? &type_float : &type_double;
  const char *name = type->name;
  if (type->size != 2 * part->size) return;
  *type = *type_array(reader->arena, part, 2);
  type->name = name;
  type->is_packed = true;
}

static void fill_base(TypeReader *reader, Dwarf_Die *entry, Type *type) {
  const uint64_t encoding = entry_number(entry, DW_AT_encoding, 0);
  if (encoding == DW_ATE_complex_float) {
    fill_complex(reader, type);
    return;
  }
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
  if (dwarf_formudata(&attribute, offset) == 0) return true;
  // A virtual base has an expression that looks it up in the object's own table.
  if (dwarf_getlocation(&attribute, &ops, &count) != 0 || count != 1) return false;
  *offset = ops[0].number;
  return true;
}

static Member read_member(TypeReader *reader, Dwarf_Die *entry, int depth) {
  const char *name = entry_text(entry, DW_AT_name);
  Member member = {.name = name ? name : "", .type = type_of(reader, entry, depth)};
  // nvcc writes a base class as a member with a special name.
  member.is_base = dwarf_tag(entry) == DW_TAG_inheritance || starts_with(member.name, "__b_");
  if (member.is_base) member.name = member.type->name ? member.type->name : "";
  if (!read_member_offset(entry, &member.offset)) {
    if (!member.is_base) entry_note_damage(reader->module, entry, "the offset of the member");
    member.type = &type_unknown;
  }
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

static void fill_members(TypeReader *reader, Dwarf_Die *entry, Type *type, int depth) {
  Members *members = ARENA_NEW(reader->arena, Members, 1);
  type->members = members;
  AUTO_FREE VEC(Member) found = {0};
  EACH_CHILD (child, reader->module, entry) {
    const int tag = dwarf_tag(child);
    const char *name = entry_text(child, DW_AT_name);
    if (tag == DW_TAG_enumerator && name) {
      AUTO_FREE char *plain = demangle_name(name);
      VEC_PUSH(found, (Member){.name = arena_strdup(reader->arena, plain),
                               .type = type,
                               .value = (int64_t)entry_number(child, DW_AT_const_value, 0)});
      type->is_signed |= found.items[found.count - 1].value < 0;
    } else if ((tag == DW_TAG_member || tag == DW_TAG_inheritance) &&
               !dwarf_hasattr(child, DW_AT_declaration)) {
      const Member member = read_member(reader, child, depth);
      VEC_PUSH(found, member);
    }
  }
  *members = (Members){ARENA_COPY_VEC(reader->arena, found), found.count};
}

static Type array_of(TypeReader *reader, Dwarf_Die *entry, int depth) {
  enum { MOST_DIMENSIONS = 16 };
  uint64_t counts[MOST_DIMENSIONS];
  size_t dimensions = 0;
  EACH_CHILD (child, reader->module, entry)
    if (dwarf_tag(child) == DW_TAG_subrange_type && dimensions < MOST_DIMENSIONS)
      counts[dimensions++] =
          entry_number(child, DW_AT_count, entry_number(child, DW_AT_upper_bound, UINT64_MAX) + 1);
  if (!dimensions) counts[dimensions++] = 0;
  const Type *type = type_of(reader, entry, depth);
  while (dimensions--) {
    uint64_t size;
    const bool is_absurd =
        counts[dimensions] >> 48 || __builtin_mul_overflow(counts[dimensions], type->size, &size);
    type = type_array(reader->arena, type, is_absurd ? 0 : counts[dimensions]);
  }
  return *type;
}

// A container's node, its allocator, or the room for a variant's alternative. Other templates' arguments
// would bring in types that nothing shows.
static bool needs_argument(const char *name) {
  return strstr(name, "_node<") || starts_with(name, "std::__detail::__variant::_Uninitialized<");
}

static const Type *first_argument(TypeReader *reader, Dwarf_Die *entry, int depth) {
  EACH_CHILD (child, reader->module, entry)
    if (dwarf_tag(child) == DW_TAG_template_type_parameter) return type_of(reader, child, depth);
  return NULL;
}

static void fill_record(TypeReader *reader, Dwarf_Die *entry, Type *type, int depth) {
  const Type *small_float = type_small_float(reader->arena, type->name);
  if (small_float && small_float->size == type->size) {
    *type = *small_float;
  } else if (!reader->module && dwarf_hasattr(entry, DW_AT_declaration)) {
    // It would pass for one with no members.
    type->kind = TYPE_UNKNOWN;
    type->size = starts_with(type->name, STRING_TYPE_NAME) ? STRING_TYPE_SIZE : 0;
  } else {
    type->kind = TYPE_RECORD;
    if (dwarf_tag(entry) == DW_TAG_class_type) type->keyword = "class";
    if (dwarf_tag(entry) == DW_TAG_union_type) type->keyword = "union";
    fill_members(reader, entry, type, depth);
    if (!reader->module && needs_argument(type->name)) type->argument = first_argument(reader, entry, depth);
  }
}

static void fill_type(TypeReader *reader, Dwarf_Die *entry, Type *type, int depth) {
  const int tag = dwarf_tag(entry);
  const char *name = type->name;
  const Type *base;
  switch (tag) {
    case DW_TAG_base_type: fill_base(reader, entry, type); break;
    case DW_TAG_unspecified_type: *type = type_void; break;
    case DW_TAG_subroutine_type:
      *type = (Type){.kind = TYPE_VOID, .name = FUNCTION_TYPE_NAME, .size = 1};
      break;
    case DW_TAG_array_type: *type = array_of(reader, entry, depth); break;
    case DW_TAG_structure_type:
    case DW_TAG_class_type:
    case DW_TAG_union_type: fill_record(reader, entry, type, depth); break;
    case DW_TAG_enumeration_type:
      type->kind = type->size && type->size <= 8 ? TYPE_ENUM : TYPE_UNKNOWN;
      fill_members(reader, entry, type, depth);
      break;
    case DW_TAG_pointer_type:
    case DW_TAG_reference_type:
    case DW_TAG_rvalue_reference_type:
      *type = (Type){.kind = tag == DW_TAG_pointer_type ? TYPE_POINTER : TYPE_REFERENCE,
                     .size = 8,
                     .target = &type_unknown,
                     .space = space_of_class(entry_number(entry, DW_AT_address_class, 0))};
      type->target = type_of(reader, entry, depth);
      break;
    case DW_TAG_typedef:
    case DW_TAG_const_type:
    case DW_TAG_volatile_type:
    case DW_TAG_restrict_type:
    case DW_TAG_atomic_type:
      base = type_of(reader, entry, depth);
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

// With -fdebug-types-section, a unit has only a signature in place of a type.
static bool find_definition(TypeReader *reader, Dwarf_Die *entry, Dwarf_Die *definition) {
  Dwarf_Attribute attribute;
  if (!reader->find_definition) return false;
  return dwarf_formref_die(dwarf_attr(entry, DW_AT_signature, &attribute), definition) ||
         (dwarf_hasattr(entry, DW_AT_declaration) && reader->find_definition(reader, entry, definition));
}

// Only a record is remembered before it is complete, which is enough to end the recursion of a list node;
// anything else would be copied half-made by a typedef that is reached on the way.
static const Type *type_at(TypeReader *reader, Dwarf_Die *entry, int depth) {
  size_t at;
  if (index_find(&reader->types_by_entry, (uintptr_t)entry->addr, &at)) return reader->types.items[at];
  // A long chain of records that point to one another is only more than is followed at once. One with no
  // record in it can only be a circle.
  if (reader->types_since_record > DEEPEST_ENTRY / 2) {
    if (reader->module)
      module_note_damage(reader->module, "the type at byte %lu of .debug_info is made of itself",
                         dwarf_dieoffset(entry));
    return &type_unknown;
  }
  if (depth > DEEPEST_ENTRY || (reader->module && !module_has_room(reader->module, ".debug_info")))
    return &type_unknown;
  Dwarf_Die definition;
  if (find_definition(reader, entry, &definition)) return type_at(reader, &definition, depth + 1);
  Type *type = ARENA_NEW(reader->arena, Type, 1);
  *type = (Type){.name = name_of(reader, entry), .size = entry_number(entry, DW_AT_byte_size, 0)};
  const int tag = dwarf_tag(entry);
  const bool early = tag == DW_TAG_structure_type || tag == DW_TAG_class_type || tag == DW_TAG_union_type ||
                     tag == DW_TAG_enumeration_type;
  const int since_record = reader->types_since_record;
  reader->types_since_record = early ? 0 : since_record + 1;
  if (!early) fill_type(reader, entry, type, depth);
  index_put(&reader->types_by_entry, (uintptr_t)entry->addr, reader->types.count);
  VEC_PUSH(reader->types, type);
  if (early) fill_type(reader, entry, type, depth);
  reader->types_since_record = since_record;
  return type;
}

const Type *type_reader_read(TypeReader *reader, Dwarf_Die *type) { return type_at(reader, type, 0); }

const Type *type_reader_type_of(TypeReader *reader, Dwarf_Die *entry) { return type_of(reader, entry, 0); }

void type_reader_deinit(TypeReader *reader) {
  VEC_FREE(reader->types);
  index_free(&reader->types_by_entry);
}
