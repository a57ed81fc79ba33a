#include "backend/isa/atomic.h"

#include "backend/isa/sums.h"

static uint64_t add_floats(const Instruction *instruction, uint64_t found, uint64_t given) {
  const DataType type = data_element(instruction->type);
  const uint32_t width = 8 * data_size(type);
  const bool flushes = instruction_has(instruction, MODIFIER_FLUSH) && type == DATA_F32;
  uint64_t result = 0;
  for (uint32_t shift = 0; shift < 8 * data_size(instruction->type); shift += width) {
    uint64_t a = found >> shift & low_bits(width), b = given >> shift & low_bits(width);
    if (flushes) a = float_flush(a, type);
    if (flushes) b = float_flush(b, type);
    const Real sum = real_add(real_from_bits(a, type), real_from_bits(b, type), ROUND_NEAREST);
    const uint64_t bits = real_to_bits(sum, type, ROUND_NEAREST);
    result |= (flushes ? float_flush(bits, type) : bits) << shift;
  }
  return result;
}

static bool is_below(uint64_t a, uint64_t b, DataType type) {
  return data_is_signed(type) ? (int64_t)data_extend(a, type) < (int64_t)data_extend(b, type) : a < b;
}

static bool combine(const Instruction *instruction, uint64_t given, uint64_t *word) {
  const DataType type = instruction->type;
  const bool adds = instruction_has(instruction, MODIFIER_ADDS);
  if (data_is_float(type) && !adds) return false;
  if (adds)
    *word = data_is_float(type) ? add_floats(instruction, *word, given) : *word + given;
  else if (instruction_has(instruction, MODIFIER_EXCHANGES))
    *word = given;
  else if (instruction_has(instruction, MODIFIER_MINIMUM))
    *word = is_below(given, *word, type) ? given : *word;
  else if (instruction_has(instruction, MODIFIER_MAXIMUM))
    *word = is_below(*word, given, type) ? given : *word;
  else if (instruction_has(instruction, MODIFIER_AND))
    *word &= given;
  else if (instruction_has(instruction, MODIFIER_OR))
    *word |= given;
  else if (instruction_has(instruction, MODIFIER_XOR))
    *word ^= given;
  else
    return false;
  return true;
}

// One that compares first has two values after its address: what it expects, and what it stores then.
bool interpret_atomic(const Instruction *instruction, WarpState *state, uint32_t lane, uint8_t *bytes) {
  const size_t size = data_size(instruction->type), sources = instruction->count - instruction->result_count;
  uint64_t word = 0, given, second;
  if (!instruction->opcode || instruction_operation(instruction) != OPERATION_OTHER || size > sizeof word ||
      sources < 2 || !interpret_operand(instruction_source(instruction, 1), state, lane, &given))
    return false;
  memcpy(&word, bytes, size);
  if (sources == 2) {
    if (!combine(instruction, given, &word)) return false;
  } else {
    if (!interpret_operand(instruction_source(instruction, 2), state, lane, &second)) return false;
    if (word == given) word = second;
  }
  memcpy(bytes, &word, size);
  return true;
}
