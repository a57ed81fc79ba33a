// Loads and stores.
#include "backend/isa/evaluation.h"

enum { WORD_SIZE = 4, ROWS_OF_A_MATRIX = 8 };

bool interpret_access(const Instruction *instruction, const Operand *operand, WarpState *state, uint32_t lane,
                      MemoryAccess *access) {
  const Operation operation = instruction_operation(instruction);
  *access = (MemoryAccess){.is_made = true, .size = data_size(instruction->type)};
  // Each lane gives the address of one row, and those that are left over may hold anything.
  if (operation == OPERATION_MOVE_MATRIX)
    access->is_made = lane < ROWS_OF_A_MATRIX * MAX(instruction->modifiers.repeats, 1);

  // A load or a copy whose last predicate is false reads nothing. Its pointer is often null.
  const bool is_read = operand->access == ACCESS_LOAD;
  Evaluation evaluation = {.instruction = instruction, .state = state, .lane = lane, .is_known = true};
  const size_t last = source_count(&evaluation) - 1;
  if (is_read && source_operand(&evaluation, last)->is_predicate)
    access->is_made = source_predicate(&evaluation, last);
  if (!evaluation.is_known) return false;
  if (!access->is_made) return true;
  if (!read_address(operand, state, lane, &access->address)) return false;

  // The low bits of the address say how many bytes at the end are not read. It is not misaligned.
  if (is_read && instruction_has(instruction, MODIFIER_ZERO_FILL)) {
    const uint32_t unread = (uint32_t)(access->address % access->size);
    access->address -= unread;
    access->size -= unread;
  }
  return true;
}

// Bytes that are not read stay as they are.
static bool read_through(Evaluation *evaluation, const Operand *operand, uint8_t *bytes) {
  WarpState *state = evaluation->state;
  MemoryAccess access;
  if (!state->read_memory ||
      !interpret_access(evaluation->instruction, operand, state, evaluation->lane, &access))
    return false;
  const Address address = {operand->space, access.address};
  return !access.is_made || state->read_memory(state, evaluation->lane, address, access.size, bytes);
}

// Of two results, the second gets the lower half.
static void set_loaded(Evaluation *evaluation, const uint8_t *bytes) {
  const Instruction *instruction = evaluation->instruction;
  for (size_t at = instruction->result_count; at--;) {
    const Operand *result = &instruction->operands[at];
    for (uint32_t part = 0; part < result->width; part++, bytes += WORD_SIZE) {
      uint32_t word;
      memcpy(&word, bytes, sizeof word);
      if (data_size(result->type) < WORD_SIZE) word = (uint32_t)data_extend(word, result->type);
      if (result->kind == OPERAND_REGISTER)
        set_register(evaluation, (Register){result->base.bank, result->base.number + part}, word);
    }
  }
}

static void load(Evaluation *evaluation) {
  const Operand *source = source_operand(evaluation, 0);
  const uint32_t size = data_size(evaluation->instruction->type);
  uint8_t bytes[LARGEST_ACCESS] = {0};
  if (source->kind == OPERAND_MEMORY)
    evaluation->is_known = read_through(evaluation, source, bytes);
  else
    evaluation->is_known = read_constant(source, evaluation->state, evaluation->lane, size, bytes);
  // What a masked lane gets has not been seen on a GPU.
  if (source_count(evaluation) == 2 && !source_predicate(evaluation, 1)) give_up(evaluation);
  set_loaded(evaluation, bytes);
}

// Returns whether the lane writes through the operand, at an address that is known.
static bool begin_store(Evaluation *evaluation, const Operand *operand) {
  Store *store = &evaluation->effects->store;
  MemoryAccess access;
  *store = (Store){.kind = STORE_ANYWHERE, .address.space = operand->space};
  if (!interpret_access(evaluation->instruction, operand, evaluation->state, evaluation->lane, &access))
    return false;
  store->kind = access.is_made ? STORE_UNKNOWN_BYTES : STORE_NONE;
  store->address.offset = access.address;
  store->size = access.size;
  return access.is_made;
}

static bool read_stored(Evaluation *evaluation, uint8_t *bytes) {
  for (size_t at = 1; at < source_count(evaluation); at++) {
    const Operand *data = source_operand(evaluation, at);
    for (uint32_t part = 0; part < data->width; part++, bytes += WORD_SIZE) {
      Operand word = *data;
      word.width = 1;
      word.base.number += part;
      uint64_t value;
      if (!interpret_operand(&word, evaluation->state, evaluation->lane, &value)) return false;
      memcpy(bytes, &value, WORD_SIZE);
    }
  }
  return true;
}

static void store(Evaluation *evaluation) {
  Store *effect = &evaluation->effects->store;
  if (begin_store(evaluation, source_operand(evaluation, 0)) && read_stored(evaluation, effect->bytes))
    effect->kind = STORE_KNOWN;
}

static void copy(Evaluation *evaluation) {
  Store *effect = &evaluation->effects->store;
  if (begin_store(evaluation, source_operand(evaluation, 0)) &&
      read_through(evaluation, source_operand(evaluation, 1), effect->bytes))
    effect->kind = STORE_KNOWN;
}

// Of an instruction whose results are not worked out, it can still be told where it may write.
static void note_unknown_store(Evaluation *evaluation) {
  const Instruction *instruction = evaluation->instruction;
  const Operand *address = instruction_access(instruction, 0);
  if (!instruction->opcode || instruction_operation(instruction) == OPERATION_BULK_WRITE)
    evaluation->effects->store = (Store){.kind = STORE_ANYWHERE, .address.space = SPACE_GENERIC};
  else if (address && address->access != ACCESS_LOAD)
    begin_store(evaluation, address);
}

bool evaluate_memory(Evaluation *evaluation) {
  switch (instruction_operation(evaluation->instruction)) {
    case OPERATION_LOAD_CONSTANT:
    case OPERATION_LOAD: load(evaluation); return true;
    case OPERATION_STORE: store(evaluation); return true;
    case OPERATION_ASYNC_COPY: copy(evaluation); return true;
    default: note_unknown_store(evaluation); return false;
  }
}
