#include "backend/control/step/warp_stepper.h"

#include "backend/symbols/code_flow.h"

// Each move of one warp costs the driver some 20 ms, so a line that needs many is finished by running.
enum { MOVES_BEFORE_RUNNING = 48 };

WarpStepper stepper_start(StepGoal goal, ThreadId thread) {
  const bool goes_far = goal.kind == STEP_ONWARD || goal.kind == STEP_TO;
  return (WarpStepper){.goal = goal,
                       .thread = thread,
                       .moves_left = goes_far ? MOVES_BEFORE_RUNNING / 8 : MOVES_BEFORE_RUNNING};
}

void stepper_park(WarpStepper *stepper, const GpuState *gpu) {
  const Thread thread = gpu_state_find(gpu, stepper->thread);
  stepper->state = thread.warp ? STEPPER_PARKED : STEPPER_ARRIVED;
  if (thread.warp) stepper->parked_at = thread.warp->pc[thread.lane];
}

static bool find_move(WarpStepper *stepper, const GpuState *gpu, const Stack *stack,
                      const Addresses *breakpoints, Move *move) {
  const Thread thread = stack->thread;
  const bool is_active = has_lane(thread.warp->active, thread.lane);
  const Thread lead = is_active ? thread : gpu_state_thread(gpu, thread.warp, warp_leader(thread.warp));
  const uint64_t from = lead.warp->pc[lead.lane];
  const Position start = {program_locate(stack->inspector.program, from), position_of(stack).calls};
  const FlowKind kind = instruction_flow(start.code).kind;
  const bool cannot_run = is_active && goal_needs_single_step(&stepper->goal, start.code) &&
                          (thread.warp->trapped || !may_be_waiting(start.code));
  if (!cannot_run && (stepper->moves_left-- <= 0 || kind == FLOW_BARRIER || kind == FLOW_UNKNOWN))
    return false;
  const uint64_t to = code_pc(straight_run(is_active ? &stepper->goal : NULL, start,
                                           thread.warp->active == thread.warp->valid, breakpoints));
  *move = (Move){stepper,
                 thread_id(lead),
                 from,
                 to,
                 thread.warp->pc[thread.lane],
                 is_active && kind == FLOW_BRANCH && to == from};
  return to != from || cannot_run || !may_be_waiting(start.code);
}

// Lanes that took the other arm of a branch run only once this one waits for them where the arms meet.
static bool leaves_lanes_behind(const WarpStepper *stepper, const Stack *stack) {
  const Warp *warp = stack->thread.warp;
  if (!stepper->gathers_lanes || stepper->goal.kind == STEP_INSTRUCTION ||
      stepper->goal.kind == STEP_OVER_INSTRUCTION || !stepper->goal.place.line ||
      (has_lane(warp->active, stack->thread.lane) &&
       instruction_flow(stack->frames.items->code).kind != FLOW_CONVERGE))
    return false;
  EACH_LANE (lane, warp->valid) {
    const SourcePosition place = innermost_place(program_locate(stack->inspector.program, warp->pc[lane]));
    if (warp->pc[lane] != warp->pc[stack->thread.lane] && place_same_line(&place, &stepper->goal.place))
      return true;
  }
  return false;
}

bool stepper_plan(WarpStepper *stepper, const GpuState *gpu, Inspector inspector,
                  const Addresses *breakpoints, Move *move) {
  const Thread thread = gpu_state_find(gpu, stepper->thread);
  if (!thread.warp) stepper->state = STEPPER_ARRIVED;
  if (stepper->state != STEPPER_MOVING) return false;
  AUTO_STACK Stack stack;
  stack_init(&stack, inspector, thread);
  if (stepper->moved && goal_is_reached(&stepper->goal, position_of(&stack), &stepper->frame) &&
      !(stepper->moves_left > 0 && leaves_lanes_behind(stepper, &stack)))
    stepper->state = STEPPER_ARRIVED;
  else if (!find_move(stepper, gpu, &stack, breakpoints, move))
    stepper_park(stepper, gpu);
  return stepper->state == STEPPER_MOVING;
}

void stepper_note_move(const Move *move, const GpuState *gpu) {
  WarpStepper *stepper = move->stepper;
  const Thread own = gpu_state_find(gpu, stepper->thread), lead = gpu_state_find(gpu, move->lead);
  stepper->just_moved = own.warp && own.warp->pc[own.lane] != move->own_pc;
  stepper->moved |= stepper->just_moved || move->is_own_branch;
  // The driver gives up early at a barrier that it cannot step.
  if (lead.warp && move->to != move->from && lead.warp->pc[lead.lane] == move->from &&
      has_lane(lead.warp->active, lead.lane))
    stepper->moves_left = 0;
}

bool stepper_add_traps(const WarpStepper *stepper, const GpuState *gpu, Inspector inspector, Traps *traps) {
  AUTO_STACK Stack stack;
  stack_init(&stack, inspector, gpu_state_find(gpu, stepper->thread));
  AUTO_FREE Addresses waypoints = goal_waypoints(&stepper->goal, &stack);
  VEC_EACH (pc, waypoints) VEC_PUSH(*traps, (Trap){.device = stepper->thread.device, .pc = *pc});
  return waypoints.count;
}

bool stepper_has_reached_trap(const WarpStepper *stepper, const GpuState *gpu, const Program *program,
                              const Traps *traps, const Addresses *breakpoints) {
  const Thread thread = gpu_state_find(gpu, stepper->thread);
  if (!thread.warp) return true;
  const uint64_t pc = thread.warp->pc[thread.lane];
  bool is_at_trap = addresses_contain(breakpoints, pc) && pc != stepper->parked_at;
  VEC_EACH (trap, *traps) is_at_trap |= trap->pc == pc;
  const bool is_there =
      thread.warp->trapped || (pc != stepper->parked_at && !may_be_waiting(program_locate(program, pc)));
  return is_at_trap && is_there && has_lane(thread.warp->active, thread.lane);
}

void stepper_unpark(WarpStepper *stepper, const GpuState *gpu) {
  const Thread thread = gpu_state_find(gpu, stepper->thread);
  stepper->just_moved = thread.warp && thread.warp->pc[thread.lane] != stepper->parked_at;
  stepper->moved |= stepper->just_moved;
  stepper->moves_left = MOVES_BEFORE_RUNNING / 4;
  stepper->state = STEPPER_MOVING;
}
