// Whether new code may be written into the program's kernels.
#pragma once

#include "backend/control/inferior.h"

// Tries it in a child process, unless that has been done or could not serve.
void prove_patching(Inferior *inferior);
// As the end of a sentence; NULL if it may.
const char *why_not_patching(const Inferior *inferior);
