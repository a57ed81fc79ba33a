#include "backend/analysis/machine/derivation.h"

#include "backend/target/read_cache.h"

// The last is odd, so that the checks go round the lanes.
enum { READS_BEFORE_DERIVING = 1024, FIRST_CHECKS = 2 * WARP_SIZE, CHECK_EVERY = 127 };
enum { DEEPEST = 1000 };

// One thread, at one instruction.
typedef struct {
  WarpView view;
  Derivation *derivation;
  int depth;
  bool varies;  // something that it has read differs between the lanes
} Deriver;

// What comes from memory or from other lanes does not follow from the coordinates.
static bool can_derive_with(const Instruction *instruction) {
  return instruction && !instruction_access(instruction, 0) &&
         instruction_operation(instruction) != OPERATION_SHUFFLE;
}

static bool names_a_lane(const Instruction *instruction) {
  for (const Operand *operand = instruction->operands; operand < instruction->operands + instruction->count;
       operand++)
    if (operand->kind == OPERAND_SPECIAL && special_varies_by_lane(operand->special)) return true;
  return false;
}

// Returns its position in `derivation->registers`, which moves as it grows.
static size_t find_register(Derivation *derivation, Code code, Register where) {
  const uint64_t key = code_register_key(code, where);
  size_t at = derivation->registers.count;
  if (index_find(&derivation->index, key, &at)) return at;

  const Writer writer = find_writer(&derivation->analyst, code, where);
  const Instruction *instruction =
      writer.kind == WRITER_INSTRUCTION ? sass_at(&derivation->analyst, writer.code) : NULL;
  DerivedRegister derived = {0};
  if (can_derive_with(instruction))
    derived = (DerivedRegister){
        .writer = writer.code, .instruction = instruction, .varies = names_a_lane(instruction)};
  index_put(&derivation->index, key, at);
  VEC_PUSH(derivation->registers, derived);
  return at;
}

static bool derive(WarpState *state, uint32_t lane, Register where, uint32_t *value);

// Runs the register's writer for the user's thread, or marks the register as one that cannot be derived.
static void run_writer(const Deriver *user, uint32_t lane, Register where, size_t at) {
  Derivation *derivation = user->derivation;
  DerivedRegister derived = derivation->registers.items[at];
  Deriver writer = {
      .view = user->view, .derivation = derivation, .depth = user->depth + 1, .varies = derived.varies};
  writer.view.code = derived.writer;
  WarpState *state = &writer.view.state;

  derivation->registers.items[at].is_busy = true;
  bool runs;
  bool is_known = writer.depth < DEEPEST && interpret_guard(derived.instruction, state, lane, &runs);
  if (is_known && runs) {
    Effects effects;
    interpret(derived.instruction, state, lane, &effects);
    // Trying every error of an approximation would cost more than it saves.
    is_known = !effects.is_approximate && effects_value(&effects, where, &derived.value);
  } else if (is_known) {
    is_known = derive(state, lane, where, &derived.value);
  }

  if (!is_known) derived.writer = (Code){0};
  derived.varies = writer.varies;
  derived.known_in = warp_view_thread(&user->view, lane);
  derivation->registers.items[at] = derived;
}

static bool derive(WarpState *state, uint32_t lane, Register where, uint32_t *value) {
  Deriver *user = (Deriver *)state;
  if (where.number > MAX_REGISTERS) return false;
  const size_t at = find_register(user->derivation, user->view.code, where);
  const DerivedRegister *derived = &user->derivation->registers.items[at];
  // One that depends on itself is carried round a loop.
  if (!derived->writer.function || derived->is_busy) return false;
  const bool is_at_hand =
      derived->known_in.warp == user->view.any.warp && (!derived->varies || derived->known_in.lane == lane);
  if (!is_at_hand) run_writer(user, lane, where, at);

  derived = &user->derivation->registers.items[at];
  user->varies |= derived->varies;
  *value = derived->value;
  return derived->writer.function;
}

static Availability read_register(RegisterSource *source, Thread thread, Register where, uint32_t *value) {
  Derivation *derivation = (Derivation *)source;
  const Inspector inspector = derivation->analyst.inspector;
  if (++derivation->reads <= READS_BEFORE_DERIVING || where.bank != BANK_GENERAL)
    return target_read_register(inspector.target, thread, where, value);

  const Code code = program_locate(inspector.program, thread.warp->pc[thread.lane]);
  Deriver user = {.view = warp_view(&derivation->analyst, thread, code), .derivation = derivation};
  user.view.state.read_register = derive;
  uint32_t derived;
  if (!code.function || !derive(&user.view.state, thread.lane, where, &derived))
    return target_read_register(inspector.target, thread, where, value);

  const size_t at = find_register(derivation, code, where);
  DerivedRegister *known = &derivation->registers.items[at];
  *value = derived;
  if (known->uses++ >= FIRST_CHECKS && known->uses % CHECK_EVERY) return KNOWN;
  const Availability availability = target_read_register(inspector.target, thread, where, value);
  if (availability != KNOWN || *value != derived) known->writer = (Code){0};
  return availability;
}

LaneAccess derivation_access(Derivation *derivation, Thread thread, Code code, const Operand *operand) {
  Deriver user = {.view = warp_view(&derivation->analyst, thread, code), .derivation = derivation};
  user.view.state.read_register = derive;
  return access_lane(&user.view, thread.lane, operand);
}

void derivation_init(Derivation *derivation, Analyst analyst) {
  analyst.inspector.target = read_cache_create(analyst.inspector.target);
  *derivation = (Derivation){.source = {read_register}, .analyst = analyst};
}

void derivation_deinit(Derivation *derivation) {
  target_destroy(derivation->analyst.inspector.target);
  analyst_deinit(&derivation->analyst);
  VEC_FREE(derivation->registers);
  index_free(&derivation->index);
}
