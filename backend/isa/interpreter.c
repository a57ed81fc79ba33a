// Operands and results. The operations are in the files named evaluate_*.c.
#include "backend/isa/evaluation.h"

static bool read_registers(WarpState *state, uint32_t lane, Register first, uint32_t count, uint64_t *value) {
  uint32_t low, high = 0;
  if (count > 2 || !state->read_register(state, lane, first, &low)) return false;
  if (count == 2 && !state->read_register(state, lane, (Register){first.bank, first.number + 1}, &high))
    return false;
  *value = (uint64_t)high << 32 | low;
  return true;
}

static bool read_special(WarpState *state, uint32_t lane, Special special, uint32_t *value) {
  const LaneMask own = lane_bit(lane), below = own - 1;
  switch (special) {
    case SPECIAL_OTHER: return false;
    case SPECIAL_LANE: *value = lane; return true;
    case SPECIAL_LANES_EQUAL: *value = own; return true;
    case SPECIAL_LANES_BELOW: *value = below; return true;
    case SPECIAL_LANES_UP_TO: *value = below | own; return true;
    case SPECIAL_LANES_ABOVE: *value = ~(below | own); return true;
    case SPECIAL_LANES_FROM: *value = ~below; return true;
    default: return state->read_special && state->read_special(state, lane, special, value);
  }
}

bool read_address(const Operand *operand, WarpState *state, uint32_t lane, uint64_t *address) {
  const uint32_t width = operand->kind == OPERAND_CONSTANT ? 1 : operand->width;
  uint64_t base = 0, uniform = 0;
  if (operand->has_base && !read_registers(state, lane, operand->base, operand->is_narrow ? 1 : width, &base))
    return false;
  if (operand->has_uniform && !read_registers(state, lane, operand->uniform, width, &uniform)) return false;
  *address = (base * operand->scale + uniform + operand->number) & low_bits(32 * width);
  return true;
}

bool read_constant(const Operand *operand, WarpState *state, uint32_t lane, uint32_t size, uint8_t *bytes) {
  uint64_t offset;
  return operand->kind == OPERAND_CONSTANT && state->read_constant &&
         read_address(operand, state, lane, &offset) &&
         state->read_constant(state, operand->bank, (uint32_t)offset, size, bytes);
}

bool interpret_operand(const Operand *operand, WarpState *state, uint32_t lane, uint64_t *value) {
  uint32_t word = 0;
  bool is_known = false;
  *value = 0;
  switch (operand->kind) {
    case OPERAND_NUMBER: *value = operand->number & low_bits(32 * operand->width); return true;
    case OPERAND_REGISTER: return read_registers(state, lane, operand->base, operand->width, value);
    case OPERAND_MEMORY: return read_address(operand, state, lane, value);
    case OPERAND_CONSTANT:
      return operand->width <= 2 && read_constant(operand, state, lane, 4 * operand->width, (uint8_t *)value);
    case OPERAND_SPECIAL: is_known = read_special(state, lane, operand->special, &word); break;
    case OPERAND_SYMBOL: is_known = state->read_symbol && state->read_symbol(state, &word); break;
    default: break;
  }
  *value = word;
  return is_known && operand->width == 1;
}

bool interpret_float(const Operand *operand, WarpState *state, uint32_t lane, uint32_t element,
                     double *value) {
  const DataType type = data_element(operand->type);
  const uint32_t width = 8 * data_size(type);
  uint64_t bits;
  if (!data_is_float(type) || operand->part == PART_UNKNOWN ||
      !interpret_operand(operand, state, lane, &bits))
    return false;
  const uint32_t shift = 8 * operand->byte + (operand->part == PART_REPEATED ? 0 : width * element);
  *value = float_to_double(shift < 64 ? bits >> shift & low_bits(width) : 0, type);
  return true;
}

static bool read_predicate(const Operand *operand, WarpState *state, uint32_t lane, bool *holds) {
  uint64_t value;
  if (!operand->is_predicate || !interpret_operand(operand, state, lane, &value)) return false;
  *holds = (value != 0) != operand->is_inverted;
  return true;
}

bool interpret_guard(const Instruction *instruction, WarpState *state, uint32_t lane, bool *holds) {
  return read_predicate(&instruction->guard, state, lane, holds);
}

bool interpret_jump(const Instruction *instruction, WarpState *state, uint32_t lane, bool *is_taken) {
  // A jump that any one lane can ask for depends on the others.
  if (!instruction->opcode || instruction_has(instruction, MODIFIER_ANY)) return false;
  if (!interpret_guard(instruction, state, lane, is_taken)) return false;
  if (instruction_has(instruction, MODIFIER_DIVERGED)) *is_taken = false;
  const Operand *second = &instruction->operands[0];
  return !*is_taken || !second->is_predicate || read_predicate(second, state, lane, is_taken);
}

uint64_t source_bits(Evaluation *evaluation, size_t source) {
  uint64_t value = 0;
  if (source >= source_count(evaluation)) give_up(evaluation);
  // Once one is unknown the rest are not asked for, since an answer can cost its owner a long search.
  if (!evaluation->is_known) return 0;
  const Operand *operand = source_operand(evaluation, source);
  evaluation->is_known = operand->kind != OPERAND_MEMORY && operand->part != PART_UNKNOWN &&
                         interpret_operand(operand, evaluation->state, evaluation->lane, &value);
  return value >> 8 * operand->byte;
}

uint64_t source_integer(Evaluation *evaluation, size_t source) {
  uint64_t value = source_bits(evaluation, source);
  if (!evaluation->is_known) return 0;
  const Operand *operand = source_operand(evaluation, source);
  if (operand->is_absolute) give_up(evaluation);
  if (operand->is_inverted) value = ~value;
  if (operand->is_negated) value = 0 - value;
  return value & low_bits(32 * operand->width);
}

bool source_predicate(Evaluation *evaluation, size_t source) {
  bool holds = false;
  evaluation->is_known =
      evaluation->is_known && source < source_count(evaluation) &&
      read_predicate(source_operand(evaluation, source), evaluation->state, evaluation->lane, &holds);
  return holds;
}

uint64_t source_float(Evaluation *evaluation, size_t source, uint32_t element) {
  uint64_t bits = source_bits(evaluation, source);
  if (!evaluation->is_known) return 0;
  const Operand *operand = source_operand(evaluation, source);
  const DataType type = data_element(operand->type);
  const uint32_t size = 8 * data_size(type);
  if (operand->part != PART_REPEATED) bits >>= size * element;
  bits &= low_bits(size);
  if (operand->is_absolute) bits &= ~float_sign(type);
  if (operand->is_negated) bits ^= float_sign(type);
  return has_modifier(evaluation, MODIFIER_FLUSH) && type != DATA_F64 ? float_flush(bits, type) : bits;
}

const Operand *data_result(const Evaluation *evaluation) {
  const Instruction *instruction = evaluation->instruction;
  for (size_t at = 0; at < instruction->result_count; at++)
    if (!instruction->operands[at].is_predicate) return &instruction->operands[at];
  return NULL;
}

void set_register(Evaluation *evaluation, Register where, uint32_t value) {
  Effects *effects = evaluation->effects;
  if (effects->write_count < MOST_WRITES && where.number < MAX_REGISTERS)
    effects->writes[effects->write_count++] = (RegisterWrite){.where = where, .value = value};
}

void set_data_result(Evaluation *evaluation, uint64_t value) {
  const Operand *result = data_result(evaluation);
  if (!result || result->kind != OPERAND_REGISTER) return;
  set_register(evaluation, result->base, (uint32_t)value);
  if (result->width == 2)
    set_register(evaluation, (Register){result->base.bank, result->base.number + 1}, (uint32_t)(value >> 32));
}

void set_predicate_result(Evaluation *evaluation, size_t number, bool value) {
  const Instruction *instruction = evaluation->instruction;
  size_t passed = 0;
  for (size_t at = 0; at < instruction->result_count; at++) {
    const Operand *result = &instruction->operands[at];
    if (!result->is_predicate) continue;
    if (passed == number && result->kind == OPERAND_REGISTER) set_register(evaluation, result->base, value);
    passed++;
  }
}

bool combine_with(const Evaluation *evaluation, bool outcome, bool other) {
  if (has_modifier(evaluation, MODIFIER_OR)) return outcome || other;
  if (has_modifier(evaluation, MODIFIER_XOR)) return outcome != other;
  return outcome && other;
}

void interpret(const Instruction *instruction, WarpState *state, uint32_t lane, Effects *effects) {
  Evaluation evaluation = {
      .instruction = instruction, .state = state, .lane = lane, .effects = effects, .is_known = true};
  effects->write_count = 0;
  effects->store.kind = STORE_NONE;
  effects->is_approximate = false;
  const bool is_modelled = evaluate_integers(&evaluation) || evaluate_bits(&evaluation) ||
                           evaluate_floats(&evaluation) || evaluate_conversions(&evaluation) ||
                           evaluate_across_lanes(&evaluation) || evaluate_memory(&evaluation);
  if (!is_modelled || !evaluation.is_known) effects->write_count = 0;
}

bool effects_value(const Effects *effects, Register where, uint32_t *value) {
  for (const RegisterWrite *write = effects->writes; write < effects->writes + effects->write_count;
       write++) {
    if (write->where.bank != where.bank || write->where.number != where.number) continue;
    *value = write->value;
    return true;
  }
  return false;
}
