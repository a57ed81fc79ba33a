// Places in host code, for the commands that take one.
#pragma once

#include "backend/commands/handlers.h"

static inline bool focus_is_on_host(const Debugger *debugger) {
  return debugger->inferior->state == RUN_STOPPED && debugger->inferior->host_thread;
}

// That of the selected frame; none unless a host thread is in focus.
SourceLine host_line(Debugger *debugger);
// Adds where the location lies in the focused thread's process. Gives the line of the first, in `arena`.
SourceLine host_find_place(Debugger *debugger, Arena *arena, const CodeLocation *location, Addresses *pcs);
// The line alone, from the program's own file, for when no host thread is in focus.
SourceLine host_find_in_program_file(Inferior *inferior, Arena *arena, const CodeLocation *location);

typedef enum { HOST_LINE_DESCRIBED, HOST_LINE_UNKNOWN, HOST_LINE_ELSEWHERE } HostLineResult;

// Answers `info line`, unless the place is not the focused host thread's, or its code has no lines.
HostLineResult describe_host_line(const Call *call);
