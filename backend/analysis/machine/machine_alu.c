// The integer instructions. A uniform one is its namesake with a U in front.
#include "backend/analysis/machine/machine.h"

// One instruction being worked out. An operand that cannot be known reads as 0 and clears `ok`.
typedef struct {
  Machine *machine;
  const Sass *sass;
  size_t first_source, source_count;
  size_t result;  // which of the results is wanted
  uint32_t part;  // and which word of it
  bool ok;
} Work;

static const Operand *operand_of(Work *work, size_t source) {
  work->ok &= source < work->source_count;
  return &work->sass->operands[work->ok ? work->first_source + source : 0];
}

static uint32_t in(Work *work, size_t source) {
  uint32_t value = 0;
  const Operand *operand = operand_of(work, source);
  work->ok = work->ok && machine_operand(work->machine, operand, &value);
  return value;
}

static uint64_t in_wide(Work *work, size_t source) {
  uint64_t value = 0;
  const Operand *operand = operand_of(work, source);
  work->ok = work->ok && machine_wide_operand(work->machine, operand, &value);
  return value;
}

// Subtracting is adding the inverse and one, which matters for the carry.
static uint64_t addend(Work *work, size_t source) {
  const uint32_t value = in(work, source);
  return operand_of(work, source)->is_negated && !value ? 1ULL << 32 : value;
}

static bool has(const Work *work, const char *modifier) { return sass_has(work->sass, modifier); }

// The predicates after the last number.
static uint64_t carries_in(Work *work) {
  uint64_t sum = 0;
  for (size_t at = work->source_count; has(work, "X") && at-- && operand_of(work, at)->is_predicate;)
    sum += in(work, at);
  return sum;
}

// The sum itself, or one of the carries.
static uint32_t sum_or_carry(const Work *work, uint64_t sum) {
  return work->result ? sum >> 32 >= work->result : (uint32_t)sum;
}

static uint32_t word_of(const Work *work, uint64_t pair) { return (uint32_t)(pair >> (work->part ? 32 : 0)); }

static uint32_t add(Work *work) {
  if (has(work, "64"))
    return word_of(
        work, in_wide(work, 0) + in_wide(work, 1) + (sass_is(work->sass, "UIADD3") ? in_wide(work, 2) : 0));
  const bool has_third = work->source_count > 2 && !operand_of(work, 2)->is_predicate;
  return sum_or_carry(
      work, addend(work, 0) + addend(work, 1) + (has_third ? addend(work, 2) : 0) + carries_in(work));
}

static uint32_t multiply_add(Work *work) {
  const uint32_t a = in(work, 0), b = in(work, 1);
  const uint64_t product = has(work, "U32") ? (uint64_t)a * b : (uint64_t)((int64_t)(int32_t)a * (int32_t)b);
  if (!has(work, "WIDE") && !has(work, "HI"))
    return sum_or_carry(work, (uint32_t)product + addend(work, 2) + carries_in(work));
  const uint64_t sum = product + in_wide(work, 2) + carries_in(work);
  return work->result ? sum < product : has(work, "HI") ? (uint32_t)(sum >> 32) : word_of(work, sum);
}

static uint32_t scaled_add(Work *work) {
  const bool has_high = has(work, "HI") && !has(work, "SX32");
  const uint32_t low = in(work, 0), shift = in(work, has_high ? 3 : 2) & 31;
  const uint64_t pair = has_high ? (uint64_t)in(work, 2) << 32 | low : (uint64_t)(int64_t)(int32_t)low;
  // How a negated operand carries is not modelled.
  work->ok &= !operand_of(work, 0)->is_negated || (!work->result && !has(work, "HI"));
  return sum_or_carry(
      work, (uint32_t)(pair << shift >> (has(work, "HI") ? 32 : 0)) + addend(work, 1) + carries_in(work));
}

static uint32_t funnel_shift(Work *work) {
  const uint32_t width = has(work, "U64") || has(work, "S64") ? 64 : 32, given = in(work, 1);
  const uint32_t shift = has(work, "W") ? given % width : MIN(given, width == 64 ? 63 : 32);
  const uint64_t pair = (uint64_t)in(work, 2) << 32 | in(work, 0);
  const bool fills_ones = (has(work, "S32") || has(work, "S64")) && pair >> 63;
  const uint64_t shifted = has(work, "L") ? pair << shift : fills_ones ? ~(~pair >> shift) : pair >> shift;
  return (uint32_t)(shifted >> (has(work, "HI") ? 32 : 0));
}

static uint32_t look_up(Work *work) {
  const uint32_t a = in(work, 0), b = in(work, 1), c = in(work, 2);
  const bool is_of_predicates = sass_is(work->sass, "PLOP3 UPLOP3");
  const uint32_t table = in(work, is_of_predicates ? 3 + work->result : 3);
  uint32_t bits = 0;
  for (uint32_t row = 0; row < 8; row++)
    if (table >> row & 1) bits |= (row & 4 ? a : ~a) & (row & 2 ? b : ~b) & (row & 1 ? c : ~c);
  return is_of_predicates ? bits & 1 : work->sass->operands[work->result].is_predicate ? bits != 0 : bits;
}

static int order_of(const Work *work, uint32_t a, uint32_t b) {
  return has(work, "U32") ? COMPARE(a, b) : COMPARE((int32_t)a, (int32_t)b);
}

static uint32_t compare(Work *work) {
  const uint32_t a = in(work, 0), b = in(work, 1);
  const int order = order_of(work, a, b);
  bool holds = order < 0         ? has(work, "LT") || has(work, "LE") || has(work, "NE")
               : order           ? has(work, "GT") || has(work, "GE") || has(work, "NE")
               : has(work, "EX") ? in(work, 3)
                                 : has(work, "EQ") || has(work, "LE") || has(work, "GE");
  holds ^= work->result;
  work->ok &= !has(work, "U64") && !has(work, "S64");
  const bool other = in(work, 2);
  return has(work, "OR") ? holds || other : has(work, "XOR") ? holds != other : holds && other;
}

static uint32_t choose(Work *work) {
  const size_t source = in(work, 2) ? 0 : 1;
  return has(work, "64") ? word_of(work, in_wide(work, source)) : in(work, source);
}

static uint32_t extreme(Work *work) {
  const uint32_t a = in(work, 0), b = in(work, 1);
  return (order_of(work, a, b) < 0) == (in(work, 2) != 0) ? a : b;
}

static uint32_t permute(Work *work) {
  const uint64_t pool = (uint64_t)in(work, 2) << 32 | in(work, 0);
  const uint32_t selectors = in(work, 1);
  uint32_t bytes = 0;
  work->ok &= strlen(work->sass->modifiers.text) == 1;
  for (uint32_t at = 0; at < 4; at++) {
    const uint32_t selector = selectors >> 4 * at, byte = pool >> 8 * (selector & 7) & 0xff;
    bytes |= (selector & 8 ? (byte >> 7) * 0xff : byte) << 8 * at;
  }
  return bytes;
}

static uint32_t absolute(Work *work) {
  const uint32_t value = in(work, 0);
  return value >> 31 ? 0 - value : value;
}

bool machine_compute(Machine *machine, const Sass *sass, Register where, uint32_t *value) {
  static const struct {
    const char *names;
    uint32_t (*compute)(Work *work);
  } operations[] = {{"IADD3 UIADD3 IADD VIADD", add},
                    {"IMAD UIMAD", multiply_add},
                    {"LEA ULEA", scaled_add},
                    {"SHF USHF", funnel_shift},
                    {"LOP3 ULOP3 PLOP3 UPLOP3", look_up},
                    {"ISETP UISETP", compare},
                    {"SEL USEL", choose},
                    {"IMNMX VIMNMX", extreme},
                    {"PRMT UPRMT", permute},
                    {"IABS", absolute}};
  const size_t results = sass_result_count(sass);
  Work work = {machine, sass, results, sass->count - results, results, 0, true};
  for (size_t at = results; at--;) {
    const Operand *result = &sass->operands[at];
    if (result->kind != OPERAND_REGISTER || result->base.bank != where.bank ||
        where.number - result->base.number > !result->is_predicate)
      continue;
    work.result = at;
    work.part = where.number - result->base.number;
  }
  // Packed halves and bytes are another arithmetic.
  if (work.result == results || strchr(sass->modifiers.text, 'x')) return false;
  for (size_t i = 0; i < COUNT_OF(operations); i++) {
    if (!sass_is(sass, operations[i].names)) continue;
    *value = operations[i].compute(&work);
    return work.ok;
  }
  return false;
}
