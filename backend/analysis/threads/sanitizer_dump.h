// Tells a dump that Compute Sanitizer has written from one of a breakpoint.
//
// Nothing in the file says who wrote it. The sanitizer's holds only the threads in error, each stopped at its
// instruction as if by a breakpoint, so it is known by what a breakpoint would not leave behind.
#pragma once

#include "backend/symbols/program.h"

// FAULT_SANITIZER, FAULT_LIKELY_SANITIZER or FAULT_NONE.
FaultCode sanitizer_verdict(const Program *program, const GpuState *gpu);
// Whether every warp has trapped on an access to memory. Even with no verdict, it may then be the
// sanitizer's.
bool sanitizer_is_possible(const Program *program, const GpuState *gpu);
