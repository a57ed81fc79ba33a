#include "backend/checks/pointer_flow.h"

#include "backend/checks/forward.h"
#include "backend/isa/sums.h"

enum { WORD_SIZE = 4, POINTER_SIZE = 8, FACT_BITS = 8 * sizeof(Fact) };

// A fact has a bit for each pointer's worth of the parameters, in the order in which they are met.
typedef struct {
  uint16_t offsets[FACT_BITS];
  size_t count;
} MetParameters;

typedef struct {
  Forward forward;
  uint32_t parameters_start, parameters_end;  // in constant bank 0
  MetParameters *met;
  PointerSources *found;
} PointerFlow;

// -G code puts a parameter's offset into a register just before it loads the parameter.
static bool number_before(const Routine *routine, size_t at, Register where, uint64_t *number) {
  while (!routine->starts_block[at]) {
    const Instruction *writer = &routine->instructions[--at];
    if (!registers_have(&writer->writes, where)) continue;
    Sum sum;
    if (writer->guard.kind == OPERAND_REGISTER || !instruction_sum(writer, where, &sum) || sum.has_carry)
      return false;
    *number = (uint32_t)sum.constant;
    const Operand *copied = sum_copied_word(&sum);
    if (!copied || copied->kind != OPERAND_REGISTER) return !sum.count;
    where = copied->base;
  }
  return false;
}

static Fact fact_of_parameter(MetParameters *met, uint16_t offset) {
  size_t bit = 0;
  while (bit < met->count && met->offsets[bit] != offset) bit++;
  if (bit == FACT_BITS) return 0;
  if (bit == met->count) met->offsets[met->count++] = offset;
  return 1ULL << bit;
}

static Fact fact_of_constant(const PointerFlow *flow, size_t at, const Operand *constant) {
  uint64_t index = 0;
  if (constant->bank || constant->has_uniform ||
      (constant->has_base && !number_before(flow->forward.routine, at, constant->base, &index)))
    return 0;
  const uint64_t offset = (uint32_t)(constant->number + index);
  if (offset < flow->parameters_start || offset >= flow->parameters_end) return 0;
  const uint64_t within = offset - flow->parameters_start;
  return within % POINTER_SIZE == WORD_SIZE ? fact_of_parameter(flow->met, (uint16_t)(within - WORD_SIZE))
                                            : 0;
}

static Fact fact_of_word(const PointerFlow *flow, size_t at, Operand word) {
  if (word.kind == OPERAND_REGISTER) return forward_get(&flow->forward, slot_of(word.base));
  return word.kind == OPERAND_CONSTANT ? fact_of_constant(flow, at, &word) : 0;
}

static Fact fact_of_source(const PointerFlow *flow, size_t at, size_t source, uint32_t word) {
  const Instruction *instruction = &flow->forward.routine->instructions[at];
  return fact_of_word(flow, at, operand_word(instruction_source(instruction, source), word));
}

static Fact fact_of_result(const PointerFlow *flow, size_t at, Register result) {
  const Instruction *instruction = &flow->forward.routine->instructions[at];
  uint32_t word;
  if (!instruction->opcode || !instruction_result_word(instruction, result, &word)) return 0;
  switch (instruction_operation(instruction)) {
    case OPERATION_LOAD_CONSTANT: return fact_of_source(flow, at, 0, word);
    case OPERATION_LOAD: return forward_get(&flow->forward, slot_in_frame(instruction, word));
    case OPERATION_SELECT: return fact_of_source(flow, at, 0, word) & fact_of_source(flow, at, 1, word);
    default: break;
  }
  Sum sum;
  Fact fact = 0;
  if (!instruction_sum(instruction, result, &sum)) return 0;
  for (const Addend *addend = sum.addends; addend < sum.addends + sum.count; addend++)
    if (addend->kind == ADDEND_WORD && llabs(addend->scale) == 1)
      fact |= fact_of_word(flow, at, addend->word);
  return fact;
}

static void transfer(Forward *forward, size_t at) {
  const PointerFlow *flow = (const PointerFlow *)forward;
  const Instruction *instruction = &forward->routine->instructions[at];
  const RegisterSet *writes = &instruction->writes;
  // A callee gives its results in the first registers. The compiler uses another afterwards only if it
  // survives.
  enum { FIRST_THAT_MAY_SURVIVE = 16 };
  const bool is_call = instruction_operation(instruction) == OPERATION_ABSOLUTE_CALL;
  EACH_REGISTER (where, writes)
    if (!is_call || where.bank != BANK_GENERAL || where.number < FIRST_THAT_MAY_SURVIVE)
      forward_set(forward, slot_of(where), fact_of_result(flow, at, where));
  if (instruction_operation(instruction) != OPERATION_STORE) return;
  for (uint32_t word = 0; word < instruction_source(instruction, 1)->width; word++)
    forward_set(forward, slot_in_frame(instruction, word), fact_of_source(flow, at, 1, word));
}

static Fact fact_of_pair(const Forward *forward, Register lower) {
  return forward_get(forward, slot_of((Register){lower.bank, lower.number + 1}));
}

static void visit(Forward *forward, size_t at) {
  const Operand *address = instruction_access(&forward->routine->instructions[at], 0);
  if (!address || address->width < 2) return;
  Fact fact = address->has_base && !address->is_narrow ? fact_of_pair(forward, address->base) : 0;
  if (address->has_uniform) fact |= fact_of_pair(forward, address->uniform);
  if (__builtin_popcountll(fact) > MOST_POINTER_SOURCES) return;
  const PointerFlow *flow = (const PointerFlow *)forward;
  PointerSources *sources = &flow->found[at];
  for (; fact; fact &= fact - 1)
    sources->offsets[sources->count++] = flow->met->offsets[__builtin_ctzll(fact)];
}

PointerSources *find_pointer_sources(const Routine *routine) {
  PointerFlow flow = {
      .forward = {.routine = routine, .needs_every_way = true, .transfer = transfer, .visit = visit},
      .met = &(MetParameters){.count = 0},
      .found = xcalloc(routine->count, sizeof *flow.found)};
  AUTO_FREE KernelParameters parameters = kernel_parameters(routine->function);
  if (!routine->function->is_kernel || !parameters.count) return flow.found;
  const KernelParameter *last = &parameters.items[parameters.count - 1];
  flow.parameters_start = parameters.items->offset;
  flow.parameters_end = MIN(last->offset + last->size, flow.parameters_start + CHECKED_PARAMETER_BYTES);
  forward_run(&flow.forward, 0);
  return flow.found;
}
