#include "backend/isa/modifiers.h"

#include "backend/base/text.h"

static const struct {
  const char *word;
  Modifier modifier;
} flags[] = {
    {"ADD", MODIFIER_ADDS},
    {"ALL", MODIFIER_ALL},
    {"AND", MODIFIER_AND},
    {"ANY", MODIFIER_ANY},
    {"BF", MODIFIER_AS_FLOAT},
    {"BFLY", MODIFIER_BUTTERFLY},
    {"CAS", MODIFIER_EXCHANGES},
    {"CAST", MODIFIER_EXCHANGES},
    {"COLLECTIVE", MODIFIER_COLLECTIVE},
    {"COS", MODIFIER_COSINE},
    {"DIV", MODIFIER_DIVERGED},
    {"DOWN", MODIFIER_DOWN},
    {"E", MODIFIER_WIDE_ADDRESS},
    {"EX", MODIFIER_UPPER_HALF},
    {"EX2", MODIFIER_EXPONENTIAL},
    {"EXCH", MODIFIER_EXCHANGES},
    {"FTZ", MODIFIER_FLUSH},
    {"HI", MODIFIER_HIGH},
    {"L", MODIFIER_LEFT},
    {"LG2", MODIFIER_LOGARITHM},
    {"MAX", MODIFIER_MAXIMUM},
    {"MIN", MODIFIER_MINIMUM},
    {"MMIO", MODIFIER_FRESH},
    {"NAN", MODIFIER_KEEPS_NAN},
    {"NTZ", MODIFIER_NAN_TO_ZERO},
    {"OR", MODIFIER_OR},
    {"PAND", MODIFIER_AND},
    {"RCP", MODIFIER_RECIPROCAL},
    {"RELU", MODIFIER_RELU},
    {"RSQ", MODIFIER_RECIPROCAL_ROOT},
    {"SAT", MODIFIER_SATURATE},
    {"SATFINITE", MODIFIER_STAYS_FINITE},
    {"SH", MODIFIER_SHIFT_AMOUNT},
    {"SIN", MODIFIER_SINE},
    {"SQRT", MODIFIER_ROOT},
    {"STRONG", MODIFIER_FRESH},
    {"SUM", MODIFIER_SUM},
    {"SX32", MODIFIER_SIGN_EXTEND},
    {"UP", MODIFIER_UP},
    {"W", MODIFIER_WRAP},
    {"X", MODIFIER_CARRY_IN},
    {"XOR", MODIFIER_XOR},
    {"ZFILL", MODIFIER_ZERO_FILL},
};

// Each stands at its set of Orders.
static const char *const comparisons[] = {"F",   "LT",  "EQ",  "LE",  "GT",  "NE",  "GE",  "NUM",
                                          "NAN", "LTU", "EQU", "LEU", "GTU", "NEU", "GEU", "T"};
// Each stands at its Rounding.
static const char *const roundings[] = {"RN", "RM", "RP", "RZ"};
static const char *const whole_roundings[] = {"ROUND", "FLOOR", "CEIL", "TRUNC"};
static const char *const scales[] = {"D8", "D4", "D2", "", "M2", "M4", "M8"};
static const char *const bytes[] = {"B0", "B1", "B2", "B3"};
static const char *const dimensions[] = {"", "1D", "2D", "3D", "4D", "5D"};

static bool find_word(const char *const *words, size_t count, const char *word, uint32_t *position) {
  for (uint32_t at = 0; at < count; at++) {
    if (strcmp(words[at], word) != 0) continue;
    *position = at;
    return true;
  }
  return false;
}
#define FIND_WORD(words, word, position) find_word(words, COUNT_OF(words), word, position)

static void add_type(Modifiers *modifiers, DataType type) {
  for (size_t at = 0; at < MOST_TYPES; at++) {
    if (modifiers->types[at]) continue;
    modifiers->types[at] = type;
    return;
  }
}

void modifiers_add(Modifiers *modifiers, const char *word) {
  for (size_t at = 0; at < COUNT_OF(flags); at++)
    if (strcmp(flags[at].word, word) == 0) modifiers->flags |= 1ULL << flags[at].modifier;
  add_type(modifiers, data_type_named(word));

  uint32_t position;
  if (FIND_WORD(comparisons, word, &position)) modifiers->comparison = position;
  if (FIND_WORD(roundings, word, &position)) modifiers->rounding = position;
  if (FIND_WORD(whole_roundings, word, &position)) modifiers->rounding = position;
  if (FIND_WORD(scales, word, &position)) modifiers->scale = (int)position - (int)COUNT_OF(scales) / 2;
  if (FIND_WORD(bytes, word, &position)) modifiers->byte = position;
  if (FIND_WORD(dimensions, word, &position)) modifiers->dimensions = position;

  uint64_t repeats;
  if (*word == 'x' && parse_number(word + 1, &repeats)) modifiers->repeats = (uint32_t)repeats;
  if (strcmp(word, "2") == 0 || strcmp(word, "4") == 0) modifiers->repeats = (uint32_t)(*word - '0');
}

bool modifiers_add_shape(Modifiers *modifiers, const char *word) {
  enum { LARGEST_SIDE = 256 };
  unsigned long m, n = 8, k;
  char *end;
  if (strchr(word, 'x')) {
    m = strtoul(word, &end, 10);
    n = *end == 'x' ? strtoul(end + 1, &end, 10) : 0;
    k = *end == 'x' ? strtoul(end + 1, &end, 10) : 0;
  } else if (starts_with(word, "168")) {
    m = 16;
    k = strtoul(word + strlen("168"), &end, 10);
  } else if (starts_with(word, "88")) {
    m = 8;
    k = strtoul(word + strlen("88"), &end, 10);
  } else {
    return false;
  }
  if (*end || !m || !n || !k || MAX(m, MAX(n, k)) > LARGEST_SIDE) return false;
  modifiers->m = (uint32_t)m;
  modifiers->n = (uint32_t)n;
  modifiers->k = (uint32_t)k;
  return true;
}

DataType modifiers_type(const Modifiers *modifiers, bool is_float, DataType otherwise) {
  for (size_t at = 0; at < MOST_TYPES && modifiers->types[at]; at++)
    if (data_is_float(modifiers->types[at]) == is_float) return modifiers->types[at];
  return otherwise;
}
