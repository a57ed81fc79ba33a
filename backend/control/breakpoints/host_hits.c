#include "backend/control/breakpoints/host_hits.h"

#include "backend/base/file.h"
#include "backend/values/condition.h"
#include "backend/values/host_stack.h"

// A forked child has its parent's addresses, and no sites of its own until it loads something.
static bool is_at(const Breakpoint *breakpoint, pid_t process, uint64_t address) {
  bool is_here = false, has_own_sites = false, is_inherited = false;
  VEC_EACH (site, breakpoint->host_sites) {
    is_here |= site->process == process && site->address == address;
    has_own_sites |= site->process == process;
    is_inherited |= site->address == address;
  }
  return has_own_sites ? is_here : is_inherited;
}

// A function or a line that begins with an inlined call is reached inside that call.
static size_t named_frame(const CodeLocation *location, HostStack *stack) {
  HostActivation call;
  if (!host_stack_call(stack, 0, &call) || !call.file) return 0;
  AUTO_FREE HostFrames frames = {0};
  host_file_describe(call.file, call.code - call.bias, stack->arena, &frames);
  if (location->kind != AT_LINE) return frames.count - 1;
  VEC_EACH (frame, frames)
    if (frame->place.line == location->number && path_ends_with(frame->place.file, location->name))
      return (size_t)(frame - frames.items);
  return 0;
}

static Truth test_condition(const EvalContext *context, const Expression *condition, Error *doubt) {
  Value value;
  if (!condition) return IS_TRUE;
  if (expression_evaluate(context, condition, &value, doubt) != EVALUATED) return IS_UNKNOWN;
  return value_truth(context, value, doubt);
}

// A value that cannot be worked out leaves the reason in its place, and the line goes on.
static void print(const EvalContext *context, const Printout *printout, Text *text) {
  for (const PrintField *field = printout->fields; field < printout->fields + printout->count; field++) {
    Value value;
    Error error;
    text_add(text, field->before);
    if (expression_evaluate(context, field->expression, &value, &error) != EVALUATED ||
        !conversion_apply(&field->conversion, context, value, text, &error))
      text_printf(text, "<%s>", error.message);
  }
  text_add(text, printout->after);
}

// A condition that cannot be decided stops the program, with the reason: skipping it would hide a hit.
static HostHit test_breakpoint(Inferior *inferior, Breakpoint *breakpoint, pid_t thread) {
  if (!breakpoint->condition && breakpoint_ignores_hit(breakpoint)) return (HostHit){0};
  AUTO_HOST_STACK HostStack *host = host_stack_create(inferior->target, &inferior->host.files, thread);
  host->inner_levels = named_frame(&breakpoint->location, host);
  Stack stack = {.inspector = inferior_inspector(inferior), .host = host};
  const EvalContext context = {.arena = host->arena, .stack = &stack};

  Error error;
  const Truth truth = test_condition(&context, breakpoint->condition, &error);
  breakpoint->passed += truth == IS_FALSE;
  if (truth == IS_FALSE || (truth == IS_TRUE && breakpoint_ignores_hit(breakpoint))) return (HostHit){0};
  if (!breakpoint->printout) {
    char *doubt =
        truth == IS_UNKNOWN ? xformat("Its condition could not be tested. %s", error.message) : NULL;
    return (HostHit){.breakpoint = breakpoint, .frame = host->inner_levels, .doubt = doubt};
  }
  Text *printed = &inferior->presentation->printed;
  if (truth == IS_UNKNOWN) text_printf(printed, "<The condition could not be tested. %s> ", error.message);
  print(&context, breakpoint->printout, printed);
  breakpoint->hits++;
  return (HostHit){0};
}

HostHit host_hit_find(Inferior *inferior, const TargetEvent *event) {
  HostHit hit = {0};
  VEC_EACH (breakpoint, inferior->breakpoints->list) {
    if (!is_at(breakpoint, event->process, event->address) ||
        !breakpoint_is_armed(inferior->breakpoints, breakpoint))
      continue;
    if (!hit.breakpoint)
      hit = test_breakpoint(inferior, breakpoint, event->thread);
    else if (breakpoint->printout)
      test_breakpoint(inferior, breakpoint, event->thread);
  }
  return hit;
}
