#include "backend/control/step/warp_stepper.h"

#include "backend/symbols/code_flow.h"

// Each move of one warp costs the driver some 20 ms, so a line that needs many is finished by running.
enum {
  MOVES_BEFORE_RUNNING = 48,
  MOVES_AFTER_RUNNING = 12,
  MOVES_TOWARDS_FAR_GOAL = 6,  // a later line or a target is seldom near
};

WarpStepper stepper_start(StepGoal goal, ThreadId thread) {
  const bool goes_far = goal.kind == STEP_ONWARD || goal.kind == STEP_TO;
  return (WarpStepper){
      .goal = goal, .thread = thread, .moves_left = goes_far ? MOVES_TOWARDS_FAR_GOAL : MOVES_BEFORE_RUNNING};
}

void stepper_park(WarpStepper *stepper, const GpuState *gpu) {
  const Thread thread = gpu_state_find(gpu, stepper->thread);
  stepper->state = thread.warp ? STEPPER_PARKED : STEPPER_ARRIVED;
  if (thread.warp) stepper->parked_at = thread.warp->pc[thread.lane];
}

// A call, a return, an exit or an indirect jump leads where no trap can be planted beforehand, so a run of
// the GPU would lose the thread. It is single-stepped even when the moves are used up, provided that the warp
// is really there: one that has not trapped may still be waiting at a barrier just before it.
static bool must_single_step(const WarpStepper *stepper, const Warp *warp, Code code) {
  return goal_needs_single_step(&stepper->goal, code) && (warp->trapped || !may_be_waiting(code));
}

// The driver's call returns only when the warp has arrived, and nothing interrupts it. A move of a warp that
// waits for the others, which are held, would hang gputui for good. So this returns false at a barrier, in
// unknown code, and for a single step of a warp that may be waiting.
//
// A thread that is not active cannot move before its warp's active lanes give way to it. Those are moved
// instead, with no regard to the goal.
static bool find_move(WarpStepper *stepper, const GpuState *gpu, const Stack *stack,
                      const Addresses *breakpoints, Move *move) {
  const Thread thread = stack->thread;
  const Warp *warp = thread.warp;
  const bool is_active = has_lane(warp->active, thread.lane);
  const Thread lead = is_active ? thread : gpu_state_thread(gpu, warp, warp_leader(warp));
  const uint64_t from = warp->pc[lead.lane];
  const Position start = {.code = program_locate(stack->inspector.program, from),
                          .calls = position_of(stack).calls};
  const FlowKind kind = instruction_flow(start.code).kind;

  const bool is_forced = is_active && must_single_step(stepper, warp, start.code);
  if (!is_forced) {
    const bool has_moves_left = stepper->moves_left > 0;
    stepper->moves_left--;
    if (!has_moves_left || kind == FLOW_BARRIER || kind == FLOW_UNKNOWN) return false;
  }

  const StepGoal *goal = is_active ? &stepper->goal : NULL;
  const bool is_converged = warp->active == warp->valid;
  const uint64_t to = code_pc(straight_run(goal, start, is_converged, breakpoints));
  *move = (Move){.stepper = stepper,
                 .lead = thread_id(lead),
                 .from = from,
                 .to = to,
                 .own_pc = warp->pc[thread.lane],
                 .is_own_branch = is_active && kind == FLOW_BRANCH && to == from};
  return to != from || is_forced || !may_be_waiting(start.code);
}

// Lanes that took the other arm of a branch run only once this one waits for them where the arms meet. A step
// of the block that ended there would show them still on the old line, with their values not yet computed.
static bool leaves_lanes_behind(const WarpStepper *stepper, const Stack *stack) {
  const StepGoal *goal = &stepper->goal;
  if (!stepper->gathers_lanes || step_is_by_instruction(goal->kind) || !goal->place.line) return false;

  const Warp *warp = stack->thread.warp;
  const uint32_t own = stack->thread.lane;
  const bool gives_way =
      !has_lane(warp->active, own) || instruction_flow(stack->frames.items->code).kind == FLOW_CONVERGE;
  if (!gives_way) return false;

  EACH_LANE (lane, warp->valid) {
    const SourcePosition place = innermost_place(program_locate(stack->inspector.program, warp->pc[lane]));
    if (warp->pc[lane] != warp->pc[own] && place_same_line(&place, &goal->place)) return true;
  }
  return false;
}

static bool has_arrived(WarpStepper *stepper, const Stack *stack) {
  if (!stepper->moved || !goal_is_reached(&stepper->goal, position_of(stack), &stepper->frame)) return false;
  return stepper->moves_left <= 0 || !leaves_lanes_behind(stepper, stack);
}

bool stepper_plan(WarpStepper *stepper, const GpuState *gpu, Inspector inspector,
                  const Addresses *breakpoints, Move *move) {
  const Thread thread = gpu_state_find(gpu, stepper->thread);
  if (!thread.warp) stepper->state = STEPPER_ARRIVED;
  if (stepper->state != STEPPER_MOVING) return false;

  AUTO_STACK Stack stack;
  stack_init(&stack, inspector, thread);
  if (has_arrived(stepper, &stack))
    stepper->state = STEPPER_ARRIVED;
  else if (!find_move(stepper, gpu, &stack, breakpoints, move))
    stepper_park(stepper, gpu);
  return stepper->state == STEPPER_MOVING;
}

// The driver gives up early at a barrier that it cannot step, and would do so at each further try.
static bool has_stalled(const Move *move, const GpuState *gpu) {
  const Thread lead = gpu_state_find(gpu, move->lead);
  if (!lead.warp || move->to == move->from) return false;
  return lead.warp->pc[lead.lane] == move->from && has_lane(lead.warp->active, lead.lane);
}

void stepper_note_move(const Move *move, const GpuState *gpu) {
  WarpStepper *stepper = move->stepper;
  const Thread own = gpu_state_find(gpu, stepper->thread);
  stepper->just_moved = own.warp && own.warp->pc[own.lane] != move->own_pc;
  // A branch to itself has been executed, though the pc is the same.
  stepper->moved |= stepper->just_moved || move->is_own_branch;
  if (has_stalled(move, gpu)) stepper->moves_left = 0;
}

bool stepper_add_traps(const WarpStepper *stepper, const GpuState *gpu, Inspector inspector, Traps *traps) {
  AUTO_STACK Stack stack;
  stack_init(&stack, inspector, gpu_state_find(gpu, stepper->thread));
  AUTO_FREE Addresses waypoints = goal_waypoints(&stepper->goal, &stack);
  VEC_EACH (pc, waypoints) VEC_PUSH(*traps, (Trap){.device = stepper->thread.device, .pc = *pc});
  return waypoints.count;
}

static bool has_trap_at(const Traps *traps, uint64_t pc) {
  VEC_EACH (trap, *traps)
    if (trap->pc == pc) return true;
  return false;
}

// The pc alone does not tell. A warp that waits at a barrier has the pc of the next instruction, which may
// have the trap, and the step would end before the barrier had opened. Nor does the trapped bit, since the
// GPU may stop for another warp just as this one gets there.
bool stepper_has_reached_trap(const WarpStepper *stepper, const GpuState *gpu, const Program *program,
                              const Traps *traps, const Addresses *breakpoints) {
  const Thread thread = gpu_state_find(gpu, stepper->thread);
  if (!thread.warp) return true;
  if (!has_lane(thread.warp->active, thread.lane)) return false;

  const uint64_t pc = thread.warp->pc[thread.lane];
  const bool has_moved = pc != stepper->parked_at;
  const bool is_at_trap = has_trap_at(traps, pc) || (has_moved && addresses_contain(breakpoints, pc));
  if (!is_at_trap) return false;
  return thread.warp->trapped || (has_moved && !may_be_waiting(program_locate(program, pc)));
}

void stepper_unpark(WarpStepper *stepper, const GpuState *gpu) {
  const Thread thread = gpu_state_find(gpu, stepper->thread);
  stepper->just_moved = thread.warp && thread.warp->pc[thread.lane] != stepper->parked_at;
  stepper->moved |= stepper->just_moved;
  stepper->moves_left = MOVES_AFTER_RUNNING;
  stepper->state = STEPPER_MOVING;
}
