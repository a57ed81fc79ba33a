#include "backend/isa/encoder.h"

// The low twelve bits, for operands that are all registers.
typedef enum {
  CODE_MOVE = 0x202,
  CODE_SELECT = 0x207,
  CODE_COMPARE_FLOATS = 0x20b,
  CODE_COMPARE = 0x20c,
  CODE_ADD = 0x210,
  CODE_LOGIC = 0x212,
  CODE_MULTIPLY_ADD = 0x224,
  CODE_WIDE_MULTIPLY_ADD = 0x225,
  CODE_LOAD_GLOBAL = 0x381,
  CODE_STORE_GLOBAL = 0x386,
  CODE_STORE_LOCAL = 0x387,
  CODE_ATOMIC = 0x3a8,
  CODE_VOTE = 0x806,
  CODE_SPECIAL = 0x919,
  CODE_BRANCH = 0x947,
  CODE_SLEEP = 0x95d,
  CODE_LOAD_LOCAL = 0x983,
  CODE_ACCUMULATE = 0x98e,
  CODE_LOAD_CONSTANT = 0xb82,
} FullCode;

// Where the fields that most instructions have begin.
enum {
  FORM_AT = 9,
  GUARD_AT = 12,
  RESULT_AT = 16,
  FIRST_AT = 24,
  SECOND_AT = 32,
  THIRD_AT = 64,
  PREDICATE_RESULT_AT = 81,
  OTHER_PREDICATE_RESULT_AT = 84,
  PREDICATE_SOURCE_AT = 87
};

#define PREDICATE_NEVER predicate_not(PREDICATE_ALWAYS)

bool predicate_of(const Operand *operand, Predicate *predicate) {
  const bool is_fixed = operand->kind == OPERAND_NUMBER;
  *predicate = (Predicate){.number = is_fixed ? TRUE_PREDICATE : operand->base.number,
                           .is_inverted = operand->is_inverted};
  return is_fixed || operand->base.bank == BANK_PREDICATE;
}

static Encoding with_predicate(Encoding bits, uint32_t at, Predicate predicate) {
  return encoding_with(bits, at, 4, predicate.number | (uint32_t)predicate.is_inverted << 3);
}

Predicate guard_of_bits(Encoding bits) {
  return (Predicate){.number = (uint32_t)encoding_field(bits, GUARD_AT, 3),
                     .is_inverted = encoding_field(bits, GUARD_AT + 3, 1)};
}

Encoding with_guard(Encoding bits, Predicate guard) { return with_predicate(bits, GUARD_AT, guard); }

static Encoding begin(FullCode code) { return with_guard(code, PREDICATE_ALWAYS); }

static Encoding arithmetic(FullCode code, uint32_t to, uint32_t a, Input b) {
  enum { NAMES_UNIFORM = 91 };
  static const uint32_t forms[] = {[INPUT_REGISTER] = 1, [INPUT_NUMBER] = 4, [INPUT_UNIFORM] = 6};
  Encoding bits = encoding_with(begin(code), FORM_AT, 3, forms[b.kind]);
  bits = encoding_with(bits, RESULT_AT, 8, to);
  bits = encoding_with(bits, FIRST_AT, 8, a);
  bits = encoding_with(bits, SECOND_AT, 32, b.value);
  return encoding_with(bits, NAMES_UNIFORM, 1, b.kind == INPUT_UNIFORM);
}

Encoding encode_move(uint32_t to, Input from) {
  enum { BYTES_AT = 72, ALL_BYTES = 0xf };
  return encoding_with(arithmetic(CODE_MOVE, to, 0, from), BYTES_AT, 4, ALL_BYTES);
}

Encoding encode_add(uint32_t to, uint32_t a, Input b, uint32_t carry) {
  enum { SECOND_CARRY_AT = 77 };
  Encoding bits = encoding_with(arithmetic(CODE_ADD, to, a, b), THIRD_AT, 8, ZERO_REGISTER);
  bits = encoding_with(bits, PREDICATE_RESULT_AT, 3, carry);
  bits = encoding_with(bits, OTHER_PREDICATE_RESULT_AT, 3, TRUE_PREDICATE);
  bits = with_predicate(bits, SECOND_CARRY_AT, PREDICATE_NEVER);
  return with_predicate(bits, PREDICATE_SOURCE_AT, PREDICATE_NEVER);
}

Encoding encode_add_with_carry(uint32_t to, uint32_t a, Input b, uint32_t carry) {
  enum { TAKES_CARRY = 74 };
  const Encoding bits = encoding_with(encode_add(to, a, b, TRUE_PREDICATE), TAKES_CARRY, 1, 1);
  return with_predicate(bits, PREDICATE_SOURCE_AT, (Predicate){.number = carry});
}

Encoding encode_multiply(uint32_t to, uint32_t a, Input b) {
  Encoding bits = arithmetic(CODE_MULTIPLY_ADD, to, a, b);
  bits = encoding_with(bits, THIRD_AT, 8, ZERO_REGISTER);
  bits = encoding_with(bits, PREDICATE_RESULT_AT, 3, TRUE_PREDICATE);
  return with_predicate(bits, PREDICATE_SOURCE_AT, PREDICATE_NEVER);
}

Encoding encode_advance(uint32_t pair, uint32_t count, uint32_t step) {
  const Encoding bits = encoding_with(encode_multiply(pair, count, input_number(step)), THIRD_AT, 8, pair);
  return encoding_with(bits, 0, FORM_AT, CODE_WIDE_MULTIPLY_ADD);
}

// A function of bits is given by its results for these two patterns.
enum { FIRST_PATTERN = 0xf0, SECOND_PATTERN = 0xcc };

static Encoding logic(uint32_t to, uint32_t a, Input b, uint8_t table) {
  enum { TABLE_AT = 72 };
  Encoding bits = arithmetic(CODE_LOGIC, to, a, b);
  bits = encoding_with(bits, THIRD_AT, 8, ZERO_REGISTER);
  return encoding_with(bits, TABLE_AT, 8, table);
}

static Encoding logic_on_words(uint32_t to, uint32_t a, Input b, uint8_t table) {
  const Encoding bits = encoding_with(logic(to, a, b, table), PREDICATE_RESULT_AT, 3, TRUE_PREDICATE);
  return with_predicate(bits, PREDICATE_SOURCE_AT, PREDICATE_NEVER);
}

Encoding encode_and(uint32_t to, uint32_t a, Input b) {
  return logic_on_words(to, a, b, FIRST_PATTERN & SECOND_PATTERN);
}

Encoding encode_or(uint32_t to, uint32_t a, Input b) {
  return logic_on_words(to, a, b, FIRST_PATTERN | SECOND_PATTERN);
}

Encoding encode_special(uint32_t to, Special special) {
  enum { NUMBER_AT = 72 };
  static const uint8_t numbers[] = {
      [SPECIAL_THREAD_X] = 0x21,   [SPECIAL_THREAD_Y] = 0x22, [SPECIAL_THREAD_Z] = 0x23,
      [SPECIAL_BLOCK_X] = 0x25,    [SPECIAL_BLOCK_Y] = 0x26,  [SPECIAL_BLOCK_Z] = 0x27,
      [SPECIAL_LANES_BELOW] = 0x39};
  return encoding_with(encoding_with(begin(CODE_SPECIAL), RESULT_AT, 8, to), NUMBER_AT, 8, numbers[special]);
}

Encoding encode_lacks_bits(uint32_t to, uint32_t a, uint32_t mask, Predicate also) {
  enum { JOINS_BY_AND = 80 };
  Encoding bits = logic(ZERO_REGISTER, a, input_number(mask), ~FIRST_PATTERN & SECOND_PATTERN);
  bits = encoding_with(bits, JOINS_BY_AND, 1, 1);
  bits = encoding_with(bits, PREDICATE_RESULT_AT, 3, to);
  return with_predicate(bits, PREDICATE_SOURCE_AT, also);
}

Encoding encode_flag_unless(uint32_t to, uint32_t predicate) {
  return with_predicate(arithmetic(CODE_SELECT, to, ZERO_REGISTER, input_number(1)), PREDICATE_SOURCE_AT,
                        (Predicate){.number = predicate});
}

Encoding encode_compare(Compare compare) {
  enum { LOWER_OUTCOME_AT = 68, IS_UPPER_HALF = 72, IS_SIGNED = 73, ORDERS_AT = 76 };
  Encoding bits = arithmetic(CODE_COMPARE, 0, compare.a, compare.b);
  bits = encoding_with(bits, LOWER_OUTCOME_AT, 4, compare.is_upper_half ? compare.to : TRUE_PREDICATE);
  bits = encoding_with(bits, IS_UPPER_HALF, 1, compare.is_upper_half);
  bits = encoding_with(bits, IS_SIGNED, 1, compare.is_signed);
  bits = encoding_with(bits, ORDERS_AT, 3, compare.orders);
  bits = encoding_with(bits, PREDICATE_RESULT_AT, 3, compare.to);
  bits = encoding_with(bits, OTHER_PREDICATE_RESULT_AT, 3, TRUE_PREDICATE);
  return with_predicate(bits, PREDICATE_SOURCE_AT, compare.also);
}

Encoding encode_compare_floats(Compare compare) {
  enum { ORDERS_AT = 76 };
  Encoding bits =
      encoding_with(arithmetic(CODE_COMPARE_FLOATS, 0, compare.a, compare.b), ORDERS_AT, 4, compare.orders);
  bits = encoding_with(bits, PREDICATE_RESULT_AT, 3, compare.to);
  bits = encoding_with(bits, OTHER_PREDICATE_RESULT_AT, 3, TRUE_PREDICATE);
  return with_predicate(bits, PREDICATE_SOURCE_AT, compare.also);
}

Encoding encode_active_lanes(uint32_t to) {
  enum { TAKES_ANY = 72 };
  return encoding_with(encoding_with(encode_vote_all(TRUE_PREDICATE), RESULT_AT, 8, to), TAKES_ANY, 1, 1);
}

Encoding encode_vote_all(uint32_t predicate) {
  Encoding bits = encoding_with(begin(CODE_VOTE), RESULT_AT, 8, ZERO_REGISTER);
  bits = encoding_with(bits, PREDICATE_RESULT_AT, 3, predicate);
  return with_predicate(bits, PREDICATE_SOURCE_AT, (Predicate){.number = predicate});
}

// Global memory is accessed in the form that needs no descriptor, and so no uniform register.
static Encoding with_global_access(Encoding bits, bool is_shared, uint32_t sm_version) {
  enum { IS_WIDE = 72, ORDERING_AT = 77 };
  enum { WEAK = 0x0, STRONG_IN_SYSTEM = 0xa, OLD_WEAK = 0x7, OLD_STRONG_IN_SYSTEM = 0xb };
  uint32_t ordering = is_shared ? STRONG_IN_SYSTEM : WEAK;
  if (sm_version < 80) ordering = is_shared ? OLD_STRONG_IN_SYSTEM : OLD_WEAK;
  return encoding_with(encoding_with(bits, IS_WIDE, 1, 1), ORDERING_AT, 4, ordering);
}

static Encoding memory_access(FullCode code, Transfer transfer, uint32_t sm_version) {
  enum { CONSTANT_OFFSET_AT = 38, OFFSET_AT = 40, SIZE_AT = 73, EVICTION_AT = 84 };
  enum { SIZE_32 = 4, SIZE_64 = 5, USUAL_EVICTION = 1 };
  Encoding bits = encoding_with(begin(code), SIZE_AT, 3, transfer.is_pair ? SIZE_64 : SIZE_32);
  bits = encoding_with(bits, FIRST_AT, 8, transfer.base);
  if (transfer.space == SPACE_CONSTANT)
    return encoding_with(bits, CONSTANT_OFFSET_AT, 16, (uint32_t)transfer.offset);
  bits = encoding_with(bits, OFFSET_AT, 24, (uint32_t)transfer.offset);
  bits = encoding_with(bits, EVICTION_AT, 3, USUAL_EVICTION);
  return transfer.space == SPACE_GLOBAL ? with_global_access(bits, transfer.is_shared, sm_version) : bits;
}

Encoding encode_load(Transfer transfer, uint32_t sm_version) {
  static const FullCode codes[SPACE_COUNT] = {[SPACE_GLOBAL] = CODE_LOAD_GLOBAL,
                                              [SPACE_LOCAL] = CODE_LOAD_LOCAL,
                                              [SPACE_CONSTANT] = CODE_LOAD_CONSTANT};
  Encoding bits = memory_access(codes[transfer.space], transfer, sm_version);
  if (transfer.space == SPACE_GLOBAL) bits = encoding_with(bits, PREDICATE_RESULT_AT, 3, TRUE_PREDICATE);
  return encoding_with(bits, RESULT_AT, 8, transfer.data);
}

Encoding encode_store(Transfer transfer, uint32_t sm_version) {
  const FullCode code = transfer.space == SPACE_GLOBAL ? CODE_STORE_GLOBAL : CODE_STORE_LOCAL;
  return encoding_with(memory_access(code, transfer, sm_version), SECOND_AT, 8, transfer.data);
}

Encoding encode_accumulate(uint32_t base, uint32_t data, uint32_t sm_version) {
  enum { IS_WIDE = 72, TYPE_AT = 73, ORDERING_AT = 77, EVICTION_AT = 84 };
  enum { OF_64_BITS = 2, STRONG_IN_GPU = 0x7, OLD_STRONG_IN_GPU = 0xa, USUAL_EVICTION = 1 };
  Encoding bits = encoding_with(encoding_with(begin(CODE_ACCUMULATE), FIRST_AT, 8, base), SECOND_AT, 8, data);
  bits = encoding_with(encoding_with(bits, IS_WIDE, 1, 1), TYPE_AT, 3, OF_64_BITS);
  bits = encoding_with(bits, ORDERING_AT, 4, sm_version < 80 ? OLD_STRONG_IN_GPU : STRONG_IN_GPU);
  return encoding_with(bits, EVICTION_AT, 3, USUAL_EVICTION);
}

Encoding encode_fetch_and_add(Transfer transfer, uint32_t sm_version) {
  enum { OFFSET_AT = 40, TYPE_AT = 73, OF_32_BITS = 0 };
  Encoding bits =
      encoding_with(encode_accumulate(transfer.base, transfer.data, sm_version), 0, GUARD_AT, CODE_ATOMIC);
  bits = encoding_with(bits, TYPE_AT, 3, OF_32_BITS);
  bits = encoding_with(bits, OFFSET_AT, 24, (uint32_t)transfer.offset);
  bits = encoding_with(bits, PREDICATE_RESULT_AT, 3, TRUE_PREDICATE);
  return encoding_with(bits, RESULT_AT, 8, transfer.data);
}

// The offset counts words from the next instruction. From sm_90 on, its low byte lies apart from the rest.
Encoding encode_branch(uint64_t from, uint64_t to, uint32_t sm_version) {
  enum { OFFSET_AT = 34, WORD_SIZE = 4 };
  int64_t words = (int64_t)(to - from - INSTRUCTION_SIZE) / WORD_SIZE;
  Encoding bits = with_predicate(begin(CODE_BRANCH), PREDICATE_SOURCE_AT, PREDICATE_ALWAYS);
  if (sm_version >= 90) {
    bits = encoding_with(bits, RESULT_AT, 8, (uint64_t)words);
    words >>= 8;
  }
  return encoding_with(bits, OFFSET_AT, 48, (uint64_t)words);
}

Encoding encode_sleep(uint32_t nanoseconds, uint32_t sm_version) {
  enum { IS_OF_WARP = 85 };
  Encoding bits = encoding_with(begin(CODE_SLEEP), SECOND_AT, 32, nanoseconds);
  bits = encoding_with(bits, IS_OF_WARP, 1, sm_version < 80);
  return with_predicate(bits, PREDICATE_SOURCE_AT, PREDICATE_ALWAYS);
}
