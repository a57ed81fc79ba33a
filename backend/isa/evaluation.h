// What the parts of the interpreter share.
#pragma once

#include "backend/isa/interpreter.h"

// One instruction being worked out in one lane. A source that cannot be known reads as 0 and clears
// `is_known`, which drops all the results. So an operation is written as if everything were known.
typedef struct {
  const Instruction *instruction;
  WarpState *state;
  uint32_t lane;
  Effects *effects;
  bool is_known;
} Evaluation;

static inline size_t source_count(const Evaluation *evaluation) {
  return evaluation->instruction->count - evaluation->instruction->result_count;
}
static inline const Operand *source_operand(const Evaluation *evaluation, size_t source) {
  return &evaluation->instruction->operands[evaluation->instruction->result_count + source];
}
static inline bool has_modifier(const Evaluation *evaluation, Modifier modifier) {
  return instruction_has(evaluation->instruction, modifier);
}
// For a form that is not modelled.
static inline void give_up(Evaluation *evaluation) { evaluation->is_known = false; }

// The sum in the brackets of a memory operand or a constant.
bool read_address(const Operand *operand, WarpState *state, uint32_t lane, uint64_t *address);
bool read_constant(const Operand *operand, WarpState *state, uint32_t lane, uint32_t size, uint8_t *bytes);

// The part of a source that the instruction takes, with no `-`, `~` or `| |` applied.
uint64_t source_bits(Evaluation *evaluation, size_t source);
// With `-` and `~` applied, in the source's own width.
uint64_t source_integer(Evaluation *evaluation, size_t source);
bool source_predicate(Evaluation *evaluation, size_t source);
// The bits of one of a source's floats, with `-` and `| |` applied, and flushed if the instruction says so.
uint64_t source_float(Evaluation *evaluation, size_t source, uint32_t element);

// The first result that is no predicate, or NULL.
const Operand *data_result(const Evaluation *evaluation);
void set_register(Evaluation *evaluation, Register where, uint32_t value);
void set_data_result(Evaluation *evaluation, uint64_t value);
// `number` counts the results that are predicates. There need not be so many.
void set_predicate_result(Evaluation *evaluation, size_t number, bool value);
// Joins the outcome of a comparison with its last source, by the instruction's AND, OR or XOR.
bool combine_with(const Evaluation *evaluation, bool outcome, bool other);

// Each has the operations of its kind, and returns false for any other.
bool evaluate_integers(Evaluation *evaluation);
bool evaluate_bits(Evaluation *evaluation);
bool evaluate_floats(Evaluation *evaluation);
bool evaluate_conversions(Evaluation *evaluation);
bool evaluate_across_lanes(Evaluation *evaluation);
bool evaluate_memory(Evaluation *evaluation);
