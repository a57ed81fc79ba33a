#include "backend/isa/encoding.h"

enum { ALWAYS = 7 };

// The three bits above the opcode give the kinds of its operands.
enum {
  FORM_REGISTERS = 1,
  FORM_MBARRIER_TEST = 2,
  FORM_PLAIN_JUMP = 4,
  FORM_NUMBERED_BARRIER = 5,
  FORM_CLUSTER_WAIT = 6
};

static uint64_t form_of(Encoding bits) { return encoding_field(bits, OPCODE_BITS, 3); }
static uint32_t result_field(Encoding bits) { return (uint32_t)encoding_field(bits, 16, 8); }
static uint32_t first_source(Encoding bits) { return (uint32_t)encoding_field(bits, 24, 8); }
static uint32_t second_source(Encoding bits) { return (uint32_t)encoding_field(bits, 32, 8); }

static const Opcode *opcode_of(Encoding bits) {
  const Opcode *opcode = opcode_with_code(encoding_code(bits));
  // Arriving at an mbarrier has the code of testing one.
  if (opcode && opcode->operation == OPERATION_MBARRIER_TEST && form_of(bits) != FORM_MBARRIER_TEST)
    return NULL;
  return opcode;
}

Operation encoding_operation(Encoding bits) {
  const Opcode *opcode = opcode_of(bits);
  return opcode ? opcode->operation : OPERATION_OTHER;
}

// The offset counts words from the next instruction. From sm_90 on, its low byte lies apart from the rest.
static uint64_t relative_target(Encoding bits, uint64_t address, uint32_t sm_version) {
  const uint64_t sign = 1ULL << 47;
  uint64_t words = (encoding_field(bits, 34, 48) ^ sign) - sign;
  if (sm_version >= 90) words = words << 8 | encoding_field(bits, 16, 8);
  return address + INSTRUCTION_SIZE + 4 * words;
}

static bool only_arrives(Encoding bits, const Opcode *opcode) {
  enum { ARRIVE = 1 };
  if (opcode->operation == OPERATION_BLOCK_BARRIER) return encoding_field(bits, 77, 2) == ARRIVE;
  return opcode->operation == OPERATION_CLUSTER_BARRIER && form_of(bits) != FORM_CLUSTER_WAIT;
}

// A branch may also depend on a uniform predicate, or on whether the warp has diverged.
static bool branch_has_other_condition(Encoding bits) {
  return encoding_field(bits, 32, 2) || form_of(bits) != FORM_PLAIN_JUMP || encoding_field(bits, 91, 1);
}

Flow encoding_flow(Encoding bits, const Opcode *opcode, uint64_t address, uint32_t sm_version) {
  Flow flow = {.kind = FLOW_PLAIN, .conditional = encoding_field(bits, 12, 4) != ALWAYS};
  if (!opcode || !opcode->flow || only_arrives(bits, opcode)) return flow;
  flow.kind = opcode->flow;
  if (flow.kind == FLOW_CONVERGE || flow.kind == FLOW_BARRIER || flow.kind == FLOW_TRAP) return flow;

  // Whatever jumps takes a second predicate.
  flow.conditional |= encoding_field(bits, 87, 4) != ALWAYS;
  if (flow.kind == FLOW_BRANCH) flow.conditional |= branch_has_other_condition(bits);
  const bool calls_nearby = opcode->operation == OPERATION_RELATIVE_CALL && form_of(bits) == FORM_PLAIN_JUMP;
  if (flow.kind == FLOW_BRANCH || calls_nearby) flow.target = relative_target(bits, address, sm_version);
  return flow;
}

bool encoding_is_uncounted_call(Encoding bits) { return encoding_field(bits, 86, 1); }

bool encoding_touches_memory(Encoding bits) {
  enum { FIRST_MEMORY_CODE = 0x17e };
  return encoding_code(bits) >= FIRST_MEMORY_CODE && encoding_operation(bits) != OPERATION_LOAD_CONSTANT;
}

bool encoding_multiplies_matrices(Encoding bits) {
  const Opcode *opcode = opcode_of(bits);
  return opcode && *opcode->signature == 'C';
}

bool encoding_needs_no_other_warp(Encoding bits) {
  enum {
    LAST_ARITHMETIC_CODE = 0x119,
    FIRST_ORDINARY_ACCESS_CODE = 0x180,
    LAST_ORDINARY_ACCESS_CODE = 0x18c
  };
  const uint32_t code = encoding_code(bits);
  const Opcode *opcode = opcode_of(bits);
  if (opcode && opcode->flow == FLOW_BARRIER) return false;
  return code <= LAST_ARITHMETIC_CODE ||
         (code >= FIRST_ORDINARY_ACCESS_CODE && code <= LAST_ORDINARY_ACCESS_CODE);
}

bool encoding_names_no_quorum(Encoding bits) {
  return encoding_operation(bits) == OPERATION_BLOCK_BARRIER && form_of(bits) == FORM_NUMBERED_BARRIER &&
         encoding_field(bits, 42, 12) == 0;
}

bool encoding_is_padding(Encoding bits) {
  return encoding_operation(bits) == OPERATION_NOTHING && encoding_field(bits, 12, 4) == ALWAYS;
}

static bool has_general_result(const Opcode *opcode) {
  return opcode->signature[strspn(opcode->signature, "pu? ")] != '=';
}

bool encoding_register_move(Encoding bits, RegisterMove *move) {
  const Opcode *opcode = opcode_of(bits);
  *move = (RegisterMove){.to = result_field(bits), .from = second_source(bits)};
  return opcode && opcode->operation == OPERATION_MOVE && has_general_result(opcode) &&
         form_of(bits) == FORM_REGISTERS;
}

bool encoding_result(Encoding bits, uint32_t *number) {
  const Opcode *opcode = opcode_of(bits);
  if (opcode && !has_general_result(opcode)) return false;
  *number = result_field(bits);
  // -G code is full of moves from a register to itself.
  RegisterMove move;
  return !encoding_register_move(bits, &move) || move.to != move.from;
}

bool encoding_masks_register(Encoding bits, uint32_t number) {
  return encoding_operation(bits) == OPERATION_LOGIC && result_field(bits) == number &&
         first_source(bits) == number;
}

static Spill local_access(Encoding bits, AccessKind access, uint32_t first) {
  enum { SIZE_64 = 5, SIZE_128 = 6 };
  const Opcode *opcode = opcode_of(bits);
  if (!opcode || opcode->space != SPACE_LOCAL || opcode->access != access) return (Spill){0};
  Spill spill = {.first = first,
                 .count = 1,
                 .base = first_source(bits),
                 .offset = (uint32_t)encoding_field(bits, 40, 24)};
  const uint64_t size = encoding_field(bits, 73, 3);
  if (size == SIZE_64) spill.count = 2;
  if (size == SIZE_128) spill.count = 4;
  return spill;
}

Spill encoding_spill(Encoding bits) { return local_access(bits, ACCESS_STORE, second_source(bits)); }
Spill encoding_reload(Encoding bits) { return local_access(bits, ACCESS_LOAD, result_field(bits)); }

bool encoding_hidden_descriptor(Encoding bits, const Opcode *opcode, uint32_t sm_version, Register *first) {
  enum { NONE = 63 };
  const uint32_t at = opcode->operation == OPERATION_LOAD ? 32 : 64;
  *first = (Register){BANK_UNIFORM, (uint32_t)encoding_field(bits, at, 6)};
  if (opcode->operation == OPERATION_ASYNC_COPY && !encoding_field(bits, 76, 1)) return false;
  return sm_version >= 80 && sm_version < 90 && first->number != NONE;
}
