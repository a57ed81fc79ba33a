#include "backend/isa/data_type.h"

#include "backend/base/text.h"

const DataTypeFacts data_types[DATA_TYPE_COUNT] = {
    [DATA_B32] = {.name = "32", .size = 4},
    [DATA_B64] = {.name = "64", .size = 8},
    [DATA_B128] = {.name = "128", .size = 16},
    [DATA_B256] = {.name = "256", .size = 32},
    [DATA_U8] = {.name = "U8", .size = 1},
    [DATA_S8] = {.name = "S8", .size = 1, .is_signed = true},
    [DATA_U16] = {.name = "U16", .size = 2},
    [DATA_S16] = {.name = "S16", .size = 2, .is_signed = true},
    [DATA_U32] = {.name = "U32", .size = 4},
    [DATA_S32] = {.name = "S32", .size = 4, .is_signed = true},
    [DATA_U64] = {.name = "U64", .size = 8},
    [DATA_S64] = {.name = "S64", .size = 8, .is_signed = true},
    [DATA_E4M3] = {.name = "E4M3", .size = 1, .exponent_bits = 4, .fraction_bits = 3},
    [DATA_E5M2] = {.name = "E5M2", .size = 1, .exponent_bits = 5, .fraction_bits = 2},
    [DATA_F16] = {.name = "F16", .size = 2, .exponent_bits = 5, .fraction_bits = 10},
    [DATA_BF16] = {.name = "BF16", .size = 2, .exponent_bits = 8, .fraction_bits = 7},
    [DATA_TF32] = {.name = "TF32", .size = 4, .exponent_bits = 8, .fraction_bits = 23},
    [DATA_F32] = {.name = "F32", .size = 4, .exponent_bits = 8, .fraction_bits = 23},
    [DATA_F64] = {.name = "F64", .size = 8, .exponent_bits = 11, .fraction_bits = 52},
    [DATA_U8X4] = {.name = "U8x4", .size = 4, .element = DATA_U8},
    [DATA_S8X4] = {.name = "S8x4", .size = 4, .element = DATA_S8},
    [DATA_U16X2] = {.name = "U16x2", .size = 4, .element = DATA_U16},
    [DATA_S16X2] = {.name = "S16x2", .size = 4, .element = DATA_S16},
    [DATA_F16X2] = {.name = "F16x2", .size = 4, .element = DATA_F16},
    [DATA_BF16X2] = {.name = "BF16x2", .size = 4, .element = DATA_BF16},
    [DATA_F32X2] = {.name = "F32x2", .size = 8, .element = DATA_F32},
    [DATA_F32X4] = {.name = "F32x4", .size = 16, .element = DATA_F32},
};

// A vector with no type of its own, such as F16x8, is only so many bits.
static DataType vector_named(const char *name) {
  const char *times = strchr(name, 'x');
  uint64_t count;
  if (!times || !parse_number(times + 1, &count)) return DATA_NONE;
  const DataType element = data_type_named(label_format("%.*s", (int)(times - name), name).text);
  for (DataType type = DATA_B32; type <= DATA_B256; type++)
    if (data_size(type) == count * data_size(element)) return type;
  return DATA_NONE;
}

DataType data_type_named(const char *name) {
  if (same_text(name, "16x2")) return DATA_U16X2;
  if (same_text(name, "BF16_V2")) return DATA_BF16X2;
  for (DataType type = 0; type < DATA_TYPE_COUNT; type++)
    if (same_text(data_types[type].name, name)) return type;
  return vector_named(name);
}

uint64_t data_extend(uint64_t bits, DataType type) {
  const uint64_t mask = low_bits(8 * data_size(type)), sign = mask ^ mask >> 1;
  return data_is_signed(type) && (bits & sign) ? bits | ~mask : bits & mask;
}
