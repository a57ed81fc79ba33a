// The command language that the prompt, key bindings, -ex and command files share.
#pragma once

#include "backend/commands/result.h"
#include "backend/control/debugger.h"

// Of the command that `line` names; COMMAND_ANY_TIME if it names none.
CommandTraits command_traits(const char *line);
void command_run(Debugger *debugger, const char *line, CommandMode mode, Result *result);
// Completes the result of a COMMAND_AWAITS_STOP command, once the program has stopped.
void command_describe_stop(Debugger *debugger, Result *result);
