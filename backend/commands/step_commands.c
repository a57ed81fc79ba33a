// Commands that step: by lines and instructions, to a place, or until a value changes.
#include <strings.h>

#include "backend/commands/coordinates.h"
#include "backend/commands/handlers.h"
#include "backend/commands/host_places.h"
#include "backend/commands/output.h"
#include "backend/control/run/lifetime.h"
#include "backend/control/run/refresh.h"
#include "backend/control/run/run_control.h"

// Cuts a last word "block" or "warp" off the text.
static bool take_scope(char *text, bool whole_block) {
  char *last = strrchr(text, ' ') ? strrchr(text, ' ') + 1 : text;
  const bool is_block = strcasecmp(last, "block") == 0;
  if (!is_block && strcasecmp(last, "warp") != 0) return whole_block;
  *last = '\0';
  return is_block;
}

bool handle_step(const Call *call) {
  AUTO_FREE char *copy = xstrdup(call->arguments);
  StepOrder order = {.kind = (StepKind)call->variant,
                     .whole_block = take_scope(copy, call->debugger->steps_block)};
  const char *count = trim(copy);
  if (*count && (!parse_number(count, &order.count) || !order.count))
    return FAIL(call->error, "A step takes a count, and then \"warp\" or \"block\"; not \"%s\".", count);
  return run_step(call->debugger->inferior, &order, call->error);
}

bool handle_watch(const Call *call) {
  const StepOrder order = {STEP_OVER_LINE, true, UNTIL_CHANGE, 0, call->arguments, {0}};
  return *call->arguments ? run_step(call->debugger->inferior, &order, call->error)
                          : FAIL(call->error, "Give an expression.");
}

static bool find_host_targets(const Call *call, const char *text, Addresses *targets) {
  AUTO_ARENA Arena *arena = arena_create();
  CodeLocation location;
  if (!code_location_parse(arena, text, current_file(call->debugger), &location, call->error)) return false;
  host_find_place(call->debugger, arena, &location, targets);
  return targets->count ||
         FAIL(call->error, "The host has no code at %s; \"run-to\" goes to any place.", text);
}

static bool find_targets(const Call *call, const char *text, Addresses *targets) {
  Debugger *debugger = call->debugger;
  if (focus_is_on_host(debugger)) return find_host_targets(call, text, targets);
  AUTO_ARENA Arena *arena = arena_create();
  AUTO_FOCUSED Focused focused = {0};
  AUTO_FREE Codes codes = {0};
  CodeLocation location;
  if (!focused_open(&focused, debugger->inferior, call->error) ||
      !code_location_parse(arena, text, current_file(debugger), &location, call->error))
    return false;
  const Code here = context_frame(&focused.context)->code;
  if (here.function) code_location_find(&location, code_module(here), &codes);
  VEC_EACH (code, codes)
    if (code_pc(*code)) VEC_PUSH(*targets, code_pc(*code));
  return targets->count ||
         FAIL(call->error, "This kernel's module has no code at %s; \"run-to\" goes to any place.", text);
}

bool handle_until(const Call *call) {
  Debugger *debugger = call->debugger;
  if (!inferior_need_live(debugger->inferior, call->error)) return false;
  const char *arguments = call->arguments;
  const char *condition = condition_after_if(arguments);
  if (condition) {
    if (!*condition) return FAIL(call->error, "Give a condition.");
    const bool ok = run_step(debugger->inferior,
                             &(StepOrder){STEP_OVER_LINE, true, UNTIL_TRUE, 0, condition, {0}}, call->error);
    if (!ok && call->error->column) call->error->column += (size_t)(condition - arguments);
    return ok;
  }
  AUTO_FREE char *copy = xstrdup(arguments);
  StepOrder order = {.whole_block = take_scope(copy, debugger->steps_block)};
  const char *place = trim(copy);
  order.kind = *place ? STEP_TO : STEP_ONWARD;
  const bool ok = (!*place || find_targets(call, place, &order.targets)) &&
                  run_step(debugger->inferior, &order, call->error);
  VEC_FREE(order.targets);
  return ok;
}

bool handle_set_step(const Call *call) {
  Debugger *debugger = call->debugger;
  AUTO_FREE char *copy = xstrdup(call->arguments);
  const bool whole_block = take_scope(copy, debugger->steps_block);
  if (*copy || !*call->arguments) return FAIL(call->error, "A step moves a \"warp\" or a \"block\".");
  debugger->steps_block = whole_block;
  json_put(call->fields, "step", json_string(whole_block ? "block" : "warp"));
  text_printf(call->text, "Steps move %s.\n",
              whole_block ? "every warp of the focused block" : "the focused warp alone");
  return true;
}

// Where the first of the words "block" and "thread" stands, or the end.
static char *find_coordinates(char *text) {
  char *block = strstr(text, " block "), *thread = strstr(text, " thread ");
  return block && (!thread || block < thread) ? block : thread ? thread : text + strlen(text);
}

static bool add_condition(const char *coordinates, Text *text, Error *error) {
  CoordinateFilter filter = {0};
  if (!parse_coordinates(coordinates, &filter, error)) return false;
  for (Coordinate by = 0; by < BY_BLOCK; by++)
    if (filter.given[by]) return FAIL(error, "Only a block and a thread can be run to.");
  const char *joint = " if ";
  for (Coordinate by = BY_BLOCK; by <= BY_THREAD; by++) {
    const char *name = by == BY_BLOCK ? "blockIdx" : "threadIdx";
    const Dim3 at = filter.value[by];
    if (!filter.given[by]) continue;
    text_printf(text, "%s%s.x == %u && %s.y == %u && %s.z == %u", joint, name, at.x, name, at.y, name, at.z);
    joint = " && ";
  }
  return true;
}

bool handle_run_to(const Call *call) {
  Debugger *debugger = call->debugger;
  AUTO_FREE char *place = xstrdup(call->arguments);
  AUTO_FREE Text text = {0};
  char *coordinates = find_coordinates(place);
  text_append(&text, place, (size_t)(coordinates - place));
  if (!inferior_need_live(debugger->inferior, call->error) || !add_condition(coordinates, &text, call->error))
    return false;
  if (debugger->inferior->state == RUN_RUNNING) return inferior_need_stop(debugger->inferior, call->error);
  Breakpoint *breakpoint = breakpoints_add(&debugger->breakpoints, &debugger->inferior->program,
                                           text_string(&text), current_file(debugger), true, call->error);
  if (!breakpoint) return false;
  breakpoint->is_destination = true;
  breakpoint->text = arena_format(breakpoint->arena, "%s%s", breakpoint->text, coordinates);
  if (debugger->inferior->state == RUN_STOPPED ? run_continue(debugger->inferior, call->error)
                                               : lifetime_run(debugger->inferior, false, call->error))
    return true;
  breakpoint = breakpoints_find(&debugger->breakpoints, 0);
  if (breakpoint) breakpoints_remove(&debugger->breakpoints, breakpoint);
  run_plant(debugger->inferior);
  return false;
}
