#include "backend/control/step/step.h"

#include "backend/control/breakpoints/hits.h"
#include "backend/control/focus.h"
#include "backend/control/run/refresh.h"
#include "backend/control/run/vacancy_filling.h"
#include "backend/control/step/warp_stepper.h"
#include "backend/control/stop_report.h"

typedef enum { NEXT_LOOK_AGAIN, NEXT_RUN_GPU, NEXT_REPORTED } Next;
typedef VEC(Move) Moves;

static void add_stepper(Step *step, const Stack *stack, size_t frame) {
  const Frame *start = &stack->frames.items[frame];
  const bool is_focus = !step->steppers.count;
  StepKind kind = step->kind;
  if (kind == STEP_OUT && frame + 1 == stack->frames.count) return;
  if ((kind == STEP_LINE || kind == STEP_OVER_LINE || kind == STEP_ONWARD) && !start->place.line) {
    const bool has_way_out = stack_first_with_line(stack) > frame;
    kind = has_way_out ? STEP_OUT : kind == STEP_LINE ? STEP_INSTRUCTION : STEP_OVER_INSTRUCTION;
    if (is_focus && !has_way_out && step->until.kind == UNTIL_COUNT)
      step->remark = "This code has no line information, so that was one instruction.";
  }
  WarpStepper stepper =
      stepper_start(step_goal(kind, stack, frame, &step->targets), thread_id(stack->thread));
  stepper.gathers_lanes = step->whole_block;
  // Entering an inlined call at whose start the thread stands takes no move.
  if (kind == STEP_LINE && frame && !start->depth) {
    stepper.state = STEPPER_ARRIVED;
    stepper.frame = frame - 1;
  }
  VEC_PUSH(step->steppers, stepper);
}

static void begin(Inferior *inferior, Step *step, Thread thread, size_t frame) {
  const GpuState *gpu = inferior->gpu;
  AUTO_STACK Stack focus;
  stack_init(&focus, inferior_inspector(inferior), thread);
  frame = step->kind == STEP_INSTRUCTION || step->kind == STEP_OVER_INSTRUCTION
              ? 0
              : MIN(frame, focus.frames.count - 1);
  step_forget_steppers(step);
  add_stepper(step, &focus, frame);
  if (!step->whole_block || !step->steppers.count) return;
  const WarpRange block = gpu_state_block(gpu, thread.warp);
  for (const Warp *warp = block.first; warp < block.end; warp++) {
    if (warp == thread.warp) continue;
    AUTO_STACK Stack stack;
    stack_init(
        &stack, inferior_inspector(inferior),
        gpu_state_thread(gpu, warp, has_lane(warp->active, thread.lane) ? thread.lane : warp_leader(warp)));
    const size_t same = stack_matching_frame(&stack, &focus, frame);
    if (same < stack.frames.count || step->kind != STEP_OUT)
      add_stepper(step, &stack, same < stack.frames.count ? same : 0);
  }
}

Step *step_create(Inferior *inferior, const StepOrder *order, Error *error) {
  AUTO_FOCUSED Focused focused = {0};
  if (!focused_open(&focused, inferior, error)) return NULL;
  Step *step = xcalloc(1, sizeof *step);
  *step = (Step){.kind = order->kind, .whole_block = order->whole_block};
  VEC_EACH (pc, order->targets) VEC_PUSH(step->targets, *pc);
  if (step_until_init(&step->until, order, &focused.context, error)) {
    begin(inferior, step, focused.stack.thread, focused.context.frame);
    if (step->steppers.count) return step;
    error_set(error, "This is the outermost frame: there is no call to finish.");
  }
  step_destroy(step);
  return NULL;
}

static StopKind kind_of_stop(const Step *step) {
  if (step->until.kind == UNTIL_CHANGE) return STOPPED_AFTER_WATCH;
  return step->whole_block ? STOPPED_AFTER_BLOCK_STEP : STOPPED_AFTER_STEP;
}

static Next finish(Inferior *inferior, Thread thread, size_t frame, Text *remark) {
  const Step *step = inferior->step;
  if (!remark->length && step->remark) text_add(remark, step->remark);
  if (step->has_passed_hits) text_add(remark, " Other warps passed a breakpoint meanwhile.");
  const char *said = remark->length ? trim(remark->data) : NULL;
  report_stop(inferior,
              (StopCause){.kind = kind_of_stop(step), .remark = said, .thread = thread, .frame = frame});
  return NEXT_REPORTED;
}

static Next give_up(Inferior *inferior, const char *why) {
  report_stop(inferior, (StopCause){.kind = STOPPED_BY_FAILED_STEP, .remark = why, .failed = true});
  return NEXT_REPORTED;
}

static Next thread_has_exited(Inferior *inferior) {
  const GpuState *gpu = inferior->gpu;
  const Step *step = inferior->step;
  AUTO_FREE Text remark = {0};
  step_until_explain_failure(&step->until, &remark);
  text_add(&remark, gpu->warp_count
                        ? "The thread has exited, so the focus has moved to the nearest one left."
                        : "The thread has exited, and no other is on the GPU; \"continue\" runs on.");
  const Warp *warp =
      gpu->warp_count
          ? &gpu->warps[MIN(gpu_state_seek(gpu, step->steppers.items->thread), gpu->warp_count - 1)]
          : NULL;
  return finish(inferior, warp ? gpu_state_thread(gpu, warp, warp_leader(warp)) : (Thread){0}, 0, &remark);
}

// A condition is about the whole block, so it goes on with any thread that is left.
static Thread leading_thread(const Inferior *inferior) {
  const Step *step = inferior->step;
  VEC_EACH (stepper, step->steppers) {
    const Thread thread = gpu_state_find(inferior->gpu, stepper->thread);
    if (thread.warp || step->until.kind != UNTIL_TRUE) return thread;
  }
  return (Thread){0};
}

static Next conclude(Inferior *inferior) {
  Step *step = inferior->step;
  Thread thread = leading_thread(inferior);
  if (!thread.warp) return thread_has_exited(inferior);
  VEC_EACH (breakpoint, inferior->breakpoints->list) {
    if (breakpoint->serial != step->hit_serial) continue;
    const Hit hit = {breakpoint, thread_id(thread), step->hit_doubt};
    step->hit_doubt = NULL;
    report_hit(inferior, hit);
    return NEXT_REPORTED;
  }
  const WarpStepper *first = step->steppers.items;
  size_t frame = first->frame;
  AUTO_FREE Text remark = {0};
  const SourceLine from = {NULL, first->goal.place.line};
  if (step_until_is_over(&step->until, inferior->gpu, inferior_inspector(inferior), from, &thread, &frame,
                         &remark))
    return finish(inferior, thread, frame, &remark);
  inferior->focus = thread_id(thread);
  begin(inferior, step, thread, frame);
  return step->steppers.count ? NEXT_LOOK_AGAIN : finish(inferior, thread, frame, &remark);
}

static Next run_gpu(Inferior *inferior) {
  Step *step = inferior->step;
  VEC_EACH (stepper, step->steppers) {
    if (stepper->state != STEPPER_PARKED ||
        stepper_add_traps(stepper, inferior->gpu, inferior_inspector(inferior), &step->traps))
      continue;
    if (stepper == step->steppers.items)
      return give_up(inferior,
                     "The code from here never leaves this line, or is not known; \"continue\" runs on.");
    stepper->state = STEPPER_ARRIVED;
  }
  return step->traps.count ? NEXT_RUN_GPU : NEXT_LOOK_AGAIN;
}

// Returns whether any stepper has come to a trap. Those that set out from the same place have been let
// through with it, even if the GPU stopped before they reached theirs.
static bool gather_after_run(Inferior *inferior, const Addresses *breakpoints) {
  Step *step = inferior->step;
  const GpuState *gpu = inferior->gpu;
  AUTO_FREE Addresses opened = {0};
  VEC_EACH (stepper, step->steppers)
    if (stepper->state == STEPPER_PARKED &&
        stepper_has_reached_trap(stepper, gpu, &inferior->program, &step->traps, breakpoints))
      addresses_add(&opened, stepper->parked_at);
  if (!opened.count) return false;
  VEC_EACH (stepper, step->steppers)
    if (stepper->state == STEPPER_PARKED && addresses_contain(&opened, stepper->parked_at))
      stepper_unpark(stepper, gpu);
  step->traps.count = 0;
  run_plant(inferior);
  return true;
}

// Makes the first move, together with those after it that are the same straight run, and removes them.
static bool make_moves(Inferior *inferior, Moves *moves, Error *error) {
  Target *target = inferior->target;
  const Move first = *moves->items;
  AUTO_FREE Moves together = {0};
  uint64_t slots = 0;
  for (size_t at = moves->count; at--;) {
    const Move move = moves->items[at];
    const Thread lead = gpu_state_find(inferior->gpu, move.lead);
    if (at && (first.to == first.from || move.from != first.from || move.to != first.to)) continue;
    VEC_REMOVE(*moves, at);
    if (!lead.warp) continue;
    VEC_PUSH(together, move);
    slots |= 1ULL << lead.warp->slot;
  }
  if (!slots) return true;
  const Thread lead = gpu_state_find(inferior->gpu, together.items->lead);
  const MoveResult result = first.to == first.from
                                ? target->control->step_warp(target, lead, error)
                                : target->control->run_warps_to(target, lead, slots, first.to, error);
  Error refresh_error;
  if (result != MOVE_REFUSED && !run_refresh_gpu(inferior, &refresh_error))
    return FAIL(error, "%s", refresh_error.message);
  VEC_EACH (move, together)
    if (result == MOVE_REFUSED)
      stepper_park(move->stepper, inferior->gpu);
    else
      stepper_note_move(move, inferior->gpu);
  return result != MOVE_FAILED;
}

static void look_for_breakpoint(Inferior *inferior) {
  Step *step = inferior->step;
  WarpStepper *stepper = step->steppers.items;
  const Thread thread = stepper->just_moved ? gpu_state_find(inferior->gpu, stepper->thread) : (Thread){0};
  stepper->just_moved = false;
  const Hit hit = thread.warp ? find_hit_in(inferior, thread) : (Hit){0};
  if (!hit.breakpoint) return;
  free(step->hit_doubt);
  step->hit_doubt = hit.doubt;
  step->hit_serial = hit.breakpoint->serial;
  stepper->state = STEPPER_ARRIVED;
}

// Each move of the step takes a trapped warp on, or the whole GPU.
static Next make_way(Inferior *inferior) {
  Error error;
  return run_fill_vacancies(inferior, &error) ? NEXT_LOOK_AGAIN : give_up(inferior, error.message);
}

static Next look(Inferior *inferior) {
  Step *step = inferior->step;
  if (report_fault(inferior)) return NEXT_REPORTED;
  if (progress_cancelled(inferior->progress)) {
    report_stop(inferior, (StopCause){.kind = STOPPED_BY_INTERRUPT});
    return NEXT_REPORTED;
  }
  AUTO_FREE Addresses breakpoints = breakpoints_pcs(inferior->breakpoints);
  if (step->traps.count) return gather_after_run(inferior, &breakpoints) ? make_way(inferior) : NEXT_RUN_GPU;
  look_for_breakpoint(inferior);
  AUTO_FREE Moves moves = {0};
  bool is_any_parked = false;
  VEC_EACH (stepper, step->steppers) {
    Move move;
    if (stepper_plan(stepper, inferior->gpu, inferior_inspector(inferior), &breakpoints, &move))
      VEC_PUSH(moves, move);
    is_any_parked |= stepper->state == STEPPER_PARKED;
  }
  if (!moves.count) return is_any_parked ? run_gpu(inferior) : conclude(inferior);
  Error error;
  while (moves.count && !progress_cancelled(inferior->progress)) {
    if (!make_moves(inferior, &moves, &error)) return give_up(inferior, error.message);
    if (moves.count && report_fault(inferior)) return NEXT_REPORTED;
  }
  return NEXT_LOOK_AGAIN;
}

bool step_advance(Inferior *inferior) {
  Next next = inferior->step->traps.count ? NEXT_LOOK_AGAIN : make_way(inferior);
  while (next == NEXT_LOOK_AGAIN) next = look(inferior);
  if (next != NEXT_RUN_GPU || make_way(inferior) == NEXT_REPORTED || report_fault(inferior)) return false;
  inferior->step->has_passed_hits |= hits_are_waiting(inferior);
  return true;
}
