// One warp's part in a step: which move takes its thread nearer the goal without any risk of waiting.
#pragma once

#include "backend/control/breakpoints.h"
#include "backend/control/step_goal.h"

typedef enum {
  WALKER_WALKING,
  WALKER_PARKED,  // it can go on only if the whole GPU runs
  WALKER_ARRIVED,
} WalkerState;

typedef struct {
  StepGoal goal;
  ThreadId thread;
  WalkerState state;
  size_t frame;        // to show, once it has arrived
  bool gathers_lanes;  // the warp's other lanes must leave the line too
  bool moved;
  bool just_moved;  // the lane is somewhere that has not been checked for a breakpoint
  uint64_t parked_at;
  int moves_left;
} Walker;

typedef struct {
  Walker *walker;
  ThreadId lead;      // the lane that moves: the walker's own, or while that waits its turn, an active one
  uint64_t from, to;  // the same for a single step
  uint64_t own_pc;
  bool is_own_branch;
} Move;

Walker walker_start(StepGoal goal, ThreadId thread);
// Returns false if there is no move to make; the walker has then arrived or is parked.
bool walker_plan(Walker *walker, const GpuState *gpu, Inspector inspector, const Addresses *breakpoints,
                 Move *move);
// `gpu` is as the move has left it.
void walker_note_move(const Move *move, const GpuState *gpu);
void walker_park(Walker *walker, const GpuState *gpu);
// Adds the traps of which a parked walker must reach one. Returns whether there are any.
bool walker_add_traps(const Walker *walker, const GpuState *gpu, Inspector inspector, Traps *traps);
// After the GPU has run. It stops for whichever warp traps first, which is seldom this one.
bool walker_has_reached_trap(const Walker *walker, const GpuState *gpu, const Program *program,
                             const Traps *traps, const Addresses *breakpoints);
void walker_unpark(Walker *walker, const GpuState *gpu);
