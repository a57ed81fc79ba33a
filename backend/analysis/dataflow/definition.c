#include "backend/analysis/dataflow/definition.h"

enum { MOST_COPIES = 400, WORD_SIZE = 4 };

// -G code reads each parameter through a register.
static bool fix_offset(const Recall *recall, const Past *at, Operand *constant) {
  const Operand offset = {.kind = OPERAND_MEMORY,
                          .has_base = constant->has_base,
                          .has_uniform = constant->has_uniform,
                          .base = constant->base,
                          .uniform = constant->uniform,
                          .scale = constant->scale,
                          .number = constant->number,
                          .width = 1};
  const Recalled recalled = recall_operand(recall, at, &offset);
  constant->has_base = constant->has_uniform = false;
  constant->number = recalled.value;
  return recalled.is_known;
}

// Returns whether the instruction only passes on a word, which `copied` then becomes.
static bool find_copied(const Recall *recall, const Definition *definition, Operand *copied) {
  const Instruction *instruction = definition->instruction;
  Sum sum;
  uint32_t word;
  if (definition_sum(definition, &sum) && sum_copied_word(&sum)) {
    *copied = *sum_copied_word(&sum);
    return true;
  }
  if (!instruction_result_word(instruction, definition->word.base, &word)) return false;
  if (instruction_operation(instruction) == OPERATION_LOAD_CONSTANT &&
      data_size(instruction->type) >= WORD_SIZE) {
    *copied = operand_word(instruction_source(instruction, 0), word);
    return true;
  }
  if (instruction_operation(instruction) != OPERATION_SELECT) return false;

  const Operand *choice = instruction_source(instruction, 2);
  const Recalled holds = recall_operand(recall, &definition->at, choice);
  *copied = operand_word(instruction_source(instruction, (holds.value != 0) == choice->is_inverted), word);
  // A choice between two numbers is how a condition becomes a number, and is kept.
  const bool is_of_numbers = instruction_source(instruction, 0)->kind == OPERAND_NUMBER &&
                             instruction_source(instruction, 1)->kind == OPERAND_NUMBER;
  return holds.is_known && !is_of_numbers;
}

// A register that has been spilled is only copied too, by the one store that can have filled its slot.
static bool find_spilled(const Recall *recall, Definition *reload) {
  uint32_t word;
  if (!instruction_result_word(reload->instruction, reload->word.base, &word)) return false;
  Register stored;
  const Writer spill = find_spill(recall->analysis, reload->at.code, word, &stored);
  if (spill.kind != WRITER_INSTRUCTION) return false;
  reload->at.code = spill.code;
  reload->at.is_stack_intact = false;
  registers_add_all(&reload->at.lost, &spill.written);
  reload->word = register_operand(stored);
  return true;
}

// Moves on to what the instruction has copied. Returns false if it has made the value itself.
static bool pass_copy(const Recall *recall, Definition *definition) {
  Operand copied;
  if (!find_copied(recall, definition, &copied)) return find_spilled(recall, definition);
  definition->word = copied;
  return true;
}

static Definition as_kind(Definition definition, DefinitionKind kind) {
  definition.kind = kind;
  return definition;
}

Definition find_definition(const Recall *recall, const Past *at, const Operand *word) {
  Definition found = {.at = *at, .word = *word};
  for (int copies = 0; copies < MOST_COPIES; copies++) {
    if (found.word.kind == OPERAND_CONSTANT && !fix_offset(recall, &found.at, &found.word)) break;
    if (found.word.kind != OPERAND_REGISTER) return as_kind(found, DEFINED_BY_OPERAND);

    Past earlier;
    const StepBack step =
        past_step_back(recall->analysis, recall->thread, &found.at, found.word.base, &earlier);
    if (step == BACK_NOWHERE) return as_kind(found, DEFINED_IN_SEVERAL_WAYS);
    bool has_run = false;
    if (step == BACK_TO_WRITER && !recall_guard(recall, &earlier, &has_run))
      return as_kind(found, DEFINED_IN_SEVERAL_WAYS);
    found.at = earlier;
    if (!has_run) continue;

    found.kind = DEFINED_BY_INSTRUCTION;
    found.instruction = instruction_at(recall->analysis, earlier.code);
    if (!pass_copy(recall, &found)) return found;
  }
  return as_kind(found, DEFINED_UNKNOWN);
}

// No function gives its result in a uniform register, so one that is used after a call has survived it.
static Definition definition_by_call(const Recall *recall, Definition call) {
  if (call.word.base.bank == BANK_UNIFORM) return find_definition(recall, &call.at, &call.word);
  Past inside = call.at;
  return past_enter_call(recall->analysis, &inside) ? find_definition(recall, &inside, &call.word)
                                                    : as_kind(call, DEFINED_UNKNOWN);
}

static void add_writer(const Recall *recall, Definition way, Definitions *ways) {
  way.kind = DEFINED_BY_INSTRUCTION;
  way.instruction = instruction_at(recall->analysis, way.at.code);
  if (way.instruction->guard.kind != OPERAND_NUMBER)
    VEC_PUSH(*ways, find_definition(recall, &way.at, &way.word));
  if (way.instruction->flow.kind == FLOW_CALL)
    VEC_PUSH(*ways, definition_by_call(recall, way));
  else
    VEC_PUSH(*ways, pass_copy(recall, &way) ? find_definition(recall, &way.at, &way.word) : way);
}

void add_ways_of_defining(const Recall *recall, const Definition *several, Definitions *ways) {
  Definition way = *several;
  registers_fill(&way.at.lost);
  way.at.is_stack_intact = false;
  AUTO_FREE Codes writers = {0};
  bool reaches_entry;
  if (!find_all_writers(recall->analysis, several->at.code, several->word.base, &writers, &reaches_entry) ||
      !writers.count) {
    VEC_PUSH(*ways, as_kind(way, DEFINED_UNKNOWN));
    return;
  }
  VEC_EACH (writer, writers) {
    way.at.code = *writer;
    add_writer(recall, way, ways);
  }
  // What a kernel starts with in a register is never used.
  Function *function = several->at.code.function;
  way.at.code = (Code){function, function->start};
  if (reaches_entry && !function->is_kernel) VEC_PUSH(*ways, find_definition(recall, &way.at, &way.word));
}
