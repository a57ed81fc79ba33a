#include "backend/isa/likely.h"

static void add_result(const Operand *result, uint32_t value, Effects *effects) {
  if (result->kind == OPERAND_REGISTER)
    effects->writes[effects->write_count++] = (RegisterWrite){result->base, value};
}

bool add_likely_results(const Instruction *instruction, LaneMask lanes, uint32_t lane, Effects *effects) {
  if (instruction_operation(instruction) == OPERATION_MBARRIER_TEST) {
    add_result(&instruction->operands[0], true, effects);
    return true;
  }
  if (instruction_operation(instruction) != OPERATION_ELECT) return false;
  const uint32_t elected = next_lane(lanes, 0);
  add_result(&instruction->operands[0], lane == elected, effects);
  add_result(&instruction->operands[1], elected, effects);
  return true;
}
