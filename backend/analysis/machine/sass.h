// One SASS instruction, read from nvdisasm's text: its guard, opcode and operands, and what it writes.
#pragma once

#include "backend/target/target.h"

typedef enum {
  OPERAND_OTHER,
  OPERAND_REGISTER,
  OPERAND_NUMBER,    // RZ and PT too
  OPERAND_CONSTANT,  // c[bank][base + number]
  OPERAND_MEMORY,    // [base * scale + uniform + number]
  OPERAND_SPECIAL,   // such as SR_TID.X
  OPERAND_SYMBOL,    // half of an address that the driver fills in
} OperandKind;

typedef struct {
  OperandKind kind;
  bool is_negated, is_inverted;  // `-`; and `~` or `!`
  bool is_predicate;
  bool has_base, has_uniform;
  bool is_wide;    // the base is a pair of registers
  bool is_narrow;  // it is not, though the address has 64 bits
  Register base, uniform;
  uint32_t bank, scale;
  uint64_t number;
  Label text;
} Operand;

enum { MOST_OPERANDS = 8 };

typedef struct {
  Operand guard;
  Label name;       // "IMAD"
  Label modifiers;  // ".WIDE.U32."
  Operand operands[MOST_OPERANDS];
  size_t count;
} Sass;

// Text that makes no sense gives an instruction with no name, which may write anything.
Sass sass_parse(const char *text);
// Takes names separated by spaces.
bool sass_is(const Sass *sass, const char *names);
bool sass_has(const Sass *sass, const char *modifier);
// How many of the first operands are results.
size_t sass_result_count(const Sass *sass);
// The bytes that a load or a store moves in each lane.
uint32_t sass_access_size(const Sass *sass);

typedef struct {
  uint64_t bits[BANK_COUNT][4];
} RegisterSet;

bool registers_have(const RegisterSet *set, Register where);
void registers_add(RegisterSet *set, Register where);
// Adds all that the instruction may change. For a call, that is all that need not survive it.
void sass_add_writes(const Sass *sass, RegisterSet *set);
bool sass_writes(const Sass *sass, Register where);
