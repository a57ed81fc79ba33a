// Scalars as numbers, and the bits of every float format that GPUs use.
#pragma once

#include "backend/symbols/type.h"

__extension__ typedef __int128 Integer;
__extension__ typedef unsigned __int128 Bits;

typedef struct {
  bool is_real;
  Integer integer;
  double real;
} Number;

static inline Number number_integer(Integer integer) { return (Number){.integer = integer}; }
static inline Number number_real(double real) { return (Number){.is_real = true, .real = real}; }
// The result of an operation on `a` and `b`. A NaN that it has made is negative on x86-64 and positive on
// Arm; this makes it negative on both.
Number number_result(double result, double a, double b);
double number_as_real(Number number);
// Truncates a real; one that is too large, or not a number, gives the nearest limit or 0.
Integer number_as_integer(Number number);
bool number_is_true(Number number);

// Keeps the low `count` bits, and spreads the top one if `is_signed`.
Integer bits_extend(Bits bits, unsigned count, bool is_signed);
Number number_from_bits(const Type *type, Bits bits);
Bits number_to_bits(const Type *type, Number number);

// The shortest digits that read back as the same float, or double if `is_double`.
Label real_label(double real, bool is_double);
Label integer_label(Integer integer, bool is_signed);
