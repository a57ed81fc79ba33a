#include "backend/analysis/explain/cause.h"

const char *cause_name(Cause cause) {
  static const char *const names[CAUSE_COUNT] = {
#define SPELL_CAUSE(identifier, spelling) [CAUSE_##identifier] = spelling,
      CAUSES(SPELL_CAUSE)
#undef SPELL_CAUSE
  };
  return names[cause];
}

Cause cause_of_fault(FaultCode code) {
  if (fault_is_illegal_address(code)) return CAUSE_UNMAPPED;
  if (fault_is_stack_overflow(code)) return CAUSE_STACK_OVERFLOW;
  switch (code) {
    case FAULT_ILLEGAL_INSTRUCTION: return CAUSE_ILLEGAL_INSTRUCTION;
    case FAULT_OUT_OF_RANGE:
    case FAULT_CLUSTER_RANGE: return CAUSE_OUT_OF_BOUNDS;
    case FAULT_MISALIGNED: return CAUSE_MISALIGNED;
    case FAULT_CLUSTER_BLOCK:
    case FAULT_ABSENT_BLOCK: return CAUSE_ABSENT_BLOCK;
    case FAULT_ASSERT: return CAUSE_ASSERT;
    case FAULT_TRAP: return CAUSE_TRAP;
    default: return CAUSE_UNKNOWN;
  }
}
