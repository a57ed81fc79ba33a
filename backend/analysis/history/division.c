#include "backend/analysis/history/division.h"

#include <math.h>

#include "backend/values/number.h"

static bool recall_float(const Recall *recall, const Past *at, const Operand *operand, float *value) {
  const Recalled recalled = recall_operand(recall, at, operand);
  *value = (float)number_from_bits(&type_float, recalled.value).real;
  if (operand->is_absolute) *value = fabsf(*value);
  if (operand->is_negated) *value = -*value;
  return recalled.is_known;
}

static bool gives(const Recall *recall, const Definition *check, uint32_t bits) {
  float dividend, divisor;
  if (!recall_float(recall, &check->at, instruction_source(check->instruction, 0), &dividend) ||
      !recall_float(recall, &check->at, instruction_source(check->instruction, 1), &divisor))
    return false;
  const float worked_out = dividend / divisor, quotient = (float)number_from_bits(&type_float, bits).real;
  return worked_out == quotient || (isnan(worked_out) && isnan(quotient));
}

void define_by_division(const Recall *recall, Definition *several, uint32_t quotient) {
  enum { LONGEST_DIVISION = 40 };
  CodeAnalysis *analysis = recall->analysis;
  AUTO_FREE Codes writers = {0};
  bool reaches_entry;
  if (!find_all_writers(analysis, several->at.code, several->word.base, &writers, &reaches_entry) ||
      reaches_entry || !writers.count)
    return;
  Code code = writers.items[0];
  VEC_EACH (writer, writers) code.address = MIN(code.address, writer->address);

  // The nearest check before the first writer, if all the writers lie just after it.
  const Instruction *instruction = NULL;
  for (int steps = 0; !instruction || instruction_operation(instruction) != OPERATION_CHECK_DIVISION;
       steps++) {
    code = code_step(code, -1);
    instruction = flow_graph_has(code_graph(code), code.address) ? instruction_at(analysis, code) : NULL;
    if (!instruction || steps == LONGEST_DIVISION) return;
  }
  VEC_EACH (writer, writers)
    if (writer->address > code_step(code, LONGEST_DIVISION).address) return;

  const Trail trail = trail_between(analysis, code, several->at.code);
  Definition check = {
      .kind = DEFINED_BY_INSTRUCTION, .at = several->at, .word = several->word, .instruction = instruction};
  check.at.code = code;
  check.at.is_stack_intact &= !trail.may_write_stack;
  registers_add_all(&check.at.lost, &trail.written);
  if (trail.exists && !trail.can_be_avoided && gives(recall, &check, quotient)) *several = check;
}
