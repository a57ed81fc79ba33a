#include "backend/analysis/machine/derivation.h"

#include "backend/analysis/machine/hindsight.h"
#include "backend/symbols/instruction.h"
#include "backend/target/read_cache.h"

// The last is odd, so that the checks go round the lanes.
enum { READS_BEFORE_DERIVING = 1024, FIRST_CHECKS = 2 * WARP_SIZE, CHECK_EVERY = 127 };

typedef struct {
  Machine machine;
  Derivation *derivation;
  bool varies;
} Deriver;

// The ways into an instruction are all known only if nothing jumps to a computed address.
static bool has_plain_flow(Function *function) {
  for (Code code = {function, function->start}; instruction_flow(code).kind != FLOW_UNKNOWN;
       code = code_step(code, 1))
    if (instruction_flow(code).kind == FLOW_INDIRECT) return false;
  return true;
}

static size_t find_register(Derivation *derivation, Code code, Register where) {
  const uint64_t key =
      (code_pc(code) / INSTRUCTION_SIZE * BANK_COUNT + where.bank) * (MAX_REGISTERS + 1) + where.number;
  size_t at = derivation->registers.count;
  if (index_find(&derivation->index, key, &at)) return at;
  const Code writer =
      has_plain_flow(code.function) ? only_writer(&derivation->analyst, code, where) : (Code){0};
  const Sass *sass = sass_at(&derivation->analyst, writer);
  DerivedRegister derived = {.writer = sass && !access_operand(sass, 0) ? writer : (Code){0}};
  for (size_t each = 0; sass && each < sass->count; each++) {
    const Operand *operand = &sass->operands[each];
    if (operand->kind != OPERAND_SPECIAL) continue;
    derived.varies = !starts_with(operand->text.text, "SR_CTAID");
    if (derived.varies && !starts_with(operand->text.text, "SR_TID") &&
        !starts_with(operand->text.text, "SR_LANEID"))
      derived.writer = (Code){0};
  }
  index_put(&derivation->index, key, at);
  VEC_PUSH(derivation->registers, derived);
  return at;
}

static bool derive(Machine *machine, Register where, uint32_t *value) {
  Deriver *user = (Deriver *)machine;
  Derivation *derivation = user->derivation;
  const size_t at = find_register(derivation, machine->code, where);
  DerivedRegister derived = derivation->registers.items[at];
  // One that depends on itself is carried round a loop.
  if (!derived.writer.function || derived.is_busy) return false;
  if (derived.varies || derived.known_in != machine->thread.warp) {
    Deriver writer = {
        {machine->analyst, machine->thread, derived.writer, derive, false}, derivation, derived.varies};
    bool runs;
    derivation->registers.items[at].is_busy = true;
    const bool is_known = machine_guard(&writer.machine, &runs) &&
                          (runs ? machine_result(&writer.machine, where, &derived.value)
                                : derive(&writer.machine, where, &derived.value));
    if (!is_known) derived.writer = (Code){0};
    derived.varies = writer.varies;
    derived.known_in = machine->thread.warp;
    derivation->registers.items[at] = derived;
  }
  user->varies |= derived.varies;
  *value = derived.value;
  return derived.writer.function;
}

static Availability read_register(RegisterSource *source, Thread thread, Register where, uint32_t *value) {
  Derivation *derivation = (Derivation *)source;
  const Inspector inspector = derivation->analyst.inspector;
  const Code code = program_locate(inspector.program, thread.warp->pc[thread.lane]);
  Deriver user = {{&derivation->analyst, thread, code, derive, false}, derivation, false};
  uint32_t derived;
  if (++derivation->reads <= READS_BEFORE_DERIVING || !code.function || where.bank != BANK_GENERAL ||
      where.number > MAX_REGISTERS || !derive(&user.machine, where, &derived))
    return target_read_register(inspector.target, thread, where, value);
  const size_t at = find_register(derivation, code, where);
  DerivedRegister *known = &derivation->registers.items[at];
  *value = derived;
  if (known->uses++ >= FIRST_CHECKS && known->uses % CHECK_EVERY) return KNOWN;
  const Availability availability = target_read_register(inspector.target, thread, where, value);
  if (availability != KNOWN || *value != derived) known->writer = (Code){0};
  return availability;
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
