#include "backend/analysis/dataflow/rematerialise.h"

#include "backend/target/read_cache.h"

// The last is odd, so that the checks go round the lanes.
enum { READS_BEFORE_DERIVING = 1024, FIRST_CHECKS = 2 * WARP_SIZE, CHECK_EVERY = 127 };
enum { DEEPEST = 1000 };

// One thread, at one instruction.
typedef struct {
  WarpView view;
  Rematerialiser *rematerialiser;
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

// Returns its position in `rematerialiser->registers`, which moves as it grows.
static size_t find_register(Rematerialiser *rematerialiser, Code code, Register where) {
  const uint64_t key = code_register_key(code, where);
  size_t at = rematerialiser->registers.count;
  if (index_find(&rematerialiser->index, key, &at)) return at;

  const Writer writer = find_writer(&rematerialiser->analysis, code, where);
  const Instruction *instruction =
      writer.kind == WRITER_INSTRUCTION ? instruction_at(&rematerialiser->analysis, writer.code) : NULL;
  DerivedRegister derived = {0};
  if (can_derive_with(instruction))
    derived = (DerivedRegister){
        .writer = writer.code, .instruction = instruction, .varies = names_a_lane(instruction)};
  index_put(&rematerialiser->index, key, at);
  VEC_PUSH(rematerialiser->registers, derived);
  return at;
}

static bool derive(WarpState *state, uint32_t lane, Register where, uint32_t *value);

// Runs the register's writer for the user's thread, or marks the register as one that cannot be derived.
static void run_writer(const Deriver *user, uint32_t lane, Register where, size_t at) {
  Rematerialiser *rematerialiser = user->rematerialiser;
  DerivedRegister derived = rematerialiser->registers.items[at];
  Deriver writer = {.view = user->view,
                    .rematerialiser = rematerialiser,
                    .depth = user->depth + 1,
                    .varies = derived.varies};
  writer.view.code = derived.writer;
  WarpState *state = &writer.view.state;

  rematerialiser->registers.items[at].is_busy = true;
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
  rematerialiser->registers.items[at] = derived;
}

static bool derive(WarpState *state, uint32_t lane, Register where, uint32_t *value) {
  Deriver *user = (Deriver *)state;
  if (where.number > MAX_REGISTERS) return false;
  const size_t at = find_register(user->rematerialiser, user->view.code, where);
  const DerivedRegister *derived = &user->rematerialiser->registers.items[at];
  // One that depends on itself is carried round a loop.
  if (!derived->writer.function || derived->is_busy) return false;
  const bool is_at_hand =
      derived->known_in.warp == user->view.any.warp && (!derived->varies || derived->known_in.lane == lane);
  if (!is_at_hand) run_writer(user, lane, where, at);

  derived = &user->rematerialiser->registers.items[at];
  user->varies |= derived->varies;
  *value = derived->value;
  return derived->writer.function;
}

static Availability read_register(RegisterSource *source, Thread thread, Register where, uint32_t *value) {
  Rematerialiser *rematerialiser = (Rematerialiser *)source;
  const Inspector inspector = rematerialiser->analysis.inspector;
  if (++rematerialiser->reads <= READS_BEFORE_DERIVING || where.bank != BANK_GENERAL)
    return target_read_register(inspector.target, thread, where, value);

  const Code code = program_locate(inspector.program, thread.warp->pc[thread.lane]);
  Deriver user = {.view = warp_view(&rematerialiser->analysis, thread, code),
                  .rematerialiser = rematerialiser};
  user.view.state.read_register = derive;
  uint32_t derived;
  if (!code.function || !derive(&user.view.state, thread.lane, where, &derived))
    return target_read_register(inspector.target, thread, where, value);

  const size_t at = find_register(rematerialiser, code, where);
  DerivedRegister *known = &rematerialiser->registers.items[at];
  *value = derived;
  if (known->uses++ >= FIRST_CHECKS && known->uses % CHECK_EVERY) return KNOWN;
  const Availability availability = target_read_register(inspector.target, thread, where, value);
  if (availability != KNOWN || *value != derived) known->writer = (Code){0};
  return availability;
}

LaneAccess rematerialise_access(Rematerialiser *rematerialiser, Thread thread, Code code,
                                const Operand *operand) {
  Deriver user = {.view = warp_view(&rematerialiser->analysis, thread, code),
                  .rematerialiser = rematerialiser};
  user.view.state.read_register = derive;
  return access_lane(&user.view, thread.lane, operand);
}

void rematerialiser_init(Rematerialiser *rematerialiser, CodeAnalysis analysis) {
  analysis.inspector.target = read_cache_create(analysis.inspector.target);
  *rematerialiser = (Rematerialiser){.source = {read_register}, .analysis = analysis};
}

void rematerialiser_deinit(Rematerialiser *rematerialiser) {
  target_destroy(rematerialiser->analysis.inspector.target);
  code_analysis_deinit(&rematerialiser->analysis);
  VEC_FREE(rematerialiser->registers);
  index_free(&rematerialiser->index);
}
