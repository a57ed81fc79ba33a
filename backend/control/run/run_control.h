// Resumes, steps and stops a live program. None of this waits for a stop: while the state is RUN_RUNNING,
// call run_poll whenever the wake descriptor is readable.
#pragma once

#include "backend/control/debugger.h"
#include "backend/control/step/step_until.h"

// Fails for a dump.
bool run_need_live(const Debugger *debugger, Error *error);
bool run_continue(Debugger *debugger, Error *error);
bool run_step(Debugger *debugger, const StepOrder *order, Error *error);
// Blocks while the program runs this long, or until it stops by itself or ends.
bool run_for_a_moment(Debugger *debugger, int duration_ms, Error *error);
bool run_interrupt(Debugger *debugger, Error *error);
// Saves the stop as a GPU core dump that only the user can read. It never replaces a file.
bool run_save_dump(Debugger *debugger, const char *path, Error *error);

// -1 if there is no live program.
int run_wake_descriptor(const Debugger *debugger);
// Handles what has happened. It returns early, and true, if there may be more.
bool run_poll(Debugger *debugger);

// Brings the traps in line with the breakpoints; a failure becomes a notice.
void run_plant(Debugger *debugger);
// Reads `debugger->gpu` anew. On failure it is left empty.
bool run_refresh_gpu(Debugger *debugger, Error *error);
// Call before a warp that has trapped is moved: see vacancies.h. It may read `debugger->gpu` anew.
bool run_fill_vacancies(Debugger *debugger, Error *error);
// Reports the stop of a target that has just been stopped from outside.
void run_report_halt(Debugger *debugger, const char *headline, const char *remark);
