// Works out what an atomic instruction leaves in memory.
#pragma once

#include "backend/isa/interpreter.h"

// `bytes` has what the lane finds at its address, and becomes what it leaves there. Returns false if that is
// not known.
bool interpret_atomic(const Instruction *instruction, WarpState *state, uint32_t lane, uint8_t *bytes);
