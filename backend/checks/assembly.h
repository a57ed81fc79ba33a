// Writes the new code of one site: keeps its schedule safe, borrows registers, and notes what each stretch is
// for.
#pragma once

#include "backend/checks/sites.h"
#include "backend/target/detours.h"

typedef struct {
  uint64_t start;
  VEC(Encoding) words;
  DetourList detours;
} NewCode;

void new_code_deinit(NewCode *code);
#define AUTO_NEW_CODE __attribute__((cleanup(new_code_deinit)))
static inline uint64_t new_code_end(const NewCode *code) {
  return code->start + code->words.count * INSTRUCTION_SIZE;
}

// Its user sets the first five members.
typedef struct {
  NewCode *code;
  const SiteMap *map;
  const Site *site;
  uint64_t site_pc;
  DetourPhase phase;

  Scoreboards waits;       // that the next instruction must keep
  uint64_t transfers_end;  // of the run of loads and stores that the next one may join, or 0
  bool is_borrowed[SCRATCH_PAIRS];
  RegisterSet spoilt;
} Assembly;

static inline uint32_t own_predicate(const Assembly *assembly) {
  return assembly->site->scratch.predicate.number;
}
static inline uint32_t own_pair(const Assembly *assembly, size_t which) {
  return assembly->site->scratch.pairs[which].number;
}

// Its outcome goes to the site's own predicate.
static inline Compare comparing(const Assembly *assembly, uint32_t a, uint32_t orders, Input b) {
  return (Compare){.to = own_predicate(assembly), .a = a, .b = b, .orders = orders, .also = PREDICATE_ALWAYS};
}

static inline Encoding encode_is_zero(const Assembly *assembly, uint32_t word) {
  return encode_compare(comparing(assembly, word, ORDER_EQUAL, input_register(ZERO_REGISTER)));
}

static inline Transfer from_constant(uint32_t to, uint32_t offset) {
  return (Transfer){.space = SPACE_CONSTANT, .data = to, .base = ZERO_REGISTER, .offset = (int32_t)offset};
}

// Arithmetic, whose result the next instruction can use.
void emit(Assembly *assembly, Encoding bits);
// The same, where the next instruction takes the result for its guard, or votes on it.
void emit_decision(Assembly *assembly, Encoding bits);
// Lets the last result be used so, if that was not known when it was written.
void await_decision(const Assembly *assembly);
// The next instruction waits for these, unless it is another of them and await_transfers was not called.
void emit_load(Assembly *assembly, Transfer transfer, Predicate guard);
void emit_store(Assembly *assembly, Transfer transfer, Predicate guard);
// The same for any other instruction that takes no fixed time. `is_load` says whether it has a result.
void emit_transfer(Assembly *assembly, Encoding bits, bool is_load);
void await_transfers(Assembly *assembly);
void emit_address(Assembly *assembly, uint32_t pair, uint64_t address);
// Returns the position of the branch among the words, so that it can be aimed later.
size_t emit_branch(Assembly *assembly, uint64_t target, Predicate guard);
void aim_branch(const Assembly *assembly, size_t position, uint64_t target);
void emit_original(Assembly *assembly);
// What takes the place of the site's own instruction.
Encoding branch_from_site(const SiteMap *map, const Site *site, uint64_t site_pc, uint64_t target);

typedef enum { SPOIL_FREE_ONES, KEEP_ALL } Care;

// Makes the first `count` pairs usable, until they are given back.
void take_pairs(Assembly *assembly, size_t count, Care care);
void give_pairs_back(Assembly *assembly);
void take_predicate(Assembly *assembly);
void give_predicate_back(Assembly *assembly);
