// The fixed words among a command's arguments, such as `if` and `block`.
#pragma once

#include "backend/commands/command_table.h"

// The caller frees them.
Strings command_keywords(const Command *command);
// Brings arguments into the form that handlers read: keywords in lower case between spaces, and a path
// without its quotes. Names and expressions are left alone, and so are their columns.
void tidy_arguments(const Command *command, char *arguments);
// Cuts off a # and what follows it, unless the arguments are of a kind that may hold one.
void drop_comment(const Command *command, char *arguments);
// Puts "end" and "silent", the lines of a breakpoint's list that are not commands, in lower case.
void tidy_list_line(char *line);
