#include "backend/analysis/history/subject.h"

#include <math.h>

#include "backend/analysis/catches/verdict.h"
#include "backend/analysis/explain/blame.h"
#include "backend/isa/sums.h"
#include "backend/values/typed_registers.h"

static LaneMask lanes_beside(Thread thread) {
  LaneMask together = 0;
  EACH_LANE (lane, thread.warp->valid)
    if (thread.warp->pc[lane] == thread.warp->pc[thread.lane]) together |= lane_bit(lane);
  return together;
}

// Nothing has been written since the place where the thread stands.
static Subject subject_here(CodeAnalysis *analysis, const Stack *stack, Register where, const Type *type) {
  Subject subject = {.recall = {.analysis = analysis,
                                .thread = stack->thread,
                                .start = {.code = stack->frames.items[0].code, .is_stack_intact = true}},
                     .operand = register_operand(where),
                     .type = type,
                     .neighbours = lanes_beside(stack->thread)};
  subject.operand.is_predicate = bank_is_predicate(where.bank);
  subject.operand.width = type && type->size == sizeof(uint64_t) ? 2 : 1;
  return subject;
}

static const Slot *register_of(const Piece *piece) {
  for (const Slot *slot = piece->copies; slot < piece->copies + piece->copy_count; slot++)
    if (slot->kind == SLOT_REGISTER && !slot->offset) return slot;
  return NULL;
}

bool subject_of_value(CodeAnalysis *analysis, const EvalContext *context, Value value, Subject *subject) {
  if (value.availability != KNOWN || value.storage != STORED_IN_PIECES || value.bit_count ||
      !context->stack->frames.items[0].code.function)
    return false;
  const Piece *piece = value.pieces, *end = value.pieces + value.piece_count;
  uint64_t offset = value.offset;
  while (piece < end && offset >= piece->size) offset -= piece++->size;
  const Slot *slot = piece < end && !offset ? register_of(piece) : NULL;
  if (!slot || value.type->size > sizeof(uint64_t)) return false;

  // The two words of a long value need not lie side by side, and then only the lower one is followed.
  const Slot *upper = piece + 1 < end ? register_of(piece + 1) : NULL;
  const bool is_whole =
      value.type->size <= piece->size || (upper && upper->where.number == slot->where.number + 1);
  *subject = subject_here(analysis, context->stack, slot->where, is_whole ? value.type : NULL);
  return true;
}

static bool holds_nan(const EvalContext *context, Value value) {
  if (value.type->kind == TYPE_ARRAY)
    return holds_nan(context, value_element(value, 0)) || holds_nan(context, value_element(value, 1));
  Number number;
  return value.type->kind == TYPE_FLOAT && value_number(context, value, &number) == KNOWN &&
         isnan(number.real);
}

// Of several, the one that was written last has the others in its history, if it has to do with them.
static bool find_nan(CodeAnalysis *analysis, const EvalContext *context, Subject *subject) {
  EvalContext innermost = *context;
  innermost.frame = 0;
  const Code here = context_frame(&innermost)->code;
  uint64_t nearest = UINT64_MAX;
  for (uint32_t number = 0; here.function && number < MAX_REGISTERS; number++) {
    const Register where = {BANK_GENERAL, number};
    Value value;
    if (!typed_register(&innermost, label_format("$R%u", number).text, &value) ||
        !holds_nan(&innermost, value))
      continue;
    const Writer writer = find_writer(analysis, here, where);
    const bool is_behind = writer.kind == WRITER_INSTRUCTION && writer.code.address < here.address;
    const uint64_t distance = is_behind ? here.address - writer.code.address : UINT64_MAX - 1;
    if (distance >= nearest) continue;
    nearest = distance;
    *subject = subject_here(analysis, context->stack, where, value.type);
  }
  return nearest != UINT64_MAX;
}

// The nearest decision on the one way that leads to the instruction.
static bool find_test(CodeAnalysis *analysis, Code code, Code *test) {
  enum { FURTHEST = 200 };
  for (int steps = 0; steps < FURTHEST; steps++) {
    const Instruction *instruction = instruction_at(analysis, code);
    if (!instruction) return false;
    *test = code;
    if (instruction->guard.kind == OPERAND_REGISTER && (!steps || instruction->flow.kind != FLOW_PLAIN))
      return true;
    AUTO_FREE Addresses before = {0};
    flow_graph_add_predecessors(code_graph(code), code.address, &before);
    if (before.count != 1) return false;
    code.address = before.items[0];
  }
  return false;
}

static bool subject_of_fault(CodeAnalysis *analysis, const Blame *blame, Thread thread, Subject *subject) {
  Code code = blame->code;
  const Operand *operand = blame->operand;
  if (blame->kind == BLAME_MASK) operand = instruction_warp_mask(instruction_at(analysis, code));
  // After a failed assertion, the warp stands past the call, where the lanes that have passed it come too.
  if (blame->kind == BLAME_ASSERTION && instruction_flow(code_step(code, -1)).kind == FLOW_CALL)
    code = code_step(code, -1);
  if ((blame->kind == BLAME_ASSERTION || blame->kind == BLAME_TRAP) && find_test(analysis, code, &code))
    operand = &instruction_at(analysis, code)->guard;
  if (!operand) return false;
  LaneMask neighbours = blame_has_access(blame) ? 0 : lanes_beside(thread);
  EACH_LANE (lane, blame_has_access(blame) ? thread.warp->valid : 0)
    if (blame->access.lanes[lane].verdict != LANE_IDLE) neighbours |= lane_bit(lane);
  *subject =
      (Subject){.recall = recall_from(analysis, code, thread), .operand = *operand, .neighbours = neighbours};
  subject->operand.width = MAX(subject->operand.width, 1);
  // The driver's routine for an assertion never returns, and so restores no register.
  if (blame->kind == BLAME_ASSERTION) registers_fill(&subject->recall.start.lost);
  subject->access = blame->access.lanes[thread.lane];
  return true;
}

bool subject_of_stop(CodeAnalysis *analysis, const GpuState *gpu, const EvalContext *context,
                     Subject *subject, Error *error) {
  const Thread thread = context->stack->thread;
  if (thread.warp->fault.code) {
    const Blame blame = blame_warp(analysis, gpu, thread);
    if (blame.code.function && subject_of_fault(analysis, &blame, thread, subject)) return true;
    if (!*analysis->trouble.message)
      return FAIL(
          error,
          "This fault rests on no one value. \"explain\" has its cause, and \"why EXPR\" follows a value.");
  } else if (find_nan(analysis, context, subject)) {
    return true;
  }
  instruction_at(analysis, context->stack->frames.items[0].code);
  if (*analysis->trouble.message) return FAIL(error, "%s", analysis->trouble.message);
  return FAIL(
      error,
      "This thread has not faulted, and has no NaN in its registers. Name a value, as in \"why $R4\".");
}

Subject subject_of_catch(CodeAnalysis *analysis, const EvalContext *context, const Catch *caught) {
  const Thread thread = context->stack->thread;
  const bool is_double = caught->nan.type == DATA_F64 && caught->nan.number;
  const Register lowest = {BANK_GENERAL, (uint32_t)caught->nan.number - is_double};
  const Type *type = caught->nan.type == DATA_F32 ? &type_float : NULL;
  Subject subject = subject_here(analysis, context->stack, lowest, is_double ? &type_double : type);
  const Access access = access_ahead(analysis, thread, lane_bit(thread.lane));
  if (caught->kind == CHECK_NAN || !access.operand) return subject;
  subject.recall = recall_from(analysis, access.code, thread);
  subject.operand = *access.operand;
  subject.access = access.lanes[thread.lane];
  return subject;
}
