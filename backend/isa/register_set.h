// A set of registers and predicates. All zeros is an empty one.
#pragma once

#include "backend/base/gpu_terms.h"

enum { SET_WORDS = (MAX_REGISTERS + 1) / 64 };

typedef struct {
  uint64_t bits[BANK_COUNT][SET_WORDS];
} RegisterSet;

// A register that cannot exist counts as being in every set, so that it is never taken for intact.
static inline bool registers_have(const RegisterSet *set, Register where) {
  return where.number > MAX_REGISTERS || set->bits[where.bank][where.number / 64] >> where.number % 64 & 1;
}

static inline void registers_add(RegisterSet *set, Register where) {
  if (where.number <= MAX_REGISTERS) set->bits[where.bank][where.number / 64] |= 1ULL << where.number % 64;
}

static inline void registers_add_run(RegisterSet *set, Register first, uint32_t count) {
  for (uint32_t at = 0; at < count; at++) registers_add(set, (Register){first.bank, first.number + at});
}

static inline void registers_add_all(RegisterSet *set, const RegisterSet *others) {
  for (RegisterBank bank = 0; bank < BANK_COUNT; bank++)
    for (size_t at = 0; at < SET_WORDS; at++) set->bits[bank][at] |= others->bits[bank][at];
}

static inline void registers_remove_all(RegisterSet *set, const RegisterSet *others) {
  for (RegisterBank bank = 0; bank < BANK_COUNT; bank++)
    for (size_t at = 0; at < SET_WORDS; at++) set->bits[bank][at] &= ~others->bits[bank][at];
}

static inline void registers_fill(RegisterSet *set) { memset(set, 0xff, sizeof *set); }

// The first of the set from `where` on. After the last, its bank is BANK_COUNT.
static inline Register registers_next(const RegisterSet *set, Register where) {
  for (; where.bank < BANK_COUNT; where = (Register){where.bank + 1, 0}) {
    for (; where.number <= MAX_REGISTERS; where.number = (where.number / 64 + 1) * 64) {
      const uint64_t rest = set->bits[where.bank][where.number / 64] >> where.number % 64;
      if (rest) return (Register){where.bank, where.number + (uint32_t)__builtin_ctzll(rest)};
    }
  }
  return where;
}

#define EACH_REGISTER(where, set)                                                      \
  for (Register where = registers_next(set, (Register){0}); (where).bank < BANK_COUNT; \
       (where) = registers_next(set, (Register){(where).bank, (where).number + 1}))
