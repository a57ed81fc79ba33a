// One operand of an instruction, as nvdisasm prints it.
#pragma once

#include "backend/isa/opcodes.h"
#include "backend/isa/register_set.h"

typedef enum {
  OPERAND_OTHER,  // a barrier, a shape, or something that is not understood
  OPERAND_REGISTER,
  OPERAND_NUMBER,      // RZ and PT too
  OPERAND_CONSTANT,    // c[bank][base + uniform + number]
  OPERAND_MEMORY,      // [base * scale + uniform + number]
  OPERAND_HANDLE,      // registers that describe something, as in gdesc[UR4]
  OPERAND_PREDICATES,  // all those of `base.bank`, as bits
  OPERAND_SPECIAL,     // such as SR_TID.X
  OPERAND_SYMBOL,      // half of an address that the driver fills in
} OperandKind;

typedef enum {
  SPECIAL_OTHER,
  SPECIAL_THREAD_X,
  SPECIAL_THREAD_Y,
  SPECIAL_THREAD_Z,
  SPECIAL_BLOCK_X,
  SPECIAL_BLOCK_Y,
  SPECIAL_BLOCK_Z,
  SPECIAL_RANK_IN_CLUSTER,
  SPECIAL_SHARED_WINDOW,  // the upper half of its generic address
  SPECIAL_STACK_LIMIT,
  SPECIAL_LANE,
  // Masks of the lanes that compare so with this one.
  SPECIAL_LANES_EQUAL,
  SPECIAL_LANES_BELOW,
  SPECIAL_LANES_UP_TO,
  SPECIAL_LANES_ABOVE,
  SPECIAL_LANES_FROM,
} Special;

static inline bool special_varies_by_lane(Special special) {
  return special < SPECIAL_BLOCK_X || special >= SPECIAL_LANE;
}

// Which of an operand's bits the instruction takes.
typedef enum {
  PART_WHOLE,
  PART_FROM_BYTE,  // those from `byte` on
  PART_REPEATED,   // one value, from `byte` on, for each of the instruction's elements
  PART_UNKNOWN,
} OperandPart;

typedef struct {
  OperandKind kind;
  bool is_predicate;
  bool is_negated, is_inverted, is_absolute;  // `-`; `~` or `!`; and `| |`
  OperandPart part;
  uint32_t byte;

  bool has_base, has_uniform, has_descriptor;
  bool is_wide;    // the base is a pair of registers
  bool is_narrow;  // it is not, though the address has 64 bits
  Register base, uniform, descriptor;
  uint32_t bank, scale;
  uint64_t number;
  Special special;

  // These come from the opcode's signature.
  DataType type;
  uint32_t width;     // in registers
  Space space;        // of an address
  AccessKind access;  // that is made there
} Operand;

// A float's digits give an OPERAND_OTHER, since only the signature knows its type.
Operand operand_parse(const char *text);
// Returns false unless the text is a float, such as "0.5" or "-INF".
bool operand_parse_float(const char *text, double *value);
// All that it names, at its width.
void registers_add_operand(RegisterSet *set, const Operand *operand);
