// The types that instructions name in their modifiers, and that their operands have.
#pragma once

#include "backend/base/memory.h"

typedef enum {
  DATA_NONE,
  DATA_PREDICATE,
  // Integers, or bits that the instruction gives no meaning.
  DATA_B32,
  DATA_B64,
  DATA_B128,
  DATA_B256,
  DATA_U8,
  DATA_S8,
  DATA_U16,
  DATA_S16,
  DATA_U32,
  DATA_S32,
  DATA_U64,
  DATA_S64,
  DATA_E4M3,
  DATA_E5M2,
  DATA_F16,
  DATA_BF16,
  DATA_TF32,
  DATA_F32,
  DATA_F64,
  // Several values side by side.
  DATA_U8X4,
  DATA_S8X4,
  DATA_U16X2,
  DATA_S16X2,
  DATA_F16X2,
  DATA_BF16X2,
  DATA_F32X2,
  DATA_F32X4,
  DATA_TYPE_COUNT
} DataType;

typedef struct {
  const char *name;  // as a modifier
  uint32_t size;     // in bytes
  bool is_signed;    // of an integer
  // Of a float; 0 for anything else.
  uint32_t exponent_bits, fraction_bits;
  DataType element;  // DATA_NONE if it is a single value
} DataTypeFacts;

extern const DataTypeFacts data_types[DATA_TYPE_COUNT];

static inline uint32_t data_size(DataType type) { return data_types[type].size; }
static inline bool data_is_signed(DataType type) { return data_types[type].is_signed; }
static inline DataType data_element(DataType type) {
  return data_types[type].element ? data_types[type].element : type;
}
// Also if it is several floats.
static inline bool data_is_float(DataType type) { return data_types[data_element(type)].exponent_bits; }
// DATA_NONE if the modifier is no type.
DataType data_type_named(const char *name);

// The lowest `count` bits set, for up to 64.
static inline uint64_t low_bits(uint32_t count) { return count < 64 ? (1ULL << count) - 1 : UINT64_MAX; }
// The integer of this type in the low bits, with its sign or zeros above it.
uint64_t data_extend(uint64_t bits, DataType type);
