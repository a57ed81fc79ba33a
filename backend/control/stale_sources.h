// Warns of sources that may not be those that the code was built from.
#pragma once

#include "backend/control/identity.h"
#include "backend/control/inferior.h"

// Looks at the sources that have been read since the last call. Each state of a file gets one notice at most.
// `dump` is the path of the dump, or NULL.
void report_stale_sources(Inferior *inferior, const Identity *identity, const char *dump);
