// Resumes, steps and stops a live program. None of this waits for a stop: while the state is RUN_RUNNING,
// call run_poll whenever the wake descriptor is readable.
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

// -1 if there is no live program.
int run_wake_descriptor(const Inferior *inferior);
// Handles what has happened. It returns early, and true, if there may be more.
bool run_poll(Inferior *inferior);

// Brings the traps in line with the breakpoints; a failure becomes a notice.
void run_plant(Inferior *inferior);
// Reads `inferior->gpu` anew. On failure it is left empty.
bool run_refresh_gpu(Inferior *inferior, Error *error);
// Call before a warp that has trapped is moved: see vacancies.h. It may read `inferior->gpu` anew.
bool run_fill_vacancies(Inferior *inferior, Error *error);
// Reports the stop of a target that has just been stopped from outside.
void run_report_halt(Inferior *inferior, const char *headline, const char *remark);
