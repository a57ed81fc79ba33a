#include "backend/analysis/dataflow/past.h"

#include "backend/isa/sums.h"

Past past_on_trail(Code code, const Trail *trail) {
  Past past = {
      .code = code, .lost = trail->written, .is_stack_intact = trail->exists && !trail->may_write_stack};
  if (!trail->exists) registers_fill(&past.lost);
  return past;
}

Past past_at(CodeAnalysis *analysis, Code code, Thread thread) {
  const Trail trail = trail_from(analysis, code, thread);
  return past_on_trail(code, &trail);
}

uint64_t past_key(const Past *past, uint64_t detail) {
  uint64_t key = hash_with(hash_with(0, code_pc(past->code)), detail);
  for (size_t at = 0; at < past->call_count; at++) key = hash_with(key, code_pc(past->calls[at]));
  return key;
}

bool past_enter_call(CodeAnalysis *analysis, Past *past) {
  const Code end = callee_return(analysis, past->code);
  if (!end.function || past->call_count == DEEPEST_RETURN) return false;
  past->calls[past->call_count++] = past->code;
  past->code = end;
  return true;
}

StepBack past_step_back(CodeAnalysis *analysis, Thread thread, const Past *later, Register where,
                        Past *earlier) {
  const Writer writer = find_writer(analysis, later->code, where);
  if (writer.kind == WRITER_UNKNOWN) return BACK_NOWHERE;
  const Function *function = later->code.function;
  *earlier = *later;
  registers_add_all(&earlier->lost, &writer.written);
  earlier->is_stack_intact &= !writer.may_write_stack;
  if (writer.kind == WRITER_INSTRUCTION) {
    earlier->code = writer.code;
    if (instruction_flow(writer.code).kind != FLOW_CALL) return BACK_TO_WRITER;
    return past_enter_call(analysis, earlier) ? BACK_ACROSS : BACK_NOWHERE;
  }
  if (!earlier->call_count)
    return find_call_into(analysis, thread, function, &earlier->code) ? BACK_ACROSS : BACK_NOWHERE;
  earlier->code = earlier->calls[--earlier->call_count];
  return BACK_ACROSS;
}

// The value that a guard tests: the instruction that wrote it, and where to.
typedef struct {
  Code writer;
  Register where;
  bool is_inverted;
} Condition;

// A warp's guard is often only a vote on whether any lane has some predicate.
static Condition condition_of(CodeAnalysis *analysis, Code code, const Operand *guard) {
  if (guard->kind != OPERAND_REGISTER) return (Condition){0};
  const Writer writer = find_writer(analysis, code, guard->base);
  if (writer.kind != WRITER_INSTRUCTION) return (Condition){0};
  const Instruction *instruction = instruction_at(analysis, writer.code);
  const Operand *voted = instruction_source(instruction, 0);
  const bool is_vote = instruction_operation(instruction) == OPERATION_VOTE &&
                       instruction_has(instruction, MODIFIER_ANY) && !guard->is_inverted &&
                       guard->base.bank == BANK_UNIFORM_PREDICATE && voted->base.bank == BANK_PREDICATE;
  if (is_vote) return condition_of(analysis, writer.code, voted);
  return (Condition){.writer = writer.code, .where = guard->base, .is_inverted = guard->is_inverted};
}

bool guard_follows_from(CodeAnalysis *analysis, Code code, Code ran) {
  const Instruction *own = instruction_at(analysis, code), *other = instruction_at(analysis, ran);
  if (!own || !other || code.function != ran.function) return false;
  const Condition a = condition_of(analysis, code, &own->guard),
                  b = condition_of(analysis, ran, &other->guard);
  return a.writer.function && b.writer.function && a.writer.address == b.writer.address &&
         a.where.bank == b.where.bank && a.where.number == b.where.number && a.is_inverted == b.is_inverted;
}
