// gdb's other ways to write numbers and places, turned into the ones that handlers read: $n for a number, 2-4
// for several, and +1, *$pc, "-function f", f(int) and FILE:f for a place.
#pragma once

#include "backend/commands/command_table.h"

// NULL on failure. The caller frees them.
char *spell_out_arguments(const Call *call, const Command *command);
// For a place within the call's arguments.
char *spell_out_place(const Call *call, const char *start, size_t length);
