// What made one word of a lane's past: the copies that it has passed through are left out.
#pragma once

#include "backend/analysis/dataflow/backtrack.h"
#include "backend/isa/sums.h"

typedef enum {
  DEFINED_UNKNOWN,
  DEFINED_BY_OPERAND,  // a number, a constant at a known offset, a special register or a symbol
  DEFINED_BY_INSTRUCTION,
  DEFINED_IN_SEVERAL_WAYS,  // as after a branch, or in a loop
} DefinitionKind;

typedef struct {
  DefinitionKind kind;
  Past at;                         // the instruction; or the point at which the ways have met
  Operand word;                    // that operand, or the register that gets the value
  const Instruction *instruction;  // for DEFINED_BY_INSTRUCTION
} Definition;

typedef VEC(Definition) Definitions;

// `word` is an operand of one register, as it was at `at`.
Definition find_definition(const Recall *recall, const Past *at, const Operand *word);
// Adds each of the several ways. They may lie any number of rounds of a loop back, so no register is intact.
void add_ways_of_defining(const Recall *recall, const Definition *several, Definitions *ways);

static inline bool definition_sum(const Definition *definition, Sum *sum) {
  return definition->kind == DEFINED_BY_INSTRUCTION &&
         instruction_sum(definition->instruction, definition->word.base, sum);
}
static inline uint64_t definition_key(const Definition *definition) {
  const Register where = definition->word.base;
  return past_key(&definition->at,
                  (uint64_t)definition->kind << 32 | (uint64_t)where.bank << 16 | where.number);
}
