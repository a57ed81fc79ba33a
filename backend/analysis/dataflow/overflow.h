// Finds an index of 32 bits that has overflowed on its way into an address of 64. Each word that is extended
// by its sign is worked out again from its sums and products, with no limit to their size.
#pragma once

#include "backend/analysis/dataflow/definition.h"

typedef struct {
  bool is_found;
  bool is_certain;  // else a factor is lost, and may as well have been negative
  Code code;        // that went past the limit
  int64_t exact, wrapped;
  int64_t scale;  // the bytes for each step of the index
  bool is_product;
  bool is_factor_lost;  // so the first is only the least that gives this result
  int64_t factors[2];
} Overflow;

// For the access at the recall's start.
Overflow find_overflow(const Recall *recall, const Operand *address);
