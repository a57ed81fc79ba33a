#include "backend/control/step.h"

#include "backend/control/hits.h"
#include "backend/control/run_control.h"
#include "backend/control/stop_report.h"
#include "backend/symbols/instruction.h"

// Each move of one warp costs the driver some 20 ms, so a line that needs many is finished by running.
enum { MOVES_BEFORE_RUNNING = 48, BARRIER_SHADOW = 4 };

struct Step {
  StepGoal goal;
  ThreadId thread;
  bool moved, enters_inlined;
  bool just_moved;  // the lane is somewhere that has not been checked for a breakpoint
  uint64_t running_from;
  int moves_left;
  uint64_t hits_passed;
  const char *remark;
  Traps traps;  // not empty while the whole GPU runs
};

typedef enum { NEXT_LOOK_AGAIN, NEXT_RUN_GPU, NEXT_REPORTED } Next;

Step *step_create(Debugger *debugger, StepKind kind, Error *error) {
  AUTO_FOCUSED Focused focused = {0};
  if (!focused_open(&focused, debugger, error)) return NULL;
  const size_t frame = kind == STEP_INSTRUCTION || kind == STEP_OVER_INSTRUCTION ? 0 : focused.context.frame;
  const Frame *start = &focused.stack.frames.items[frame];
  if (kind == STEP_OUT && frame + 1 == focused.stack.frames.count)
    return FAIL_NULL(error, "This is the outermost frame: there is no call to finish.");
  Step *step = xcalloc(1, sizeof *step);
  if ((kind == STEP_LINE || kind == STEP_OVER_LINE) && !start->place.line) {
    const bool has_way_out = stack_first_with_line(&focused.stack) > frame;
    kind = has_way_out ? STEP_OUT : kind == STEP_LINE ? STEP_INSTRUCTION : STEP_OVER_INSTRUCTION;
    step->remark = has_way_out ? NULL : "This code has no line information, so that was one instruction.";
  }
  step->goal = step_goal(kind, &focused.stack, frame);
  step->thread = debugger->focus;
  step->enters_inlined = kind == STEP_LINE && frame && !start->depth;
  step->moves_left = MOVES_BEFORE_RUNNING;
  return step;
}

void step_destroy(Step *step) {
  if (!step) return;
  VEC_FREE(step->goal.instances);
  VEC_FREE(step->traps);
  free(step);
}

const Traps *step_traps(const Step *step) {
  static const Traps none;
  return step ? &step->traps : &none;
}

static Next finish(Debugger *debugger, Thread thread, size_t frame, const char *remark) {
  const Step *step = debugger->step;
  AUTO_FREE Text text = {0};
  text_printf(&text, "%s ", remark ? remark : step->remark ? step->remark : "");
  if (step->hits_passed) text_add(&text, "Other warps passed a breakpoint meanwhile.");
  const char *said = trim(text.data);
  report_stop(debugger, (StopCause){.reason = STOP_STEP,
                                    .headline = "step",
                                    .remark = *said ? said : NULL,
                                    .thread = thread,
                                    .frame = frame});
  return NEXT_REPORTED;
}

static Next give_up(Debugger *debugger, const Error *error) {
  report_stop(
      debugger,
      (StopCause){.reason = STOP_STEP, .headline = "step failed", .remark = error->message, .failed = true});
  return NEXT_REPORTED;
}

static Next thread_has_exited(Debugger *debugger) {
  const GpuState *gpu = debugger->gpu;
  if (!gpu->warp_count)
    return finish(debugger, (Thread){0}, 0,
                  "The thread has exited, and no other is on the GPU; \"continue\" runs on.");
  const Warp *warp = &gpu->warps[MIN(gpu_state_seek(gpu, debugger->step->thread), gpu->warp_count - 1)];
  return finish(debugger, gpu_state_thread(gpu, warp, warp_leader(warp)), 0,
                "The thread has exited, so the focus has moved to the nearest one left.");
}

static bool may_be_waiting(Code code) {
  for (int back = 1; back <= BARRIER_SHADOW; back++)
    if (instruction_flow(code_step(code, -back)).kind == FLOW_BARRIER) return true;
  return false;
}

static Next run_gpu(Debugger *debugger, const Stack *stack) {
  Step *step = debugger->step;
  AUTO_FREE Addresses waypoints = goal_waypoints(&step->goal, stack);
  VEC_EACH (pc, waypoints) VEC_PUSH(step->traps, (Trap){step->thread.device, *pc});
  step->running_from = stack->frames.items->pc;
  if (step->traps.count) return NEXT_RUN_GPU;
  Error error;
  error_set(&error, "The code from here never leaves this line, or is not known; \"continue\" runs on.");
  return give_up(debugger, &error);
}

// The GPU stops for whichever warp traps first, which is seldom ours.
static bool has_reached_trap(Debugger *debugger, Thread thread) {
  Step *step = debugger->step;
  const uint64_t pc = thread.warp->pc[thread.lane];
  AUTO_FREE Addresses breakpoints = breakpoints_pcs(&debugger->breakpoints);
  bool is_at_trap = addresses_contain(&breakpoints, pc) && pc != step->running_from;
  VEC_EACH (trap, step->traps) is_at_trap |= trap->pc == pc;
  const bool is_there = thread.warp->trapped ||
                        (pc != step->running_from && !may_be_waiting(program_locate(&debugger->program, pc)));
  if (is_at_trap && is_there && has_lane(thread.warp->active, thread.lane)) return true;
  const GpuState *gpu = debugger->gpu;
  for (const Warp *warp = gpu->warps; warp < gpu->warps + gpu->warp_count; warp++)
    step->hits_passed += warp->trapped && addresses_contain(&breakpoints, warp->pc[warp_leader(warp)]);
  return false;
}

static Next move_warp(Debugger *debugger, const Stack *stack) {
  Step *step = debugger->step;
  Target *target = debugger->target;
  const Thread thread = stack->thread;
  const bool is_active = has_lane(thread.warp->active, thread.lane);
  // While our lane waits its turn, it is the active ones that have to move.
  const Thread lead =
      is_active ? thread : gpu_state_thread(debugger->gpu, thread.warp, warp_leader(thread.warp));
  const uint64_t from = lead.warp->pc[lead.lane], own_pc = thread.warp->pc[thread.lane];
  const Position start = {program_locate(&debugger->program, from), position_of(stack).calls};
  const FlowKind kind = instruction_flow(start.code).kind;
  const bool cannot_run = is_active && goal_needs_single_step(&step->goal, start.code) &&
                          (thread.warp->trapped || !may_be_waiting(start.code));
  if (!cannot_run && (step->moves_left-- <= 0 || kind == FLOW_BARRIER || kind == FLOW_UNKNOWN))
    return run_gpu(debugger, stack);

  AUTO_FREE Addresses breakpoints = breakpoints_pcs(&debugger->breakpoints);
  const uint64_t to = code_pc(straight_run(is_active ? &step->goal : NULL, start,
                                           thread.warp->active == thread.warp->valid, &breakpoints));
  if (to == from && !cannot_run && may_be_waiting(start.code)) return run_gpu(debugger, stack);
  Error error;
  const MoveResult result = to == from ? target->control->step_warp(target, lead, &error)
                                       : target->control->run_warp_to(target, lead, to, &error);
  if (result == MOVE_REFUSED) return run_gpu(debugger, stack);
  Error refresh_error;
  const bool refreshed = run_refresh_gpu(debugger, &refresh_error);
  if (result == MOVE_FAILED || !refreshed) return give_up(debugger, refreshed ? &error : &refresh_error);

  const Thread after = gpu_state_find(debugger->gpu, step->thread);
  step->just_moved = after.warp && after.warp->pc[after.lane] != own_pc;
  step->moved |= step->just_moved || (is_active && kind == FLOW_BRANCH && to == from);
  // The driver gives up early at a barrier that it cannot step.
  if (after.warp && to != from && after.warp->pc[lead.lane] == from &&
      has_lane(after.warp->active, lead.lane))
    step->moves_left = 0;
  return NEXT_LOOK_AGAIN;
}

static Next look(Debugger *debugger) {
  Step *step = debugger->step;
  if (report_fault(debugger)) return NEXT_REPORTED;
  const Thread thread = gpu_state_find(debugger->gpu, step->thread);
  if (!thread.warp) return thread_has_exited(debugger);
  if (step->enters_inlined) return finish(debugger, thread, debugger->frame - 1, NULL);
  if (progress_cancelled(debugger->progress)) {
    report_stop(debugger, (StopCause){.reason = STOP_INTERRUPT, .headline = "interrupt"});
    return NEXT_REPORTED;
  }
  if (step->traps.count) {
    if (!has_reached_trap(debugger, thread)) return NEXT_RUN_GPU;
    step->just_moved = thread.warp->pc[thread.lane] != step->running_from;
    step->moved |= step->just_moved;
    step->moves_left = MOVES_BEFORE_RUNNING / 4;
    step->traps.count = 0;
    run_plant(debugger);
  }
  if (step->just_moved && report_hit_in(debugger, thread.warp, lane_bit(thread.lane))) return NEXT_REPORTED;
  step->just_moved = false;
  AUTO_STACK Stack stack;
  stack_init(&stack, debugger_inspector(debugger), thread);
  size_t frame;
  if (step->moved && goal_is_reached(&step->goal, position_of(&stack), &frame))
    return finish(debugger, thread, frame, NULL);
  return move_warp(debugger, &stack);
}

bool step_advance(Debugger *debugger) {
  Next next;
  while ((next = look(debugger)) == NEXT_LOOK_AGAIN) continue;
  return next == NEXT_RUN_GPU;
}
