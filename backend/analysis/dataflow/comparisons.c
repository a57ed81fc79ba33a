#include "backend/analysis/dataflow/comparisons.h"

#include "backend/isa/sums.h"

enum {
  FURTHEST = 50000,
  MOST_COST = 200000,
  ALL_ORDERS = ORDER_LESS | ORDER_EQUAL | ORDER_GREATER | ORDER_NONE
};

// What has gone into each register that holds the outcome of comparisons.
typedef struct {
  Comparisons of[BANK_COUNT][MAX_REGISTERS + 1];
} Outcomes;

static void add_comparison(Comparisons *all, Comparison fresh) {
  for (const Comparison *known = all->items; known < all->items + all->count; known++)
    if (known->left == fresh.left && known->right == fresh.right) return;
  if (all->count < MOST_COMPARISONS) all->items[all->count++] = fresh;
}

static void add_outcome(const Outcomes *outcomes, const Operand *operand, Comparisons *all) {
  if (operand->kind != OPERAND_REGISTER || operand->base.number > MAX_REGISTERS) return;
  const Comparisons *own = &outcomes->of[operand->base.bank][operand->base.number];
  for (size_t at = 0; at < own->count; at++) add_comparison(all, own->items[at]);
}

static Order order_of(const Comparison *comparison) {
  const uint64_t left = data_extend(comparison->left, comparison->type),
                 right = data_extend(comparison->right, comparison->type);
  if (data_is_float(comparison->type)) {
    const double a = float_to_double(comparison->left, comparison->type),
                 b = float_to_double(comparison->right, comparison->type);
    if (a == b) return ORDER_EQUAL;
    if (a < b) return ORDER_LESS;
    return a > b ? ORDER_GREATER : ORDER_NONE;
  }
  if (left == right) return ORDER_EQUAL;
  const bool is_less = data_is_signed(comparison->type) ? (int64_t)left < (int64_t)right : left < right;
  return is_less ? ORDER_LESS : ORDER_GREATER;
}

static bool read_plain(PaperRun *run, uint32_t lane, const Operand *operand, uint64_t *value) {
  const bool is_plain =
      !operand->is_negated && !operand->is_inverted && !operand->is_absolute && operand->part == PART_WHOLE;
  return is_plain && paper_run_operand(run, lane, operand, value);
}

static void add_own_comparison(PaperRun *run, uint32_t lane, const Instruction *instruction,
                               const Outcomes *outcomes, Comparisons *all) {
  const Operand *left = instruction_source(instruction, 0), *right = instruction_source(instruction, 1);
  const bool is_float = instruction_operation(instruction) == OPERATION_FLOAT_COMPARE;
  Comparison made = {.type =
                         is_float ? left->type : modifiers_type(&instruction->modifiers, false, DATA_S32)};
  if (!read_plain(run, lane, left, &made.left) || !read_plain(run, lane, right, &made.right)) return;
  if (is_float && made.type != DATA_F32 && made.type != DATA_F64) return;

  if (instruction_has(instruction, MODIFIER_UPPER_HALF)) {
    Comparisons lower = {.count = 0};
    add_outcome(outcomes, &instruction->operands[instruction->count - 1], &lower);
    if (lower.count != 1) return;
    made.left = made.left << 32 | lower.items[0].left;
    made.right = made.right << 32 | lower.items[0].right;
    made.type = data_is_signed(made.type) ? DATA_S64 : DATA_U64;
  }
  const uint32_t tested = instruction->modifiers.comparison;
  made.relation = tested & order_of(&made) ? tested : ALL_ORDERS & ~tested;
  made.is_unordered = order_of(&made) == ORDER_NONE;
  add_comparison(all, made);
}

static bool only_passes_on_truth(const Instruction *instruction) {
  const Operation operation = instruction_operation(instruction);
  Sum sum;
  if (operation == OPERATION_SELECT)
    return instruction_source(instruction, 0)->kind == OPERAND_NUMBER &&
           instruction_source(instruction, 1)->kind == OPERAND_NUMBER;
  return operation == OPERATION_LOGIC || operation == OPERATION_PREDICATE_LOGIC ||
         operation == OPERATION_PERMUTE ||
         (instruction_sum(instruction, instruction->operands[0].base, &sum) && sum_copied_word(&sum));
}

static Comparisons outcome_of(PaperRun *run, uint32_t lane, const Instruction *instruction,
                              const Outcomes *outcomes) {
  Comparisons all = {.count = 0};
  const Operation operation = instruction_operation(instruction);
  if (operation == OPERATION_COMPARE || operation == OPERATION_FLOAT_COMPARE) {
    add_outcome(outcomes, instruction_source(instruction, 0), &all);
    add_outcome(outcomes, instruction_source(instruction, 1), &all);
    if (!all.count) add_own_comparison(run, lane, instruction, outcomes, &all);
    add_outcome(outcomes, instruction_source(instruction, 2), &all);
  } else if (only_passes_on_truth(instruction)) {
    for (size_t at = instruction->result_count; at < instruction->count; at++)
      add_outcome(outcomes, &instruction->operands[at], &all);
  }
  return all;
}

static void note_results(PaperRun *run, uint32_t lane, const Instruction *instruction, Outcomes *outcomes) {
  uint64_t guard;
  if (paper_run_operand(run, lane, &instruction->guard, &guard) &&
      (guard != 0) == instruction->guard.is_inverted)
    return;
  const Comparisons outcome = outcome_of(run, lane, instruction, outcomes);
  for (const Operand *result = instruction->operands;
       result < instruction->operands + instruction->result_count; result++) {
    if (result->kind != OPERAND_REGISTER) continue;
    for (uint32_t number = result->base.number;
         number < MIN(result->base.number + result->width, MAX_REGISTERS); number++)
      outcomes->of[result->base.bank][number] = outcome;
  }
}

// A test of a flag tells nothing that the assertion's text does not.
static Comparisons deciding(const Instruction *jump, const Outcomes *outcomes) {
  Comparisons all = {.count = 0}, telling = {.count = 0};
  add_outcome(outcomes, &jump->guard, &all);
  if (jump->count && jump->operands[0].is_predicate) add_outcome(outcomes, &jump->operands[0], &all);
  for (const Comparison *one = all.items; one < all.items + all.count; one++) {
    const bool is_for_equality = !(one->relation & ORDER_LESS) == !(one->relation & ORDER_GREATER);
    if (!is_for_equality || one->left > 1 || one->right > 1) add_comparison(&telling, *one);
  }
  return telling;
}

static bool is_on_same_line(Code a, Code b) {
  const SourcePosition one = innermost_place(a), other = innermost_place(b);
  return one.file && one.file == other.file && one.line == other.line;
}

Comparisons comparisons_leading_to(CodeAnalysis *analysis, Thread thread, Code code) {
  Function *kernel = program_locate(analysis->inspector.program, thread.grid->entry).function;
  if (!kernel || !code.function) return (Comparisons){.count = 0};
  AUTO_PAPER_RUN PaperRun *run = paper_run_from_entry(analysis, thread, kernel, 0);
  paper_run_set_furthest(run, FURTHEST);
  AUTO_FREE Outcomes *outcomes = xcalloc(1, sizeof *outcomes);
  Comparisons last = {.count = 0};
  Code last_jump = {0};
  const uint32_t lane = thread.lane;
  while (has_lane(paper_run_running(run), lane) && paper_run_cost(run) < MOST_COST) {
    const Code here = paper_run_code(run, lane);
    const Instruction *instruction = instruction_at(analysis, here);
    if (!instruction) break;
    if (instruction->flow.kind != FLOW_PLAIN && instruction->flow.conditional) {
      // -G code makes a flag of `a && b` by jumping, and then jumps on the flag.
      const Comparisons own = deciding(instruction, outcomes);
      if (own.count || !is_on_same_line(here, last_jump)) last = own;
      last_jump = here;
    }
    note_results(run, lane, instruction, outcomes);
    uint64_t guard;
    if (here.address == code.address && paper_run_operand(run, lane, &instruction->guard, &guard) &&
        (guard != 0) != instruction->guard.is_inverted)
      return last;
    paper_run_step(run, lane_bit(lane));
  }
  return (Comparisons){.count = 0};
}
