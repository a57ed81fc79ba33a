// Finds the pointer that an address was computed from.
//
// An index is scaled, widened or multiplied on its way into an address, and a pointer is only copied and
// added to. So the upper word is followed back through what is added as it is, until a parameter, a symbol or
// a load is left. Where ways meet, as in a loop that moves a pointer on, all of them must lead to the same
// one.
#pragma once

#include "backend/analysis/dataflow/definition.h"

typedef enum {
  ORIGIN_UNKNOWN,
  ORIGIN_CONSTANT,  // a kernel's parameter, or the address of a variable
  ORIGIN_SYMBOL,
  ORIGIN_LOAD,
} OriginKind;

enum { MOST_STAGES = 48 };

// The values that one word of the address had on its way, the last first.
typedef struct {
  uint32_t values[MOST_STAGES];
  size_t count;
} Stages;

typedef struct {
  OriginKind kind;
  uint32_t bank, offset;  // of a constant
  Past load;              // that fetched it, from `offset` bytes past its address
  bool has_value;
  uint64_t value;
  Space space;  // that the instruction names
  Stages lower, upper;
  uint32_t stride;  // the least that an index is scaled by; 0 if none is
} Origin;

// `address` is a memory operand, as it was at `at`. One of 32 bits has only its lower stages.
Origin find_origin(const Recall *recall, const Past *at, const Operand *address);
bool stages_have(const Stages *stages, uint32_t value);
// Whether the result of the load at the recall's start goes straight into a call through a register.
bool loads_callee(const Recall *recall);
