#include "backend/analysis/dataflow/trail.h"

static void extend(Trail *trail, const Trail *part) {
  registers_add_all(&trail->written, &part->written);
  trail->may_write_stack = true;
  trail->has_joined |= part->has_joined;
  trail->is_straight &= part->is_straight;
}

// The nearest call above the code, or no function.
static Code call_above(Code code) {
  for (code = code_step(code, -1); instruction_flow(code).kind != FLOW_UNKNOWN; code = code_step(code, -1))
    if (instruction_flow(code).kind == FLOW_CALL) return code;
  return (Code){0};
}

// For a lane that has returned from the function since: out by any of its returns, and on from the call.
static Trail trail_through_return(CodeAnalysis *analysis, Code start, Code now) {
  Trail trail = {.has_joined = true, .can_be_avoided = true};
  bool has_way_out = false;
  for (Code end = {start.function, start.function->start}; instruction_flow(end).kind != FLOW_UNKNOWN;
       end = code_step(end, 1)) {
    if (instruction_flow(end).kind != FLOW_RETURN) continue;
    const Trail way_out = trail_between(analysis, start, end);
    has_way_out |= way_out.exists;
    extend(&trail, &way_out);
  }
  const Trail since = trail_between(analysis, code_step(call_above(now), 1), now);
  extend(&trail, &since);
  trail.exists = has_way_out && since.exists;
  return trail.exists ? trail : (Trail){0};
}

// For a lane that is still in the function, or in calls that it has entered since.
static Trail trail_through_calls(CodeAnalysis *analysis, Code start, const Stack *stack) {
  Trail trail = {.exists = true, .is_straight = true, .can_be_avoided = true};
  VEC_EACH (frame, stack->frames) {
    const bool is_inlined_into = frame != stack->frames.items && frame[-1].depth == frame->depth;
    if (is_inlined_into) continue;
    Function *function = frame->code.function;
    if (!function) break;
    const bool is_there = function == start.function;
    const Trail part =
        trail_between(analysis, is_there ? start : (Code){function, function->start}, frame->code);
    if (!part.exists) break;
    extend(&trail, &part);
    if (is_there) return trail;
  }
  return (Trail){0};
}

Trail trail_from(CodeAnalysis *analysis, Code start, Thread thread) {
  const Code now = program_locate(analysis->inspector.program, thread.warp->pc[thread.lane]);
  if (!start.function) return (Trail){0};
  if (now.function == start.function) return trail_between(analysis, start, now);

  AUTO_STACK Stack stack;
  stack_init(&stack, analysis->inspector, thread);
  const Trail trail = trail_through_calls(analysis, start, &stack);
  return trail.exists || start.function->is_kernel ? trail : trail_through_return(analysis, start, now);
}

bool find_call_into(const CodeAnalysis *analysis, Thread thread, const Function *function, Code *call) {
  AUTO_STACK Stack stack;
  stack_init(&stack, analysis->inspector, thread);
  size_t found = 0;
  for (size_t at = 1; at < stack.frames.count; at++) {
    const Frame *inner = &stack.frames.items[at - 1], *outer = inner + 1;
    if (inner->depth == outer->depth || inner->code.function != function) continue;
    *call = outer->code;
    found++;
  }
  return found == 1 && instruction_flow(*call).kind == FLOW_CALL;
}
