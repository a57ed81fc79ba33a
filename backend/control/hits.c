#include "backend/control/hits.h"

#include "backend/control/stop_report.h"
#include "backend/symbols/instruction.h"
#include "backend/values/operators.h"

// A condition that cannot be decided stops the program, with the reason: skipping it would hide a hit.
static bool condition_holds(Debugger *debugger, const Breakpoint *breakpoint, Thread thread, Error *doubt) {
  AUTO_STACK Stack stack;
  stack_init(&stack, debugger_inspector(debugger), thread);
  AUTO_ARENA Arena *arena = arena_create();
  Context context = {.arena = arena, .stack = &stack};
  Value value;
  Number number;
  Error error;
  Evaluation evaluation;
  // A line that begins with an inlined call is reached inside that call.
  while ((evaluation = expression_evaluate(&context, breakpoint->condition, &value, &error)) ==
             NO_SUCH_NAME &&
         context_frame(&context)->place.inlined)
    context.frame++;
  if (evaluation != EVALUATED || !apply_unary(&context, OP_NOT, value, &value, &error)) {
    error_set(doubt, "Its condition could not be tested. %s", error.message);
    return true;
  }
  const Availability availability = value_number(&context, value, &number);
  if (availability != KNOWN)
    error_set(doubt, "Its condition could not be tested: %s.", availability_text(availability));
  return availability != KNOWN || !number_is_true(number);
}

bool report_hit_in(Debugger *debugger, const Warp *warp, LaneMask lanes) {
  if (!lanes) return false;
  VEC_EACH (breakpoint, debugger->breakpoints.list) {
    if (!breakpoint->enabled || !breakpoint_is_at(breakpoint, warp->pc[next_lane(lanes, 0)])) continue;
    EACH_LANE (lane, lanes) {
      const Thread thread = gpu_state_thread(debugger->gpu, warp, lane);
      Error doubt;
      *doubt.message = '\0';
      if (breakpoint->condition && !condition_holds(debugger, breakpoint, thread, &doubt)) continue;
      report_breakpoint(debugger, breakpoint, thread, *doubt.message ? doubt.message : NULL);
      return true;
    }
  }
  return false;
}

// __brkpt() and __trap() stop a warp with no breakpoint of ours.
static bool report_own_trap(Debugger *debugger, const Warp *warp) {
  const Thread thread = gpu_state_thread(debugger->gpu, warp, warp_leader(warp));
  const Code code = program_locate(&debugger->program, warp->pc[thread.lane]);
  VEC_EACH (trap, debugger->breakpoints.planted)
    if (trap->pc == warp->pc[thread.lane]) return false;
  if (instruction_flow(code).kind != FLOW_TRAP && instruction_flow(code_step(code, -1)).kind != FLOW_TRAP)
    return false;
  report_stop(debugger,
              (StopCause){.reason = STOP_BREAKPOINT, .headline = "trap in the code", .thread = thread});
  return true;
}

bool report_any_hit(Debugger *debugger) {
  const GpuState *gpu = debugger->gpu;
  const Thread focus = debugger->has_focus ? gpu_state_find(gpu, debugger->focus) : (Thread){0};
  if (focus.warp && focus.warp->trapped &&
      report_hit_in(debugger, focus.warp, focus.warp->active & lane_bit(focus.lane)))
    return true;
  for (const Warp *warp = gpu->warps;
       warp < gpu->warps + gpu->warp_count && !progress_cancelled(debugger->progress); warp++)
    if (warp->trapped && (report_hit_in(debugger, warp, warp->active) || report_own_trap(debugger, warp)))
      return true;
  return false;
}
