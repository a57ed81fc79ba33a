// Steps the host thread that is in focus; host_stepper.h says how. Any stop discards the step.
#pragma once

#include "backend/control/inferior.h"

// Makes `inferior->host_step`, and moves nothing. The order's targets are addresses in the thread's process.
bool host_step_begin(Inferior *inferior, const StepOrder *order, Error *error);
// Returns whether the step has ended at once, and its stop been reported. If not, the program must run.
bool host_step_set_out(Inferior *inferior);
// For a thread that has hit a host trap, which no breakpoint stops at. Returns whether the step has ended
// there, and its stop been reported.
bool host_step_follow_trap(Inferior *inferior, pid_t thread);
// For a thread whose launch has failed, while the program runs. Returns whether a step was waiting for it.
bool host_step_give_up_launch(Inferior *inferior, pid_t thread);
