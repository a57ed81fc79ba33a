// Works out what the instructions that compute addresses give, in one lane. Whoever uses it says what the
// registers held when the instruction ran.
#pragma once

#include "backend/analysis/machine/code_map.h"

typedef struct Machine Machine;

struct Machine {
  Analyst *analyst;
  Thread thread;
  Code code;  // the instruction
  bool (*read)(Machine *machine, Register where, uint32_t *value);
  bool has_read_memory;  // which may have changed since, or may yet
};

// Each returns false if the value cannot be known.
bool machine_guard(Machine *machine, bool *holds);
// With `-`, `~` and `!` applied.
bool machine_operand(Machine *machine, const Operand *operand, uint32_t *value);
// Both halves of an operand that is a pair.
bool machine_wide_operand(Machine *machine, const Operand *operand, uint64_t *value);
// Of a memory operand, as the instruction has it: an offset for shared and local memory.
bool machine_address(Machine *machine, const Operand *operand, uint64_t *address);
// What the instruction leaves in one of the registers that it writes.
bool machine_result(Machine *machine, Register where, uint32_t *value);

// In machine_alu.c: the integer instructions.
bool machine_compute(Machine *machine, const Sass *sass, Register where, uint32_t *value);
