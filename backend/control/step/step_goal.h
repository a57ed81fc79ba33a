// Where a step ends, and the ways that lead there. This reads code only; step.h moves the warp.
#pragma once

#include "backend/values/stack.h"

typedef enum {
  STEP_INSTRUCTION,
  STEP_OVER_INSTRUCTION,
  STEP_LINE,
  STEP_OVER_LINE,
  STEP_OUT,
  STEP_ONWARD,  // to a later line, so out of a loop from its end
  STEP_TO,      // to one of the targets, or out
} StepKind;

static inline bool step_is_by_instruction(StepKind kind) {
  return kind == STEP_INSTRUCTION || kind == STEP_OVER_INSTRUCTION;
}

typedef struct {
  StepKind kind;
  size_t calls;  // real calls between the kernel and the frame that is being stepped
  Function *function;
  SourcePosition place;
  Addresses instances;  // of that frame and those it is inlined into, outermost first
  const Addresses *targets;
} StepGoal;

// A lane's position.
typedef struct {
  Code code;
  size_t calls;
} Position;

StepGoal step_goal(StepKind kind, const Stack *stack, size_t frame, const Addresses *targets);
Position position_of(const Stack *stack);
// For a lane that has moved. `frame` becomes the inlined frame to show there.
bool goal_is_reached(const StepGoal *goal, Position position, size_t *frame);
// Whether the instruction must be single-stepped, because where it leads cannot be read from the code.
bool goal_needs_single_step(const StepGoal *goal, Code code);
// How far a warp can run from `start` with no decision to take and nothing to wait for. The run ends at any
// of `breakpoints`, and at the goal unless that is NULL.
Code straight_run(const StepGoal *goal, Position start, bool is_converged, const Addresses *breakpoints);
// The pcs of which the lane must reach one before it can reach the goal or leave the code that is known.
Addresses goal_waypoints(const StepGoal *goal, const Stack *stack);
