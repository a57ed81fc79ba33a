// What gdb has and gputui has not: settings that change nothing here, and commands whose error names the
// nearest thing.
#pragma once

#include "backend/commands/handlers.h"

// Fails, with the best advice there is, unless the line is a command or a setting that is accepted.
bool command_check(const Debugger *debugger, const char *line, Error *error);
// For a line that passes that check and names no command: says why it has changed nothing.
bool note_idle_setting(const Call *call, const char *line);
// Returns `true`, for the caller to pass on.
bool describe_as_idle(const Call *call, const char *name, const char *why);
// Always fails: with what to use instead if gdb has the command, and else with what may have been meant.
bool refuse_command(const char *line, Error *error);
