#include "backend/isa/operand.h"

#include <math.h>

#include "backend/base/text.h"

static bool parse_integer(const char *text, uint64_t *number) {
  // An immediate can fill all 64 bits, so its sign is applied by hand.
  const bool is_negative = *text == '-';
  if (!starts_with(text + is_negative, "0x") || !parse_number(text + is_negative, number)) return false;
  if (is_negative) *number = 0 - *number;
  return true;
}

bool operand_parse_float(const char *text, double *value) {
  const char *digits = text + strspn(text, "+-");
  if (same_text(digits, "QNAN") || same_text(digits, "SNAN")) {
    *value = NAN;
    return true;
  }
  // nvdisasm writes a point whatever the locale, and gputui never sets LC_NUMERIC.
  char *end;
  *value = strtod(text, &end);
  return end > text && !*end && !starts_with(digits, "0x");
}

static bool parse_register(const char *text, Operand *operand) {
  const Label label = label_format("%.*s", (int)strcspn(text, ".| "), text);
  const char *name = label.text + (*label.text == 'U');
  if (same_text(name, "PT") || same_text(name, "RZ") || same_text(name, "SRZ")) {
    operand->kind = OPERAND_NUMBER;
    operand->is_predicate = *name == 'P';
    operand->number = operand->is_predicate;
  } else if (same_text(name, "PR")) {
    operand->kind = OPERAND_PREDICATES;
    operand->base.bank = name == label.text ? BANK_PREDICATE : BANK_UNIFORM_PREDICATE;
  } else if (register_parse(label.text, &operand->base)) {
    operand->kind = OPERAND_REGISTER;
    operand->is_predicate = bank_is_predicate(operand->base.bank);
  }
  return operand->kind != OPERAND_OTHER;
}

// One term of an address, such as "R2.64", "UR4" or "-0x10". Returns whether it is understood.
static bool add_term(const char *text, Operand *address) {
  Operand term = {0};
  if (parse_integer(text, &term.number)) {
    address->number += term.number;
    return true;
  }
  if (!parse_register(text, &term)) return false;
  if (term.kind != OPERAND_REGISTER) return true;
  if (term.base.bank == BANK_UNIFORM) {
    address->has_uniform = true;
    address->uniform = term.base;
    return true;
  }
  const char *suffix = text + strcspn(text, ".");
  address->has_base = true;
  address->base = term.base;
  address->is_wide = same_text(suffix, ".64");
  address->is_narrow = same_text(suffix, ".U32");
  if (starts_with(suffix, ".X")) address->scale = (uint32_t)strtoul(suffix + strlen(".X"), NULL, 10);
  return !*suffix || address->is_wide || address->is_narrow || address->scale > 1;
}

// Reads "R2.64+UR4+-0x10]".
static bool parse_sum(const char *text, Operand *address) {
  bool is_understood = true;
  address->scale = 1;
  while (*text && *text != ']') {
    const size_t length = strcspn(text, "+]");
    is_understood &= add_term(label_format("%.*s", (int)length, text).text, address);
    text += length + (text[length] == '+');
  }
  return is_understood;
}

// "[R2]", "desc[UR4][R2.64]", "c[0x0][R2]", or another word with registers in brackets.
static void parse_brackets(const char *text, Operand *operand) {
  const char *first = strchr(text, '['), *last = strrchr(text, '[');
  const bool is_understood = parse_sum(last + 1, operand);
  Operand leading = {0};
  if (first != last) parse_sum(first + 1, &leading);
  operand->has_descriptor = leading.has_uniform;
  operand->descriptor = leading.uniform;
  operand->bank = (uint32_t)leading.number;

  operand->kind = OPERAND_HANDLE;
  if (is_understood && (text == last || starts_with(text, "desc["))) operand->kind = OPERAND_MEMORY;
  if (is_understood && first != last && starts_with(text, "c[")) operand->kind = OPERAND_CONSTANT;
}

static Special special_named(const char *name) {
  static const char *const names[] = {
      [SPECIAL_THREAD_X] = "SR_TID.X",           [SPECIAL_THREAD_Y] = "SR_TID.Y",
      [SPECIAL_THREAD_Z] = "SR_TID.Z",           [SPECIAL_BLOCK_X] = "SR_CTAID.X",
      [SPECIAL_BLOCK_Y] = "SR_CTAID.Y",          [SPECIAL_BLOCK_Z] = "SR_CTAID.Z",
      [SPECIAL_RANK_IN_CLUSTER] = "SR_CgaCtaId", [SPECIAL_SHARED_WINDOW] = "SR_SWINHI",
      [SPECIAL_STACK_LIMIT] = "SR_LMEMHIOFF",    [SPECIAL_LANE] = "SR_LANEID",
      [SPECIAL_LANES_EQUAL] = "SR_EQMASK",       [SPECIAL_LANES_BELOW] = "SR_LTMASK",
      [SPECIAL_LANES_UP_TO] = "SR_LEMASK",       [SPECIAL_LANES_ABOVE] = "SR_GTMASK",
      [SPECIAL_LANES_FROM] = "SR_GEMASK",
  };
  for (Special special = 0; special < COUNT_OF(names); special++)
    if (same_text(names[special], name)) return special;
  return SPECIAL_OTHER;
}

// What follows a register or a constant, such as ".H0_H0".
static void parse_part(const char *text, Operand *operand) {
  static const struct {
    const char *suffix;
    OperandPart part;
    uint32_t byte;
  } parts[] = {{"", PART_WHOLE, 0},          {".F32x2.HI_LO", PART_WHOLE, 0}, {".B1", PART_FROM_BYTE, 1},
               {".B2", PART_FROM_BYTE, 2},   {".B3", PART_FROM_BYTE, 3},      {".H1", PART_FROM_BYTE, 2},
               {".H0_H0", PART_REPEATED, 0}, {".H1_H1", PART_REPEATED, 2},    {".F32", PART_REPEATED, 0}};
  static const char reuse[] = ".reuse";
  Label suffix = label_format("%s", text + strcspn(text, "."));
  char *hint = strstr(suffix.text, reuse);
  if (hint) memmove(hint, hint + strlen(reuse), strlen(hint + strlen(reuse)) + 1);
  suffix.text[strcspn(suffix.text, "|")] = '\0';

  operand->part = PART_UNKNOWN;
  for (size_t at = 0; at < COUNT_OF(parts); at++) {
    if (!same_text(parts[at].suffix, suffix.text)) continue;
    operand->part = parts[at].part;
    operand->byte = parts[at].byte;
  }
}

Operand operand_parse(const char *text) {
  Operand operand = {.width = 1};
  if (parse_integer(text, &operand.number)) {
    operand.kind = OPERAND_NUMBER;
    return operand;
  }
  if (starts_with(text, "SR_")) {
    operand.kind = OPERAND_SPECIAL;
    operand.special = special_named(text);
    return operand;
  }

  operand.is_negated = *text == '-';
  operand.is_inverted = *text == '~' || *text == '!';
  text += operand.is_negated || operand.is_inverted;
  operand.is_absolute = *text == '|';
  text += operand.is_absolute;
  if (strchr(text, '[') && strchr(text, ']')) {
    parse_brackets(text, &operand);
    parse_part(strrchr(text, ']'), &operand);
  } else if (parse_register(text, &operand)) {
    parse_part(text, &operand);
  }
  return operand;
}

void registers_add_operand(RegisterSet *set, const Operand *operand) {
  if (operand->kind == OPERAND_REGISTER)
    registers_add_run(set, operand->base, operand->is_predicate ? 1 : operand->width);
  if (operand->kind == OPERAND_PREDICATES) registers_add_run(set, operand->base, PREDICATE_COUNT);
  // The width of a constant is that of its value, not of its index.
  const uint32_t width = operand->kind == OPERAND_CONSTANT ? 1 : operand->width;
  if (operand->has_base) registers_add_run(set, operand->base, operand->is_narrow ? 1 : width);
  if (operand->has_uniform) registers_add_run(set, operand->uniform, width);
  if (operand->has_descriptor) registers_add_run(set, operand->descriptor, 2);
}
