// One word of an instruction's result, as a sum of its sources. That is what it takes to follow a pointer or
// an index back through the many ways in which the compiler spells a move, an addition and a scaling.
#pragma once

#include "backend/isa/instruction.h"

typedef enum {
  ADDEND_WORD,     // scale * word
  ADDEND_PRODUCT,  // the lower half of scale * word * factor
  ADDEND_UPPER,    // what widening, shifting or multiplying `word` puts above its 32 bits
} AddendKind;

typedef struct {
  AddendKind kind;
  Operand word, factor;  // of one register each, with no sign
  int64_t scale;
  bool is_signed;  // for ADDEND_UPPER: `word` is extended by its sign
} Addend;

enum { MOST_ADDENDS = 3 };

typedef struct {
  Addend addends[MOST_ADDENDS];
  size_t count;
  int64_t constant;  // the numbers among the sources, each with its sign
  bool has_carry;    // from the word below
} Sum;

// Returns false unless the instruction gives this register a sum.
bool instruction_sum(const Instruction *instruction, Register result, Sum *sum);
// The word that the sum only copies, or NULL.
const Operand *sum_copied_word(const Sum *sum);

// One 32-bit word of a register, a number or a constant, with no sign.
Operand operand_word(const Operand *operand, uint32_t word);
static inline Operand register_operand(Register where) {
  return (Operand){.kind = OPERAND_REGISTER, .base = where, .width = 1};
}
// Which word of the instruction's data the register gets. Returns false if it gets none.
bool instruction_result_word(const Instruction *instruction, Register result, uint32_t *word);
static inline const Operand *instruction_source(const Instruction *instruction, size_t source) {
  return &instruction->operands[instruction->result_count + source];
}
// Its sources, but for the predicates at the end.
size_t instruction_data_sources(const Instruction *instruction);
