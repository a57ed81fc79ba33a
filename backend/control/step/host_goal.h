// Where a step of a host thread ends, and the traps that catch it there. This reads code only.
#pragma once

#include "backend/control/step/step_goal.h"
#include "backend/values/host_stack.h"

// A frame, and the line that is to be left.
typedef struct {
  StepKind kind;
  const Sources *sources;  // for what counts as the user's code; NULL if all with lines does
  HostActivation call;
  bool has_lines;
  Dwarf_Die unit, function;
  Addresses inlined;  // the entries of the inlined calls that lead from the function to the frame
  const char *source;
  uint32_t line;
} HostGoal;

// For the frame that lies outside so many of the call's inlined ones.
void host_goal_aim(HostGoal *goal, const HostActivation *call, size_t inner_levels);
void host_goal_deinit(HostGoal *goal);

// Whether the address lies in the goal's function.
bool host_goal_holds(HostGoal *goal, uint64_t pc);
// For a thread in the goal's call. `inner_levels` becomes that of the frame to show.
bool host_goal_is_reached(HostGoal *goal, uint64_t pc, size_t *inner_levels);
// Adds every address in the function at which it is.
void host_goal_add_traps(HostGoal *goal, Addresses *traps);

// Whether a step may end in the call, and if so outside how many of its inlined ones: those of libraries.
bool host_goal_admits(const HostGoal *goal, const HostActivation *call, size_t *inner_levels);
// The same for the inlined call that lies next inside that frame.
bool host_goal_admits_inner(const HostGoal *goal, const HostActivation *call, size_t inner_levels);
size_t host_call_inlined_count(const HostActivation *call);
bool host_call_begins_statement(const HostActivation *call);
// Adds the start of each statement in the call's function.
void host_call_add_statements(const HostActivation *call, Addresses *traps);
