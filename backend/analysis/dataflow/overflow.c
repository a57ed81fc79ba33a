#include "backend/analysis/dataflow/overflow.h"

enum { MOST_STEPS = 400, MOST_WRAPS = 256 };
static const int64_t WRAP = 1LL << 32;

typedef struct {
  const Recall *recall;
  Addresses extended;  // the keys of the definitions that are extended by their sign
  int steps;
  Overflow overflow;
} Search;

static bool take_step(Search *search) { return ++search->steps < MOST_STEPS; }

static void find_extended(Search *search, const Past *at, const Operand *upper) {
  const Definition definition = find_definition(search->recall, at, upper);
  Sum sum;
  if (!take_step(search) || !definition_sum(&definition, &sum)) return;
  for (const Addend *addend = sum.addends; addend < sum.addends + sum.count; addend++) {
    if (addend->kind == ADDEND_PRODUCT) find_extended(search, &definition.at, &addend->factor);
    if (addend->kind != ADDEND_UPPER) {
      find_extended(search, &definition.at, &addend->word);
    } else if (addend->is_signed) {
      const Definition index = find_definition(search->recall, &definition.at, &addend->word);
      addresses_add(&search->extended, definition_key(&index));
    }
  }
}

typedef struct {
  bool is_known;
  int64_t value;
} Exact;

static Exact as_signed(Recalled recalled) { return (Exact){recalled.is_known, (int32_t)recalled.value}; }
static bool fits(int64_t value) { return value == (int32_t)value; }

static Exact times(Exact a, Exact b) {
  Exact product = {.is_known = a.is_known && b.is_known};
  product.is_known &=
      !__builtin_mul_overflow(a.value, b.value, &product.value) && llabs(product.value >> 1) < 1LL << 56;
  return product;
}

// The first instruction to go past the limit is the one to mend.
static void note_excess(Search *search, Overflow excess) {
  if (!search->overflow.code.function) search->overflow = excess;
}

// A product of which only one factor is left. If that does not divide it, it must have wrapped round. If it
// does, and the other would have to be far below zero, it probably has.
static Exact unwrap_product(Search *search, Code code, int32_t product, int64_t factor) {
  enum { PLAUSIBLE_NEGATIVE = -256 };
  if (factor < 2) return (Exact){true, product};
  const bool divides = product % factor == 0;
  if (divides && product / factor >= PLAUSIBLE_NEGATIVE && product >= INT32_MIN / 2)
    return (Exact){true, product};
  for (int64_t wraps = 1; wraps <= MOST_WRAPS; wraps++) {
    const int64_t exact = product + wraps * WRAP;
    if (exact % factor) continue;
    note_excess(search, (Overflow){.is_certain = !divides,
                                   .code = code,
                                   .is_product = true,
                                   .is_factor_lost = true,
                                   .factors = {exact / factor, factor}});
    return (Exact){true, exact};
  }
  return (Exact){true, product};
}

static Exact exact_word(Search *search, const Past *at, const Operand *word);

// `held` is what the register got, from which one addend that is lost can be told.
static Exact exact_sum(Search *search, const Past *at, const Sum *sum, Exact held) {
  Exact total = {true, sum->constant}, lost_factor = {false, 0};
  size_t lost = 0;
  for (const Addend *addend = sum->addends; addend < sum->addends + sum->count; addend++) {
    if (addend->kind == ADDEND_UPPER) return held;
    const Exact a = exact_word(search, at, &addend->word), scale = {true, addend->scale};
    const Exact b =
        addend->kind == ADDEND_PRODUCT ? times(exact_word(search, at, &addend->factor), scale) : scale;
    const Exact product = times(a, b);
    if (!product.is_known) {
      lost++;
      lost_factor = a.is_known ? a : b;
      continue;
    }
    total.value += product.value;
    if (fits(product.value)) continue;
    note_excess(
        search,
        (Overflow){.is_certain = true, .code = at->code, .is_product = true, .factors = {a.value, b.value}});
  }
  if (lost > 1 || (lost && !(held.is_known && lost_factor.is_known))) return held;
  if (lost)
    total.value +=
        unwrap_product(search, at->code, (int32_t)(held.value - total.value), lost_factor.value).value;
  // It differs if it rests on memory that has changed.
  if (held.is_known && (int32_t)total.value != held.value) return held;
  if (!fits(total.value)) note_excess(search, (Overflow){.is_certain = true, .code = at->code});
  return total;
}

static Exact exact_word(Search *search, const Past *at, const Operand *word) {
  const Exact held = as_signed(recall_operand(search->recall, at, word));
  const Definition definition = find_definition(search->recall, at, word);
  Sum sum;
  if (!take_step(search) || !definition_sum(&definition, &sum) || sum.has_carry) return held;
  return exact_sum(search, &definition.at, &sum, held);
}

static void check_index(Search *search, const Past *at, const Operand *word, int64_t scale) {
  search->overflow = (Overflow){.is_found = false};
  const Exact exact = exact_word(search, at, word);
  Overflow *overflow = &search->overflow;
  overflow->is_found = exact.is_known && exact.value > INT32_MAX;
  overflow->exact = exact.value;
  overflow->wrapped = (int32_t)exact.value;
  overflow->scale = scale;
}

// Goes down the lower word of the address, to learn what each index is scaled by.
static void find_indices(Search *search, const Past *at, const Operand *lower, Exact scale) {
  if (search->overflow.is_found || !scale.is_known || !take_step(search)) return;
  const Definition definition = find_definition(search->recall, at, lower);
  Sum sum;
  if (!definition_sum(&definition, &sum)) return;
  if (addresses_contain(&search->extended, definition_key(&definition))) {
    check_index(search, at, lower, scale.value);
    return;
  }
  for (const Addend *addend = sum.addends; addend < sum.addends + sum.count; addend++) {
    const Past *here = &definition.at;
    const Exact inner = times(scale, (Exact){true, addend->scale});
    if (addend->kind == ADDEND_WORD) find_indices(search, here, &addend->word, inner);
    if (addend->kind != ADDEND_PRODUCT) continue;
    find_indices(search, here, &addend->word,
                 times(inner, as_signed(recall_operand(search->recall, here, &addend->factor))));
    find_indices(search, here, &addend->factor,
                 times(inner, as_signed(recall_operand(search->recall, here, &addend->word))));
  }
}

Overflow find_overflow(const Recall *recall, const Operand *address) {
  Search search = {.recall = recall};
  const Register pairs[] = {address->base, address->uniform};
  const bool has_pair[] = {address->has_base && !address->is_narrow, address->has_uniform};
  for (size_t at = 0; address->width == 2 && at < COUNT_OF(pairs); at++) {
    if (!has_pair[at]) continue;
    const Operand lower = register_operand(pairs[at]), upper = operand_word(&lower, 1);
    find_extended(&search, &recall->start, &upper);
    search.steps = 0;
    find_indices(&search, &recall->start, &lower, (Exact){true, 1});
  }
  VEC_FREE(search.extended);
  return search.overflow.is_found ? search.overflow : (Overflow){.is_found = false};
}
