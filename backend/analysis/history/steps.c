#include "backend/analysis/history/steps.h"

#include "backend/analysis/dataflow/origin.h"
#include "backend/analysis/history/division.h"
#include "backend/analysis/history/odd_lane.h"
#include "backend/symbols/register_types.h"
#include "backend/values/typed_registers.h"

enum { MOST_STEPS = 200, DEEPEST = 40 };

typedef struct {
  const Recall *recall;
  LaneMask neighbours;
  Arena *arena;
  HistorySteps steps;
  Index seen;
} Tracer;

static size_t add_address_parts(const Operand *address, Operand *parts) {
  size_t count = 0;
  const bool is_base_wide = address->width == 2 && !address->is_narrow && address->has_base;
  if (address->has_base) {
    parts[count] = register_operand(address->base);
    parts[count++].width = is_base_wide ? 2 : 1;
  }
  if (address->has_uniform) {
    parts[count] = register_operand(address->uniform);
    parts[count++].width = is_base_wide ? 1 : MAX(address->width, 1);
  }
  return count;
}

static size_t step_sources(const Definition *definition, Operand sources[2 * MOST_OPERANDS]) {
  const Instruction *instruction = definition->instruction;
  size_t count = 0;
  if (!instruction) return 0;
  for (size_t at = instruction->result_count; instruction->opcode && at < instruction->count; at++) {
    const Operand *operand = &instruction->operands[at];
    if (operand->kind == OPERAND_MEMORY)
      count += add_address_parts(operand, sources + count);
    else if (operand->width > 2)
      continue;
    else if (operand->kind == OPERAND_REGISTER || operand->kind == OPERAND_CONSTANT ||
             operand->kind == OPERAND_SPECIAL)
      sources[count++] = *operand;
  }
  return count;
}

static const Type *type_for(const Tracer *tracer, const Past *at, const Operand *operand) {
  if (operand->is_predicate) return &type_bool;
  const DataType element = data_element(operand->type);
  Holding holding = HOLDS_UNKNOWN;
  if (element == DATA_F16) holding = HOLDS_HALVES;
  if (element == DATA_BF16) holding = HOLDS_BRAIN_HALVES;
  if (element == DATA_F32) holding = HOLDS_FLOAT;
  if (element == DATA_F64) holding = HOLDS_DOUBLE;
  if (!holding && operand->kind == OPERAND_REGISTER) holding = register_holding(at->code, operand->base);
  const Type *type = holding == HOLDS_POINTER ? NULL : holding_type(tracer->arena, holding);
  if (type && type->size == sizeof(uint32_t) * operand->width) return type;
  return operand->width == 2 ? &type_long : &type_int;
}

// An index of 64 bits is added in two words, and only the lower one is followed. Where one instruction has
// made both, the step is about both.
static void widen(const Tracer *tracer, HistoryStep *step) {
  const Definition *lower = &step->definition;
  if (step->used.kind != OPERAND_REGISTER || step->used.width != 1 || step->type != &type_int ||
      lower->kind != DEFINED_BY_INSTRUCTION || lower->instruction->operands[0].width != 2 ||
      lower->instruction->operands[0].base.number != lower->word.base.number)
    return;
  const Operand next = register_operand((Register){step->used.base.bank, step->used.base.number + 1});
  const Definition upper = find_definition(tracer->recall, &step->used_at, &next);
  const bool is_vector = instruction_operation(lower->instruction) == OPERATION_LOAD &&
                         register_holding(step->used_at.code, next.base) > HOLDS_INTEGER;
  if (upper.kind != DEFINED_BY_INSTRUCTION || upper.at.code.address != lower->at.code.address || is_vector)
    return;
  step->used.width = 2;
  step->type = &type_long;
}

static bool is_odd(const Tracer *tracer, const HistoryStep *step) {
  Recall other = *tracer->recall;
  Number numbers[WARP_SIZE] = {0};
  LaneMask known = 0;
  const Type *scalar = step->type->kind == TYPE_ARRAY ? step->type->target : step->type;
  EACH_LANE (lane, tracer->neighbours | lane_bit(tracer->recall->thread.lane)) {
    other.thread.lane = lane;
    const Recalled recalled = recall_operand(&other, &step->used_at, &step->used);
    numbers[lane] = number_from_bits(scalar, recalled.value);
    if (recalled.is_known) known |= lane_bit(lane);
  }
  return lane_is_odd(numbers, known, tracer->recall->thread.lane);
}

static TrailEnd end_of(Tracer *tracer, const HistoryStep *step) {
  const Definition *definition = &step->definition;
  Sum sum;
  if (definition->kind == DEFINED_BY_OPERAND ||
      (definition_sum(definition, &sum) && !sum.count && !sum.has_carry))
    return TRAIL_AT_SOURCE;
  if (definition->kind == DEFINED_IN_SEVERAL_WAYS) return TRAIL_FORKS;
  if (definition->kind == DEFINED_UNKNOWN || !definition->instruction->opcode ||
      definition->instruction->flow.kind == FLOW_CALL)
    return TRAIL_LOST;
  size_t earlier;
  if (index_find(&tracer->seen, definition_key(definition), &earlier)) return TRAIL_SEEN;
  index_put(&tracer->seen, definition_key(definition), tracer->steps.count);
  return step->depth == DEEPEST || tracer->steps.count >= MOST_STEPS ? TRAIL_TOO_LONG : TRAIL_GOES_ON;
}

static bool add_step(Tracer *tracer, HistoryStep step, const Origin *pointer);

// Returns whether any is odd.
static bool add_sources(Tracer *tracer, const HistoryStep *step, const Origin *pointer) {
  const Definition *definition = &step->definition;
  const Operand *address = instruction_access(definition->instruction, 0);
  const Origin origin = address ? find_origin(tracer->recall, &definition->at, address) : (Origin){0};
  Operand sources[2 * MOST_OPERANDS];
  const size_t count = step_sources(definition, sources);
  bool has_odd = false;
  for (size_t at = 0; at < count; at++) {
    const HistoryStep source = {.depth = step->depth + 1,
                                .used = sources[at],
                                .used_at = definition->at,
                                .is_address = address && !sources[at].type && !sources[at].is_predicate};
    has_odd |= add_step(tracer, source, address ? &origin : pointer);
  }
  return has_odd;
}

// Returns whether it is odd.
static bool add_step(Tracer *tracer, HistoryStep step, const Origin *pointer) {
  const Operand word =
      step.used.is_predicate ? register_operand(step.used.base) : operand_word(&step.used, 0);
  if (!step.type) step.type = type_for(tracer, &step.used_at, &step.used);
  step.definition = find_definition(tracer->recall, &step.used_at, &word);
  widen(tracer, &step);
  const Recalled recalled = recall_operand(tracer->recall, &step.used_at, &step.used);
  step.is_known = recalled.is_known;
  step.bits = recalled.value;
  step.rests_on_memory = recalled.rests_on_memory;
  if (step.definition.kind == DEFINED_IN_SEVERAL_WAYS && step.is_known && step.used.width == 1)
    define_by_division(tracer->recall, &step.definition, (uint32_t)step.bits);
  // A small number is hardly the lower half of a pointer, though it is among its stages.
  const bool is_on_pointers_way =
      step.is_known && stages_have(&pointer->lower, (uint32_t)step.bits) && step.bits >> 16;
  step.is_lower_half =
      pointer->upper.count && !step.is_address && is_on_pointers_way && step.type == &type_int;
  step.is_address |= is_on_pointers_way && type_is_integral(step.type);
  step.is_odd = step.is_known && is_odd(tracer, &step);
  step.end = end_of(tracer, &step);

  const size_t position = tracer->steps.count;
  VEC_PUSH(tracer->steps, step);
  const bool has_odd_source = step.end == TRAIL_GOES_ON && add_sources(tracer, &step, pointer);
  tracer->steps.items[position].parts_here = step.is_odd && !has_odd_source && step.end != TRAIL_SEEN;
  return step.is_odd || (!step.is_known && has_odd_source);
}

// A lane can differ in what does not matter, as in its place in the block's last row.
static void unmark_side_branches(HistorySteps *steps) {
  uint32_t harmless_below = UINT32_MAX;
  VEC_EACH (step, *steps) {
    if (step->depth <= harmless_below)
      harmless_below = step->is_known && !step->is_odd ? step->depth : UINT32_MAX;
    if (step->depth > harmless_below) step->is_odd = step->parts_here = false;
  }
}

static void add_address(Tracer *tracer, const Subject *subject) {
  const Recall *recall = &subject->recall;
  const Operand *address = &subject->operand;
  const Origin origin = find_origin(recall, &recall->start, address);
  HistoryStep root = {.used = *address,
                      .used_at = recall->start,
                      .definition = {.kind = DEFINED_BY_OPERAND, .at = recall->start, .word = *address},
                      .type = &type_unsigned_long,
                      .is_known = lane_has_address(&subject->access),
                      .bits = subject->access.raw,
                      .is_address = true};
  root.is_odd = root.is_known && is_odd(tracer, &root);
  VEC_PUSH(tracer->steps, root);
  Operand parts[2];
  for (size_t at = 0, count = add_address_parts(address, parts); at < count; at++)
    add_step(tracer,
             (HistoryStep){
                 .depth = 1, .used = parts[at], .used_at = recall->start, .is_address = parts[at].width == 2},
             &origin);
}

HistorySteps trace_value(const Subject *subject, Arena *arena) {
  Tracer tracer = {.recall = &subject->recall, .neighbours = subject->neighbours, .arena = arena};
  if (subject->operand.kind == OPERAND_MEMORY)
    add_address(&tracer, subject);
  else
    add_step(&tracer,
             (HistoryStep){.used = subject->operand, .used_at = subject->recall.start, .type = subject->type},
             &(Origin){0});
  index_free(&tracer.seen);
  unmark_side_branches(&tracer.steps);
  return tracer.steps;
}
