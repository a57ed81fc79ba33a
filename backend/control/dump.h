// Opens a dump as an inferior, which then stands at its one stop.
#pragma once

#include "backend/control/inferior.h"

// It binds no breakpoints, since they follow the focus, and this may be one rank of many.
bool dump_open(Inferior *inferior, const char *path, Error *error);
