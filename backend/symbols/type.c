#include "backend/symbols/type.h"

#define INTEGER(spelling, bytes, sign) \
  { .kind = TYPE_INTEGER, .name = (spelling), .size = (bytes), .is_signed = (sign) }
#define TYPEDEF(spelling, bytes, sign, plain) \
  { .kind = TYPE_INTEGER, .name = (spelling), .size = (bytes), .is_signed = (sign), .aliased = &(plain) }
#define FLOATING(spelling, bytes, layout) \
  { .kind = TYPE_FLOAT, .name = (spelling), .size = (bytes), .format = (layout) }

const Type type_void = {.kind = TYPE_VOID, .name = "void", .size = 1};
const Type type_unknown = {.kind = TYPE_UNKNOWN, .name = "<unknown type>"};
const Type type_bool = {.kind = TYPE_BOOL, .name = "bool", .size = 1};
const Type type_char = {
    .kind = TYPE_INTEGER, .name = "char", .size = 1, .is_signed = true, .is_character = true};
const Type type_byte = INTEGER("unsigned char", 1, false);
const Type type_short = INTEGER("short", 2, true);
const Type type_unsigned_short = INTEGER("unsigned short", 2, false);
const Type type_int = INTEGER("int", 4, true);
const Type type_unsigned = INTEGER("unsigned int", 4, false);
const Type type_long = INTEGER("long", 8, true);
const Type type_unsigned_long = INTEGER("unsigned long", 8, false);
const Type type_float = FLOATING("float", 4, FLOAT_32);
const Type type_double = FLOATING("double", 8, FLOAT_64);

static const Type small_floats[] = {
    FLOATING("__half", 2, FLOAT_16),          FLOATING("__nv_bfloat16", 2, FLOAT_BRAIN_16),
    FLOATING("__nv_fp8_e4m3", 1, FLOAT_E4M3), FLOATING("__nv_fp8_e5m2", 1, FLOAT_E5M2),
    FLOATING("__nv_fp8_e8m0", 1, FLOAT_E8M0), FLOATING("__nv_fp6_e2m3", 1, FLOAT_E2M3),
    FLOATING("__nv_fp6_e3m2", 1, FLOAT_E3M2), FLOATING("__nv_fp4_e2m1", 1, FLOAT_E2M1)};

static const Type sized_integers[] = {INTEGER("int8_t", 1, true),
                                      TYPEDEF("uint8_t", 1, false, type_byte),
                                      TYPEDEF("int16_t", 2, true, type_short),
                                      TYPEDEF("uint16_t", 2, false, type_unsigned_short),
                                      TYPEDEF("int32_t", 4, true, type_int),
                                      TYPEDEF("uint32_t", 4, false, type_unsigned),
                                      TYPEDEF("int64_t", 8, true, type_long),
                                      TYPEDEF("uint64_t", 8, false, type_unsigned_long),
                                      TYPEDEF("size_t", 8, false, type_unsigned_long),
                                      TYPEDEF("uintptr_t", 8, false, type_unsigned_long),
                                      TYPEDEF("ptrdiff_t", 8, true, type_long)};

const Type *type_builtin(const char *name) {
  static const struct {
    const char *name;
    const Type *type;
  } aliases[] = {{"void", &type_void},
                 {"bool", &type_bool},
                 {"float", &type_float},
                 {"double", &type_double},
                 {"half", &small_floats[0]},
                 {"bfloat16", &small_floats[1]},
                 {"nv_bfloat16", &small_floats[1]},
                 {"fp8_e4m3", &small_floats[2]},
                 {"fp8_e5m2", &small_floats[3]}};
  for (size_t i = 0; i < COUNT_OF(aliases); i++)
    if (strcmp(aliases[i].name, name) == 0) return aliases[i].type;
  for (size_t i = 0; i < COUNT_OF(small_floats); i++)
    if (strcmp(small_floats[i].name, name) == 0) return &small_floats[i];
  for (size_t i = 0; i < COUNT_OF(sized_integers); i++)
    if (strcmp(sized_integers[i].name, name) == 0) return &sized_integers[i];
  return NULL;
}

const Type *type_small_float(Arena *arena, const char *name) {
  if (!starts_with(name, "__")) return NULL;
  // __nv_fp8x4_e4m3 is four of __nv_fp8_e4m3. __half2 and its kin have members that say as much.
  const size_t prefix = strlen("__nv_fp8");
  if (!starts_with(name, "__nv_fp8x") || (name[prefix + 1] != '2' && name[prefix + 1] != '4'))
    return type_builtin(name);
  const Type *element = type_builtin(label_format("__nv_fp8%s", name + prefix + 2).text);
  if (!element) return NULL;
  Type *vector =
      arena_copy(arena, type_array(arena, element, (uint64_t)(name[prefix + 1] - '0')), 1, sizeof *vector);
  vector->name = name;
  vector->is_packed = true;
  return vector;
}

const Type *type_vector(Arena *arena, const char *name) {
  static const struct {
    const char *stem;
    const Type *element;
  } stems[] = {{"char", &sized_integers[0]}, {"uchar", &type_byte},
               {"short", &type_short},       {"ushort", &type_unsigned_short},
               {"int", &type_int},           {"uint", &type_unsigned},
               {"longlong", &type_long},     {"ulonglong", &type_unsigned_long},
               {"float", &type_float},       {"double", &type_double},
               {"half", &small_floats[0]},   {"__half", &small_floats[0]}};
  static const char *const axes[] = {"x", "y", "z", "w"};
  for (size_t i = 0; i < COUNT_OF(stems); i++) {
    uint64_t count;
    if (!starts_with(name, stems[i].stem) || !parse_number(name + strlen(stems[i].stem), &count) ||
        count - 1 >= COUNT_OF(axes))
      continue;
    const Type *element = stems[i].element;
    Member *items = ARENA_NEW(arena, Member, count);
    for (size_t at = 0; at < count; at++)
      items[at] = (Member){.name = axes[at], .type = element, .offset = at * element->size};
    const Members *members = arena_copy(arena, &(Members){items, count}, 1, sizeof *members);
    return arena_copy(
        arena, &(Type){.kind = TYPE_RECORD, .name = name, .size = count * element->size, .members = members},
        1, sizeof(Type));
  }
  return NULL;
}

const Type *type_pointer(Arena *arena, const Type *target, Space space) {
  return arena_copy(arena, &(Type){.kind = TYPE_POINTER, .size = 8, .target = target, .space = space}, 1,
                    sizeof(Type));
}

const Type *type_array(Arena *arena, const Type *element, uint64_t count) {
  return arena_copy(
      arena, &(Type){.kind = TYPE_ARRAY, .size = element->size * count, .target = element, .count = count}, 1,
      sizeof(Type));
}

// C writes a type inside out: `inner` is the part of the declarator built so far.
static const char *spell(Arena *arena, const Type *type, Space space, const char *inner, int depth) {
  enum { DEEPEST = 32 };
  const char *qualifiers = type->is_const && type->is_volatile ? "const volatile"
                           : type->is_const                    ? "const"
                           : type->is_volatile                 ? "volatile"
                                                               : "";
  if (type->name || depth == DEEPEST) {
    const char *where = space == SPACE_GENERIC ? "" : arena_format(arena, "@%s ", space_name(space));
    return arena_format(arena, "%s%s%s%s%s%s", qualifiers, *qualifiers ? " " : "", where,
                        type->name ? type->name : "...", *inner ? " " : "", inner);
  }
  if (type->kind == TYPE_ARRAY) {
    const bool wrap = *inner == '*' || *inner == '&';
    return spell(arena, type->target, space,
                 arena_format(arena, "%s%s%s[%lu]", wrap ? "(" : "", inner, wrap ? ")" : "", type->count),
                 depth + 1);
  }
  const char *declarator =
      arena_format(arena, "%c%s%s%s%s", type->kind == TYPE_POINTER ? '*' : '&', *qualifiers ? " " : "",
                   qualifiers, *qualifiers && *inner ? " " : "", inner);
  return spell(arena, type->target, type->space, declarator, depth + 1);
}

const char *type_name(Arena *arena, const Type *type) { return spell(arena, type, SPACE_GENERIC, "", 0); }

Space space_of_class(uint64_t address_class) {
  static const Space spaces[] = {
      [4] = SPACE_CONSTANT, [5] = SPACE_GLOBAL, [6] = SPACE_LOCAL, [7] = SPACE_PARAMETER, [8] = SPACE_SHARED};
  return address_class < COUNT_OF(spaces) ? spaces[address_class] : SPACE_GENERIC;
}

const char *type_original_name(const Type *type) {
  while (type->aliased) type = type->aliased;
  return type->name ? type->name : "";
}

bool type_is_integral(const Type *type) {
  return type->kind == TYPE_INTEGER || type->kind == TYPE_BOOL || type->kind == TYPE_ENUM;
}

bool type_is_scalar(const Type *type) {
  return type_is_integral(type) || type->kind == TYPE_FLOAT || type->kind == TYPE_POINTER;
}
