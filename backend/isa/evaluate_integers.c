// Moves, and arithmetic on integers.
#include "backend/isa/evaluation.h"

static DataType integer_type(const Evaluation *evaluation) {
  return modifiers_type(&evaluation->instruction->modifiers, false, DATA_S32);
}

// The sources before the predicates at the end.
static size_t data_source_count(const Evaluation *evaluation) {
  size_t count = source_count(evaluation);
  while (count && source_operand(evaluation, count - 1)->is_predicate) count--;
  return count;
}

// Subtracting is adding the inverse and one, so that subtracting 0 carries.
static Uint128 as_addend(const Operand *operand, uint64_t value, uint32_t bits) {
  if (!operand->is_negated && !operand->is_inverted) return value;
  return (Uint128)(~value & low_bits(bits)) + operand->is_negated;
}

static Uint128 addend(Evaluation *evaluation, size_t source) {
  const Operand *operand = source_operand(evaluation, source);
  return as_addend(operand, source_bits(evaluation, source), 32 * operand->width);
}

static uint32_t carries_in(Evaluation *evaluation) {
  uint32_t sum = 0;
  if (!has_modifier(evaluation, MODIFIER_CARRY_IN)) return 0;
  for (size_t at = data_source_count(evaluation); at < source_count(evaluation); at++)
    sum += source_predicate(evaluation, at);
  return sum;
}

static void add(Evaluation *evaluation) {
  Uint128 sum = carries_in(evaluation);
  for (size_t at = 0; at < data_source_count(evaluation); at++) sum += addend(evaluation, at);
  const Uint128 carries = sum >> 32 * data_result(evaluation)->width;
  set_data_result(evaluation, (uint64_t)sum);
  set_predicate_result(evaluation, 0, carries >= 1);
  set_predicate_result(evaluation, 1, carries >= 2);
}

static void multiply_add(Evaluation *evaluation) {
  const DataType type = integer_type(evaluation);
  const uint64_t a = data_extend(source_integer(evaluation, 0), type);
  const uint64_t b = data_extend(source_integer(evaluation, 1), type);
  const uint64_t product = a * b;
  const Uint128 sum = product + addend(evaluation, 2) + carries_in(evaluation);
  set_data_result(evaluation, (uint64_t)sum >> (has_modifier(evaluation, MODIFIER_HIGH) ? 32 : 0));
  set_predicate_result(evaluation, 0, sum >> 64);
}

// The sign that is printed before the first source applies to it once it has been shifted.
static void scaled_add(Evaluation *evaluation) {
  const size_t count = data_source_count(evaluation);
  uint64_t pair = source_bits(evaluation, 0);
  if (has_modifier(evaluation, MODIFIER_SIGN_EXTEND)) pair = data_extend(pair, DATA_S32);
  if (count == 4) pair |= source_bits(evaluation, 2) << 32;
  pair <<= source_bits(evaluation, count - 1) % 32;

  const uint32_t shifted = (uint32_t)(has_modifier(evaluation, MODIFIER_HIGH) ? pair >> 32 : pair);
  Uint128 sum = as_addend(source_operand(evaluation, 0), shifted, 32);
  sum += addend(evaluation, 1);
  sum += carries_in(evaluation);
  set_data_result(evaluation, (uint64_t)sum);
  set_predicate_result(evaluation, 0, sum >> 32);
}

static Order order_of(uint64_t a, uint64_t b, DataType type) {
  a = data_extend(a, type);
  b = data_extend(b, type);
  if (a == b) return ORDER_EQUAL;
  const bool is_less = data_is_signed(type) ? (int64_t)a < (int64_t)b : a < b;
  return is_less ? ORDER_LESS : ORDER_GREATER;
}

static void compare(Evaluation *evaluation) {
  const uint64_t a = source_integer(evaluation, 0), b = source_integer(evaluation, 1);
  const Order order = order_of(a, b, integer_type(evaluation));
  bool holds = evaluation->instruction->modifiers.comparison & order;
  // Where the upper halves are equal, the comparison of the lower ones decides. nvdisasm leaves out a PT
  // there.
  if (has_modifier(evaluation, MODIFIER_UPPER_HALF) && order == ORDER_EQUAL)
    holds = source_count(evaluation) == 3 || source_predicate(evaluation, 3);
  const bool other = source_predicate(evaluation, 2);
  set_predicate_result(evaluation, 0, combine_with(evaluation, holds, other));
  set_predicate_result(evaluation, 1, combine_with(evaluation, !holds, other));
}

static void select_source(Evaluation *evaluation) {
  set_data_result(evaluation, source_integer(evaluation, source_predicate(evaluation, 2) ? 0 : 1));
}

// One of the integers that lie side by side in a source, or the only one.
static uint64_t source_element(Evaluation *evaluation, size_t source, DataType type, uint32_t shift) {
  const uint64_t value = source_bits(evaluation, source) >> shift;
  return data_extend(source_operand(evaluation, source)->is_negated ? 0 - value : value, type);
}

static uint64_t element_sum(Evaluation *evaluation, DataType type, uint32_t shift) {
  return source_element(evaluation, 0, type, shift) + source_element(evaluation, 1, type, shift);
}

static uint64_t element_extreme(Evaluation *evaluation, DataType type, uint32_t shift) {
  const size_t count = data_source_count(evaluation);
  const Order wanted = source_predicate(evaluation, count) ? ORDER_LESS : ORDER_GREATER;
  // What a second predicate does is not known; the compiler always makes it false.
  if (count + 1 < source_count(evaluation) && source_predicate(evaluation, count + 1)) give_up(evaluation);

  const bool adds_first = instruction_operation(evaluation->instruction) == OPERATION_ADD_EXTREME;
  uint64_t best =
      adds_first ? element_sum(evaluation, type, shift) : source_element(evaluation, 0, type, shift);
  for (size_t at = adds_first ? 2 : 1; at < count; at++) {
    const uint64_t other = source_element(evaluation, at, type, shift);
    if (order_of(other, best, type) == wanted) best = other;
  }
  return has_modifier(evaluation, MODIFIER_RELU) && order_of(best, 0, type) == ORDER_LESS ? 0 : best;
}

static void each_element(Evaluation *evaluation,
                         uint64_t (*compute)(Evaluation *, DataType, uint32_t shift)) {
  const DataType whole = integer_type(evaluation), type = data_element(whole);
  const uint32_t bits = 8 * data_size(type);
  uint64_t result = 0;
  for (uint32_t shift = 0; shift < 8 * data_size(whole); shift += bits)
    result |= (compute(evaluation, type, shift) & low_bits(bits)) << shift;
  set_data_result(evaluation, result);
}

static void absolute(Evaluation *evaluation) {
  const uint64_t value = source_integer(evaluation, 0);
  set_data_result(evaluation, value >> 31 ? 0 - value : value);
}

static void distance(Evaluation *evaluation) {
  const uint64_t a = source_integer(evaluation, 0), b = source_integer(evaluation, 1);
  const uint64_t gap = order_of(a, b, integer_type(evaluation)) == ORDER_LESS ? b - a : a - b;
  set_data_result(evaluation, gap + source_integer(evaluation, 2));
}

// Of four bytes with four, or of two shorts with the lower or upper two bytes.
static void dot_product(Evaluation *evaluation) {
  const DataType *types = evaluation->instruction->modifiers.types;
  if (!types[1]) {
    give_up(evaluation);
    return;
  }
  const uint32_t bits = 8 * data_size(types[0]), skipped = has_modifier(evaluation, MODIFIER_HIGH) ? 16 : 0;
  uint64_t sum = source_integer(evaluation, 2);
  for (uint32_t at = 0; at < 32 / bits; at++)
    sum += source_element(evaluation, 0, types[0], at * bits) *
           source_element(evaluation, 1, types[1], skipped + at * 8);
  set_data_result(evaluation, sum);
}

bool evaluate_integers(Evaluation *evaluation) {
  switch (instruction_operation(evaluation->instruction)) {
    case OPERATION_MOVE: set_data_result(evaluation, source_integer(evaluation, 0)); return true;
    case OPERATION_ADD: add(evaluation); return true;
    case OPERATION_PACKED_ADD: each_element(evaluation, element_sum); return true;
    case OPERATION_MULTIPLY_ADD: multiply_add(evaluation); return true;
    case OPERATION_SCALED_ADD: scaled_add(evaluation); return true;
    case OPERATION_COMPARE: compare(evaluation); return true;
    case OPERATION_SELECT: select_source(evaluation); return true;
    case OPERATION_EXTREME:
    case OPERATION_ADD_EXTREME: each_element(evaluation, element_extreme); return true;
    case OPERATION_ABSOLUTE: absolute(evaluation); return true;
    case OPERATION_DISTANCE: distance(evaluation); return true;
    case OPERATION_DOT_PRODUCT: dot_product(evaluation); return true;
    default: return false;
  }
}
