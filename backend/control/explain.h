// Says why the GPU has faulted or hangs, and puts the focus on the thread that is to blame.
#pragma once

#include "backend/analysis/explain/census.h"
#include "backend/control/debugger.h"

// A live program that has been interrupted is let run a few moments, to tell waiting from progress. It may
// stop for another reason, or end, meanwhile.
bool explain_stop(Debugger *debugger, Effort effort, Draft *draft, Error *error);
// Makes it what the screen shows, until the next stop.
void explain_show(Debugger *debugger, const Draft *draft, const char *title);
