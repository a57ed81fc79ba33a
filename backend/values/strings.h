// The strings of a program, and gdb's functions of them: $_streq, $_strlen and $_regex.
#pragma once

#include "backend/values/syntax.h"

// Adds up to `most` characters, as far as a zero. `characters` is an array, or what a pointer points to.
Availability string_read(const EvalContext *context, Value characters, uint64_t most, Text *string);
// $_strlen uses only the first of the two arguments. It is unknown if a string cannot be read to its end.
bool string_apply(const EvalContext *context, Callee callee, const Value *arguments, Value *result,
                  Error *error);
