#include "backend/control/step/step_goal.h"

#include "backend/symbols/code_flow.h"

enum { LONGEST_RUN = 4096 };

Position position_of(const Stack *stack) {
  const Frame *innermost = stack->frames.items;
  const Frame *outermost = &stack->frames.items[stack->frames.count - 1];
  return (Position){.code = innermost->code, .calls = outermost->depth};
}

StepGoal step_goal(StepKind kind, const Stack *stack, size_t frame, const Addresses *targets) {
  const Frame *start = &stack->frames.items[frame];
  StepGoal goal = {.kind = kind,
                   .calls = position_of(stack).calls - start->depth,
                   .function = start->code.function,
                   .place = start->place,
                   .targets = targets};
  for (size_t at = stack->frames.count; at-- > frame;)
    if (stack->frames.items[at].depth == start->depth)
      VEC_PUSH(goal.instances, stack->frames.items[at].place.instance);
  return goal;
}

// The compiler's helpers, for division and the like, borrow their caller's line or have none. A
// step into one would stop, again and again, on the line that it set out from.
static bool has_own_source(Code code) {
  return innermost_place(code).line && !strstr(code.function->symbol, "__cuda_") &&
         !strstr(code.function->symbol, "__internal_");
}

static bool is_in_callee(const StepGoal *goal, Position position) {
  return position.calls > goal->calls ||
         (position.calls == goal->calls && position.code.function != goal->function);
}

// Where the arms of a branch meet counts as the end of the last arm's line, which the other lanes never ran.
// A stop there would show a thread in the arm that it did not take.
static bool is_a_join(Code code) {
  const Flow flow = instruction_flow(code);
  const bool does_no_work = flow.kind == FLOW_CONVERGE || (flow.kind == FLOW_BRANCH && !flow.conditional);
  const LineRow *row = line_row_at(line_table_of(code_module(code)), code.address);
  return does_no_work && row && row->address != code.address;
}

// The compiler records some inlined library code by its lines alone, as if they were the function's own. A
// step over the line would stop in that library's header.
static bool is_borrowed_line(const SourcePosition *place, Function *function) {
  const SourcePosition first = innermost_place((Code){function, function->start});
  return !place->inlined && place->scope && first.file && place->file &&
         strcmp(first.file->path, place->file->path) != 0;
}

// How many levels of inlining, from the outermost, are those of the frame that is being stepped.
static size_t shared_levels(const StepGoal *goal, const SourcePositions *places) {
  size_t shared = 1;
  while (shared < MIN(places->count, goal->instances.count) &&
         places->items[places->count - 1 - shared].instance == goal->instances.items[shared])
    shared++;
  return shared;
}

// For a lane in the function that is being stepped, or in code that is inlined there.
static bool has_reached_new_line(const StepGoal *goal, Code code, size_t *frame) {
  AUTO_FREE SourcePositions places = {0};
  places_at(code, &places);
  if (!places.count || !places.items->line) return false;

  const size_t shared = shared_levels(goal, &places), level = places.count - shared;
  *frame = level;
  const bool has_left_frame = shared < goal->instances.count;
  if (has_left_frame) return true;
  if (goal->kind == STEP_OUT || goal->kind == STEP_TO) return false;

  const SourcePosition *place = &places.items[level];
  if (goal->kind != STEP_LINE && is_borrowed_line(place, code.function)) return false;
  if (goal->kind == STEP_ONWARD && place->line <= goal->place.line) return false;
  // A step into a line that begins with an inlined call shows the line first; the next step enters the call.
  if (!place_same_line(place, &goal->place)) return !is_a_join(code);
  if (!level) return false;
  *frame = level - 1;
  return goal->kind == STEP_LINE;
}

// A step into a call ends past its prologue, before which the arguments cannot be read.
static bool has_entered_body(Code code) {
  return has_own_source(code) && code.address >= function_body(code.function).address;
}

bool goal_is_reached(const StepGoal *goal, Position position, size_t *frame) {
  *frame = 0;
  const Code code = position.code;
  const bool has_returned = position.calls < goal->calls;
  if (goal->kind == STEP_INSTRUCTION || has_returned) return true;
  if (addresses_contain(goal->targets, code_pc(code))) return true;
  if (is_in_callee(goal, position)) return goal->kind == STEP_LINE && has_entered_body(code);
  return goal->kind == STEP_OVER_INSTRUCTION || has_reached_new_line(goal, code, frame);
}

bool goal_needs_single_step(const StepGoal *goal, Code code) {
  const FlowKind kind = instruction_flow(code).kind;
  if (kind == FLOW_CALL) return goal->kind == STEP_LINE || goal->kind == STEP_INSTRUCTION;
  return kind == FLOW_EXIT || kind == FLOW_RETURN || kind == FLOW_INDIRECT;
}

// The one instruction that must follow, with nothing to wait for; no function if there is none such. Where
// lanes meet, a warp that has diverged turns to its other lanes, and may never come to what follows.
static Code certain_successor(Code code, bool is_converged) {
  const Flow flow = instruction_flow(code);
  if (flow.kind == FLOW_BRANCH && !flow.conditional)
    return (Code){.function = code.function, .address = flow.target};
  if (flow.kind == FLOW_PLAIN || (flow.kind == FLOW_CONVERGE && is_converged)) return code_step(code, 1);
  return (Code){0};
}

// The driver runs a warp to a pc in one call, however far that is, but never returns if the warp does not get
// there. So the run holds only instructions that are certain to be executed.
Code straight_run(const StepGoal *goal, Position start, bool is_converged, const Addresses *breakpoints) {
  Position at = start;
  for (int length = 0; length < LONGEST_RUN; length++) {
    const Code next = certain_successor(at.code, is_converged);
    if (!next.function || instruction_flow(next).kind == FLOW_UNKNOWN) break;
    // A move to where it started would pass for a single step.
    if (next.address == start.code.address) break;
    at.code = next;

    if (addresses_contain(breakpoints, code_pc(next))) break;
    size_t frame;
    if (goal && goal_is_reached(goal, at, &frame)) break;
  }
  return at.code;
}

typedef struct {
  FlowWalk walk;
  const StepGoal *goal;
  Position start;
  Addresses *waypoints;
} WaypointSearch;

static WalkVerdict visit_for_waypoint(FlowWalk *walk, uint64_t address) {
  const WaypointSearch *search = (const WaypointSearch *)walk;
  const Position position = {.code = {search->start.code.function, address}, .calls = search->start.calls};
  size_t frame;
  if (!goal_needs_single_step(search->goal, position.code) &&
      !goal_is_reached(search->goal, position, &frame))
    return WALK_ON;
  VEC_PUSH(*search->waypoints, code_pc(position.code));
  return WALK_STOP;
}

// Whether the lane is in a call that the step only has to get out of.
static bool is_passing_through(const StepGoal *goal, Position position) {
  if (!position.code.function) return true;
  const bool may_end_here =
      goal->kind == STEP_INSTRUCTION || (goal->kind == STEP_LINE && has_own_source(position.code));
  return is_in_callee(goal, position) && !may_end_here;
}

static void add_return_address(const StepGoal *goal, const Stack *stack, Addresses *waypoints) {
  const size_t calls = position_of(stack).calls;
  const size_t depth = calls > goal->calls ? calls - goal->calls : 1;
  VEC_EACH (frame, stack->frames)
    if (frame->depth == depth) addresses_add(waypoints, frame->pc);
}

// When the whole GPU runs, only a trap brings the thread back. If any way from here had none, the step would
// become a `continue`. So every way through the function is followed to the goal, or to an instruction past
// which it cannot be followed.
Addresses goal_waypoints(const StepGoal *goal, const Stack *stack) {
  const Position start = position_of(stack);
  Addresses waypoints = {0};
  VEC_EACH (pc, *goal->targets) VEC_PUSH(waypoints, *pc);
  if (is_passing_through(goal, start)) {
    add_return_address(goal, stack, &waypoints);
    return waypoints;
  }
  if (goal_needs_single_step(goal, start.code)) {
    VEC_PUSH(waypoints, code_pc(start.code));
    return waypoints;
  }
  WaypointSearch search = {.walk = {.graph = code_graph(start.code), .visit = visit_for_waypoint},
                           .goal = goal,
                           .start = start,
                           .waypoints = &waypoints};
  flow_graph_walk(&search.walk, start.code.address, NULL);
  return waypoints;
}
