#include "backend/values/condition.h"

#include "backend/values/operators.h"
#include "backend/values/variables.h"

enum { USES_PER_ARENA = 64 };

Tester tester_for(Inspector inspector, const Expression *expression, FrameSearch search) {
  return (Tester){.inspector = inspector, .expression = expression, .search = search};
}

void tester_deinit(Tester *tester) {
  stack_deinit(&tester->stack);
  arena_release(tester->context.arena);
}

// The innermost call's frames follow from the pc alone, so the next thread at that pc can share them.
static void move_to(Tester *tester, Thread thread) {
  Stack *stack = &tester->stack;
  if (stack->frames.count && stack->frames.items->pc == thread.warp->pc[thread.lane]) {
    while (stack->frames.items[stack->frames.count - 1].depth) stack->frames.count--;
    stack->thread = thread;
    stack->activations.count = 0;
  } else {
    stack_deinit(stack);
    stack_init_innermost(stack, tester->inspector, thread);
  }
  stack->registers = tester->registers;
  stack->has_used_thread = false;
  if (tester->search == SEARCH_CALLERS) stack_add_callers(stack);
  Arena *arena = tester->context.arena;
  if (tester->uses++ % USES_PER_ARENA == 0) {
    arena_release(arena);
    arena = arena_create();
  }
  tester->context = (Context){.arena = arena, .stack = stack};
}

static bool can_go_out(Tester *tester) {
  const Context *context = &tester->context;
  // A line that begins with an inlined call is reached inside that call.
  if (tester->search == SEARCH_INLINED) return context_frame(context)->place.inlined;
  if (tester->search == SEARCH_PAST_LIBRARIES && context->frame + 1 == tester->stack.frames.count &&
      !context_frame(context)->depth)
    stack_add_callers(&tester->stack);
  return context->frame + 1 < tester->stack.frames.count;
}

Evaluation tester_evaluate(Tester *tester, Thread thread, Value *value, Error *error) {
  move_to(tester, thread);
  Context *context = &tester->context;
  for (;; context->frame++) {
    const Evaluation evaluation = expression_evaluate(context, tester->expression, value, error);
    // Library code has no names at all, but the code that called it may.
    const bool is_blind = tester->search == SEARCH_PAST_LIBRARIES && evaluation == EVALUATED &&
                          value->availability == UNKNOWN_NO_DEBUG_INFO && !frame_has_debug_info(context);
    if ((evaluation != NO_SUCH_NAME && !is_blind) || !can_go_out(tester)) return evaluation;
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
