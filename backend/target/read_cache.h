// A read-only view of a stopped target that remembers the memory which threads share, so that an expression
// evaluated in every thread asks the driver for it once. It is good until the program moves or is changed.
#pragma once

#include "backend/target/target.h"

// Freed by target_destroy, which leaves `inner` alone.
Target *read_cache_create(Target *inner);
