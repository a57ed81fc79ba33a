// The new code for a breakpoint's condition. stubs.h has what goes around it.
#pragma once

#include "backend/checks/assembly.h"

// Adds one to the counter for the warp, and sets the predicate in the lanes that do not get through.
void test_sieve(Assembly *assembly, const Sieve *sieve, uint64_t counter);
