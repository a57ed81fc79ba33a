// One instruction: its row of the table, its operands with their roles, and the registers that it uses.
#pragma once

#include "backend/base/text.h"
#include "backend/isa/encoding.h"
#include "backend/isa/modifiers.h"
#include "backend/isa/operand.h"
#include "backend/isa/register_set.h"

enum { MOST_OPERANDS = 9 };

typedef struct {
  Label name;  // "IMAD"
  // NULL if the table has no row for this name, these modifiers and these operands. Then nothing is known of
  // what the instruction does, and it may read and write every register that it names.
  const Opcode *opcode;
  Modifiers modifiers;
  Flow flow;
  Operand guard;
  Operand operands[MOST_OPERANDS];  // the results come first
  size_t count, result_count;
  DataType type;  // of what it loads or stores in each lane
  // Never too few. A call has all those that need not survive it.
  RegisterSet reads, writes;
} Instruction;

static inline Operation instruction_operation(const Instruction *instruction) {
  return instruction->opcode ? instruction->opcode->operation : OPERATION_OTHER;
}
static inline bool instruction_has(const Instruction *instruction, Modifier modifier) {
  return modifiers_have(&instruction->modifiers, modifier);
}
// Whether its guard is false in every lane, as in the compiler's fillers.
static inline bool instruction_never_runs(const Instruction *instruction) {
  return instruction->guard.kind == OPERAND_NUMBER && instruction->guard.is_inverted;
}

// The operands at which memory is accessed, last first: an asynchronous copy has two. NULL after the last, or
// if `instruction` is.
const Operand *instruction_access(const Instruction *instruction, size_t number);
// Whether it can change the lane's local memory, as a call can.
bool instruction_may_write_stack(const Instruction *instruction);
// Whether it is a read that can see another thread's store, or an atomic of the kind that takes a lock.
bool instruction_polls(const Instruction *instruction);

typedef struct {
  uint64_t number, quorum;
} NamedBarrier;

// Returns false unless it is a block barrier that gives its number and how many threads it is for.
bool instruction_named_barrier(const Instruction *instruction, NamedBarrier *barrier);
// The mask of the lanes that a __syncwarp waits for; NULL for any other instruction, or if it is for all.
const Operand *instruction_warp_mask(const Instruction *instruction);
