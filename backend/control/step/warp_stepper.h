// One warp's part in a step: which move takes its thread nearer the goal without any risk of waiting.
#pragma once

#include "backend/control/breakpoints/traps.h"
#include "backend/control/step/step_goal.h"

typedef enum {
  STEPPER_MOVING,
  STEPPER_PARKED,  // it can go on only if the whole GPU runs
  STEPPER_ARRIVED,
} StepperState;

typedef struct {
  StepGoal goal;
  ThreadId thread;
  StepperState state;
  size_t frame;        // to show, once it has arrived
  bool gathers_lanes;  // the warp's other lanes must leave the line too
  bool moved;
  bool just_moved;  // the lane is somewhere that has not been checked for a breakpoint
  uint64_t parked_at;
  int moves_left;
} WarpStepper;

typedef struct {
  WarpStepper *stepper;
  ThreadId lead;      // the lane that moves: the stepper's own, or while that waits its turn, an active one
  uint64_t from, to;  // the same for a single step
  uint64_t own_pc;
  bool is_own_branch;
} Move;

WarpStepper stepper_start(StepGoal goal, ThreadId thread);
// Returns false if there is no move to make; the stepper has then arrived or is parked.
bool stepper_plan(WarpStepper *stepper, const GpuState *gpu, Inspector inspector,
                  const Addresses *breakpoints, Move *move);
// `gpu` is as the move has left it.
void stepper_note_move(const Move *move, const GpuState *gpu);
void stepper_park(WarpStepper *stepper, const GpuState *gpu);
// Adds the traps of which a parked stepper must reach one. Returns whether there are any.
bool stepper_add_traps(const WarpStepper *stepper, const GpuState *gpu, Inspector inspector, Traps *traps);
// After the GPU has run. It stops for whichever warp traps first, which is seldom this one.
bool stepper_has_reached_trap(const WarpStepper *stepper, const GpuState *gpu, const Program *program,
                              const Traps *traps, const Addresses *breakpoints);
void stepper_unpark(WarpStepper *stepper, const GpuState *gpu);
