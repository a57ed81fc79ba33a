// The new code that counts a warp at a breakpoint and tests its sieve.
#pragma once

#include "backend/checks/assembly.h"

void sieve_push(Assembly *assembly, SieveStep step, uint32_t to);
// With both of the site's pairs taken, it sets the site's predicate in the lanes that do not get through.
void sieve_run(Assembly *assembly, const Sieve *sieve);
// The same with nothing taken, and it adds 1 to the count at `counter` first.
void test_sieve(Assembly *assembly, const Sieve *sieve, uint64_t counter);
