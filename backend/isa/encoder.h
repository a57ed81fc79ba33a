// Makes the bits of the few instructions that checks are written in, for sm_75 to sm_120. Each runs in every
// lane, and is yet to be given its schedule.
#pragma once

#include "backend/isa/instruction.h"

enum { ZERO_REGISTER = 255, TRUE_PREDICATE = 7 };

typedef struct {
  uint32_t number;
  bool is_inverted;
} Predicate;

#define PREDICATE_ALWAYS ((Predicate){.number = TRUE_PREDICATE})
static inline Predicate predicate_not(Predicate predicate) {
  return (Predicate){.number = predicate.number, .is_inverted = !predicate.is_inverted};
}
static inline bool predicate_always_holds(Predicate predicate) {
  return predicate.number == TRUE_PREDICATE && !predicate.is_inverted;
}
// Returns false for a uniform one.
bool predicate_of(const Operand *operand, Predicate *predicate);

typedef enum { INPUT_REGISTER, INPUT_NUMBER, INPUT_UNIFORM } InputKind;

// An instruction's second source, which need not be a register.
typedef struct {
  InputKind kind;
  uint32_t value;
} Input;

static inline Input input_register(uint32_t number) { return (Input){INPUT_REGISTER, number}; }
static inline Input input_number(uint32_t value) { return (Input){INPUT_NUMBER, value}; }
static inline Input input_uniform(uint32_t number) { return (Input){INPUT_UNIFORM, number}; }

Predicate guard_of_bits(Encoding bits);
Encoding with_guard(Encoding bits, Predicate guard);

Encoding encode_move(uint32_t to, Input from);
// `carry` becomes a predicate, unless it is TRUE_PREDICATE.
Encoding encode_add(uint32_t to, uint32_t a, Input b, uint32_t carry);
// The upper half of a sum.
Encoding encode_add_with_carry(uint32_t to, uint32_t a, Input b, uint32_t carry);
Encoding encode_multiply(uint32_t to, uint32_t a, Input b);
// Adds the register `count` times `step` to a pair.
Encoding encode_advance(uint32_t pair, uint32_t count, uint32_t step);
Encoding encode_and(uint32_t to, uint32_t a, Input b);
Encoding encode_or(uint32_t to, uint32_t a, Input b);
// Of a thread's or a block's coordinate, or of the lanes below. Its result is counted on a scoreboard.
Encoding encode_special(uint32_t to, Special special);
// 0 where the predicate holds, and else 1.
Encoding encode_flag_unless(uint32_t to, uint32_t predicate);

// The predicate `to` becomes "a compares so with b, and `also` holds".
typedef struct {
  uint32_t to, a;
  Input b;
  uint32_t orders;  // a set of Orders
  bool is_signed;
  bool is_upper_half;  // `to` has the outcome for the lower ones
  Predicate also;
} Compare;

Encoding encode_compare(Compare compare);
Encoding encode_compare_floats(Compare compare);
// The predicate `to` becomes "a lacks one of the mask's bits, and `also` holds".
Encoding encode_lacks_bits(uint32_t to, uint32_t a, uint32_t mask, Predicate also);
// The predicate becomes whether it holds in all the active lanes.
Encoding encode_vote_all(uint32_t predicate);
Encoding encode_active_lanes(uint32_t to);

typedef struct {
  Space space;    // global, where `base` is a pair; local; or constant, which is bank 0
  uint32_t data;  // the first register
  uint32_t base;
  int32_t offset;
  bool is_pair;    // of data
  bool is_shared;  // with the host, and so never cached
} Transfer;

Encoding encode_load(Transfer transfer, uint32_t sm_version);
Encoding encode_store(Transfer transfer, uint32_t sm_version);
// Adds a pair of registers to the GPU's own memory, atomically.
Encoding encode_accumulate(uint32_t base, uint32_t data, uint32_t sm_version);
// The same for one register, which gets the word that was there.
Encoding encode_fetch_and_add(Transfer transfer, uint32_t sm_version);

Encoding encode_branch(uint64_t from, uint64_t to, uint32_t sm_version);
// The active lanes sleep together.
Encoding encode_sleep(uint32_t nanoseconds, uint32_t sm_version);

// Where constant bank 0 has the number of a launch, and the size of its dynamic shared memory.
static inline uint32_t launch_number_offset(uint32_t sm_version) { return sm_version >= 100 ? 0x140 : 0x30; }
static inline uint32_t dynamic_shared_offset(uint32_t sm_version) { return sm_version >= 100 ? 0x2ac : 0x2c; }
// Where it has the generic address of local memory; 0 if that is not known.
static inline uint32_t local_window_offset(uint32_t sm_version) { return sm_version >= 100 ? 0 : 0x20; }
