// Tells a program that can be launched from a name that is mistyped, or that is another kind of file's.
#pragma once

#include "backend/base/error.h"

// Whether there is such a program; if not, the error says what is wrong with the name.
bool launch_check(const char *program, Error *error);
