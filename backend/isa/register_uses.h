// What an instruction takes each of its registers for. A register has no type of its own.
#pragma once

#include "backend/isa/instruction.h"

typedef enum {
  HOLDS_UNKNOWN,
  HOLDS_INTEGER,
  HOLDS_FLOAT,
  HOLDS_HALVES,
  HOLDS_BRAIN_HALVES,
  HOLDS_DOUBLE,  // its lower word; the next register has the upper one
  HOLDS_DOUBLE_TOP,
  HOLDS_POINTER,  // the same
  HOLDS_POINTER_TOP,
} Holding;

typedef struct {
  Register first;
  uint32_t count;
  Holding holding;  // of the first
  bool is_result;
  bool is_copy;  // a result that is one of the sources, or such a source
} RegisterUse;

enum { MOST_USES = 2 * MOST_OPERANDS };

// Returns how many there are.
size_t instruction_register_uses(const Instruction *instruction, RegisterUse uses[MOST_USES]);
static inline bool use_covers(const RegisterUse *use, Register where) {
  return where.bank == use->first.bank && where.number - use->first.number < use->count;
}
Holding use_holding(const RegisterUse *use, Register where);

// The sums of a product of matrices. Each warp has 16 rows, spread over its lanes.
typedef struct {
  Register first;
  uint32_t count;  // of registers
  uint32_t columns;
  DataType element;
} Accumulator;

enum { ACCUMULATOR_ROWS = 16 };

// Returns false unless it is an mma or a wgmma of such a shape.
bool instruction_accumulator(const Instruction *instruction, Accumulator *accumulator);

typedef struct {
  uint32_t row, column;
} MatrixCell;

MatrixCell accumulator_cell(uint32_t lane, uint32_t element);
