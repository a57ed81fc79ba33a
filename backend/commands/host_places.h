// Places in host code, for the commands that take one while a host thread is in focus.
#pragma once

#include "backend/commands/handlers.h"

static inline bool focus_is_on_host(const Debugger *debugger) {
  return debugger->inferior->state == RUN_STOPPED && debugger->inferior->host_thread;
}

// That of the selected frame; none unless a host thread is in focus.
SourceLine host_line(Debugger *debugger);
// Adds where the location lies in the focused thread's process. Gives the line of the first, in `arena`.
SourceLine host_find_place(Debugger *debugger, Arena *arena, const CodeLocation *location, Addresses *pcs);
