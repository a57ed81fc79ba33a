// Readable names for C++ symbols. Results are the caller's to free.
#pragma once

#include "backend/base/memory.h"

// With template arguments, without return type or parameters: "matmul<16>".
char *demangle_name(const char *symbol);
// The parameter types, as written; none for a name that is not mangled.
Strings demangle_parameters(const char *symbol);
// The room for a name in a sentence or a table.
enum { SHORT_NAME = 60 };
// Shortens a name to at most `width` characters. Template arguments go first, the deepest before the others,
// and then the middle, so that the library at its start and the function at its end stay.
char *name_fold(const char *name, size_t width);
// Replaces what lies deeper than `kept` levels of template arguments.
char *name_fold_below(const char *name, int kept, const char *replacement);
// Whether a user who writes `wanted` means `name`: scopes and template arguments may be left out.
bool name_matches(const char *name, const char *wanted);
// A mangled name holds this as it is, so a search need not demangle most symbols, or parse most modules.
// Empty for operators and lambdas, which have none.
char *name_last_identifier(const char *name);
