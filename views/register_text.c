#include "views/register_text.h"

#include <math.h>

const char *holding_tag(Holding holding) {
  static const char *const tags[] = {
      [HOLDS_FLOAT] = "f32",  [HOLDS_HALVES] = "f16",  [HOLDS_BRAIN_HALVES] = "b16",
      [HOLDS_DOUBLE] = "f64", [HOLDS_POINTER] = "ptr", [HOLDS_POINTER_TOP] = NULL};
  return tags[holding] ? tags[holding] : "";
}

// In a phrase, hex has no leading zeros, and a prefix where it could be taken for decimal.
static RegisterText hex_text(uint32_t bits) {
  return (RegisterText){.shown = label_format("%08x", bits),
                        .exact = label_format("0x%08x", bits),
                        .in_phrase = label_format(bits > 9 ? "0x%x" : "%x", bits),
                        .number = number_integer(bits),
                        .kind = SAMPLES_HEX};
}

static RegisterText integer_text(uint32_t bits) {
  const Label label = integer_label((int32_t)bits, true);
  return (RegisterText){.shown = label,
                        .exact = label,
                        .in_phrase = label,
                        .number = number_integer((int32_t)bits),
                        .kind = SAMPLES_INTEGER};
}

static RegisterText real_text(const Type *type, uint64_t bits) {
  enum { WIDEST_EXACT_FLOAT = 10 };
  const Number number = number_from_bits(type, bits);
  const Label exact = real_label(number.real, type == &type_double);
  const Label shown = strlen(exact.text) <= WIDEST_EXACT_FLOAT ? exact : label_format("%.4g", number.real);
  return (RegisterText){.shown = shown,
                        .exact = exact,
                        .in_phrase = shown,
                        .number = number,
                        .kind = type == &type_double ? SAMPLES_DOUBLE : SAMPLES_FLOAT,
                        .is_rounded = !same_text(shown.text, exact.text),
                        .is_non_finite = !isfinite(number.real)};
}

static RegisterText pair_text(const char *element, uint32_t bits) {
  const RegisterText lower = real_text(type_builtin(element), bits & UINT16_MAX),
                     upper = real_text(type_builtin(element), bits >> 16);
  const Label shown = label_format("%.3g,%.3g", lower.number.real, upper.number.real);
  const Label exact = label_format("%s,%s", lower.exact.text, upper.exact.text);
  return (RegisterText){.shown = shown,
                        .exact = exact,
                        .in_phrase = exact,
                        .kind = SAMPLES_TEXT,
                        .is_rounded = !same_text(shown.text, exact.text),
                        .is_non_finite = lower.is_non_finite || upper.is_non_finite};
}

// The cell has its own word, and the summary and a copy the whole address.
static RegisterText pointer_text(uint64_t address) {
  RegisterText text = hex_text((uint32_t)address);
  text.exact = text.in_phrase = label_format("0x%lx", address);
  text.number = number_integer(address);
  return text;
}

static uint64_t with_upper_word(const RegisterRow *row, uint32_t lane) {
  return (uint64_t)row[1].values[lane] << 32 | row->values[lane];
}

RegisterText register_text(const RegisterRow *row, uint32_t lane, RegisterFormat format) {
  const uint32_t bits = row->values[lane];
  if (format == AS_INTEGER) return integer_text(bits);
  if (format == AS_FLOAT) return real_text(&type_float, bits);
  switch (format == AS_USED ? row->holding : HOLDS_UNKNOWN) {
    case HOLDS_FLOAT: return real_text(&type_float, bits);
    case HOLDS_HALVES: return pair_text("half", bits);
    case HOLDS_BRAIN_HALVES: return pair_text("bfloat16", bits);
    case HOLDS_DOUBLE: return real_text(&type_double, with_upper_word(row, lane));
    case HOLDS_POINTER: return pointer_text(with_upper_word(row, lane));
    default: return hex_text(bits);
  }
}

void register_texts(const RegisterRow *row, RegisterFormat format, RegisterText texts[WARP_SIZE]) {
  const bool is_pair = row->holding == HOLDS_DOUBLE || row->holding == HOLDS_POINTER;
  for (uint32_t lane = 0; lane < WARP_SIZE; lane++) {
    const bool is_as_before = lane && row->values[lane] == row->values[lane - 1] &&
                              (!is_pair || row[1].values[lane] == row[1].values[lane - 1]);
    texts[lane] = is_as_before ? texts[lane - 1] : register_text(row, lane, format);
  }
}
