#include "backend/analysis/catches/nan_marks.h"

#include <math.h>

#include "backend/isa/sums.h"

enum { WORD_SIZE = 4, HALF_SIZE = 2, HALF_BITS = 16, LONGEST_ROUTINE = 200 };

void nan_marks_deinit(NanMarks *marks) {
  block_memory_deinit(&marks->memory);
  VEC_FREE(marks->births);
  VEC_FREE(marks->pending);
}

// Every format's NaNs have these bits of their uppermost half word set.
static bool may_be_nan(uint32_t word) {
  enum { EXPONENT = 0x7c00 };
  return (word & EXPONENT) == EXPONENT || (word >> HALF_BITS & EXPONENT) == EXPONENT;
}

bool effects_may_make_nan(const Effects *effects) {
  for (size_t at = 0; at < effects->write_count; at++)
    if (may_be_nan(effects->writes[at].value) || bank_is_predicate(effects->writes[at].where.bank))
      return true;
  return effects->store.kind != STORE_NONE;
}

static Mark *mark_of(const NanMarks *marks, uint32_t lane, Register where) {
  return &marks->lanes[lane].registers[where.bank == BANK_UNIFORM][where.number];
}

static uint32_t flat_thread(const LaneStep *step) { return step->view->any.warp->first_thread + step->lane; }

static const Instruction *instruction_of(const LaneStep *step) {
  return instruction_at(step->view->analysis, step->view->code);
}

static Mark add_birth(NanMarks *marks, const LaneStep *step, Birth birth) {
  birth.code = step->view->code;
  birth.thread = flat_thread(step);
  memcpy(birth.calls, step->calls, sizeof birth.calls);
  VEC_PUSH(marks->births, birth);
  return (Mark)marks->births.count;
}

// The routines for a division and a root find out that there is no result, and then give a constant.
static Mark add_birth_in_routine(NanMarks *marks, const LaneStep *step, Birth birth) {
  const LaneMarks *lane = &marks->lanes[step->lane];
  const bool is_doomed = lane->doomed && step->step - lane->doomed_step < LONGEST_ROUTINE;
  if (is_doomed && (birth.kind == BIRTH_GIVEN || marks->births.items[lane->doomed - 1].kind == BIRTH_DIVIDED))
    return lane->doomed;
  return add_birth(marks, step, birth);
}

static void doom(NanMarks *marks, const LaneStep *step, Mark mark) {
  marks->lanes[step->lane].doomed = mark;
  marks->lanes[step->lane].doomed_step = step->step;
}

// Only the first instruction that takes a loaded word for a float tells which float that was. A word that has
// changed on the way held two.
static void note_taken_as(NanMarks *marks, Mark mark, uint32_t word, DataType type) {
  Birth *birth = mark ? &marks->births.items[mark - 1] : NULL;
  if (!birth || birth->kind != BIRTH_LOADED || birth->size) return;
  birth->size = word == birth->word ? data_size(type) : HALF_SIZE;
  const DataType half = type == DATA_F16 ? DATA_F16 : DATA_BF16;
  if (birth->size > WORD_SIZE) birth->address.offset -= WORD_SIZE;
  if (birth->size == HALF_SIZE && !isnan(float_to_double(birth->word & UINT16_MAX, half)))
    birth->address.offset += HALF_SIZE;
}

// Loads and stores

static Mark mark_of_loaded(NanMarks *marks, const LaneStep *step, const Operand *from, uint32_t number,
                           uint32_t word) {
  MemoryAccess access;
  if (!interpret_access(instruction_of(step), from, &step->view->state, step->lane, &access)) return 0;
  const Address address = {from->space, access.address + (uint64_t)number * WORD_SIZE};
  Mark mark;
  if (block_memory_mark(&marks->memory, flat_thread(step), address, access.size, &mark)) return mark;
  return add_birth(marks, step,
                   (Birth){.kind = BIRTH_LOADED,
                           .address = block_memory_place(&marks->memory, address),
                           .word = word,
                           .size = access.size == HALF_SIZE ? HALF_SIZE : 0});
}

static Mark mark_of_stored(NanMarks *marks, const LaneStep *step, uint32_t number) {
  const Instruction *instruction = instruction_of(step);
  const Operand *source = instruction_source(instruction, 1);
  uint32_t word;
  memcpy(&word, step->effects->store.bytes + (size_t)number * WORD_SIZE, sizeof word);
  if (!may_be_nan(word)) return 0;
  if (source->kind == OPERAND_MEMORY) return mark_of_loaded(marks, step, source, number, word);
  // The data of the widest stores lies in two operands.
  const Operand part = operand_word(source + number / source->width, number % source->width);
  return part.kind == OPERAND_REGISTER ? *mark_of(marks, step->lane, part.base) : 0;
}

static void follow_store(NanMarks *marks, const LaneStep *step) {
  const Store *store = &step->effects->store;
  const Operand *access = instruction_access(instruction_of(step), 0);
  if (store->kind == STORE_UNKNOWN_BYTES && access && access->access == ACCESS_ATOMIC) {
    block_memory_forget(&marks->memory, flat_thread(step), store);
    return;
  }
  Mark stored[LARGEST_ACCESS / WORD_SIZE] = {0};
  for (uint32_t number = 0; store->kind == STORE_KNOWN && number * WORD_SIZE < store->size; number++)
    stored[number] = mark_of_stored(marks, step, number);
  block_memory_store(&marks->memory, flat_thread(step), store, stored);
}

// Floats

// Returns false unless one of the float sources is a NaN. `operands` gets them all.
static bool find_nan_source(NanMarks *marks, const LaneStep *step, uint32_t element, double *operands,
                            Mark *mark) {
  const Instruction *instruction = instruction_of(step);
  for (size_t at = 0; at < MIN(instruction_data_sources(instruction), MOST_BIRTH_OPERANDS); at++) {
    const Operand *source = instruction_source(instruction, at);
    const DataType type = data_element(source->type);
    const uint32_t own = type == source->type ? 0 : element;
    if (!interpret_float(source, &step->view->state, step->lane, own, &operands[at]) || !isnan(operands[at]))
      continue;
    const Operand top = operand_word(source, source->type == DATA_F32X2 ? own : source->width - 1);
    uint64_t word;
    if (top.kind != OPERAND_REGISTER || !interpret_operand(&top, &step->view->state, step->lane, &word)) {
      *mark = add_birth_in_routine(marks, step, (Birth){.kind = BIRTH_GIVEN});
      return true;
    }
    *mark = *mark_of(marks, step->lane, top.base);
    note_taken_as(marks, *mark, (uint32_t)word, type);
    return true;
  }
  return false;
}

// Returns false unless the word has a NaN of the result's type, or the upper part of one.
static bool find_nan_result(const LaneStep *step, const RegisterWrite *write, uint32_t *element) {
  const Operand *result = &instruction_of(step)->operands[0];
  const DataType type = data_element(result->type);
  const uint32_t word = write->where.number - result->base.number;
  uint32_t lower = 0;
  if (type == DATA_F64) {
    *element = 0;
    return word && effects_value(step->effects, result->base, &lower) &&
           isnan(float_to_double((uint64_t)write->value << 32 | lower, type));
  }
  *element = word;
  if (data_size(type) == WORD_SIZE) return isnan(float_to_double(write->value, type));
  const bool is_lower = isnan(float_to_double(write->value & UINT16_MAX, type));
  *element = !is_lower;
  return is_lower || isnan(float_to_double(write->value >> HALF_BITS, type));
}

static bool computes(Operation operation) {
  return operation == OPERATION_FLOAT_ADD || operation == OPERATION_FLOAT_MULTIPLY ||
         operation == OPERATION_FLOAT_MULTIPLY_ADD || operation == OPERATION_APPROXIMATE;
}

static Mark mark_of_float(NanMarks *marks, const LaneStep *step, const RegisterWrite *write) {
  const Operation operation = instruction_operation(instruction_of(step));
  Birth birth = {.kind = BIRTH_COMPUTED};
  uint32_t element;
  Mark mark = 0;
  if (!find_nan_result(step, write, &element) ||
      find_nan_source(marks, step, element, birth.operands, &mark) || !computes(operation))
    return mark;
  mark = add_birth_in_routine(marks, step, birth);
  if (operation == OPERATION_APPROXIMATE) doom(marks, step, mark);
  return mark;
}

static void follow_division(NanMarks *marks, const LaneStep *step) {
  Birth birth = {.kind = BIRTH_DIVIDED};
  Mark mark = 0;
  const bool is_doomed = step->effects->write_count &&
                         !find_nan_source(marks, step, 0, birth.operands, &mark) &&
                         isnan(birth.operands[0] / birth.operands[1]);
  doom(marks, step, is_doomed ? add_birth(marks, step, birth) : 0);
}

// All else: copies, choices, shuffles and work on bits

// Sees which registers a result rests on, by working it out once more.
typedef struct {
  WarpState state;
  WarpState *inner;
  const NanMarks *marks;
  uint32_t result;
  Mark mark;
  bool is_copy, reads_data;
} Spy;

static bool spy_on_register(WarpState *state, uint32_t lane, Register where, uint32_t *value) {
  Spy *spy = (Spy *)state;
  if (!spy->inner->read_register(spy->inner, lane, where, value)) return false;
  if (bank_is_predicate(where.bank)) return true;
  spy->reads_data = true;
  const Mark mark = may_be_nan(*value) ? *mark_of(spy->marks, lane, where) : 0;
  if (!mark || spy->is_copy) return true;
  spy->is_copy = *value == spy->result;
  const bool is_of_floats = spy->marks->births.items[mark - 1].kind < BIRTH_GIVEN;
  if (spy->is_copy || !spy->mark || is_of_floats) spy->mark = mark;
  return true;
}

static bool spy_on_constant(WarpState *state, uint32_t bank, uint32_t offset, uint32_t size, uint8_t *bytes) {
  WarpState *inner = ((Spy *)state)->inner;
  return inner->read_constant(inner, bank, offset, size, bytes);
}

static Mark mark_of_bits(NanMarks *marks, const LaneStep *step, const RegisterWrite *write) {
  WarpState *inner = &step->view->state;
  Spy spy = {
      .state = {.read_register = spy_on_register, .read_constant = spy_on_constant, .active = inner->active},
      .inner = inner,
      .marks = marks,
      .result = write->value};
  Effects again;
  interpret(instruction_of(step), &spy.state, step->lane, &again);
  if (spy.mark) return spy.mark;
  return add_birth_in_routine(marks, step, (Birth){.kind = spy.reads_data ? BIRTH_OF_INTEGERS : BIRTH_GIVEN});
}

static Mark mark_of_result(NanMarks *marks, const LaneStep *step, const RegisterWrite *write) {
  const Instruction *instruction = instruction_of(step);
  const Operation operation = instruction_operation(instruction);
  uint32_t number;
  if (operation == OPERATION_LOAD && instruction_result_word(instruction, write->where, &number))
    return mark_of_loaded(marks, step, instruction_access(instruction, 0), number, write->value);
  const bool is_on_floats = data_is_float(instruction->operands[0].type) &&
                            operation != OPERATION_FLOAT_SELECT && operation != OPERATION_FLOAT_COMPARE;
  return is_on_floats ? mark_of_float(marks, step, write) : mark_of_bits(marks, step, write);
}

void nan_marks_follow(NanMarks *marks, const LaneStep *step) {
  const Effects *effects = step->effects;
  if (instruction_operation(instruction_of(step)) == OPERATION_CHECK_DIVISION) follow_division(marks, step);
  for (const RegisterWrite *write = effects->writes; write < effects->writes + effects->write_count;
       write++) {
    if (bank_is_predicate(write->where.bank) || !may_be_nan(write->value)) continue;
    const Mark mark = mark_of_result(marks, step, write);
    VEC_PUSH(marks->pending, (PendingMark){.to = mark_of(marks, step->lane, write->where), .mark = mark});
  }
  if (effects->store.kind != STORE_NONE) follow_store(marks, step);
}

void nan_marks_settle(NanMarks *marks) {
  VEC_EACH (pending, marks->pending) *pending->to = pending->mark;
  marks->pending.count = 0;
}

Birth nan_marks_birth(NanMarks *marks, uint32_t lane, Register where, uint32_t word, DataType type) {
  const Mark mark = *mark_of(marks, lane, where);
  note_taken_as(marks, mark, word, type);
  return mark ? marks->births.items[mark - 1] : (Birth){.kind = BIRTH_UNKNOWN};
}
