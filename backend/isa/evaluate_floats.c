// Arithmetic on doubles, floats, and pairs of halves or of floats.
#include <float.h>
#include <math.h>

#include "backend/isa/evaluation.h"

// Of the sources, which the result's need not be.
static DataType source_type(const Evaluation *evaluation) {
  return data_element(source_operand(evaluation, 0)->type);
}

static Real source_real(Evaluation *evaluation, size_t source, uint32_t element) {
  return real_from_bits(source_float(evaluation, source, element), source_type(evaluation));
}

static uint64_t one_as(DataType type) {
  return real_to_bits(real_from_integer(1, false), type, ROUND_NEAREST);
}

static bool is_nan(uint64_t bits, DataType type) { return real_from_bits(bits, type).kind == REAL_NAN; }

// Rounds a result, and flushes or clamps it as the modifiers say.
static uint64_t finish(const Evaluation *evaluation, Real value, DataType type) {
  uint64_t bits = real_to_bits(value, type, evaluation->instruction->modifiers.rounding);
  if (has_modifier(evaluation, MODIFIER_FLUSH)) bits = float_flush(bits, type);
  if (has_modifier(evaluation, MODIFIER_SATURATE))
    return value.kind == REAL_NAN || value.is_negative ? 0 : MIN(bits, one_as(type));
  if (has_modifier(evaluation, MODIFIER_RELU) && value.kind != REAL_NAN && value.is_negative) return 0;
  return bits;
}

// Of all the types, only doubles pass on the bits of a NaN that they are given.
static uint64_t double_nan(Evaluation *evaluation) {
  const uint64_t quiet = 1ULL << 51, fresh = 0xfff8000000000000;
  static const size_t precedence[] = {1, 2, 0};
  for (size_t at = 0; at < COUNT_OF(precedence); at++) {
    if (precedence[at] >= source_count(evaluation)) continue;
    const uint64_t bits = source_bits(evaluation, precedence[at]);
    if (is_nan(bits, DATA_F64)) return bits | quiet;
  }
  return fresh;
}

static uint64_t element_arithmetic(Evaluation *evaluation, DataType type, uint32_t element) {
  const Operation operation = instruction_operation(evaluation->instruction);
  const Modifiers *modifiers = &evaluation->instruction->modifiers;
  Real value = source_real(evaluation, 0, element);
  if (operation != OPERATION_FLOAT_ADD) value = real_multiply(value, source_real(evaluation, 1, element));
  value.exponent += modifiers->scale;
  if (operation != OPERATION_FLOAT_MULTIPLY)
    value =
        real_add(value, source_real(evaluation, source_count(evaluation) - 1, element), modifiers->rounding);
  if (type == DATA_F64 && value.kind == REAL_NAN) return double_nan(evaluation);
  return finish(evaluation, value, type);
}

static Order order_of(uint64_t a_bits, uint64_t b_bits, DataType type) {
  const double a = real_to_double(real_from_bits(a_bits, type)),
               b = real_to_double(real_from_bits(b_bits, type));
  if (a < b) return ORDER_LESS;
  if (a > b) return ORDER_GREATER;
  return a == b ? ORDER_EQUAL : ORDER_NONE;
}

static bool comparison_holds(Evaluation *evaluation, uint32_t element) {
  const uint64_t a = source_float(evaluation, 0, element), b = source_float(evaluation, 1, element);
  return evaluation->instruction->modifiers.comparison & order_of(a, b, source_type(evaluation));
}

static uint64_t element_comparison(Evaluation *evaluation, DataType type, uint32_t element) {
  const bool holds = comparison_holds(evaluation, element);
  if (!combine_with(evaluation, holds, source_predicate(evaluation, 2))) return 0;
  return has_modifier(evaluation, MODIFIER_AS_FLOAT) ? one_as(type) : low_bits(8 * data_size(type));
}

// The second predicate is for the upper halves, or else for the opposite of the comparison.
static void compare_into_predicates(Evaluation *evaluation) {
  const bool first = comparison_holds(evaluation, 0);
  const bool is_packed = source_type(evaluation) != source_operand(evaluation, 0)->type;
  const bool second = is_packed ? comparison_holds(evaluation, 1) : !first;
  const bool other = source_predicate(evaluation, 2);
  set_predicate_result(evaluation, 0, combine_with(evaluation, first, other));
  set_predicate_result(evaluation, 1, combine_with(evaluation, second, other));
}

// A NaN loses to any number, unless it is to be kept; and -0 is less than 0.
static uint64_t element_extreme(Evaluation *evaluation, DataType type, uint32_t element) {
  const size_t count = source_count(evaluation) - 1;
  const bool wants_least = source_predicate(evaluation, count);
  const uint64_t nan = float_sign(type) - 1;
  uint64_t best = nan;
  for (size_t at = 0; at < count; at++) {
    const uint64_t other = source_float(evaluation, at, element);
    if (is_nan(other, type) && has_modifier(evaluation, MODIFIER_KEEPS_NAN)) return nan;
    if (is_nan(other, type)) continue;
    const Order order = order_of(other, best, type);
    const bool is_less = order == ORDER_EQUAL ? other > best : order == ORDER_LESS;
    if (order == ORDER_NONE || is_less == wants_least) best = other;
  }
  return best;
}

static void each_element(Evaluation *evaluation,
                         uint64_t (*compute)(Evaluation *, DataType, uint32_t element)) {
  const DataType whole = data_result(evaluation)->type, type = data_element(whole);
  uint64_t result = 0;
  for (uint32_t element = 0; element < data_size(whole) / data_size(type); element++)
    result |= compute(evaluation, type, element) << 8 * data_size(type) * element;
  set_data_result(evaluation, result);
}

static void select_source(Evaluation *evaluation) {
  set_data_result(evaluation, source_float(evaluation, source_predicate(evaluation, 2) ? 0 : 1, 0));
}

// Says whether a division needs its slow way. It does for any operand that is not a normal number, and does
// not for two of a moderate size. Where the line lies between those is not known.
static void check_division(Evaluation *evaluation) {
  const double a = fabs(real_to_double(source_real(evaluation, 0, 0)));
  const double b = fabs(real_to_double(source_real(evaluation, 1, 0)));
  const bool is_special = !isfinite(a) || !isfinite(b) || MIN(a, b) < FLT_MIN;
  const bool is_moderate = MIN(a, b) >= 0x1p-70 && MAX(a, b) <= 0x1p70 && MAX(a, b) <= 0x1p100 * MIN(a, b);
  if (!is_special && !is_moderate) give_up(evaluation);
  set_predicate_result(evaluation, 0, is_special);
}

// NaN if the function has no value there, and else exactly enough to be rounded.
static double true_value(Evaluation *evaluation, double x) {
  if (has_modifier(evaluation, MODIFIER_RECIPROCAL)) return 1 / x;
  if (has_modifier(evaluation, MODIFIER_RECIPROCAL_ROOT)) return 1 / sqrt(x);
  if (has_modifier(evaluation, MODIFIER_ROOT)) return sqrt(x);
  if (has_modifier(evaluation, MODIFIER_EXPONENTIAL)) return exp2(x);

  // The errors of the others have no bound in ulps, so only their NaNs are known.
  const bool is_periodic =
      has_modifier(evaluation, MODIFIER_SINE) || has_modifier(evaluation, MODIFIER_COSINE);
  const bool has_no_value =
      isnan(x) || (has_modifier(evaluation, MODIFIER_LOGARITHM) && x < 0) || (is_periodic && isinf(x));
  if (!has_no_value) give_up(evaluation);
  return NAN;
}

static void approximate(Evaluation *evaluation) {
  const uint64_t operand = float_flush(source_float(evaluation, 0, 0), DATA_F32);
  const Real value =
      real_from_double(true_value(evaluation, real_to_double(real_from_bits(operand, DATA_F32))));
  const int ulps = evaluation->state->ulps;
  uint64_t bits = real_to_bits(value, DATA_F32, ROUND_NEAREST);
  const uint64_t magnitude = bits & ~float_sign(DATA_F32);
  if (has_modifier(evaluation, MODIFIER_RECIPROCAL)) {
    // A reciprocal is one of the two floats around the true value.
    if (ulps < 0) bits = real_to_bits(value, DATA_F32, ROUND_DOWN);
    if (ulps > 0) bits = real_to_bits(value, DATA_F32, ROUND_UP);
  } else if (magnitude >= MOST_ULPS && magnitude <= float_largest(DATA_F32) - MOST_ULPS) {
    bits += (uint64_t)(int64_t)ulps;
  }
  evaluation->effects->is_approximate = value.kind == REAL_FINITE;
  set_data_result(evaluation, float_flush(bits, DATA_F32));
}

bool evaluate_floats(Evaluation *evaluation) {
  switch (instruction_operation(evaluation->instruction)) {
    case OPERATION_FLOAT_ADD:
    case OPERATION_FLOAT_MULTIPLY:
    case OPERATION_FLOAT_MULTIPLY_ADD: each_element(evaluation, element_arithmetic); return true;
    case OPERATION_FLOAT_COMPARE:
      if (data_result(evaluation))
        each_element(evaluation, element_comparison);
      else
        compare_into_predicates(evaluation);
      return true;
    case OPERATION_FLOAT_EXTREME: each_element(evaluation, element_extreme); return true;
    case OPERATION_FLOAT_SELECT: select_source(evaluation); return true;
    case OPERATION_CHECK_DIVISION: check_division(evaluation); return true;
    case OPERATION_APPROXIMATE: approximate(evaluation); return true;
    default: return false;
  }
}
