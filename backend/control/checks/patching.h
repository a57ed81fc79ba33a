// Whether new code may be written into the program's kernels.
#pragma once

#include "backend/control/inferior.h"

// Whether it has yet to be tried, and could serve.
bool patching_awaits_proof(const Inferior *inferior);
// Tries it in a child process if so. A success is kept until the machine, the driver or gputui is another.
void prove_patching(Inferior *inferior);
// As the end of a sentence; NULL if it may.
const char *why_not_patching(const Inferior *inferior);
