// The scans that fill in between the screen's requests: the last `which`, then the colouring.
#pragma once

#include "backend/control/debugger.h"

// First cancels a search that the program has moved on from.
bool background_has_work(Debugger *debugger);
// Works for a few milliseconds, and returns whether a scan has ended.
bool background_work(Debugger *debugger);
// Works until the search has its first answer, or is over. False if it was cancelled on the way.
bool background_await_match(Debugger *debugger);
// Returns whether there was anything to cancel. What has been found stays.
bool background_cancel(Debugger *debugger);
// When a command must stop reading, and leave the rest to the background if it may.
int64_t background_deadline(const Debugger *debugger);
