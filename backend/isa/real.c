#include "backend/isa/real.h"

static const Real not_a_number = {.kind = REAL_NAN};

static int bias_of(DataType type) { return (1 << (data_types[type].exponent_bits - 1)) - 1; }

static uint64_t exponent_mask(DataType type) {
  return low_bits(data_types[type].exponent_bits) << data_types[type].fraction_bits;
}

// E4M3 has no infinity, and uses its top exponent for numbers too.
uint64_t float_largest(DataType type) {
  return type == DATA_E4M3 ? float_sign(type) - 2 : exponent_mask(type) - 1;
}

uint64_t float_flush(uint64_t bits, DataType type) {
  return bits & exponent_mask(type) ? bits : bits & float_sign(type);
}

Real real_from_bits(uint64_t bits, DataType type) {
  const uint32_t fraction_bits = data_types[type].fraction_bits;
  const uint64_t magnitude = bits & (float_sign(type) - 1);
  Real value = {.kind = REAL_FINITE, .is_negative = bits & float_sign(type)};
  if (!magnitude) value.kind = REAL_ZERO;
  if (magnitude > float_largest(type))
    value.kind = magnitude == exponent_mask(type) ? REAL_INFINITE : REAL_NAN;
  if (value.kind != REAL_FINITE) return value;

  const int biased = (int)(magnitude >> fraction_bits);
  value.digits = magnitude & low_bits(fraction_bits);
  if (biased) value.digits |= 1ULL << fraction_bits;
  value.exponent = MAX(biased, 1) - bias_of(type) - (int)fraction_bits;
  return value;
}

Real real_from_integer(uint64_t magnitude, bool is_negative) {
  return (Real){.kind = magnitude ? REAL_FINITE : REAL_ZERO, .is_negative = is_negative, .digits = magnitude};
}

Real real_from_double(double value) {
  uint64_t bits;
  memcpy(&bits, &value, sizeof bits);
  return real_from_bits(bits, DATA_F64);
}

double real_to_double(Real value) {
  const uint64_t bits = real_to_bits(value, DATA_F64, ROUND_NEAREST);
  double result;
  memcpy(&result, &bits, sizeof result);
  return result;
}

static int digit_count(Uint128 digits) {
  if (digits >> 64) return 128 - __builtin_clzll((uint64_t)(digits >> 64));
  return 64 - __builtin_clzll((uint64_t)digits);
}

// The lowest digit stays set if any that is lost was, which is all that rounding needs to know of them.
static Uint128 shift_down_sticky(Uint128 digits, int count) {
  if (count >= 128) return digits != 0;
  const Uint128 kept = digits >> count;
  return kept | (kept << count != digits);
}

static bool rounds_outwards(Rounding rounding, bool is_negative) {
  return rounding == (is_negative ? ROUND_DOWN : ROUND_UP);
}

// The magnitude as a whole number of units of 2^exponent.
static Uint128 round_to_unit(Real value, int exponent, Rounding rounding) {
  const int dropped = exponent - value.exponent;
  if (dropped <= 0) return value.digits << -dropped;

  const Uint128 quarters = dropped == 1 ? value.digits << 1 : shift_down_sticky(value.digits, dropped - 2);
  const Uint128 units = quarters / 4, rest = quarters % 4;
  if (rounding == ROUND_NEAREST) return units + (rest > 2 || (rest == 2 && units % 2));
  return units + (rest && rounds_outwards(rounding, value.is_negative));
}

uint64_t real_to_bits(Real value, DataType type, Rounding rounding) {
  const uint64_t sign = value.is_negative ? float_sign(type) : 0, largest = float_largest(type);
  if (value.kind == REAL_NAN) return float_sign(type) - 1;
  if (value.kind == REAL_ZERO) return sign;
  if (value.kind == REAL_INFINITE) return sign | (largest + 1);

  const int fraction_bits = (int)data_types[type].fraction_bits;
  const int biased = MAX(1, value.exponent + digit_count(value.digits) - 1 + bias_of(type));
  const Uint128 digits = round_to_unit(value, biased - bias_of(type) - fraction_bits, rounding);
  // The leading digit, and any carry out of the rounding, add to the exponent.
  const Uint128 magnitude = ((Uint128)(biased - 1) << fraction_bits) + digits;
  if (magnitude <= largest) return sign | (uint64_t)magnitude;

  const bool overflows = rounding == ROUND_NEAREST || rounds_outwards(rounding, value.is_negative);
  return sign | (largest + overflows);
}

Real real_multiply(Real a, Real b) {
  const bool has_zero = a.kind == REAL_ZERO || b.kind == REAL_ZERO;
  const bool has_infinity = a.kind == REAL_INFINITE || b.kind == REAL_INFINITE;
  if (a.kind == REAL_NAN || b.kind == REAL_NAN || (has_zero && has_infinity)) return not_a_number;

  Real product = {.kind = REAL_FINITE,
                  .is_negative = a.is_negative != b.is_negative,
                  .exponent = a.exponent + b.exponent,
                  .digits = a.digits * b.digits};
  if (has_zero) product.kind = REAL_ZERO;
  if (has_infinity) product.kind = REAL_INFINITE;
  return product;
}

// With room above for a carry.
static Real align_high(Real value) {
  const int shift = 126 - digit_count(value.digits);
  value.digits <<= shift;
  value.exponent -= shift;
  return value;
}

Real real_add(Real a, Real b, Rounding rounding) {
  const bool subtracts = a.is_negative != b.is_negative;
  const Real cancelled = {.kind = REAL_ZERO, .is_negative = rounding == ROUND_DOWN};
  if (a.kind == REAL_NAN || b.kind == REAL_NAN) return not_a_number;
  if (subtracts && a.kind == REAL_INFINITE && b.kind == REAL_INFINITE) return not_a_number;
  if (subtracts && a.kind == REAL_ZERO && b.kind == REAL_ZERO) return cancelled;
  if (a.kind == REAL_INFINITE || b.kind == REAL_ZERO) return a;
  if (b.kind == REAL_INFINITE || a.kind == REAL_ZERO) return b;

  a = align_high(a);
  b = align_high(b);
  const bool a_is_larger = a.exponent == b.exponent ? a.digits > b.digits : a.exponent > b.exponent;
  Real sum = a_is_larger ? a : b;
  const Real smaller = a_is_larger ? b : a;
  const Uint128 digits = shift_down_sticky(smaller.digits, sum.exponent - smaller.exponent);
  sum.digits = subtracts ? sum.digits - digits : sum.digits + digits;
  return sum.digits ? sum : cancelled;
}

Real real_to_whole(Real value, Rounding rounding) {
  if (value.kind != REAL_FINITE || value.exponent >= 0) return value;
  return real_from_integer((uint64_t)round_to_unit(value, 0, rounding), value.is_negative);
}
