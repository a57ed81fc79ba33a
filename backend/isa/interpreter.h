// Works out what an instruction does in one lane, as a pure function of the instruction and of its warp's
// state. Whatever rests on something that the state does not know is unknown too.
#pragma once

#include "backend/isa/instruction.h"

// The GPU's reciprocals, roots and exponentials are off by up to this many units in the last place, in ways
// that are not published. So a result that rests on one is known only if it is the same for every error from
// -MOST_ULPS to MOST_ULPS. That holds for the quotient of an integer division, which starts from a
// reciprocal.
enum { MOST_ULPS = 2 };

typedef struct WarpState WarpState;

// A warp just before the instruction. Its owner puts this first in a struct of its own, and is asked only for
// what is needed. Each call returns false if the value is not known; all but the first may be NULL.
struct WarpState {
  bool (*read_register)(WarpState *state, uint32_t lane, Register where, uint32_t *value);
  bool (*read_special)(WarpState *state, uint32_t lane, Special special, uint32_t *value);
  bool (*read_constant)(WarpState *state, uint32_t bank, uint32_t offset, uint32_t size, uint8_t *bytes);
  // The address is as the instruction has it.
  bool (*read_memory)(WarpState *state, uint32_t lane, Address address, uint32_t size, uint8_t *bytes);
  // What the driver has filled in for the instruction's OPERAND_SYMBOL.
  bool (*read_symbol)(WarpState *state, uint32_t *value);
  LaneMask active;  // the lanes that come to the instruction together; 0 if that is not known
  int ulps;         // the error that approximations are taken to have
};

enum { MOST_WRITES = 8, LARGEST_ACCESS = 32 };

typedef struct {
  Register where;
  uint32_t value;
} RegisterWrite;

typedef enum {
  STORE_NONE,
  STORE_ANYWHERE,       // in `address.space`
  STORE_UNKNOWN_BYTES,  // at `address`
  STORE_KNOWN,
} StoreKind;

typedef struct {
  StoreKind kind;
  Address address;
  uint32_t size;
  uint8_t bytes[LARGEST_ACCESS];
} Store;

typedef struct {
  // The results that are known. The rest of the instruction's `writes` get values that are not.
  RegisterWrite writes[MOST_WRITES];
  size_t write_count;
  Store store;
  bool is_approximate;  // they depend on the state's `ulps`
} Effects;

// Each of these returns false if the answer is not known.

bool interpret_guard(const Instruction *instruction, WarpState *state, uint32_t lane, bool *holds);
// Whether a branch, a call, a return or an exit is taken. The warp is taken not to have diverged.
bool interpret_jump(const Instruction *instruction, WarpState *state, uint32_t lane, bool *is_taken);
// The bits of an operand of one or two registers, with no `-`, `~` or `| |` applied; or the address that a
// memory operand gives.
bool interpret_operand(const Operand *operand, WarpState *state, uint32_t lane, uint64_t *value);

// One of the floats in an operand, with no `-` or `| |` applied.
bool interpret_float(const Operand *operand, WarpState *state, uint32_t lane, uint32_t element,
                     double *value);

typedef struct {
  bool is_made;  // the rest holds only then
  uint64_t address;
  uint32_t size;  // less than the instruction's if a copy fills the rest with zeros
} MemoryAccess;

// What a lane whose guard holds accesses through one of the instruction's operands.
bool interpret_access(const Instruction *instruction, const Operand *operand, WarpState *state, uint32_t lane,
                      MemoryAccess *access);

// What the instruction does in a lane whose guard holds.
void interpret(const Instruction *instruction, WarpState *state, uint32_t lane, Effects *effects);
bool effects_value(const Effects *effects, Register where, uint32_t *value);
