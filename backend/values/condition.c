#include "backend/values/condition.h"

#include "backend/values/operators.h"

enum { USES_PER_ARENA = 64 };

Tester tester_for(Inspector inspector, const Expression *expression, FrameSearch search) {
  return (Tester){.inspector = inspector, .expression = expression, .search = search};
}

void tester_deinit(Tester *tester) {
  stack_deinit(&tester->stack);
  arena_release(tester->context.arena);
}

// In a kernel's own code the frames follow from the pc alone, so the next thread at that pc can share them.
static void move_to(Tester *tester, Thread thread) {
  Stack *stack = &tester->stack;
  const Frame *innermost = stack->frames.items;
  if (innermost && innermost->pc == thread.warp->pc[thread.lane] && innermost->code.function &&
      innermost->code.function->is_kernel) {
    stack->thread = thread;
    stack->activations.count = 0;
  } else {
    stack_deinit(stack);
    stack_init(stack, tester->inspector, thread);
  }
  Arena *arena = tester->context.arena;
  if (tester->uses++ % USES_PER_ARENA == 0) {
    arena_release(arena);
    arena = arena_create();
  }
  tester->context = (Context){.arena = arena, .stack = stack};
}

Evaluation tester_evaluate(Tester *tester, Thread thread, Value *value, Error *error) {
  move_to(tester, thread);
  Context *context = &tester->context;
  for (;; context->frame++) {
    const Evaluation evaluation = expression_evaluate(context, tester->expression, value, error);
    // A line that begins with an inlined call is reached inside that call.
    const bool may_go_out = tester->search == SEARCH_CALLERS ? context->frame + 1 < tester->stack.frames.count
                                                             : context_frame(context)->place.inlined;
    if (evaluation != NO_SUCH_NAME || !may_go_out) return evaluation;
  }
}

Truth tester_test(Tester *tester, Thread thread, Error *doubt) {
  Value value;
  Number number;
  if (tester_evaluate(tester, thread, &value, doubt) != EVALUATED ||
      !apply_unary(&tester->context, OP_NOT, value, &value, doubt))
    return IS_UNKNOWN;
  const Availability availability = value_number(&tester->context, value, &number);
  if (availability == KNOWN) return number_is_true(number) ? IS_FALSE : IS_TRUE;
  error_set(doubt, "Its value is not known: %s.", availability_text(availability));
  return IS_UNKNOWN;
}
