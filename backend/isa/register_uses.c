#include "backend/isa/register_uses.h"

#include "backend/isa/sums.h"

static Holding holding_of(DataType type) {
  switch (data_element(type)) {
    case DATA_TF32:
    case DATA_F32: return HOLDS_FLOAT;
    case DATA_F16: return HOLDS_HALVES;
    case DATA_BF16: return HOLDS_BRAIN_HALVES;
    case DATA_F64: return HOLDS_DOUBLE;
    default: return HOLDS_UNKNOWN;
  }
}

static bool is_matrix_product(const Instruction *instruction) {
  return instruction->modifiers.m && instruction->result_count;
}

static DataType sum_type(const Instruction *product) {
  if (product->opcode->type == DATA_F64) return DATA_F64;
  return data_is_float(product->modifiers.types[0]) ? product->modifiers.types[0] : DATA_S32;
}

// The sum comes in last, and may be all zeros.
static Holding holding_in_product(const Instruction *product, size_t at) {
  size_t last = product->count - 1;
  while (last && (product->operands[last].is_predicate || product->operands[last].kind == OPERAND_OTHER))
    last--;
  if (at == 0 || at == last)
    return sum_type(product) == DATA_S32 ? HOLDS_INTEGER : holding_of(sum_type(product));
  if (product->modifiers.types[1]) return holding_of(product->modifiers.types[1]);
  return holding_of(product->opcode->type);
}

// Logic, shifts and permutations are used on floats too.
static bool does_integer_arithmetic(const Instruction *instruction) {
  const Operation operation = instruction_operation(instruction);
  return operation == OPERATION_ADD || operation == OPERATION_MULTIPLY_ADD ||
         operation == OPERATION_SCALED_ADD || operation == OPERATION_COMPARE ||
         operation == OPERATION_EXTREME || operation == OPERATION_INTEGER_TO_FLOAT ||
         operation == OPERATION_FLOAT_TO_INTEGER;
}

// The compiler sets a register to any constant by adding that to a product of zeros.
static bool makes_a_constant(const Instruction *instruction) {
  for (size_t at = instruction->result_count; at < instruction->count; at++)
    if (instruction->operands[at].kind != OPERAND_NUMBER) return false;
  return true;
}

// FSEL also chooses between the words of doubles.
static bool only_copies(const Instruction *instruction) {
  const Operation operation = instruction_operation(instruction);
  Sum sum;
  return operation == OPERATION_MOVE || operation == OPERATION_SELECT ||
         operation == OPERATION_FLOAT_SELECT || operation == OPERATION_SHUFFLE ||
         (instruction->result_count && instruction->operands[0].width == 1 &&
          instruction_sum(instruction, instruction->operands[0].base, &sum) && sum_copied_word(&sum));
}

static RegisterUse use_of_data(const Instruction *instruction, size_t at) {
  const Operand *operand = &instruction->operands[at];
  RegisterUse use = {
      .first = operand->base, .count = operand->width, .is_result = at < instruction->result_count};
  if (only_copies(instruction)) {
    // A shuffle's later sources say which lane.
    use.is_copy = instruction_operation(instruction) != OPERATION_SHUFFLE || at <= instruction->result_count;
  } else if (is_matrix_product(instruction)) {
    use.holding = holding_in_product(instruction, at);
  } else if (!makes_a_constant(instruction)) {
    use.holding = holding_of(operand->type);
    if (!use.holding && does_integer_arithmetic(instruction)) use.holding = HOLDS_INTEGER;
  }
  return use;
}

size_t instruction_register_uses(const Instruction *instruction, RegisterUse uses[MOST_USES]) {
  size_t count = 0;
  for (size_t at = 0; instruction->opcode && at < instruction->count; at++) {
    const Operand *operand = &instruction->operands[at];
    if (operand->kind == OPERAND_REGISTER && !operand->is_predicate)
      uses[count++] = use_of_data(instruction, at);
    if (operand->kind != OPERAND_MEMORY) continue;
    const bool is_wide = operand->width == 2, is_base_wide = is_wide && !operand->is_narrow;
    if (operand->has_base)
      uses[count++] = (RegisterUse){.first = operand->base,
                                    .count = is_base_wide ? 2 : 1,
                                    .holding = is_base_wide ? HOLDS_POINTER : HOLDS_INTEGER};
    if (operand->has_uniform && is_wide && !(operand->has_base && is_base_wide))
      uses[count++] = (RegisterUse){.first = operand->uniform, .count = 2, .holding = HOLDS_POINTER};
  }
  return count;
}

Holding use_holding(const RegisterUse *use, Register where) {
  const bool is_upper_word = (where.number - use->first.number) % 2;
  if (is_upper_word && use->holding == HOLDS_DOUBLE) return HOLDS_DOUBLE_TOP;
  return is_upper_word && use->holding == HOLDS_POINTER ? HOLDS_POINTER_TOP : use->holding;
}

bool instruction_accumulator(const Instruction *instruction, Accumulator *accumulator) {
  if (!instruction->opcode || !is_matrix_product(instruction) ||
      instruction->modifiers.m < ACCUMULATOR_ROWS || instruction->operands[0].kind != OPERAND_REGISTER)
    return false;
  *accumulator = (Accumulator){.first = instruction->operands[0].base,
                               .count = instruction->operands[0].width,
                               .columns = instruction->modifiers.n,
                               .element = sum_type(instruction)};
  return true;
}

// Four lanes share a row, two neighbouring columns each. A lane's next two elements are eight rows down, and
// the two after those eight columns on.
MatrixCell accumulator_cell(uint32_t lane, uint32_t element) {
  return (MatrixCell){.row = lane / 4 + 8 * (element / 2 % 2),
                      .column = 8 * (element / 4) + 2 * (lane % 4) + element % 2};
}
