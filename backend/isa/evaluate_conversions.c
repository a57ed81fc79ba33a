// Conversions between integers and floats of each width.
#include "backend/isa/evaluation.h"

static Rounding rounding_of(const Evaluation *evaluation) {
  return evaluation->instruction->modifiers.rounding;
}

static Real source_real(Evaluation *evaluation, size_t source) {
  return real_from_bits(source_float(evaluation, source, 0), source_operand(evaluation, source)->type);
}

static void integer_to_float(Evaluation *evaluation) {
  const DataType from = source_operand(evaluation, 0)->type;
  const uint64_t value = data_extend(source_integer(evaluation, 0), from);
  const bool is_negative = data_is_signed(from) && value >> 63;
  const Real real = real_from_integer(is_negative ? 0 - value : value, is_negative);
  set_data_result(evaluation, real_to_bits(real, data_result(evaluation)->type, rounding_of(evaluation)));
}

// What does not fit becomes the nearest integer that does.
static void float_to_integer(Evaluation *evaluation) {
  const DataType to = data_result(evaluation)->type;
  const Real whole = real_to_whole(source_real(evaluation, 0), rounding_of(evaluation));
  const uint64_t all = low_bits(8 * data_size(to)), top_bit = all ^ all >> 1;
  if (whole.kind == REAL_NAN) {
    set_data_result(evaluation, has_modifier(evaluation, MODIFIER_NAN_TO_ZERO) ? 0 : top_bit);
    return;
  }
  uint64_t limit = whole.is_negative ? 0 : all;
  if (data_is_signed(to)) limit = whole.is_negative ? top_bit : top_bit - 1;
  const bool is_huge = whole.kind == REAL_INFINITE || whole.exponent >= 64;
  const uint64_t magnitude = is_huge ? limit : (uint64_t)MIN(whole.digits << whole.exponent, limit);
  set_data_result(evaluation, whole.is_negative ? 0 - magnitude : magnitude);
}

// To or from a double, a NaN keeps its sign and as much of its fraction as fits.
static uint64_t convert_nan(uint64_t bits, DataType from, DataType to) {
  const uint32_t from_bits = data_types[from].fraction_bits, to_bits = data_types[to].fraction_bits;
  const uint64_t sign = bits & float_sign(from) ? float_sign(to) : 0, quiet = 1ULL << (to_bits - 1);
  const uint64_t fraction = (bits << (64 - from_bits)) >> (64 - to_bits);
  return sign | (float_largest(to) + 1) | quiet | fraction;
}

static void float_to_float(Evaluation *evaluation) {
  const DataType from = source_operand(evaluation, 0)->type, to = data_result(evaluation)->type;
  if (!data_is_float(from) || (has_modifier(evaluation, MODIFIER_FLUSH) && from != DATA_F32)) {
    give_up(evaluation);
    return;
  }
  Real value = source_real(evaluation, 0);
  if (instruction_operation(evaluation->instruction) == OPERATION_FLOAT_TO_WHOLE)
    value = real_to_whole(value, rounding_of(evaluation));
  uint64_t bits = real_to_bits(value, to, rounding_of(evaluation));
  if (value.kind == REAL_NAN && (from == DATA_F64 || to == DATA_F64))
    bits = convert_nan(source_bits(evaluation, 0), from, to);
  if (has_modifier(evaluation, MODIFIER_FLUSH)) bits = float_flush(bits, to);
  set_data_result(evaluation, bits);
}

static uint64_t narrow(Evaluation *evaluation, size_t source, DataType to) {
  const Real value = source_real(evaluation, source);
  const uint64_t bits = real_to_bits(value, to, rounding_of(evaluation)), sign = bits & float_sign(to);
  if (value.kind == REAL_NAN) return bits;
  if (has_modifier(evaluation, MODIFIER_RELU) && sign) return 0;
  return has_modifier(evaluation, MODIFIER_STAYS_FINITE) ? sign | MIN(bits - sign, float_largest(to)) : bits;
}

// The first source goes into the upper element. Two bytes get the lower half of a third source above them.
static void pack_floats(Evaluation *evaluation) {
  const bool merges = source_count(evaluation) == 3;
  const DataType to =
      merges ? evaluation->instruction->modifiers.types[0] : data_element(data_result(evaluation)->type);
  if (merges && (data_size(to) != 1 || !has_modifier(evaluation, MODIFIER_STAYS_FINITE))) {
    give_up(evaluation);
    return;
  }
  uint64_t result = narrow(evaluation, 0, to) << 8 * data_size(to);
  result |= narrow(evaluation, 1, to);
  if (merges) result |= source_bits(evaluation, 2) << 16;
  set_data_result(evaluation, result);
}

static void unpack_floats(Evaluation *evaluation) {
  const DataType from = evaluation->instruction->modifiers.types[1];
  if (data_size(from) != 1) {
    give_up(evaluation);
    return;
  }
  const uint64_t bytes = source_bits(evaluation, 0);
  uint64_t result = 0;
  for (uint32_t at = 0; at < 2; at++)
    result |= real_to_bits(real_from_bits(bytes >> 8 * at, from), DATA_F16, ROUND_NEAREST) << 16 * at;
  set_data_result(evaluation, result);
}

bool evaluate_conversions(Evaluation *evaluation) {
  switch (instruction_operation(evaluation->instruction)) {
    case OPERATION_INTEGER_TO_FLOAT: integer_to_float(evaluation); return true;
    case OPERATION_FLOAT_TO_INTEGER: float_to_integer(evaluation); return true;
    case OPERATION_FLOAT_TO_FLOAT:
    case OPERATION_FLOAT_TO_WHOLE: float_to_float(evaluation); return true;
    case OPERATION_PACK_FLOATS: pack_floats(evaluation); return true;
    case OPERATION_UNPACK_FLOATS: unpack_floats(evaluation); return true;
    default: return false;
  }
}
