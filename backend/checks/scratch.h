// Chooses the registers that a check may use just before an instruction.
//
// One whose value is never read again is free. Any other is borrowed: it is put on the thread's stack, below
// the stack pointer, and taken back. Either way it must not be one that a slow instruction has yet to read or
// write, which would then read the check's value or overwrite it.
#pragma once

#include "backend/checks/routine.h"
#include "backend/target/gpu_state.h"

// Below the stack pointer: room for the pairs, and for a predicate.
enum { SCRATCH_STACK_SIZE = 24 };

typedef struct {
  uint8_t number;  // of a predicate, or of the first of a pair
  bool is_free;
  Scoreboards waits;  // until it may be touched
} ScratchRegister;

typedef struct {
  bool is_found;
  ScratchRegister predicate, pairs[SCRATCH_PAIRS];
  Scoreboards stack_waits;
} Scratch;

typedef struct {
  Scratch *at;          // one for each instruction that accesses memory; its owner frees them
  uint32_t scoreboard;  // that the code uses least
  // A kernel with no frame loads its stack pointer and never waits for it. This is where from; else 0.
  uint32_t stack_constant;
} ScratchPlan;

// `other` is the position of one more instruction that needs some, or the count for none.
ScratchPlan find_scratch(const Routine *routine, size_t other);
