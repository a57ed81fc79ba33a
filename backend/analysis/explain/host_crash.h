// Explains a crash of a host thread, which is often on a pointer that only the GPU can follow.
#pragma once

#include "backend/analysis/explain/answer.h"
#include "backend/target/target.h"

// For a live program that is stopped at the crash of `thread`. `place` is the user's line on its stack.
void explain_host_crash(Target *target, pid_t thread, SourceLine place, Draft *draft);
