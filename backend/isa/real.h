// Exact arithmetic for floats of any width, with one rounding at the end. The host's own would round twice
// for a fused or a narrow result, and has no way to round but through global state.
#pragma once

#include "backend/isa/data_type.h"

__extension__ typedef unsigned __int128 Uint128;

typedef enum { ROUND_NEAREST, ROUND_DOWN, ROUND_UP, ROUND_TO_ZERO } Rounding;
typedef enum { REAL_ZERO, REAL_FINITE, REAL_INFINITE, REAL_NAN } RealKind;

// A finite one is digits * 2^exponent.
typedef struct {
  RealKind kind;
  bool is_negative;
  int exponent;
  Uint128 digits;
} Real;

Real real_from_bits(uint64_t bits, DataType type);
Real real_from_integer(uint64_t magnitude, bool is_negative);
Real real_from_double(double value);
// A NaN gets the bits that the GPU makes in all but doubles: every one but the sign.
uint64_t real_to_bits(Real value, DataType type, Rounding rounding);
double real_to_double(Real value);
static inline double float_to_double(uint64_t bits, DataType type) {
  return real_to_double(real_from_bits(bits, type));
}

// Of operands with at most 64 digits each.
Real real_multiply(Real a, Real b);
// Of operands with at most 106. `rounding` decides only the sign of a sum of zero.
Real real_add(Real a, Real b, Rounding rounding);
Real real_to_whole(Real value, Rounding rounding);

// The bits of the type's largest finite value.
uint64_t float_largest(DataType type);
static inline uint64_t float_sign(DataType type) { return 1ULL << (8 * data_size(type) - 1); }
// A subnormal becomes zero, with its sign.
uint64_t float_flush(uint64_t bits, DataType type);
