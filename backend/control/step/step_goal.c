#include "backend/control/step/step_goal.h"

#include "backend/symbols/code_flow.h"

enum { LONGEST_RUN = 4096 };

Position position_of(const Stack *stack) {
  return (Position){stack->frames.items->code, stack->frames.items[stack->frames.count - 1].depth};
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

// The compiler's helpers, for division and the like, borrow their caller's line or have none.
static bool has_own_source(Code code) {
  return innermost_place(code).line && !strstr(code.function->symbol, "__cuda_") &&
         !strstr(code.function->symbol, "__internal_");
}

static bool is_in_callee(const StepGoal *goal, Position position) {
  return position.calls > goal->calls ||
         (position.calls == goal->calls && position.code.function != goal->function);
}

// Where the arms of a branch meet counts as the end of the last arm's line, which the other lanes never ran.
static bool is_a_join(Code code) {
  const Flow flow = instruction_flow(code);
  const bool does_no_work = flow.kind == FLOW_CONVERGE || (flow.kind == FLOW_BRANCH && !flow.conditional);
  const LineRow *row = line_row_at(line_table_of(code_module(code)), code.address);
  return does_no_work && row && row->address != code.address;
}

// The compiler records some inlined library code by its lines alone, as if they were the function's own.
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

bool goal_is_reached(const StepGoal *goal, Position position, size_t *frame) {
  *frame = 0;
  const Code code = position.code;
  const bool has_returned = position.calls < goal->calls;
  if (goal->kind == STEP_INSTRUCTION || has_returned || addresses_contain(goal->targets, code_pc(code)))
    return true;
  if (is_in_callee(goal, position))
    return goal->kind == STEP_LINE && has_own_source(code) &&
           code.address >= function_body(code.function).address;
  return goal->kind == STEP_OVER_INSTRUCTION || has_reached_new_line(goal, code, frame);
}

bool goal_needs_single_step(const StepGoal *goal, Code code) {
  const FlowKind kind = instruction_flow(code).kind;
  if (kind == FLOW_CALL) return goal->kind == STEP_LINE || goal->kind == STEP_INSTRUCTION;
  return kind == FLOW_EXIT || kind == FLOW_RETURN || kind == FLOW_INDIRECT;
}

Code straight_run(const StepGoal *goal, Position start, bool is_converged, const Addresses *breakpoints) {
  Position at = start;
  size_t frame;
  for (int length = 0; length < LONGEST_RUN; length++) {
    const Flow flow = instruction_flow(at.code);
    const bool is_jump = flow.kind == FLOW_BRANCH && !flow.conditional;
    const Code next = is_jump ? (Code){at.code.function, flow.target} : code_step(at.code, 1);
    if (!is_jump && flow.kind != FLOW_PLAIN && (flow.kind != FLOW_CONVERGE || !is_converged)) break;
    if (next.address == start.code.address || instruction_flow(next).kind == FLOW_UNKNOWN) break;
    at.code = next;
    if (addresses_contain(breakpoints, code_pc(next)) || (goal && goal_is_reached(goal, at, &frame))) break;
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

Addresses goal_waypoints(const StepGoal *goal, const Stack *stack) {
  const Position start = position_of(stack);
  Addresses waypoints = {0};
  VEC_EACH (pc, *goal->targets) VEC_PUSH(waypoints, *pc);
  const bool walks_callee =
      goal->kind == STEP_INSTRUCTION || (goal->kind == STEP_LINE && has_own_source(start.code));
  if (!start.code.function || (is_in_callee(goal, start) && !walks_callee)) {
    const size_t depth = start.calls > goal->calls ? start.calls - goal->calls : 1;
    VEC_EACH (frame, stack->frames)
      if (frame->depth == depth) addresses_add(&waypoints, frame->pc);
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
