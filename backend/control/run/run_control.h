// Resumes, steps and stops a live program at the user's word. None of this waits for a stop: while the state
// is RUN_RUNNING, events.h follows the program.
#pragma once

#include "backend/control/inferior.h"
#include "backend/control/step/step_until.h"

bool run_continue(Inferior *inferior, Error *error);
bool run_step(Inferior *inferior, const StepOrder *order, Error *error);
// Blocks while the program runs this long, or until it stops by itself or ends.
bool run_for_a_moment(Inferior *inferior, int duration_ms, Error *error);
bool run_interrupt(Inferior *inferior, Error *error);
// Saves the stop as a GPU core dump that only the user can read. It never replaces a file.
bool run_save_dump(Inferior *inferior, const char *path, Error *error);
