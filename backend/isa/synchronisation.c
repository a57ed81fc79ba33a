#include "backend/isa/synchronisation.h"

// The low nine bits of each.
enum {
  CODE_LD = 0x180,
  CODE_LDG = 0x181,
  CODE_ATOM = 0x18a,
  CODE_ATOM_CAS = 0x18b,
  CODE_ATOMS = 0x18c,
  CODE_ATOMS_CAS = 0x18d,
  CODE_RED = 0x18e,
  CODE_ATOMG_FLOAT = 0x1a3,
  CODE_RED_FLOAT = 0x1a6,
  CODE_SYNCS = 0x1a7,
  CODE_ATOMG = 0x1a8,
  CODE_ATOMG_CAS = 0x1a9,
  CODE_QSPC = 0x1aa,
  CODE_ARRIVES = 0x1b0,
  CODE_SYNCS_EXCH = 0x1b2,
  CODE_UTMALDG = 0x1b4,
  CODE_UBLKCP = 0x1ba,
  CODE_STAS = 0x1bd,
  CODE_REDAS = 0x1be,
  CODE_UTCBAR = 0x1e9,
};

static bool is_strong_load(Encoding bits, uint32_t sm_version) {
  enum { CONSTANT = 4 };
  if (sm_version < 80) return encoding_field(bits, 80, 1);
  return encoding_field(bits, 77, 4) > CONSTANT;
}

// nvdisasm spells these A1TR (which it leaves out), A1T0, A0T1, A0TR, A0TX and ART0: the arrivals, and then
// the bytes. A0T1 holds the phase open for a later ARRIVES.
static SyncKinds kinds_of_arrival(Encoding bits) {
  static const SyncKinds kinds[8] = {
      SYNC_ARRIVE | SYNC_EXPECT, SYNC_ARRIVE, SYNC_EXPECT, SYNC_EXPECT, SYNC_COPY, SYNC_ARRIVE};
  return kinds[encoding_field(bits, 84, 3)];
}

static SyncKinds kinds_of_barrier(Encoding bits, uint32_t sm_version) {
  const Opcode *opcode = opcode_with_code(encoding_code(bits));
  if (encoding_flow(bits, opcode, 0, sm_version).kind == FLOW_BARRIER) return SYNC_BARRIER;
  return opcode->operation == OPERATION_BLOCK_BARRIER ? SYNC_SIGNAL : 0;
}

SyncKinds sync_kinds(Encoding bits, uint32_t sm_version) {
  enum { EXCHANGE = 8, CODE_BAR = 0x11d, CODE_UCGABAR = 0x1c7 };
  const uint64_t atomic_operation = encoding_field(bits, 87, 4);
  switch (encoding_code(bits)) {
    case CODE_LD:
    case CODE_LDG: return is_strong_load(bits, sm_version) ? SYNC_LOOK : 0;
    case CODE_ATOM:
    case CODE_ATOMS:
    case CODE_ATOMG: return atomic_operation == EXCHANGE ? SYNC_SWAP : SYNC_COUNT;
    case CODE_ATOM_CAS:
    case CODE_ATOMG_CAS: return SYNC_SWAP;
    // Its CAST form is how the compiler makes the atomics that shared memory lacks.
    case CODE_ATOMS_CAS: return atomic_operation ? SYNC_COUNT : SYNC_SWAP;
    case CODE_RED:
    case CODE_RED_FLOAT:
    case CODE_ATOMG_FLOAT: return SYNC_COUNT;
    case CODE_SYNCS:
      return encoding_operation(bits) == OPERATION_MBARRIER_TEST ? SYNC_TEST : kinds_of_arrival(bits);
    case CODE_SYNCS_EXCH: return SYNC_INIT;
    case CODE_ARRIVES: return sm_version >= 90 ? SYNC_ARRIVE : 0;
    case CODE_UTCBAR: return SYNC_ARRIVE;
    case CODE_UBLKCP: return encoding_field(bits, 73, 1) ? SYNC_COPY : 0;  // only into shared memory
    case CODE_UTMALDG:
    case CODE_STAS:
    case CODE_REDAS: return SYNC_COPY;
    case CODE_BAR:
    case CODE_UCGABAR: return kinds_of_barrier(bits, sm_version);
    default: return 0;
  }
}

static const Operand *first_address(const Instruction *instruction) {
  for (size_t at = 0; instruction->opcode && at < instruction->count; at++)
    if (instruction->operands[at].kind == OPERAND_MEMORY) return &instruction->operands[at];
  return NULL;
}

bool sync_address(const Instruction *instruction, SyncKinds kinds, Operand *address) {
  const Operand *first = first_address(instruction);
  if (!first) return false;
  *address = *first;
  if (!(kinds & SYNC_COPY) || instruction_operation(instruction) == OPERATION_MBARRIER_UPDATE) return true;

  // A copy has its mbarrier in the register after that of its destination.
  *address = (Operand){.kind = OPERAND_REGISTER, .width = 1};
  address->base = first->has_base ? first->base : first->uniform;
  address->base.number++;
  return first->has_base || first->has_uniform;
}

Operand sync_first_argument(void) {
  enum { FIRST_ARGUMENT = 4 };
  return (Operand){.kind = OPERAND_MEMORY,
                   .has_base = true,
                   .is_wide = true,
                   .base = {BANK_GENERAL, FIRST_ARGUMENT},
                   .scale = 1,
                   .type = DATA_B64,
                   .width = 2,
                   .space = SPACE_GENERIC,
                   .access = ACCESS_ATOMIC};
}

const Operand *sync_value(const Instruction *instruction) {
  const Operand *address = first_address(instruction);
  return address && address + 1 < instruction->operands + instruction->count ? address + 1 : NULL;
}

bool instruction_is_work(const Instruction *instruction, SyncKinds kinds) {
  if (!instruction->opcode || instruction_never_runs(instruction)) return false;
  if (kinds & (SYNC_INIT | SYNC_SUPPLY | SYNC_SIGNAL)) return true;
  if (kinds & SYNC_COUNT) {
    // Adding nothing is a way to read.
    const Operand *value = sync_value(instruction);
    return !value || value->kind != OPERAND_NUMBER || value->number;
  }
  const Operation operation = instruction_operation(instruction);
  if (operation == OPERATION_BULK_WRITE || operation == OPERATION_ASYNC_COPY) return true;
  const Opcode *opcode = instruction->opcode;
  if (opcode->access == ACCESS_STORE) return opcode->space == SPACE_GLOBAL || opcode->space == SPACE_SHARED;
  return strstr(instruction->name.text, "MMA");
}

bool sync_asks_space(Encoding bits, Space *space) {
  // The last is the shared memory of the whole cluster.
  static const Space spaces[] = {SPACE_GLOBAL, SPACE_LOCAL, SPACE_SHARED, SPACE_SHARED};
  *space = spaces[encoding_field(bits, 73, 2)];
  return encoding_code(bits) == CODE_QSPC;
}

void sync_interpret_alone(const Instruction *instruction, WarpState *state, uint32_t lane, Effects *effects) {
  interpret(instruction, state, lane, effects);
  if (!same_text(instruction->name.text, "R2UR") || instruction->result_count != 2) return;
  // Its predicate says that the lane has another value than the one that was taken.
  const Operand *differs = &instruction->operands[0], *result = &instruction->operands[1];
  uint64_t value;
  if (differs->kind == OPERAND_REGISTER)
    effects->writes[effects->write_count++] = (RegisterWrite){.where = differs->base, .value = false};
  if (result->kind == OPERAND_REGISTER && interpret_operand(&instruction->operands[2], state, lane, &value))
    effects->writes[effects->write_count++] =
        (RegisterWrite){.where = result->base, .value = (uint32_t)value};
}

bool sync_settles_reduction(const Instruction *barrier, WarpState *state, uint32_t lane, bool *result) {
  const bool is_or = instruction_has(barrier, MODIFIER_OR);
  if (!barrier->count || !(is_or || instruction_has(barrier, MODIFIER_AND))) return false;
  const Operand *given = &barrier->operands[barrier->count - 1];
  uint64_t value;
  if (!given->is_predicate || !interpret_operand(given, state, lane, &value)) return false;
  *result = (value != 0) != given->is_inverted;
  return *result == is_or;
}

bool sync_fetches_reduction(const Instruction *instruction) {
  return same_text(instruction->name.text, "B2R") && instruction->result_count == 2;
}

bool sync_fixed_barrier(Encoding bits, BarrierId *id) {
  enum { FORM_OF_NUMBERS = 5 };
  *id = (BarrierId){.is_cluster = encoding_operation(bits) == OPERATION_CLUSTER_BARRIER};
  if (id->is_cluster) return true;
  if (encoding_field(bits, OPCODE_BITS, 3) != FORM_OF_NUMBERS) return false;
  *id = (BarrierId){.number = (uint32_t)encoding_field(bits, 54, 4),
                    .quorum = (uint32_t)encoding_field(bits, 42, 12)};
  return true;
}

size_t sync_barrier_operands(const Instruction *instruction) {
  size_t count = 0;
  while (count < MIN(instruction->count, 2) && !instruction->operands[count].is_predicate) count++;
  return count;
}

BarrierId sync_barrier(const Instruction *instruction, const uint64_t *values) {
  enum { BARRIER_COUNT = 16, PACKED_QUORUM = 16 };
  const size_t count = sync_barrier_operands(instruction);
  if (!count)
    return (BarrierId){.is_cluster = instruction_operation(instruction) == OPERATION_CLUSTER_BARRIER};
  BarrierId id = {.number = values[0] % BARRIER_COUNT, .quorum = count == 2 ? (uint32_t)values[1] : 0};
  // If both are in registers, it is one register that has both.
  const Operand *operands = instruction->operands;
  if (count == 2 && operands[0].kind == OPERAND_REGISTER && operands[1].kind == OPERAND_REGISTER)
    id.quorum >>= PACKED_QUORUM;
  return id;
}
