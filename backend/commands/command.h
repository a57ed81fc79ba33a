// The command language that the prompt, key bindings, -ex and command files share.
#pragma once

#include "backend/commands/result.h"
#include "backend/control/debugger.h"

// Of the command that `line` names; COMMAND_ANY_TIME if it names none.
CommandTraits command_traits(const char *line);
// Whether it is a block, a file or a command of the user's, which may run any number of others.
bool command_starts_script(const Debugger *debugger, const char *line);
// Such a command only enters its lines into `mode.script`. Without one they are run here and now, up to the
// first that moves the program.
void command_run(Debugger *debugger, const char *line, CommandMode mode, Result *result);
// Completes the result of a COMMAND_AWAITS_STOP command, once the program has stopped.
void command_describe_stop(Debugger *debugger, Result *result);
// Makes the result of a script's line a part of the script's own.
void command_add_to_script(Result *script, const Result *part, const char *line);
