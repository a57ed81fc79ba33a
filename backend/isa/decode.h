// Makes an Instruction of the text that nvdisasm prints, and of the bits for what that leaves out.
#pragma once

#include "backend/isa/instruction.h"

typedef struct {
  const char *text;  // as nvdisasm prints it
  Encoding bits;
  uint32_t sm_version;
  Flow flow;          // from the function's graph
  bool is_relocated;  // the driver fills in its last operand
} InstructionSource;

// Text that makes no sense gives an instruction that may write anything.
Instruction instruction_decode(const InstructionSource *source);
