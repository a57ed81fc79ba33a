// What is read from an instruction's bits, so that stepping, stacks and the states of threads need no
// nvdisasm. These encodings hold from sm_75 to sm_120.
#pragma once

#include "backend/isa/opcodes.h"
#include "backend/isa/real.h"

typedef Uint128 Encoding;

typedef struct {
  FlowKind kind;
  bool conditional;
  // Of a branch, or of a call that stays in its section; else 0.
  uint64_t target;
} Flow;

static inline uint64_t encoding_field(Encoding bits, uint32_t first, uint32_t count) {
  return (uint64_t)(bits >> first) & low_bits(count);
}

static inline Encoding encoding_with(Encoding bits, uint32_t first, uint32_t count, uint64_t value) {
  return (bits & ~((Encoding)low_bits(count) << first)) | (Encoding)(value & low_bits(count)) << first;
}

enum { OPCODE_BITS = 9 };
static inline uint32_t encoding_code(Encoding bits) { return (uint32_t)encoding_field(bits, 0, OPCODE_BITS); }
// OPERATION_OTHER for an opcode whose row has no code.
Operation encoding_operation(Encoding bits);

// `opcode` is the row with the instruction's code, or NULL. A call that is really a jump is told only by the
// flow graph.
Flow encoding_flow(Encoding bits, const Opcode *opcode, uint64_t address, uint32_t sm_version);
// Whether a call leaves the count of nested calls alone, as the optimiser's own do.
bool encoding_is_uncounted_call(Encoding bits);

// Loads, stores, atomics and fences, but not loads of constants.
bool encoding_touches_memory(Encoding bits);
// From registers, on a tensor core.
bool encoding_multiplies_matrices(Encoding bits);
// Arithmetic, and ordinary loads, stores and atomics. Any other instruction may wait for another warp.
bool encoding_needs_no_other_warp(Encoding bits);
// Whether it is a barrier that gives no number of threads, and so is for all of the block.
bool encoding_names_no_quorum(Encoding bits);
// Whether it is what the compiler fills the end of a section with.
bool encoding_is_padding(Encoding bits);

// The general register that the instruction gives a new value, or the first of them.
bool encoding_result(Encoding bits, uint32_t *number);

typedef struct {
  uint32_t to, from;
} RegisterMove;

bool encoding_register_move(Encoding bits, RegisterMove *move);
// Whether it clears or sets bits of this general register in place.
bool encoding_masks_register(Encoding bits, uint32_t number);

// A load or store of `count` consecutive registers in local memory.
typedef struct {
  uint32_t first, count, base, offset;
} Spill;

// `count` is 0 for any other instruction.
Spill encoding_spill(Encoding bits);
Spill encoding_reload(Encoding bits);

// The 32 bits of a number that is an operand.
static inline uint32_t encoding_immediate(Encoding bits) { return (uint32_t)encoding_field(bits, 32, 32); }
// Before sm_90, nvdisasm does not print the pair of uniform registers that describes an access to global
// memory. Returns false if there is none.
bool encoding_hidden_descriptor(Encoding bits, const Opcode *opcode, uint32_t sm_version, Register *first);
