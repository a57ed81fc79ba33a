// Traces the index that has failed a kernel's assertion back to the tensors that the kernel was given.
#pragma once

#include "backend/analysis/dataflow/comparisons.h"
#include "backend/analysis/records/launch_match.h"
#include "backend/analysis/records/owners.h"

// `assertion` is its text, and `comparisons` may be empty.
BadIndex find_bad_index(const LaunchMatch *match, Target *target, Thread thread, const char *assertion,
                        const Comparisons *comparisons);
