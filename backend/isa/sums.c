#include "backend/isa/sums.h"

enum { WORD_SIZE = 4, WORD_BITS = 32 };

Operand operand_word(const Operand *operand, uint32_t word) {
  Operand part = *operand;
  part.width = 1;
  part.is_negated = part.is_inverted = false;
  if (operand->kind == OPERAND_REGISTER) part.base.number += word;
  if (operand->kind == OPERAND_CONSTANT) part.number += (uint64_t)word * WORD_SIZE;
  if (operand->kind == OPERAND_NUMBER)
    part.number = (uint32_t)(word ? operand->number >> WORD_BITS : operand->number);
  return part;
}

bool instruction_result_word(const Instruction *instruction, Register result, uint32_t *word) {
  // Of two results, the second gets the lower half.
  uint32_t below = 0;
  for (size_t at = instruction->result_count; at--;) {
    const Operand *operand = &instruction->operands[at];
    if (operand->is_predicate) continue;
    if (operand->kind == OPERAND_REGISTER && operand->base.bank == result.bank &&
        result.number - operand->base.number < operand->width) {
      *word = below + result.number - operand->base.number;
      return true;
    }
    below += operand->width;
  }
  return false;
}

size_t instruction_data_sources(const Instruction *instruction) {
  size_t count = instruction->count - instruction->result_count;
  while (count && instruction_source(instruction, count - 1)->is_predicate) count--;
  return count;
}

static void add_word(Sum *sum, const Operand *source, uint32_t word, int64_t scale) {
  const Operand part = operand_word(source, word);
  if (source->is_inverted) sum->constant -= scale;
  if (source->is_negated || source->is_inverted) scale = -scale;
  if (part.kind == OPERAND_NUMBER)
    sum->constant += scale * (int32_t)part.number;
  else if (scale)
    sum->addends[sum->count++] = (Addend){.kind = ADDEND_WORD, .word = part, .scale = scale};
}

static void add_upper(Sum *sum, const Operand *source, bool is_signed) {
  if (source->kind == OPERAND_NUMBER) return;
  sum->addends[sum->count++] =
      (Addend){.kind = ADDEND_UPPER, .word = operand_word(source, 0), .is_signed = is_signed};
}

static void add_product(Sum *sum, const Operand *a, const Operand *b) {
  if (b->kind == OPERAND_NUMBER) {
    add_word(sum, a, 0, (int32_t)b->number);
  } else if (a->kind == OPERAND_NUMBER) {
    add_word(sum, b, 0, (int32_t)a->number);
  } else {
    sum->addends[sum->count++] = (Addend){.kind = ADDEND_PRODUCT,
                                          .word = operand_word(a, 0),
                                          .factor = operand_word(b, 0),
                                          .scale = a->is_negated == b->is_negated ? 1 : -1};
  }
}

static bool sum_multiply_add(const Instruction *instruction, uint32_t word, Sum *sum) {
  const Operand *a = instruction_source(instruction, 0), *b = instruction_source(instruction, 1);
  if (instruction_has(instruction, MODIFIER_HIGH)) return false;
  if (word) {
    const bool is_signed = data_is_signed(modifiers_type(&instruction->modifiers, false, DATA_S32));
    add_upper(sum, a, is_signed);
    add_upper(sum, b, is_signed);
    sum->has_carry = true;
  } else {
    add_product(sum, a, b);
  }
  add_word(sum, instruction_source(instruction, 2), word, 1);
  return true;
}

// What shifting left by this source multiplies by; 0 unless it is a number that leaves some of a word.
static int64_t shift_scale(const Operand *amount) {
  return amount->kind == OPERAND_NUMBER && amount->number < WORD_BITS ? 1LL << amount->number : 0;
}

static bool sum_scaled_add(const Instruction *instruction, Sum *sum) {
  const size_t count = instruction_data_sources(instruction);
  const int64_t scale = shift_scale(instruction_source(instruction, count - 1));
  if (instruction_has(instruction, MODIFIER_HIGH)) {
    add_upper(sum, instruction_source(instruction, 0), instruction_has(instruction, MODIFIER_SIGN_EXTEND));
    if (count == 4) add_word(sum, instruction_source(instruction, 2), 0, scale);
  } else {
    add_word(sum, instruction_source(instruction, 0), 0, scale);
  }
  add_word(sum, instruction_source(instruction, 1), 0, 1);
  return scale;
}

static bool sum_shift(const Instruction *instruction, Sum *sum) {
  const Operand *lower = instruction_source(instruction, 0), *upper = instruction_source(instruction, 2);
  const int64_t scale = shift_scale(instruction_source(instruction, 1));
  const bool is_high = instruction_has(instruction, MODIFIER_HIGH);
  if (!instruction_has(instruction, MODIFIER_LEFT)) {
    const bool spreads_sign = is_high && scale == 1LL << (WORD_BITS - 1) && upper->kind != OPERAND_NUMBER &&
                              data_is_signed(modifiers_type(&instruction->modifiers, false, DATA_U32));
    add_upper(sum, upper, true);
    return spreads_sign;
  }
  if (is_high) add_upper(sum, lower, false);
  add_word(sum, is_high ? upper : lower, 0, scale);
  return scale;
}

static bool takes_whole_sources(const Instruction *instruction) {
  for (size_t at = 0; at < instruction_data_sources(instruction); at++) {
    const Operand *source = instruction_source(instruction, at);
    if (source->part != PART_WHOLE || source->is_absolute) return false;
  }
  return true;
}

bool instruction_sum(const Instruction *instruction, Register result, Sum *sum) {
  uint32_t word;
  *sum = (Sum){.has_carry = instruction_has(instruction, MODIFIER_CARRY_IN)};
  if (!instruction->opcode || !instruction_result_word(instruction, result, &word) ||
      !takes_whole_sources(instruction))
    return false;

  const DataType type = modifiers_type(&instruction->modifiers, false, DATA_S32);
  switch (instruction_operation(instruction)) {
    case OPERATION_MOVE: add_word(sum, instruction_source(instruction, 0), word, 1); return true;
    case OPERATION_ADD:
    case OPERATION_PACKED_ADD:
      sum->has_carry |= word > 0;
      for (size_t at = 0; at < instruction_data_sources(instruction); at++)
        add_word(sum, instruction_source(instruction, at), word, 1);
      return data_element(type) == type;
    case OPERATION_MULTIPLY_ADD: return sum_multiply_add(instruction, word, sum);
    case OPERATION_SCALED_ADD: return sum_scaled_add(instruction, sum);
    case OPERATION_FUNNEL_SHIFT: return sum_shift(instruction, sum);
    default: return false;
  }
}

const Operand *sum_copied_word(const Sum *sum) {
  const Addend *only = &sum->addends[0];
  const bool is_copy = sum->count == 1 && only->kind == ADDEND_WORD && only->scale == 1;
  return is_copy && !sum->constant && !sum->has_carry ? &only->word : NULL;
}
