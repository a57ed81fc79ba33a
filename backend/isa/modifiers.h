// What the words after an opcode's name mean, as in the .LT.U32.AND of a comparison.
#pragma once

#include "backend/isa/real.h"

// Those that something here depends on. An opcode may understand others, such as hints for the caches.
typedef enum {
  MODIFIER_ADDS,
  MODIFIER_ALL,
  MODIFIER_AND,
  MODIFIER_ANY,
  MODIFIER_AS_FLOAT,  // true is 1.0
  MODIFIER_BUTTERFLY,
  MODIFIER_CARRY_IN,
  MODIFIER_COLLECTIVE,
  MODIFIER_COSINE,
  MODIFIER_DIVERGED,
  MODIFIER_DOWN,
  MODIFIER_EXCHANGES,  // an atomic of the kind that takes a lock
  MODIFIER_EXPONENTIAL,
  MODIFIER_FLUSH,  // subnormals count as zero
  MODIFIER_FRESH,  // a load that sees other threads' stores
  MODIFIER_HIGH,
  MODIFIER_KEEPS_NAN,
  MODIFIER_LEFT,
  MODIFIER_LOGARITHM,
  MODIFIER_MAXIMUM,
  MODIFIER_MINIMUM,
  MODIFIER_NAN_TO_ZERO,
  MODIFIER_OR,
  MODIFIER_RECIPROCAL,
  MODIFIER_RECIPROCAL_ROOT,
  MODIFIER_RELU,
  MODIFIER_ROOT,
  MODIFIER_SATURATE,
  MODIFIER_SHIFT_AMOUNT,
  MODIFIER_SIGN_EXTEND,
  MODIFIER_SINE,
  MODIFIER_STAYS_FINITE,
  MODIFIER_SUM,
  MODIFIER_UP,
  MODIFIER_UPPER_HALF,  // of a comparison of 64 bits
  MODIFIER_WIDE_ADDRESS,
  MODIFIER_WRAP,
  MODIFIER_XOR,
  MODIFIER_ZERO_FILL,
} Modifier;

// A comparison is the set of the orders for which it holds.
typedef enum { ORDER_LESS = 1, ORDER_EQUAL = 2, ORDER_GREATER = 4, ORDER_NONE = 8 } Order;

enum { MOST_TYPES = 3 };

typedef struct {
  uint64_t flags;  // a bit for each Modifier
  uint32_t comparison;
  Rounding rounding;
  DataType types[MOST_TYPES];  // in the order given
  int scale;                   // the power of two by which a product is multiplied
  uint32_t byte;               // of a register, that holds predicates
  uint32_t repeats;            // matrices, or columns of tensor memory; 0 if it is not said
  uint32_t dimensions;         // of a tensor or a surface
  uint32_t m, n, k;            // the shape of a product of matrices
} Modifiers;

static inline bool modifiers_have(const Modifiers *modifiers, Modifier modifier) {
  return modifiers->flags >> modifier & 1;
}

// Takes one word, with no dot.
void modifiers_add(Modifiers *modifiers, const char *word);
// Returns false unless the word is a shape, such as 16816 or 64x128x16.
bool modifiers_add_shape(Modifiers *modifiers, const char *word);
// The first of the types that is a float, or that is not; `otherwise` if there is none.
DataType modifiers_type(const Modifiers *modifiers, bool is_float, DataType otherwise);
