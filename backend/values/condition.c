#include "backend/values/condition.h"

#include "backend/symbols/owner.h"
#include "backend/values/container_uses.h"
#include "backend/values/operators.h"
#include "backend/values/variables.h"

enum { USES_PER_ARENA = 64 };

ThreadEvaluator thread_evaluator_for(Inspector inspector, const Expression *expression, FrameSearch search) {
  return (ThreadEvaluator){.inspector = inspector, .expression = expression, .search = search};
}

void thread_evaluator_deinit(ThreadEvaluator *evaluator) {
  stack_deinit(&evaluator->stack);
  arena_release(evaluator->context.arena);
}

// The innermost call's frames follow from the pc alone, so the next thread at that pc can share them.
static void move_to(ThreadEvaluator *evaluator, Thread thread) {
  Stack *stack = &evaluator->stack;
  if (stack->frames.count && stack->frames.items->pc == thread.warp->pc[thread.lane]) {
    while (stack->frames.items[stack->frames.count - 1].depth) stack->frames.count--;
    stack->thread = thread;
    stack->activations.count = 0;
  } else {
    stack_deinit(stack);
    stack_init_innermost(stack, evaluator->inspector, thread);
  }
  stack->registers = evaluator->registers;
  stack->has_used_thread = false;
  if (evaluator->search == SEARCH_CALLERS) stack_add_callers(stack);
  Arena *arena = evaluator->context.arena;
  if (evaluator->uses++ % USES_PER_ARENA == 0) {
    arena_release(arena);
    arena = arena_create();
  }
  evaluator->context = (EvalContext){.arena = arena, .stack = stack};
}

static bool can_go_out(ThreadEvaluator *evaluator) {
  const EvalContext *context = &evaluator->context;
  // A line that begins with an inlined call is reached inside that call.
  if (evaluator->search == SEARCH_INLINED) return context_frame(context)->place.inlined;
  if (evaluator->search == SEARCH_PAST_LIBRARIES && context->frame + 1 == evaluator->stack.frames.count &&
      !context_frame(context)->depth)
    stack_add_callers(&evaluator->stack);
  return context->frame + 1 < evaluator->stack.frames.count;
}

Evaluation thread_evaluator_evaluate(ThreadEvaluator *evaluator, Thread thread, Value *value, Error *error) {
  move_to(evaluator, thread);
  EvalContext *context = &evaluator->context;
  for (;; context->frame++) {
    const Evaluation evaluation = expression_evaluate(context, evaluator->expression, value, error);
    // Library code has no names at all, but the code that called it may.
    const bool is_blind =
        evaluator->search == SEARCH_PAST_LIBRARIES && evaluation == EVALUATED &&
        value->availability == UNKNOWN_NO_DEBUG_INFO && !frame_has_debug_info(context) &&
        !source_is_own(context->stack->inspector.sources, place_line(&context_frame(context)->place).file);
    if ((evaluation != NO_SUCH_NAME && !is_blind) || !can_go_out(evaluator)) return evaluation;
  }
}

Truth value_truth(const EvalContext *context, Value value, Error *doubt) {
  Number number;
  if (!apply_unary(context, OP_NOT, container_pointer(context, value), &value, doubt)) return IS_UNKNOWN;
  const Availability availability = value_number(context, value, &number);
  if (availability == KNOWN) return number_is_true(number) ? IS_FALSE : IS_TRUE;
  error_set(doubt, "Its value is not known: %s.", availability_text(availability));
  return IS_UNKNOWN;
}

Truth thread_evaluator_test(ThreadEvaluator *evaluator, Thread thread, Error *doubt) {
  Value value;
  if (thread_evaluator_evaluate(evaluator, thread, &value, doubt) != EVALUATED) return IS_UNKNOWN;
  return value_truth(&evaluator->context, value, doubt);
}
