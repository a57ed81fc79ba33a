#include "backend/checks/sieve_test.h"

static uint32_t word_at(const Assembly *assembly, uint32_t depth) {
  return own_pair(assembly, depth / 2) + depth % 2;
}

// The first of the active lanes does it.
static void count_warp(Assembly *assembly, uint64_t counter) {
  const uint32_t lanes = own_pair(assembly, 0), below = lanes + 1, one = own_pair(assembly, 1);
  emit(assembly, encode_active_lanes(lanes));
  emit_transfer(assembly, encode_special(below, SPECIAL_LANES_BELOW), true);
  emit(assembly, encode_and(lanes, lanes, input_register(below)));
  emit_decision(assembly, encode_is_zero(assembly, lanes));
  emit_address(assembly, lanes, counter);
  emit_address(assembly, one, 1);
  const Predicate is_first = {.number = own_predicate(assembly)};
  emit_transfer(assembly, with_guard(encode_accumulate(lanes, one, assembly->map->sm_version), is_first),
                false);
  await_transfers(assembly);
}

void sieve_push(Assembly *assembly, SieveStep step, uint32_t to) {
  Transfer transfer = from_constant(to, step.number);
  if (step.kind == SIEVE_STACK)
    transfer = (Transfer){.space = SPACE_LOCAL, .data = to, .base = STACK_POINTER, .offset = transfer.offset};
  if (step.kind == SIEVE_NUMBER)
    emit(assembly, encode_move(to, input_number(step.number)));
  else if (step.kind == SIEVE_REGISTER)
    emit(assembly, encode_move(to, input_register(step.number)));
  else if (step.kind == SIEVE_SPECIAL)
    emit_transfer(assembly, encode_special(to, (Special)step.number), true);
  else
    emit_load(assembly, transfer, PREDICATE_ALWAYS);
}

// A flag is 1 unless the predicate holds, so that gets the other orders.
static void compare(Assembly *assembly, SieveStep step, uint32_t first, uint32_t second) {
  const uint32_t all =
      ORDER_LESS | ORDER_EQUAL | ORDER_GREATER | (step.kind == SIEVE_COMPARE_FLOATS ? ORDER_NONE : 0);
  Compare fails = comparing(assembly, first, all & ~step.number, input_register(second));
  fails.is_signed = step.kind == SIEVE_COMPARE_SIGNED;
  emit_decision(assembly,
                step.kind == SIEVE_COMPARE_FLOATS ? encode_compare_floats(fails) : encode_compare(fails));
  emit(assembly, encode_flag_unless(first, fails.to));
}

static void combine(Assembly *assembly, SieveStep step, uint32_t first, uint32_t second) {
  const Input other = input_register(second);
  if (step.kind == SIEVE_SUBTRACT) emit(assembly, encode_multiply(second, second, input_number(UINT32_MAX)));
  switch (step.kind) {
    case SIEVE_ADD:
    case SIEVE_SUBTRACT: emit(assembly, encode_add(first, first, other, TRUE_PREDICATE)); break;
    case SIEVE_MULTIPLY: emit(assembly, encode_multiply(first, first, other)); break;
    case SIEVE_AND: emit(assembly, encode_and(first, first, other)); break;
    case SIEVE_OR: emit(assembly, encode_or(first, first, other)); break;
    default: compare(assembly, step, first, second); break;
  }
}

void sieve_run(Assembly *assembly, const Sieve *sieve) {
  uint32_t depth = 0;
  for (const SieveStep *step = sieve->steps; step < sieve->steps + sieve->count; step++) {
    if (step->kind <= SIEVE_SPECIAL) {
      sieve_push(assembly, *step, word_at(assembly, depth++));
    } else {
      depth--;
      combine(assembly, *step, word_at(assembly, depth - 1), word_at(assembly, depth));
    }
  }
  emit_decision(assembly, encode_is_zero(assembly, word_at(assembly, 0)));
}

// The site need not read the variables, so nothing has waited for them yet. Counting takes long enough for
// any arithmetic that is under way. Even a register that the kernel has done with is kept, since a local of
// optimised code may be inferred from it.
void test_sieve(Assembly *assembly, const Sieve *sieve, uint64_t counter) {
  assembly->waits = ALL_SCOREBOARDS;
  take_pairs(assembly, SCRATCH_PAIRS, KEEP_ALL);
  count_warp(assembly, counter);
  sieve_run(assembly, sieve);
  give_pairs_back(assembly);
}
