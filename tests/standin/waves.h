// The quirk "waves": a launch of many more blocks than the stand-in GPU holds, which behaves as a real one
// does. The dump's blocks are the places for them, and its pc is the line that all of them pass.
//
//   - At each stop but the first, one place is vacant, and one warp has yet to come to the line.
//   - Moving a warp that has trapped lifts the breakpoints: if a place is vacant, every block that has not
//     started runs through unseen.
//   - Stepping any other warp fills the vacant places, with the breakpoints in.
//   - After any step, the warps that had trapped are no longer reported so.
//   - At each stop, a short launch is queued in another stream. The second move starts it.
//
// With "lockstep" too, no warp is late, so that there is none to step.
#pragma once

#include "backend/target/gpu_state.h"

enum { WAVE_COUNT = 8 };

// `warps` is a copy of the state's, which these change. One that is not resident has no lanes.
void waves_start(const GpuState *state, Warp *warps);
Dim3 waves_grid(void);
// Returns whether the GPU stops again.
bool waves_resume(bool has_breakpoint);
void waves_step(const Warp *warp, bool has_breakpoint);
