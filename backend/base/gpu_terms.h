// Lanes, memory spaces and registers: the terms that the instruction set and the targets share.
#pragma once

#include "backend/base/memory.h"

enum { WARP_SIZE = 32, INSTRUCTION_SIZE = 16, MAX_REGISTERS = 255, PREDICATE_COUNT = 7 };

typedef uint32_t LaneMask;
static inline bool has_lane(LaneMask mask, uint32_t lane) { return mask >> lane & 1; }
// The lowest lane of the mask from `lane` on, or WARP_SIZE.
static inline uint32_t next_lane(LaneMask mask, uint32_t lane) {
  return lane < WARP_SIZE && mask >> lane ? lane + (uint32_t)__builtin_ctz(mask >> lane) : WARP_SIZE;
}
static inline int count_lanes(LaneMask mask) { return __builtin_popcount(mask); }
static inline LaneMask lane_bit(uint32_t lane) { return lane < WARP_SIZE ? 1U << lane : 0; }
#define EACH_LANE(lane, mask) \
  for (uint32_t lane = next_lane(mask, 0); (lane) < WARP_SIZE; (lane) = next_lane(mask, (lane) + 1))

typedef enum {
  SPACE_GENERIC,
  SPACE_GLOBAL,
  SPACE_SHARED,
  SPACE_LOCAL,
  SPACE_CONSTANT,
  SPACE_PARAMETER,
  SPACE_COUNT
} Space;
const char *space_name(Space space);

typedef struct {
  Space space;
  uint64_t offset;
} Address;

typedef enum { BANK_GENERAL, BANK_PREDICATE, BANK_UNIFORM, BANK_UNIFORM_PREDICATE, BANK_COUNT } RegisterBank;
// "R", "P", "UR" or "UP"
const char *bank_prefix(RegisterBank bank);
static inline bool bank_is_predicate(RegisterBank bank) {
  return bank == BANK_PREDICATE || bank == BANK_UNIFORM_PREDICATE;
}

typedef struct {
  RegisterBank bank;
  uint32_t number;
} Register;

enum { STACK_POINTER = 1 };  // in BANK_GENERAL

// Reads a name such as "UR4".
bool register_parse(const char *name, Register *result);
