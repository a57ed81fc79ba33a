#include "backend/values/number.h"

#include <float.h>
#include <math.h>

typedef enum { TOP_IS_FINITE, TOP_CODE_IS_NAN, TOP_EXPONENT_IS_SPECIAL } TopRule;

typedef struct {
  unsigned exponent_bits, fraction_bits;
  TopRule top;
} SmallFloat;

static const SmallFloat small_floats[] = {
    [FLOAT_16] = {5, 10, TOP_EXPONENT_IS_SPECIAL}, [FLOAT_BRAIN_16] = {8, 7, TOP_EXPONENT_IS_SPECIAL},
    [FLOAT_E4M3] = {4, 3, TOP_CODE_IS_NAN},        [FLOAT_E5M2] = {5, 2, TOP_EXPONENT_IS_SPECIAL},
    [FLOAT_E8M0] = {8, 0, TOP_CODE_IS_NAN},        [FLOAT_E2M3] = {2, 3, TOP_IS_FINITE},
    [FLOAT_E3M2] = {3, 2, TOP_IS_FINITE},          [FLOAT_E2M1] = {2, 1, TOP_IS_FINITE}};

static uint32_t top_code(SmallFloat format) {
  return (1U << (format.exponent_bits + format.fraction_bits)) - 1;
}

// As if no code were special.
static double magnitude(SmallFloat format, uint32_t code) {
  const int exponent = (int)(code >> format.fraction_bits), bias = (1 << (format.exponent_bits - 1)) - 1;
  const uint32_t one = 1U << format.fraction_bits, fraction = code % one;
  const bool is_normal = exponent || !format.fraction_bits;
  return ldexp(is_normal ? one + fraction : 2 * fraction, exponent - bias - (int)format.fraction_bits);
}

static uint32_t infinity_code(SmallFloat format) {
  return top_code(format) >> format.fraction_bits << format.fraction_bits;
}

static double decode_small(SmallFloat format, uint32_t bits) {
  const uint32_t code = bits & top_code(format);
  double value = magnitude(format, code);
  if (format.top == TOP_CODE_IS_NAN && code == top_code(format)) value = NAN;
  if (format.top == TOP_EXPONENT_IS_SPECIAL && code >= infinity_code(format))
    value = code == infinity_code(format) ? INFINITY : NAN;
  return bits & (top_code(format) + 1) ? -value : value;
}

// Codes rise with their values, so the nearest is found by halving. Formats with no infinity saturate.
static uint32_t encode_small(SmallFloat format, double value) {
  if (isnan(value)) return top_code(format);
  const uint32_t last = format.top == TOP_EXPONENT_IS_SPECIAL
                            ? infinity_code(format)
                            : top_code(format) - (format.top == TOP_CODE_IS_NAN);
  uint32_t low = 0;
  for (uint32_t high = last; low < high;) {
    const uint32_t middle = (low + high + 1) / 2;
    if (magnitude(format, middle) <= fabs(value))
      low = middle;
    else
      high = middle - 1;
  }
  const double halfway = (magnitude(format, low) + magnitude(format, low + 1)) / 2;
  if (low < last && (fabs(value) > halfway || (fabs(value) == halfway && low % 2))) low++;
  return signbit(value) ? low | (top_code(format) + 1) : low;
}

Number number_result(double result, double a, double b) {
  const bool is_new_nan = isnan(result) && !isnan(a) && !isnan(b);
  return number_real(is_new_nan ? copysign(result, -1) : result);
}

double number_as_real(Number number) { return number.is_real ? number.real : (double)number.integer; }

Integer number_as_integer(Number number) {
  if (!number.is_real) return number.integer;
  return isnan(number.real) ? 0 : (Integer)CLAMP(number.real, -0x1p126, 0x1p126);
}

bool number_is_true(Number number) { return number.is_real ? number.real != 0 : number.integer != 0; }

Integer bits_extend(Bits bits, unsigned count, bool is_signed) {
  if (!count || count >= 128) return (Integer)bits;
  const Bits top = (Bits)1 << (count - 1), kept = bits & (2 * top - 1);
  return (Integer)(is_signed ? (kept ^ top) - top : kept);
}

Number number_from_bits(const Type *type, Bits bits) {
  if (type->kind != TYPE_FLOAT)
    return number_integer(bits_extend(bits, (unsigned)(8 * type->size), type->is_signed));
  float single;
  double real;
  memcpy(&single, &bits, sizeof single);
  memcpy(&real, &bits, sizeof real);
  return number_real(type->format == FLOAT_64   ? real
                     : type->format == FLOAT_32 ? single
                                                : decode_small(small_floats[type->format], (uint32_t)bits));
}

Bits number_to_bits(const Type *type, Number number) {
  if (type->kind == TYPE_BOOL) return number_is_true(number);
  if (type->kind != TYPE_FLOAT) return (Bits)number_as_integer(number);
  const double real = number_as_real(number);
  const float single = (float)real;
  Bits bits = 0;
  if (type->format == FLOAT_64)
    memcpy(&bits, &real, sizeof real);
  else if (type->format == FLOAT_32)
    memcpy(&bits, &single, sizeof single);
  else
    bits = encode_small(small_floats[type->format], real);
  return bits;
}

Label real_label(double real, bool is_double) {
  if (isnan(real)) return label_format("nan");
  if (fabs(real) < 1e15 && real == trunc(real)) return label_format("%.0f", real);
  Label label;
  // %g drops trailing zeros, so fewer digits than the type always keeps give no other text.
  const bool is_subnormal = fabs(real) < (is_double ? DBL_MIN : FLT_MIN);
  for (int digits = is_subnormal ? 1 : is_double ? DBL_DIG : FLT_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
    label = label_format("%.*g", digits, real);
    if (is_double ? strtod(label.text, NULL) == real : strtof(label.text, NULL) == (float)real) break;
  }
  return label;
}

Label integer_label(Integer integer, bool is_signed) {
  const bool negative = is_signed && integer < 0;
  char digits[41];
  char *first = digits + sizeof digits - 1;
  *first = '\0';
  for (Bits rest = negative ? -(Bits)integer : (Bits)integer; rest || !*first; rest /= 10)
    *--first = (char)('0' + rest % 10);
  return label_format("%s%s", negative ? "-" : "", first);
}
