// The terminfo description that ncurses draws with.
//
// The system's own is not always enough. A server often has none for the terminal that one logs in from, and
// COLORTERM or `set colours` can ask for more colours than it lists. ncurses has no call that changes a
// description, but it takes a whole one in the variable TERMINFO. So gputui amends a copy, or makes one up.
#pragma once

#include "tui/terminal/capabilities.h"

// A value for TERMINFO that describes `capabilities->type`. The caller frees it.
char *description_compile(const Capabilities *capabilities, int descriptor);
