#include "backend/control/step/host_step.h"

#include "backend/control/focus.h"
#include "backend/control/stop_report.h"
#include "backend/values/format.h"
#include "backend/values/host_result.h"
#include "backend/values/user_values.h"

static void plant(Inferior *inferior) {
  const HostStepper *stepper = inferior->host_step;
  inferior->target->host->set_step_traps(inferior->target, stepper->process, &stepper->traps);
}

// The host runs on meanwhile, since the driver may need the thread to get the launch to the GPU.
static void await_kernel(Inferior *inferior) {
  const char *kernel = inferior->host_step->kernel;
  Error ignored;
  Breakpoint *start =
      *kernel ? breakpoints_add(inferior->breakpoints, &inferior->program, kernel, NULL, true, &ignored)
              : NULL;
  if (!start)
    start = breakpoints_add(inferior->breakpoints, &inferior->program, "-launch", NULL, true, &ignored);
  start->ends_step = true;
}

// It goes into the history too. NULL if there is none.
static const char *returned_text(Inferior *inferior, HostStack *host) {
  enum { TOLD_SCALARS = 200 };
  const HostStepper *stepper = inferior->host_step;
  const HostActivation *left = &stepper->goal.call;
  Stack stack = {.inspector = inferior_inspector(inferior), .host = host};
  const EvalContext context = {.arena = host->arena, .stack = &stack};
  Value value;
  if (stepper->goal.kind != STEP_OUT || !stepper->has_returned || stepper->goal.inlined.count ||
      !left->file || !host_returned_value(&context, left->file, left->code - left->bias, &value))
    return NULL;
  if (inferior->user_values) user_values_record(inferior->user_values, &context, value);
  return format_value(&context, value, (Format){.most_scalars = TOLD_SCALARS, .annotate = true}).text;
}

static void report_arrival(Inferior *inferior, HostStack *stack) {
  const char *returned = returned_text(inferior, stack);
  report_stop(
      inferior,
      (StopCause){.kind = STOPPED_AFTER_STEP,
                  .host_thread = stack->thread.id,
                  .frame = inferior->host_step->inner_levels,
                  .returned = returned,
                  .remark = returned ? arena_format(stack->arena, "It returned %s.", returned) : NULL});
}

static bool advance(Inferior *inferior, bool has_hit_trap) {
  AUTO_HOST_STACK HostStack *stack =
      host_stack_create(inferior->target, &inferior->host.files, inferior->host_step->thread);
  const HostProgress progress = host_stepper_advance(inferior->host_step, stack, has_hit_trap);
  host_view_forget(&inferior->host);
  if (progress == HOST_STEP_ARRIVED) {
    report_arrival(inferior, stack);
    return true;
  }
  if (progress == HOST_STEP_LAUNCHES) await_kernel(inferior);
  plant(inferior);
  return false;
}

bool host_step_begin(Inferior *inferior, const StepOrder *order, Error *error) {
  if (order->until != UNTIL_COUNT)
    return FAIL(
        error,
        "A host thread cannot be stepped until a value changes or comes true; \"break ... if\" tests one.");
  AUTO_HOST_STACK HostStack *stack = inferior_open_host_stack(inferior);
  HostStepper *stepper = xcalloc(1, sizeof *stepper);
  *stepper = (HostStepper){.sources = inferior->sources, .steps_left = MAX(order->count, 1)};
  VEC_EACH (pc, order->targets) VEC_PUSH(stepper->targets, *pc);
  if (!host_stepper_start(stepper, stack, order->kind, error)) {
    host_stepper_destroy(stepper);
    return false;
  }
  inferior->host_step = stepper;
  return true;
}

bool host_step_set_out(Inferior *inferior) { return advance(inferior, false); }

bool host_step_follow_trap(Inferior *inferior, pid_t thread) {
  const HostStepper *stepper = inferior->host_step;
  return stepper && stepper->thread == thread && !stepper->kernel && advance(inferior, true);
}

bool host_step_give_up_launch(Inferior *inferior, pid_t thread) {
  HostStepper *stepper = inferior->host_step;
  if (!stepper || stepper->thread != thread || !stepper->kernel) return false;
  Breakpoint *start = breakpoints_find(inferior->breakpoints, 0);
  if (start && start->ends_step) breakpoints_remove(inferior->breakpoints, start);
  host_stepper_give_up_launch(stepper);
  plant(inferior);
  return true;
}
