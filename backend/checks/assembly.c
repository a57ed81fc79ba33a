#include "backend/checks/assembly.h"

// In cycles. Each is more than any of these GPUs needs.
enum { STALL_FOR_RESULT = 7, STALL_FOR_DECISION = 14, STALL_FOR_SCOREBOARD = 4, STALL_FOR_BRANCH = 5 };

void new_code_deinit(NewCode *code) {
  VEC_FREE(code->words);
  VEC_FREE(code->detours);
}

static void append(Assembly *assembly, Encoding bits, Schedule schedule) {
  NewCode *code = assembly->code;
  const uint64_t address = new_code_end(code);
  schedule.waits |= assembly->waits;
  assembly->waits = 0;
  VEC_PUSH(code->words, with_schedule(bits, schedule));

  Detour *last = code->detours.count ? &code->detours.items[code->detours.count - 1] : NULL;
  if (last && last->end == address && last->site == assembly->site_pc && last->phase == assembly->phase) {
    last->end += INSTRUCTION_SIZE;
    return;
  }
  Loans loans = {{0}};
  for (size_t at = 0; at < SCRATCH_PAIRS; at++)
    if (assembly->is_borrowed[at]) loans.firsts[at] = (uint8_t)own_pair(assembly, at);
  VEC_PUSH(code->detours, (Detour){.start = address,
                                   .end = address + INSTRUCTION_SIZE,
                                   .site = assembly->site_pc,
                                   .phase = assembly->phase,
                                   .predicate = own_predicate(assembly),
                                   .loans = loans});
}

static Schedule stalling(uint32_t cycles) {
  return (Schedule){.stall = cycles, .until_written = NO_SCOREBOARD, .until_read = NO_SCOREBOARD};
}

void emit(Assembly *assembly, Encoding bits) { append(assembly, bits, stalling(STALL_FOR_RESULT)); }

void emit_decision(Assembly *assembly, Encoding bits) {
  append(assembly, bits, stalling(STALL_FOR_DECISION));
}

void await_decision(const Assembly *assembly) {
  Encoding *last = &assembly->code->words.items[assembly->code->words.count - 1];
  Schedule schedule = schedule_of(*last);
  schedule.stall = STALL_FOR_DECISION;
  *last = with_schedule(*last, schedule);
}

void emit_transfer(Assembly *assembly, Encoding bits, bool is_load) {
  const Scoreboards own = scoreboard_bit(assembly->map->scoreboard);
  const NewCode *code = assembly->code;
  const bool goes_on = assembly->waits == own && assembly->transfers_end == new_code_end(code);
  if (goes_on) assembly->waits = 0;
  Schedule schedule = stalling(STALL_FOR_SCOREBOARD);
  *(is_load ? &schedule.until_written : &schedule.until_read) = assembly->map->scoreboard;
  append(assembly, bits, schedule);
  assembly->waits = own;
  assembly->transfers_end = new_code_end(code);
}

void emit_load(Assembly *assembly, Transfer transfer, Predicate guard) {
  emit_transfer(assembly, with_guard(encode_load(transfer, assembly->map->sm_version), guard), true);
}

void emit_store(Assembly *assembly, Transfer transfer, Predicate guard) {
  emit_transfer(assembly, with_guard(encode_store(transfer, assembly->map->sm_version), guard), false);
}

void await_transfers(Assembly *assembly) { assembly->transfers_end = 0; }

void emit_address(Assembly *assembly, uint32_t pair, uint64_t address) {
  append(assembly, encode_move(pair, input_number((uint32_t)address)), stalling(2));
  emit(assembly, encode_move(pair + 1, input_number((uint32_t)(address >> 32))));
}

size_t emit_branch(Assembly *assembly, uint64_t target, Predicate guard) {
  const Encoding bits = encode_branch(new_code_end(assembly->code), target, assembly->map->sm_version);
  append(assembly, with_guard(bits, guard), stalling(STALL_FOR_BRANCH));
  return assembly->code->words.count - 1;
}

void aim_branch(const Assembly *assembly, size_t position, uint64_t target) {
  Encoding *word = &assembly->code->words.items[position];
  const Encoding aimed =
      encode_branch(assembly->code->start + position * INSTRUCTION_SIZE, target, assembly->map->sm_version);
  *word = with_schedule(with_guard(aimed, guard_of_bits(*word)), schedule_of(*word));
}

// Its waits have been kept by the branch that has taken its place.
void emit_original(Assembly *assembly) {
  Schedule schedule = schedule_of(assembly->site->bits);
  schedule.stall = MAX(schedule.stall, STALL_FOR_SCOREBOARD);
  schedule.waits = 0;
  append(assembly, assembly->site->bits, schedule);
}

Encoding branch_from_site(const SiteMap *map, const Site *site, uint64_t site_pc, uint64_t target) {
  Schedule schedule = stalling(STALL_FOR_BRANCH);
  schedule.waits = schedule_of(site->bits).waits;
  return with_schedule(encode_branch(site_pc, target, map->sm_version), schedule);
}

// The pairs have the first places below the stack pointer, and the predicate the next.
static Transfer on_stack(size_t place, uint32_t data, bool is_pair) {
  return (Transfer){.space = SPACE_LOCAL,
                    .data = data,
                    .base = STACK_POINTER,
                    .offset = loan_offset(place),
                    .is_pair = is_pair};
}

static void ready_stack(Assembly *assembly) {
  assembly->waits |= assembly->site->scratch.stack_waits;
  await_transfers(assembly);
  if (!assembly->map->stack_constant) return;
  emit_load(assembly, from_constant(STACK_POINTER, assembly->map->stack_constant), PREDICATE_ALWAYS);
  await_transfers(assembly);
}

void take_pairs(Assembly *assembly, size_t count, Care care) {
  const ScratchRegister *pairs = assembly->site->scratch.pairs;
  bool borrows = false;
  await_transfers(assembly);
  for (size_t at = 0; at < SCRATCH_PAIRS; at++) {
    assembly->is_borrowed[at] = at < count && (care == KEEP_ALL || !pairs[at].is_free);
    borrows |= assembly->is_borrowed[at];
    if (at >= count) continue;
    assembly->waits |= pairs[at].waits;
    if (!assembly->is_borrowed[at])
      registers_add_run(&assembly->spoilt, (Register){BANK_GENERAL, pairs[at].number}, 2);
  }
  if (!borrows) return;
  ready_stack(assembly);
  for (size_t at = 0; at < SCRATCH_PAIRS; at++)
    if (assembly->is_borrowed[at])
      emit_store(assembly, on_stack(at, pairs[at].number, true), PREDICATE_ALWAYS);
  await_transfers(assembly);
  assembly->phase = DETOUR_BORROWING;
}

// A GPU that stops finishes its loads first, so the registers are the thread's again from the next
// instruction on.
void give_pairs_back(Assembly *assembly) {
  await_transfers(assembly);
  for (size_t at = 0; at < SCRATCH_PAIRS; at++)
    if (assembly->is_borrowed[at])
      emit_load(assembly, on_stack(at, own_pair(assembly, at), true), PREDICATE_ALWAYS);
  await_transfers(assembly);
  assembly->phase = DETOUR_TESTING;
}

void take_predicate(Assembly *assembly) {
  const ScratchRegister *predicate = &assembly->site->scratch.predicate;
  assembly->waits |= predicate->waits;
  registers_add(&assembly->spoilt, (Register){BANK_PREDICATE, predicate->number});
  if (predicate->is_free) return;
  take_pairs(assembly, 1, KEEP_ALL);
  emit(assembly, encode_flag_unless(own_pair(assembly, 0), predicate->number));
  emit_store(assembly, on_stack(SCRATCH_PAIRS, own_pair(assembly, 0), false), PREDICATE_ALWAYS);
  give_pairs_back(assembly);
}

void give_predicate_back(Assembly *assembly) {
  if (assembly->site->scratch.predicate.is_free) return;
  const uint32_t flag = own_pair(assembly, 0);
  take_pairs(assembly, 1, KEEP_ALL);
  emit_load(assembly, on_stack(SCRATCH_PAIRS, flag, false), PREDICATE_ALWAYS);
  emit_decision(assembly, encode_is_zero(assembly, flag));
  give_pairs_back(assembly);
}
