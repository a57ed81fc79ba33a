// What becomes of a GPU that stands still: the user gets a stop, or it goes on.
//
// Most stops of the GPU are never seen: a condition is false, or a step has further to go. Whatever reports
// one plants afterwards, since a stop ends a step and may delete a temporary breakpoint, whose traps must go.
#pragma once

#include "backend/control/stop_report.h"

// For a GPU that has just been read. Goes on, with the step if there is one, unless there is a reason to
// stop.
void run_decide(Inferior *inferior);
// Warps may be waiting for their own stop. Returns whether one has been reported.
bool run_stops_before_resuming(Inferior *inferior);
// Asks no questions.
bool run_resume(Inferior *inferior, Error *error);
// Reads the GPU of a target that has just been stopped from outside, and reports that. A fault on the GPU is
// told in place of any cause but a crash of the host.
void run_report_halt(Inferior *inferior, StopCause cause);
void run_report_failure(Inferior *inferior, const Error *error);
