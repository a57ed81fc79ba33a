#include "backend/control/step/step.h"

#include "backend/control/breakpoints/hits.h"
#include "backend/control/run/run_control.h"
#include "backend/control/step/warp_stepper.h"
#include "backend/control/stop_report.h"

struct Step {
  StepKind kind;
  bool whole_block;
  Addresses targets;
  StepUntil until;
  VEC(WarpStepper) steppers;  // the focused thread's first
  Traps traps;                // not empty while the whole GPU runs
  // The breakpoint that the focused thread has come to; the others finish their step first.
  uint64_t hit_serial;
  Hit hit;
  bool has_passed_hits;
  const char *remark;
};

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

static void forget_steppers(Step *step) {
  VEC_EACH (stepper, step->steppers) VEC_FREE(stepper->goal.instances);
  VEC_FREE(step->steppers);
}

static void begin(Debugger *debugger, Step *step, Thread thread, size_t frame) {
  const GpuState *gpu = debugger->gpu;
  AUTO_STACK Stack focus;
  stack_init(&focus, debugger_inspector(debugger), thread);
  frame = step->kind == STEP_INSTRUCTION || step->kind == STEP_OVER_INSTRUCTION
              ? 0
              : MIN(frame, focus.frames.count - 1);
  forget_steppers(step);
  add_stepper(step, &focus, frame);
  if (!step->whole_block || !step->steppers.count) return;
  const WarpRange block = gpu_state_block(gpu, thread.warp);
  for (const Warp *warp = block.first; warp < block.end; warp++) {
    if (warp == thread.warp) continue;
    AUTO_STACK Stack stack;
    stack_init(
        &stack, debugger_inspector(debugger),
        gpu_state_thread(gpu, warp, has_lane(warp->active, thread.lane) ? thread.lane : warp_leader(warp)));
    const size_t same = stack_matching_frame(&stack, &focus, frame);
    if (same < stack.frames.count || step->kind != STEP_OUT)
      add_stepper(step, &stack, same < stack.frames.count ? same : 0);
  }
}

Step *step_create(Debugger *debugger, const StepOrder *order, Error *error) {
  AUTO_FOCUSED Focused focused = {0};
  if (!focused_open(&focused, debugger, error)) return NULL;
  Step *step = xcalloc(1, sizeof *step);
  *step = (Step){.kind = order->kind, .whole_block = order->whole_block};
  VEC_EACH (pc, order->targets) VEC_PUSH(step->targets, *pc);
  if (step_until_init(&step->until, order, &focused.context, error)) {
    begin(debugger, step, focused.stack.thread, focused.context.frame);
    if (step->steppers.count) return step;
    error_set(error, "This is the outermost frame: there is no call to finish.");
  }
  step_destroy(step);
  return NULL;
}

void step_destroy(Step *step) {
  if (!step) return;
  forget_steppers(step);
  step_until_deinit(&step->until);
  VEC_FREE(step->targets);
  VEC_FREE(step->traps);
  free(step->hit.doubt);
  free(step);
}

const Traps *step_traps(const Step *step) {
  static const Traps none;
  return step ? &step->traps : &none;
}

static Next finish(Debugger *debugger, Thread thread, size_t frame, Text *remark) {
  const Step *step = debugger->step;
  if (!remark->length && step->remark) text_add(remark, step->remark);
  text_add(remark, step->has_passed_hits ? " Other warps passed a breakpoint meanwhile." : "");
  const char *said = trim(remark->data);
  report_stop(debugger, (StopCause){.reason = STOP_STEP,
                                    .headline = step->until.kind == UNTIL_CHANGE ? "watch"
                                                : step->whole_block              ? "block step"
                                                                                 : "step",
                                    .remark = *said ? said : NULL,
                                    .thread = thread,
                                    .frame = frame});
  return NEXT_REPORTED;
}

static Next give_up(Debugger *debugger, const char *why) {
  report_stop(debugger,
              (StopCause){.reason = STOP_STEP, .headline = "step failed", .remark = why, .failed = true});
  return NEXT_REPORTED;
}

static Next thread_has_exited(Debugger *debugger) {
  const GpuState *gpu = debugger->gpu;
  const Step *step = debugger->step;
  AUTO_FREE Text remark = {0};
  step_until_explain_failure(&step->until, &remark);
  text_add(&remark, gpu->warp_count
                        ? "The thread has exited, so the focus has moved to the nearest one left."
                        : "The thread has exited, and no other is on the GPU; \"continue\" runs on.");
  const Warp *warp =
      gpu->warp_count
          ? &gpu->warps[MIN(gpu_state_seek(gpu, step->steppers.items->thread), gpu->warp_count - 1)]
          : NULL;
  return finish(debugger, warp ? gpu_state_thread(gpu, warp, warp_leader(warp)) : (Thread){0}, 0, &remark);
}

// A condition is about the whole block, so it goes on with any thread that is left.
static Thread leading_thread(const Debugger *debugger) {
  const Step *step = debugger->step;
  VEC_EACH (stepper, step->steppers) {
    const Thread thread = gpu_state_find(debugger->gpu, stepper->thread);
    if (thread.warp || step->until.kind != UNTIL_TRUE) return thread;
  }
  return (Thread){0};
}

static Next conclude(Debugger *debugger) {
  Step *step = debugger->step;
  Thread thread = leading_thread(debugger);
  if (!thread.warp) return thread_has_exited(debugger);
  // Found again by its serial, since breakpoints can be changed while the GPU runs.
  VEC_EACH (breakpoint, debugger->breakpoints.list) {
    if (breakpoint->serial != step->hit_serial) continue;
    const Hit hit = {breakpoint, thread_id(thread), step->hit.doubt};
    step->hit.doubt = NULL;
    report_hit(debugger, hit);
    return NEXT_REPORTED;
  }
  const WarpStepper *first = step->steppers.items;
  size_t frame = first->frame;
  AUTO_FREE Text remark = {0};
  const SourceLine from = {NULL, first->goal.place.line};
  if (step_until_is_over(&step->until, debugger->gpu, debugger_inspector(debugger), from, &thread, &frame,
                         &remark))
    return finish(debugger, thread, frame, &remark);
  debugger->focus = thread_id(thread);
  begin(debugger, step, thread, frame);
  return step->steppers.count ? NEXT_LOOK_AGAIN : finish(debugger, thread, frame, &remark);
}

static Next run_gpu(Debugger *debugger) {
  Step *step = debugger->step;
  VEC_EACH (stepper, step->steppers) {
    if (stepper->state != STEPPER_PARKED ||
        stepper_add_traps(stepper, debugger->gpu, debugger_inspector(debugger), &step->traps))
      continue;
    if (stepper == step->steppers.items)
      return give_up(debugger,
                     "The code from here never leaves this line, or is not known; \"continue\" runs on.");
    stepper->state = STEPPER_ARRIVED;
  }
  return step->traps.count ? NEXT_RUN_GPU : NEXT_LOOK_AGAIN;
}

// Returns whether any stepper has come to a trap. Those that set out from the same place have been let
// through with it, even if the GPU stopped before they reached theirs.
static bool gather_after_run(Debugger *debugger, const Addresses *breakpoints) {
  Step *step = debugger->step;
  const GpuState *gpu = debugger->gpu;
  AUTO_FREE Addresses opened = {0};
  VEC_EACH (stepper, step->steppers)
    if (stepper->state == STEPPER_PARKED &&
        stepper_has_reached_trap(stepper, gpu, &debugger->program, &step->traps, breakpoints))
      addresses_add(&opened, stepper->parked_at);
  if (!opened.count) return false;
  VEC_EACH (stepper, step->steppers)
    if (stepper->state == STEPPER_PARKED && addresses_contain(&opened, stepper->parked_at))
      stepper_unpark(stepper, gpu);
  step->traps.count = 0;
  run_plant(debugger);
  return true;
}

// Makes the first move, together with those after it that are the same straight run, and removes them.
static bool make_moves(Debugger *debugger, Moves *moves, Error *error) {
  Target *target = debugger->target;
  const Move first = *moves->items;
  AUTO_FREE Moves together = {0};
  uint64_t slots = 0;
  for (size_t at = moves->count; at--;) {
    const Move move = moves->items[at];
    const Thread lead = gpu_state_find(debugger->gpu, move.lead);
    if (at && (first.to == first.from || move.from != first.from || move.to != first.to)) continue;
    VEC_REMOVE(*moves, at);
    if (!lead.warp) continue;
    VEC_PUSH(together, move);
    slots |= 1ULL << lead.warp->slot;
  }
  if (!slots) return true;
  const Thread lead = gpu_state_find(debugger->gpu, together.items->lead);
  const MoveResult result = first.to == first.from
                                ? target->control->step_warp(target, lead, error)
                                : target->control->run_warps_to(target, lead, slots, first.to, error);
  Error refresh_error;
  if (result != MOVE_REFUSED && !run_refresh_gpu(debugger, &refresh_error))
    return FAIL(error, "%s", refresh_error.message);
  VEC_EACH (move, together)
    if (result == MOVE_REFUSED)
      stepper_park(move->stepper, debugger->gpu);
    else
      stepper_note_move(move, debugger->gpu);
  return result != MOVE_FAILED;
}

static void look_for_breakpoint(Debugger *debugger) {
  Step *step = debugger->step;
  WarpStepper *stepper = step->steppers.items;
  const Thread thread = stepper->just_moved ? gpu_state_find(debugger->gpu, stepper->thread) : (Thread){0};
  stepper->just_moved = false;
  const Hit hit = thread.warp ? find_hit_in(debugger, thread) : (Hit){0};
  if (!hit.breakpoint) return;
  free(step->hit.doubt);
  step->hit = hit;
  step->hit_serial = hit.breakpoint->serial;
  stepper->state = STEPPER_ARRIVED;
}

// Each move of the step takes a trapped warp on, or the whole GPU.
static Next make_way(Debugger *debugger) {
  Error error;
  return run_fill_vacancies(debugger, &error) ? NEXT_LOOK_AGAIN : give_up(debugger, error.message);
}

static Next look(Debugger *debugger) {
  Step *step = debugger->step;
  if (report_fault(debugger)) return NEXT_REPORTED;
  if (progress_cancelled(debugger->progress)) {
    report_stop(debugger, (StopCause){.reason = STOP_INTERRUPT, .headline = "interrupt"});
    return NEXT_REPORTED;
  }
  AUTO_FREE Addresses breakpoints = breakpoints_pcs(&debugger->breakpoints);
  if (step->traps.count) return gather_after_run(debugger, &breakpoints) ? make_way(debugger) : NEXT_RUN_GPU;
  look_for_breakpoint(debugger);
  AUTO_FREE Moves moves = {0};
  bool is_any_parked = false;
  VEC_EACH (stepper, step->steppers) {
    Move move;
    if (stepper_plan(stepper, debugger->gpu, debugger_inspector(debugger), &breakpoints, &move))
      VEC_PUSH(moves, move);
    is_any_parked |= stepper->state == STEPPER_PARKED;
  }
  if (!moves.count) return is_any_parked ? run_gpu(debugger) : conclude(debugger);
  Error error;
  while (moves.count && !progress_cancelled(debugger->progress)) {
    if (!make_moves(debugger, &moves, &error)) return give_up(debugger, error.message);
    if (moves.count && report_fault(debugger)) return NEXT_REPORTED;
  }
  return NEXT_LOOK_AGAIN;
}

bool step_advance(Debugger *debugger) {
  Next next = debugger->step->traps.count ? NEXT_LOOK_AGAIN : make_way(debugger);
  while (next == NEXT_LOOK_AGAIN) next = look(debugger);
  if (next != NEXT_RUN_GPU || make_way(debugger) == NEXT_REPORTED || report_fault(debugger)) return false;
  debugger->step->has_passed_hits |= hits_are_waiting(debugger);
  return true;
}
