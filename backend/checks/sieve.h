// A breakpoint's condition in a form that the GPU can test: a few steps for a stack of four words.
//
// It may let through a thread in which the condition is false, and never holds back one in which it is true.
// So a part that cannot be compiled counts as true, and gputui tests the whole in each warp that gets
// through.
#pragma once

#include "backend/isa/operand.h"
#include "backend/values/expression.h"

typedef enum {
  // These push a word, which `number` names.
  SIEVE_NUMBER,
  SIEVE_REGISTER,
  SIEVE_STACK,     // its distance from the stack pointer
  SIEVE_CONSTANT,  // its offset in bank 0
  SIEVE_SPECIAL,
  // These take two and leave one.
  SIEVE_ADD,
  SIEVE_SUBTRACT,
  SIEVE_MULTIPLY,
  SIEVE_AND,
  SIEVE_OR,
  // So do these, with 1 if the first has one of the Orders in `number` to the second, and else 0.
  SIEVE_COMPARE_SIGNED,
  SIEVE_COMPARE_UNSIGNED,
  SIEVE_COMPARE_FLOATS,
} SieveStepKind;

typedef struct {
  SieveStepKind kind;
  uint32_t number;
} SieveStep;

enum { MOST_SIEVE_STEPS = 48, DEEPEST_SIEVE = 4 };

// A thread gets through if it leaves anything but 0.
typedef struct {
  SieveStep steps[MOST_SIEVE_STEPS];
  size_t count;
  bool is_exact;  // no part has been left out
} Sieve;

// No thread is there when steps are compiled. One is made up, with this for its stack pointer, to learn where
// variables lie.
enum { MADE_UP_STACK = 0x800000 };
// The step that pushes the word at an address of that thread's. Returns false if there is none.
bool sieve_step_for(Address address, SieveStep *step);
// Constant bank 0 starts with it, but from sm_100 on.
static inline bool sieve_knows_block_size(uint32_t sm_version) { return sm_version < 100; }

// For a thread that is about to run the instruction. Returns false if every thread would get through.
bool sieve_compile(Inspector inspector, Code code, const Expression *condition, Sieve *sieve);
