// Matches an instruction's operands with an opcode's signature. For decode.c.
#pragma once

#include "backend/isa/instruction.h"

// An instruction's text, cut at its commas.
typedef struct {
  const char *texts[MOST_OPERANDS];
  size_t count;
  Encoding bits;
} OperandTexts;

// Fills in the operands of an instruction whose opcode and modifiers are set. Returns false if they do not
// fit.
bool signature_apply(Instruction *instruction, const OperandTexts *texts);
