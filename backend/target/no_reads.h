// The reads of a target that has nothing, for asking where a value would lie before any thread is there.
#pragma once

#include "backend/target/target.h"

// It has no `destroy` and no `state`.
extern const TargetReads no_reads;
