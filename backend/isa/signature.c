// The letters of a signature:
//
//   p  a predicate                     P  all the predicates
//   i  an integer of 32 bits           u  the same in a uniform register
//   l  an integer of 64 bits           n  one of 32 or 64, as the modifiers say
//   f  a float                         F  two floats
//   h  two halves                      d  a double
//   z  a conversion's integer          r, s  its first and second type of float
//   m  an address in the row's space   S  a shared address that is written
//   v  data that is loaded or stored   M  several matrices, or columns of tensor memory
//   A, B, C  a product's fragments     G  the descriptors of both its factors
//   t, T  the first two components of a texel, and the other two
//   k  a surface's coordinates         K  a tensor's, after two shared addresses
//   2, 4  at most so many registers    x  anything that has at most one
#include "backend/isa/signature.h"

#include <math.h>

enum { WORD_SIZE = 4 };

static DataType integer_type(const Instruction *instruction) {
  return modifiers_type(&instruction->modifiers, false, DATA_S32);
}

static DataType halves_type(const Instruction *instruction) {
  const DataType named = modifiers_type(&instruction->modifiers, true, DATA_F16);
  return data_element(named) == DATA_BF16 ? DATA_BF16X2 : DATA_F16X2;
}

static DataType type_for(const Instruction *instruction, char letter) {
  switch (letter) {
    case 'p': return DATA_PREDICATE;
    case 'i':
    case 'u': return DATA_B32;
    case 'l': return DATA_B64;
    case 'n': return data_size(integer_type(instruction)) == sizeof(uint64_t) ? DATA_B64 : DATA_B32;
    case 'f': return DATA_F32;
    case 'F': return DATA_F32X2;
    case 'h': return halves_type(instruction);
    case 'd': return DATA_F64;
    case 'z': return integer_type(instruction);
    case 'r': return modifiers_type(&instruction->modifiers, true, DATA_F32);
    case 's': return instruction->modifiers.types[1];
    case 'v': return instruction->type == DATA_B256 ? DATA_B128 : instruction->type;
    default: return DATA_NONE;
  }
}

// A fragment's elements are spread evenly over the lanes. A whole warp group shares a product of 64 rows.
static uint32_t fragment_width(const Instruction *instruction, char letter) {
  enum { ROWS_OF_A_WARP = 16 };
  const Modifiers *modifiers = &instruction->modifiers;
  const uint32_t rows = MIN(modifiers->m, ROWS_OF_A_WARP), bytes_of_a_register = WARP_SIZE * WORD_SIZE;
  if (letter == 'C') {
    DataType sum = modifiers->types[0] == DATA_F16 ? DATA_F16 : DATA_F32;
    if (instruction->opcode->type == DATA_F64) sum = DATA_F64;
    return rows * modifiers->n * data_size(sum) / bytes_of_a_register;
  }
  const DataType factor = modifiers->types[1] ? modifiers->types[1] : instruction->opcode->type;
  return (letter == 'A' ? rows : modifiers->n) * modifiers->k * data_size(factor) / bytes_of_a_register;
}

static uint32_t width_for(const Instruction *instruction, char letter, DataType type) {
  const Modifiers *modifiers = &instruction->modifiers;
  switch (letter) {
    case 'A':
    case 'B':
    case 'C': return fragment_width(instruction, letter);
    case 'M': {
      const bool is_in_shared = instruction->opcode->space == SPACE_SHARED;
      return MAX(modifiers->repeats, 1) * (is_in_shared ? 1 : data_size(instruction->type) / WORD_SIZE);
    }
    case 'k': return modifiers->dimensions;
    case 'K': return modifiers->dimensions + 2;
    case 't':
    case 'T':
    case '2': return 2;
    case 'G':
    case '4': return 4;
    default: return MAX(data_size(type) / WORD_SIZE, 1);
  }
}

static bool fits(const Operand *operand, char letter) {
  switch (letter) {
    case 'x': return true;
    case 'p': return operand->is_predicate && operand->part == PART_WHOLE;
    case 'P': return operand->kind == OPERAND_PREDICATES;
    case 'm':
    case 'S': return operand->kind == OPERAND_MEMORY;
    case 'G': return operand->kind == OPERAND_HANDLE;
    case '4': return !operand->is_predicate && operand->kind != OPERAND_HANDLE;
    case 'v': return !operand->is_predicate && operand->kind != OPERAND_MEMORY;
    default: return !operand->is_predicate;
  }
}

static void describe_address(const Instruction *instruction, char letter, Operand *operand) {
  operand->space = letter == 'S' ? SPACE_SHARED : instruction->opcode->space;
  operand->access = letter == 'S' ? ACCESS_STORE : instruction->opcode->access;
  // `.E` marks an address of 64 bits, whether or not the operand says so too.
  const bool can_be_wide = operand->space == SPACE_GLOBAL || operand->space == SPACE_GENERIC;
  const bool is_wide =
      can_be_wide && (operand->is_wide || instruction_has(instruction, MODIFIER_WIDE_ADDRESS));
  operand->width = is_wide ? 2 : 1;
  operand->type = is_wide ? DATA_B64 : DATA_B32;
}

// Takes the digits of a float, or of two halves with the upper one first. Returns how many texts that was.
static size_t take_float(const OperandTexts *texts, size_t at, Operand *operand) {
  const DataType element = data_element(operand->type);
  const size_t count = operand->type == DATA_F16X2 || operand->type == DATA_BF16X2 ? 2 : 1;
  uint64_t number = 0;
  bool has_nan = false;
  for (size_t part = 0; part < count; part++) {
    double value;
    if (at + part == texts->count || !operand_parse_float(texts->texts[at + part], &value)) return 1;
    number = number << 16 | real_to_bits(real_from_double(value), element, ROUND_NEAREST);
    has_nan |= isnan(value) != 0;
  }
  // The text does not say which NaN it is, and the compiler keeps integers in some.
  if (has_nan) number = (uint64_t)encoding_immediate(texts->bits) << (element == DATA_F64 ? 32 : 0);
  *operand = (Operand){.kind = OPERAND_NUMBER,
                       .part = operand->type == DATA_F32X2 ? PART_REPEATED : PART_WHOLE,
                       .number = number,
                       .type = operand->type,
                       .width = operand->width};
  return count;
}

// Returns how many of the texts the operand took, or 0 if it does not fit the letter.
static size_t take_operand(Instruction *instruction, char letter, const OperandTexts *texts, size_t at) {
  if (at == texts->count) return 0;
  Operand operand = operand_parse(texts->texts[at]);
  if (!fits(&operand, letter)) return 0;
  operand.type = type_for(instruction, letter);
  operand.width = width_for(instruction, letter, operand.type);
  if (!operand.width) return 0;

  size_t taken = 1;
  if (letter == 'm' || letter == 'S') describe_address(instruction, letter, &operand);
  if (operand.kind == OPERAND_OTHER && data_is_float(operand.type)) taken = take_float(texts, at, &operand);
  if (letter == 'F' && operand.part == PART_REPEATED) operand.width = 1;
  // One float in the place of two halves is another arithmetic.
  if (letter == 'h' && strstr(texts->texts[at], ".F32")) operand.part = PART_UNKNOWN;
  instruction->operands[instruction->count++] = operand;
  return taken;
}

// The last operand of a texture instruction may be a mask of the components that it gives.
static void narrow_texel(Instruction *instruction) {
  const Operand *last = &instruction->operands[instruction->count - 1];
  const bool has_mask = last->kind == OPERAND_NUMBER && last[-1].kind == OPERAND_OTHER;
  const uint32_t components = has_mask ? (uint32_t)__builtin_popcountll(last->number) : 4;
  Operand *first = &instruction->operands[instruction->result_count - 1];
  first->width = CLAMP(components, 1, 2);
  first[-1].width = components == 3 ? 1 : 2;
}

bool signature_apply(Instruction *instruction, const OperandTexts *texts) {
  const char *signature = instruction->opcode->signature;
  size_t at = 0;
  for (const char *word = signature; *word; word = skip_spaces(word + strcspn(word, " "))) {
    if (*word == '=') {
      instruction->result_count = instruction->count;
      continue;
    }
    const bool repeats = word[1] == '*', is_optional = repeats || word[1] == '?';
    size_t taken;
    do {
      taken = take_operand(instruction, *word, texts, at);
      at += taken;
    } while (taken && repeats);
    if (!taken && !is_optional) return false;
  }
  if (at < texts->count) return false;
  if (strchr(signature, 't')) narrow_texel(instruction);
  return true;
}
