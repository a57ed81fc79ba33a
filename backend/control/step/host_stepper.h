// Takes one host thread through a step.
//
// A line is left by running the whole program, with a trap wherever the step could end. So whatever else
// happens meanwhile is met just as it is under `continue`, and a loop on one line runs at full speed. Only to
// find the calls that a line makes is the thread moved alone, an instruction at a time, while all else stands
// still. Even then the step ends by hitting a trap, so a breakpoint at that place is not passed.
//
// A frame is known by its frame address, which tells the calls of a recursion apart.
#pragma once

#include "backend/control/step/host_goal.h"

// A place that the thread must come to before anything else is decided.
typedef struct {
  uint64_t pc;             // 0 for none
  uint64_t stack_pointer;  // it counts only with one that is at least this
  bool ends_step;
} HostWaypoint;

typedef struct {
  pid_t process, thread;
  const Sources *sources;
  uint64_t steps_left;
  Addresses targets;  // for STEP_TO
  Addresses escapes;  // the functions that leave a frame without returning from it

  HostGoal goal;
  uint64_t return_pc;  // of the goal's call, or 0
  HostWaypoint waypoint;
  bool has_escaped;
  Addresses landings;  // where it may come down, once it has
  size_t moves_left;
  Addresses traps;

  // The outcome.
  size_t inner_levels;  // of the frame to show
  bool has_returned;    // from the goal's call, just now
  char *kernel;         // the name of the one that is being launched, or "" for any; NULL if none is
} HostStepper;

typedef enum {
  HOST_STEP_ARRIVED,
  HOST_STEP_RUNS,      // the program must, with `traps`
  HOST_STEP_LAUNCHES,  // it must too, until `kernel` begins
} HostProgress;

// It needs `sources`, `steps_left` and `targets`. The step is of the stack's selected frame.
bool host_stepper_start(HostStepper *stepper, HostStack *stack, StepKind kind, Error *error);
void host_stepper_destroy(HostStepper *stepper);  // NULL is fine
// Call after the start, and whenever the thread has hit any trap.
HostProgress host_stepper_advance(HostStepper *stepper, HostStack *stack, bool has_hit_trap);
// For a launch that has failed: the step goes on over the rest of its line.
void host_stepper_give_up_launch(HostStepper *stepper);
