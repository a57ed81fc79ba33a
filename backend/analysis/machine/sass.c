#include "backend/analysis/machine/sass.h"

static bool parse_register(const char *text, Operand *operand) {
  const Label name = label_format("%.*s", (int)strcspn(text, ".+]|"), text);
  const bool is_true = same_text(name.text, "PT") || same_text(name.text, "UPT");
  if (is_true || same_text(name.text, "RZ") || same_text(name.text, "URZ") || same_text(name.text, "SRZ")) {
    operand->kind = OPERAND_NUMBER;
    operand->number = operand->is_predicate = is_true;
    return true;
  }
  if (!register_parse(name.text, &operand->base)) return false;
  operand->kind = OPERAND_REGISTER;
  operand->is_predicate = bank_is_predicate(operand->base.bank);
  return true;
}

// Reads "R2.64+UR4+-0x10]".
static void parse_sum(const char *text, Operand *operand) {
  for (operand->scale = 1; *text && *text != ']'; text += strcspn(text, "+]"), text += *text == '+') {
    Operand term = {0};
    const Label part = label_format("%.*s", (int)strcspn(text, "+]"), text);
    if (!parse_register(part.text, &term)) operand->number += (uint64_t)strtoll(part.text, NULL, 0);
    if (term.kind != OPERAND_REGISTER) continue;
    if (term.base.bank == BANK_UNIFORM) {
      operand->has_uniform = true;
      operand->uniform = term.base;
      continue;
    }
    operand->has_base = true;
    operand->base = term.base;
    operand->is_wide = strstr(part.text, ".64");
    operand->is_narrow = strstr(part.text, ".U32");
    if (strstr(part.text, ".X")) operand->scale = (uint32_t)strtoul(strstr(part.text, ".X") + 2, NULL, 10);
  }
}

static Operand parse_operand(const char *text) {
  Operand operand = {.text = label_format("%s", text)};
  char *reuse = strstr(operand.text.text, ".reuse");
  if (reuse) *reuse = '\0';
  char *end;
  operand.number = (uint64_t)strtoll(text, &end, 0);
  if (end > text && !*end) {
    operand.kind = OPERAND_NUMBER;
    return operand;
  }
  operand.number = 0;
  operand.is_negated = *text == '-';
  operand.is_inverted = *text == '~' || *text == '!';
  text += operand.is_negated || operand.is_inverted;
  const char *bracket = strrchr(text, '[');
  if (*text == '<') {
    operand.kind = OPERAND_SYMBOL;
  } else if (starts_with(text, "SR_")) {
    operand.kind = OPERAND_SPECIAL;
  } else if (bracket && (starts_with(text, "c[") || *text == '[' || starts_with(text, "desc["))) {
    operand.kind = *text == 'c' ? OPERAND_CONSTANT : OPERAND_MEMORY;
    operand.bank = (uint32_t)strtoul(text + strlen("c["), NULL, 0);
    parse_sum(bracket + 1, &operand);
  } else {
    parse_register(text, &operand);
  }
  return operand;
}

Sass sass_parse(const char *text) {
  Sass sass = {.guard = {.kind = OPERAND_NUMBER, .number = 1, .is_predicate = true}};
  AUTO_FREE char *copy = xstrdup(text ? text : "");
  char *cursor = copy, *word = next_word(&cursor);
  if (word && *word == '@') {
    sass.guard = parse_operand(word + 1);
    word = next_word(&cursor);
  }
  if (!word) return sass;
  sass.name = label_format("%.*s", (int)strcspn(word, "."), word);
  sass.modifiers = label_format("%s.", word + strlen(sass.name.text));
  for (char *part; sass.count < MOST_OPERANDS && (part = strsep(&cursor, ",")) && *(part = trim(part));)
    sass.operands[sass.count++] = parse_operand(part);
  return sass;
}

bool sass_is(const Sass *sass, const char *names) {
  const size_t length = strlen(sass->name.text);
  for (const char *at = names; *at; at = skip_spaces(at + strcspn(at, " ")))
    if (strcspn(at, " ") == length && strncmp(at, sass->name.text, length) == 0) return true;
  return false;
}

bool sass_has(const Sass *sass, const char *modifier) {
  const size_t length = strlen(modifier);
  for (const char *dot = strchr(sass->modifiers.text, '.'); dot; dot = strchr(dot + 1, '.'))
    if (strncmp(dot + 1, modifier, length) == 0 && dot[length + 1] == '.') return true;
  return false;
}

size_t sass_result_count(const Sass *sass) {
  if (!sass->count || sass->operands->kind == OPERAND_MEMORY ||
      sass_is(sass, "BRA BRX BRXU JMP JMX CALL RET EXIT BAR BSSY BSYNC BREAK WARPSYNC NANOSLEEP DEPBAR BPT"))
    return 0;
  if (sass->operands->is_predicate)
    return sass_is(sass, "FCHK SYNCS") || (sass_is(sass, "VOTE VOTEU") && sass->count == 2)
               ? 1
               : MIN(2, sass->count);
  size_t count = 1;
  while (count < MIN(3, sass->count - 1) && sass->operands[count].is_predicate) count++;
  return count;
}

uint32_t sass_access_size(const Sass *sass) {
  static const struct {
    const char *modifier;
    uint32_t size;
  } sizes[] = {{"U8", 1},  {"S8", 1},  {"U16", 2}, {"S16", 2},  {"64", 8},
               {"U64", 8}, {"S64", 8}, {"F64", 8}, {"128", 16}, {"256", 32}};
  if (sass_is(sass, "LDSM STSM")) return 16;
  for (size_t i = 0; i < COUNT_OF(sizes); i++)
    if (sass_has(sass, sizes[i].modifier)) return sizes[i].size;
  return 4;
}

bool registers_have(const RegisterSet *set, Register where) {
  return where.number > UINT8_MAX || set->bits[where.bank][where.number / 64] >> where.number % 64 & 1;
}

void registers_add(RegisterSet *set, Register where) {
  if (where.number <= UINT8_MAX) set->bits[where.bank][where.number / 64] |= 1ULL << where.number % 64;
}

// Too many does no harm: a register is then taken for lost when it is not.
static uint32_t result_width(const Sass *sass) {
  if (strstr(sass->name.text, "GMMA") || starts_with(sass->name.text, "LDT")) return MAX_REGISTERS;
  if (strstr(sass->name.text, "MMA") || *sass->name.text == 'T' || sass_is(sass, "SULD")) return 8;
  if (sass_is(sass, "SHF USHF")) return 1;
  if (sass_has(sass, "WIDE") || *sass->name.text == 'D' || sass_is(sass, "LEPC") ||
      (sass_is(sass, "CS2R") && !sass_has(sass, "32")))
    return 2;
  return MAX(1, sass_access_size(sass) / 4);
}

// A call by absolute address follows the ABI, under which R1, R2 and R16 to R31 survive it, but for the
// return address. The optimiser's other calls follow conventions of its own.
static void add_call_writes(const Sass *sass, RegisterSet *set) {
  const uint64_t survivors = sass_has(sass, "ABS") ? 0xffcf0006 : 0, before = set->bits[BANK_GENERAL][0];
  memset(set, 0xff, sizeof *set);
  set->bits[BANK_GENERAL][0] = before | ~survivors;
}

void sass_add_writes(const Sass *sass, RegisterSet *set) {
  if (sass->guard.kind == OPERAND_NUMBER && sass->guard.is_inverted) return;
  if (!*sass->name.text) memset(set, 0xff, sizeof *set);
  if (sass_is(sass, "CALL")) add_call_writes(sass, set);
  if (sass_is(sass, "R2P")) set->bits[BANK_PREDICATE][0] = UINT64_MAX;
  const bool keeps_itself = sass_is(sass, "MOV") && sass->count == 2 &&
                            same_text(sass->operands[0].text.text, sass->operands[1].text.text);
  for (size_t at = 0; !keeps_itself && at < sass_result_count(sass); at++) {
    const Operand *result = &sass->operands[at];
    for (uint32_t part = 0;
         result->kind == OPERAND_REGISTER && part < (result->is_predicate ? 1 : result_width(sass)); part++)
      registers_add(set, (Register){result->base.bank, result->base.number + part});
  }
}

bool sass_writes(const Sass *sass, Register where) {
  RegisterSet set = {{{0}}};
  sass_add_writes(sass, &set);
  return registers_have(&set, where);
}
