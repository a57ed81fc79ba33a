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
// For a command that has failed, and whose `arguments` lie within `line`. If their first word makes it
// another of gdb's, as in "enable once", the error becomes what to use instead.
void advise_on_subcommand(const char *line, const char *arguments, Error *error);
// Always fails: with what to use instead if gdb has the command, and else with what may have been meant.
bool refuse_command(const char *line, Error *error);
