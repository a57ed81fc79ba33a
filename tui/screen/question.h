// Asks what `gputui PROGRAM CORE` means: gdb would open the dump, and gputui gives it to the program.
#pragma once

#include "tui/terminal/input.h"

typedef enum { ANSWER_NONE, ANSWER_OPEN_DUMPS, ANSWER_RUN_PROGRAM, ANSWER_LEAVE } DumpAnswer;

// Has the open terminal to itself until there is an answer. `signals` is from signals_open.
DumpAnswer question_ask_about_dumps(const Strings *dumps, const char *program, Input *input, int signals);
