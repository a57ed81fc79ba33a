#include "backend/control/step/step_start.h"

// A step by lines could never end in code that has none. It leaves for a caller that has lines, as from a
// library, or else takes one instruction.
static StepKind kind_without_lines(Step *step, const Stack *stack, size_t frame) {
  if (stack_first_with_line(stack) > frame) return STEP_OUT;
  const bool is_focus = !step->steppers.count;
  if (is_focus && step->until.kind == UNTIL_COUNT)
    step->remark = "This code has no line information, so that was one instruction.";
  return step->kind == STEP_LINE ? STEP_INSTRUCTION : STEP_OVER_INSTRUCTION;
}

static void add_stepper(Step *step, const Stack *stack, size_t frame) {
  const Frame *start = &stack->frames.items[frame];
  const bool is_outermost = frame + 1 == stack->frames.count;
  if (step->kind == STEP_OUT && is_outermost) return;

  StepKind kind = step->kind;
  const bool needs_lines = kind == STEP_LINE || kind == STEP_OVER_LINE || kind == STEP_ONWARD;
  if (needs_lines && !start->place.line) kind = kind_without_lines(step, stack, frame);

  const StepGoal goal = step_goal(kind, stack, frame, &step->targets);
  WarpStepper stepper = stepper_start(goal, thread_id(stack->thread));
  stepper.gathers_lanes = step->whole_block;
  // Entering an inlined call at whose start the thread stands takes no move.
  if (kind == STEP_LINE && frame && !start->depth) {
    stepper.state = STEPPER_ARRIVED;
    stepper.frame = frame - 1;
  }
  VEC_PUSH(step->steppers, stepper);
}

// Another warp of the block steps its own copy of the focused frame. If it is in no such call, it steps where
// it stands, and has nothing to step out of.
static void add_companion(Step *step, const GpuState *gpu, const Warp *warp, const Stack *focus,
                          size_t frame) {
  const uint32_t lane = has_lane(warp->active, focus->thread.lane) ? focus->thread.lane : warp_leader(warp);
  AUTO_STACK Stack stack;
  stack_init(&stack, focus->inspector, gpu_state_thread(gpu, warp, lane));
  const size_t same_frame = stack_matching_frame(&stack, focus, frame);
  if (same_frame < stack.frames.count)
    add_stepper(step, &stack, same_frame);
  else if (step->kind != STEP_OUT)
    add_stepper(step, &stack, 0);
}

void step_start(Step *step, const GpuState *gpu, Inspector inspector, Thread thread, size_t frame) {
  AUTO_STACK Stack focus;
  stack_init(&focus, inspector, thread);
  frame = step_is_by_instruction(step->kind) ? 0 : MIN(frame, focus.frames.count - 1);
  step_forget_steppers(step);
  add_stepper(step, &focus, frame);
  if (!step->whole_block || !step->steppers.count) return;

  const WarpRange block = gpu_state_block(gpu, thread.warp);
  for (const Warp *warp = block.first; warp < block.end; warp++)
    if (warp != thread.warp) add_companion(step, gpu, warp, &focus, frame);
}
