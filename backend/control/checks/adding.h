// Sets a new check, once it is known in which way it can be kept.
#pragma once

#include "backend/control/inferior.h"

// `pattern` may be NULL. Only a watch has `watched`. The traps must be planted afterwards.
Breakpoint *checks_add(Inferior *inferior, CheckKind kind, const char *pattern, const Watched *watched,
                       Error *error);
// Takes "nan [PATTERN]" or "overrun [PATTERN]".
Breakpoint *checks_add_catch(Inferior *inferior, const char *text, Error *error);
// For a new run, in which memory lies elsewhere.
void checks_drop_watches(Inferior *inferior);
