// The host's side of a hang in a Python program: where each thread is, and which kernel it waits for.
#pragma once

#include "backend/control/inferior.h"

// Adds nothing for a dump, for a program with no Python, or after a fault: by then the host has run on, and
// its line would be taken for the one to blame.
void explain_host_waits(Inferior *inferior, Draft *draft);
