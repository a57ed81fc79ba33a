#include "backend/checks/forward.h"

enum { WORD_SIZE = 4 };
// A guard is its predicate's number, with these.
enum { UNGUARDED = 0, GUARD_IS_SET = 0x10, GUARD_IS_UNIFORM = 0x20, GUARD_IS_INVERTED = 0x40 };

Slot slot_of(Register where) {
  switch (where.bank) {
    case BANK_GENERAL: return where.number < SLOT_PREDICATES ? where.number : SLOT_NONE;
    case BANK_PREDICATE: return where.number < PREDICATE_COUNT ? SLOT_PREDICATES + where.number : SLOT_NONE;
    case BANK_UNIFORM:
      return where.number < SLOT_FRAME - SLOT_UNIFORMS ? SLOT_UNIFORMS + where.number : SLOT_NONE;
    default: return SLOT_NONE;
  }
}

Slot slot_in_frame(const Instruction *instruction, uint32_t word) {
  const Operand *address = instruction_access(instruction, 0);
  if (!address || address->space != SPACE_LOCAL || !address->has_base || address->has_uniform ||
      address->base.number != STACK_POINTER)
    return SLOT_NONE;
  const uint64_t position = address->number / WORD_SIZE + word;
  return position < SLOT_OWN - SLOT_FRAME ? SLOT_FRAME + (Slot)position : SLOT_NONE;
}

static Fact join(const Forward *forward, Fact a, Fact b) { return forward->needs_every_way ? a & b : a | b; }

static GuardedFact *find_guarded(const Forward *forward, Slot slot, uint32_t guard) {
  VEC_EACH (known, forward->guarded)
    if (known->slot == slot && known->guard == guard) return known;
  return NULL;
}

Fact forward_get(const Forward *forward, Slot slot) {
  const GuardedFact *guarded = forward->guard ? find_guarded(forward, slot, forward->guard) : NULL;
  return guarded ? guarded->fact : forward->facts.slots[slot];
}

void forward_set(Forward *forward, Slot slot, Fact fact) {
  if (slot == SLOT_NONE) return;
  const GuardedFact change = {.slot = slot, .fact = fact, .guard = forward->guard};
  VEC_EACH (earlier, forward->pending) {
    if (earlier->slot != slot) continue;
    *earlier = change;
    return;
  }
  VEC_PUSH(forward->pending, change);
}

void forward_set_all(Forward *forward, const RegisterSet *registers, Fact fact) {
  EACH_REGISTER (where, registers) forward_set(forward, slot_of(where), fact);
}

static uint32_t guard_of(const Instruction *instruction) {
  const Operand *guard = &instruction->guard;
  if (guard->kind != OPERAND_REGISTER) return UNGUARDED;
  return guard->base.number | GUARD_IS_SET | (guard->base.bank == BANK_PREDICATE ? 0 : GUARD_IS_UNIFORM) |
         (guard->is_inverted ? GUARD_IS_INVERTED : 0);
}

static Register predicate_in(uint32_t guard) {
  return (Register){guard & GUARD_IS_UNIFORM ? BANK_UNIFORM_PREDICATE : BANK_PREDICATE, guard % GUARD_IS_SET};
}

// A write under a predicate and one under its opposite together leave nothing of what was there before.
static void apply(Forward *forward, GuardedFact change) {
  Fact *fact = &forward->facts.slots[change.slot];
  const GuardedFact *opposite = find_guarded(forward, change.slot, change.guard ^ GUARD_IS_INVERTED);
  const Fact elsewhere = opposite ? opposite->fact : *fact;
  *fact = change.guard ? join(forward, elsewhere, change.fact) : change.fact;
  for (size_t at = forward->guarded.count; at--;)
    if (forward->guarded.items[at].slot == change.slot) VEC_REMOVE(forward->guarded, at);
  if (change.guard) VEC_PUSH(forward->guarded, change);
}

static void run_instruction(Forward *forward, size_t at, bool is_final) {
  const Instruction *instruction = &forward->routine->instructions[at];
  forward->guard = guard_of(instruction);
  if (is_final) forward->visit(forward, at);
  if (instruction_never_runs(instruction)) return;
  forward->pending.count = 0;
  forward->transfer(forward, at);
  VEC_EACH (change, forward->pending) apply(forward, *change);
  for (size_t known = forward->guarded.count; known--;)
    if (registers_have(&instruction->writes, predicate_in(forward->guarded.items[known].guard)))
      VEC_REMOVE(forward->guarded, known);
}

typedef struct {
  Facts **at_start;  // of each block that has been reached
  bool *is_due;
  bool *is_final;  // it is reached from the entry, and all ways there are known
} Blocks;

static void flow_into(const Forward *forward, Blocks *blocks, size_t start, const Facts *facts) {
  Facts *known = blocks->at_start[start];
  if (!known) {
    known = blocks->at_start[start] = xcalloc(1, sizeof *known);
    *known = *facts;
    blocks->is_due[start] = true;
  }
  for (Slot slot = 0; slot < SLOT_COUNT; slot++) {
    const Fact joined = join(forward, known->slots[slot], facts->slots[slot]);
    blocks->is_due[start] |= joined != known->slots[slot];
    known->slots[slot] = joined;
  }
}

static void run_block(Forward *forward, Blocks *blocks, size_t start, bool is_final) {
  const Routine *routine = forward->routine;
  forward->facts = *blocks->at_start[start];
  forward->guarded.count = 0;
  size_t at = start;
  for (size_t entry;; at++) {
    if (routine_helper(routine, at, &entry)) flow_into(forward, blocks, entry, &forward->facts);
    run_instruction(forward, at, is_final);
    if (routine->starts_block[at + 1]) break;
  }
  AUTO_FREE Positions next = {0};
  routine_add_successors(routine, at, &next);
  VEC_EACH (successor, next)
    if (!blocks->is_final[*successor]) flow_into(forward, blocks, *successor, &forward->facts);
}

static void settle(Forward *forward, Blocks *blocks) {
  for (bool has_run = true; has_run;) {
    has_run = false;
    for (size_t start = 0; start < forward->routine->count; start++) {
      if (!blocks->is_due[start]) continue;
      blocks->is_due[start] = false;
      run_block(forward, blocks, start, false);
      has_run = true;
    }
  }
}

void forward_run(Forward *forward, size_t entry) {
  static const Facts nothing = {0};
  const Routine *routine = forward->routine;
  AUTO_FREE bool *is_final = xcalloc(routine->count, sizeof *is_final);
  Blocks blocks = {.is_final = is_final,
                   .at_start = xcalloc(routine->count, sizeof(Facts *)),
                   .is_due = xcalloc(routine->count, sizeof *blocks.is_due)};
  Facts first = nothing;
  for (Slot slot = 0; slot < SLOT_PREDICATES; slot++) first.slots[slot] = forward->of_arguments;
  flow_into(forward, &blocks, entry, &first);
  settle(forward, &blocks);
  // Helpers that are called through a pointer. -G leaves code that nothing leads to, which must not spoil the
  // rest.
  for (size_t start = 0; start < routine->count; start++) is_final[start] = blocks.at_start[start];
  for (size_t start = 0; !entry && start < routine->count; start++) {
    if (!routine->starts_block[start] || blocks.at_start[start]) continue;
    flow_into(forward, &blocks, start, &nothing);
    settle(forward, &blocks);
  }
  for (size_t start = 0; start < routine->count; start++)
    if (blocks.at_start[start]) run_block(forward, &blocks, start, true);

  for (size_t start = 0; start < routine->count; start++) free(blocks.at_start[start]);
  free(blocks.at_start);
  free(blocks.is_due);
  VEC_FREE(forward->guarded);
  VEC_FREE(forward->pending);
}
