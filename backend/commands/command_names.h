// How the first words of a line find their command.
#pragma once

#include "backend/commands/command_table.h"

// Without the marks of its abbreviations.
Label command_spelling(const char *pattern);
// The shortest way to write it.
Label command_abbreviation(const char *pattern);
// "print[/FORMAT] EXPR". The caller frees it.
char *command_usage(const Command *command);
// Whether the line starts with the pattern's words. `rest` becomes what follows them.
bool command_pattern_fits(const char *pattern, const char *line, const char **rest);
// NULL if there is none. `rest` becomes what follows its name.
const Command *command_find(const char *line, const char **rest);
// The word of `pattern` that comes next, as far as the line has followed it; empty if none is left. `rest`
// becomes what follows the line's matching words, and `words` their number.
Label command_next_word(const char *pattern, const char *line, const char **rest, size_t *words);
// Always fails, and says what may have been meant.
bool no_such_command(const char *line, Error *error);
