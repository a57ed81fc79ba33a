// Shifts, logic, and the other operations on the bits of a word.
#include "backend/isa/evaluation.h"

// A count of bits, which either wraps round at `limit` or stops there.
static uint32_t source_amount(Evaluation *evaluation, size_t source, uint32_t limit) {
  const uint32_t given = (uint32_t)source_integer(evaluation, source);
  return has_modifier(evaluation, MODIFIER_WRAP) ? given % limit : MIN(given, limit);
}

static bool is_signed(const Evaluation *evaluation) {
  return data_is_signed(modifiers_type(&evaluation->instruction->modifiers, false, DATA_S32));
}

// Shifts a pair of words, of which the third source is the upper one, and gives one of them.
static void funnel_shift(Evaluation *evaluation) {
  const DataType type = modifiers_type(&evaluation->instruction->modifiers, false, DATA_U32);
  const uint32_t amount = source_amount(evaluation, 1, 8 * data_size(type));
  Uint128 pair = source_integer(evaluation, 0);
  pair |= source_integer(evaluation, 2) << 32;
  if (data_is_signed(type) && pair >> 63) pair |= (Uint128)UINT64_MAX << 64;
  pair = has_modifier(evaluation, MODIFIER_LEFT) ? pair << amount : pair >> amount;
  set_data_result(evaluation, (uint64_t)pair >> (has_modifier(evaluation, MODIFIER_HIGH) ? 32 : 0));
}

// Each bit of the table is the result for one combination of the three inputs.
static uint32_t look_up(uint64_t table, const uint32_t inputs[3]) {
  uint32_t result = 0;
  for (uint32_t row = 0; row < 8; row++) {
    if (!(table >> row & 1)) continue;
    uint32_t matches = UINT32_MAX;
    for (uint32_t at = 0; at < 3; at++) matches &= row & 4U >> at ? inputs[at] : ~inputs[at];
    result |= matches;
  }
  return result;
}

static void logic(Evaluation *evaluation) {
  uint32_t inputs[3];
  for (size_t at = 0; at < 3; at++) inputs[at] = (uint32_t)source_integer(evaluation, at);
  const uint32_t result = look_up(source_bits(evaluation, 3), inputs);
  const bool other = source_predicate(evaluation, 4);
  set_data_result(evaluation, result);
  set_predicate_result(evaluation, 0,
                       has_modifier(evaluation, MODIFIER_AND) ? result && other : result || other);
}

static void predicate_logic(Evaluation *evaluation) {
  uint32_t inputs[3];
  for (size_t at = 0; at < 3; at++) inputs[at] = source_predicate(evaluation, at);
  for (size_t at = 0; at < 2; at++)
    set_predicate_result(evaluation, at, look_up(source_bits(evaluation, 3 + at), inputs) & 1);
}

// Each four bits of the second source choose one of the others' eight bytes, or its sign. A source of which
// no byte is chosen need not be known.
static void permute(Evaluation *evaluation) {
  const uint64_t selectors = source_integer(evaluation, 1);
  uint64_t result = 0;
  for (uint32_t at = 0; at < 4; at++) {
    const uint64_t selector = selectors >> 4 * at;
    uint64_t byte = source_integer(evaluation, selector & 4 ? 2 : 0) >> 8 * (selector & 3) & 0xff;
    if (selector & 8) byte = byte >> 7 ? 0xff : 0;
    result |= byte << 8 * at;
  }
  set_data_result(evaluation, result);
}

static void bit_mask(Evaluation *evaluation) {
  const uint32_t position = source_amount(evaluation, 0, 32), count = source_amount(evaluation, 1, 32);
  set_data_result(evaluation, low_bits(count) << position);
}

static void extend(Evaluation *evaluation) {
  const uint64_t value = source_integer(evaluation, 0), mask = low_bits(source_amount(evaluation, 1, 32));
  const bool is_negative = is_signed(evaluation) && (value & (mask ^ mask >> 1));
  set_data_result(evaluation, is_negative ? value | ~mask : value & mask);
}

static void count_bits(Evaluation *evaluation) {
  set_data_result(evaluation, (uint64_t)__builtin_popcountll(source_integer(evaluation, 0)));
}

// The highest bit that is set, or that differs from the sign; -1 if there is none.
static void leading_bit(Evaluation *evaluation) {
  uint32_t value = (uint32_t)source_integer(evaluation, 0);
  if (is_signed(evaluation) && value >> 31) value = ~value;
  if (!value) {
    set_data_result(evaluation, UINT32_MAX);
    return;
  }
  const uint32_t zeros = (uint32_t)__builtin_clz(value);
  set_data_result(evaluation, has_modifier(evaluation, MODIFIER_SHIFT_AMOUNT) ? zeros : 31 - zeros);
}

static void reverse_bits(Evaluation *evaluation) {
  const uint64_t value = source_integer(evaluation, 0);
  uint64_t result = 0;
  for (uint32_t at = 0; at < 32; at++) result |= (value >> at & 1) << (31 - at);
  set_data_result(evaluation, result);
}

// Puts the predicates that a mask names into one byte of a word.
static void save_predicates(Evaluation *evaluation) {
  const uint32_t shift = 8 * evaluation->instruction->modifiers.byte;
  const uint64_t mask = source_integer(evaluation, 2) & 0xff;
  uint64_t result = source_integer(evaluation, 1) & ~(mask << shift);
  if (mask >> PREDICATE_COUNT) give_up(evaluation);
  for (uint32_t number = 0; number < PREDICATE_COUNT && evaluation->is_known; number++) {
    if (!(mask >> number & 1)) continue;
    const Register where = {source_operand(evaluation, 0)->base.bank, number};
    uint32_t value = 0;
    evaluation->is_known =
        evaluation->state->read_register(evaluation->state, evaluation->lane, where, &value);
    result |= (uint64_t)(value != 0) << (shift + number);
  }
  set_data_result(evaluation, result);
}

static void restore_predicates(Evaluation *evaluation) {
  const uint64_t bits = source_integer(evaluation, 0), mask = source_integer(evaluation, 1);
  const RegisterBank bank = evaluation->instruction->operands[0].base.bank;
  for (uint32_t number = 0; number < PREDICATE_COUNT; number++)
    if (mask >> number & 1) set_register(evaluation, (Register){bank, number}, bits >> number & 1);
}

bool evaluate_bits(Evaluation *evaluation) {
  switch (instruction_operation(evaluation->instruction)) {
    case OPERATION_FUNNEL_SHIFT: funnel_shift(evaluation); return true;
    case OPERATION_LOGIC: logic(evaluation); return true;
    case OPERATION_PREDICATE_LOGIC: predicate_logic(evaluation); return true;
    case OPERATION_PERMUTE: permute(evaluation); return true;
    case OPERATION_BIT_MASK: bit_mask(evaluation); return true;
    case OPERATION_EXTEND: extend(evaluation); return true;
    case OPERATION_COUNT_BITS: count_bits(evaluation); return true;
    case OPERATION_LEADING_BIT: leading_bit(evaluation); return true;
    case OPERATION_REVERSE_BITS: reverse_bits(evaluation); return true;
    case OPERATION_SAVE_PREDICATES: save_predicates(evaluation); return true;
    case OPERATION_RESTORE_PREDICATES: restore_predicates(evaluation); return true;
    default: return false;
  }
}
