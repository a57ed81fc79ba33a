#include "backend/isa/instruction.h"

const Operand *instruction_access(const Instruction *instruction, size_t number) {
  for (size_t at = instruction ? instruction->count : 0; at--;) {
    if (!instruction->operands[at].access) continue;
    if (!number) return &instruction->operands[at];
    number--;
  }
  return NULL;
}

bool instruction_may_write_stack(const Instruction *instruction) {
  const Operand *address = instruction_access(instruction, 0);
  if (!instruction->opcode || instruction->flow.kind == FLOW_CALL) return true;
  return address && address->access != ACCESS_LOAD &&
         (address->space == SPACE_LOCAL || address->space == SPACE_GENERIC);
}

bool instruction_polls(const Instruction *instruction) {
  const Operand *address = instruction_access(instruction, 0);
  if (!address) return false;
  if (address->access == ACCESS_LOAD) return instruction_has(instruction, MODIFIER_FRESH);
  return instruction_has(instruction, MODIFIER_EXCHANGES) &&
         instruction_operation(instruction) != OPERATION_MBARRIER_UPDATE;
}

bool instruction_named_barrier(const Instruction *instruction, NamedBarrier *barrier) {
  const Operand *number = &instruction->operands[0], *quorum = &instruction->operands[1];
  *barrier = (NamedBarrier){.number = number->number, .quorum = quorum->number};
  return instruction_operation(instruction) == OPERATION_BLOCK_BARRIER && quorum->kind == OPERAND_NUMBER &&
         !quorum->is_predicate;
}

const Operand *instruction_warp_mask(const Instruction *instruction) {
  // The collective form ends with an address.
  const size_t others = instruction_has(instruction, MODIFIER_COLLECTIVE) ? 1 : 0;
  const bool has_mask =
      instruction_operation(instruction) == OPERATION_WARP_SYNC && instruction->count > others;
  return has_mask ? &instruction->operands[0] : NULL;
}
