// Answers the recorder, which is about to launch a kernel or a graph: writes the new code for the user's
// checks, and says which words of the kernel are to branch there.
#pragma once

#include "backend/control/inferior.h"

// The traps must be planted afterwards.
void checks_answer(Inferior *inferior, const Consultation *consultation);
