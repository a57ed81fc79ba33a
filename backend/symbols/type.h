// The types of values. A type belongs to its module or host file, or to the arena that derived it.
#pragma once

#include "backend/target/target.h"

typedef enum {
  TYPE_UNKNOWN,  // no debug information describes it
  TYPE_VOID,
  TYPE_BOOL,
  TYPE_INTEGER,
  TYPE_FLOAT,
  TYPE_ENUM,
  TYPE_POINTER,
  TYPE_REFERENCE,
  TYPE_ARRAY,
  TYPE_RECORD,  // a struct, class or union
} TypeKind;

typedef enum {
  FLOAT_32,
  FLOAT_64,
  FLOAT_16,
  FLOAT_BRAIN_16,
  FLOAT_E4M3,
  FLOAT_E5M2,
  FLOAT_E8M0,
  FLOAT_E2M3,
  FLOAT_E3M2,
  FLOAT_E2M1
} FloatFormat;

// A function is a TYPE_VOID of this name.
#define FUNCTION_TYPE_NAME "<function>"
// libstdc++'s std::string, which a host unit may only declare.
#define STRING_TYPE_NAME "std::__cxx11::basic_string<char,"
enum { STRING_TYPE_SIZE = 32 };

// No array is believed to have as many bytes as this power of two.
enum { LARGEST_ARRAY_BITS = 40 };

typedef struct Type Type;

typedef struct {
  const char *name;  // "" for an anonymous one
  const Type *type;
  uint64_t offset;
  uint32_t first_bit, bit_count;  // of a bit-field, counted up from the byte at `offset`
  bool is_base;
  int64_t value;  // of an enumerator
} Member;

typedef struct {
  const Member *items;
  size_t count;
} Members;

struct Type {
  TypeKind kind;
  const char *name;  // NULL for a pointer, reference or array with no typedef
  uint64_t size;
  bool is_signed, is_character, is_const, is_volatile;
  bool is_packed;  // an array that is a vector of small floats, and so a value rather than an address
  FloatFormat format;
  const Type *target;    // what it points to, or its element
  uint64_t count;        // of an array
  Space space;           // that a pointer points into
  const Type *aliased;   // what a typedef names; NULL for any other type
  const char *keyword;   // "class" or "union"; NULL for a struct
  const Type *argument;  // what a host container's node or a variant's room holds; an allocator's node
  // Shared by a record or enum and its typedefs, which can be made before it is complete.
  const Members *members;
};

typedef VEC(const Type *) TypeList;

extern const Type type_void, type_unknown, type_bool, type_char, type_byte, type_short, type_unsigned_short,
    type_int, type_unsigned, type_long, type_unsigned_long, type_float, type_double;

// A built-in or CUDA type by one of its one-word names, such as "half" or "uint8_t"; or NULL.
const Type *type_builtin(const char *name);
// The float, or packed vector of floats, that a CUDA header declares as a struct of this name; or NULL.
const Type *type_small_float(Arena *arena, const char *name);
// A CUDA vector type such as float4, for code whose debug information lacks it; or NULL.
const Type *type_vector(Arena *arena, const char *name);
const Type *type_pointer(Arena *arena, const Type *target, Space space);
const Type *type_array(Arena *arena, const Type *element, uint64_t count);
// The space that a DWARF address class stands for.
Space space_of_class(uint64_t address_class);
// What it is called behind all typedefs, or "".
const char *type_original_name(const Type *type);
// As C spells it: "const @shared float *".
const char *type_name(Arena *arena, const Type *type);
bool type_is_integral(const Type *type);
bool type_is_scalar(const Type *type);
