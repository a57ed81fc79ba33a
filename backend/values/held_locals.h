// Finds the register that holds a local of optimised code, from the instructions that its lines compiled to.
//
// A line that sets the local makes several values, and which is the local's shows only where another line
// takes it. So the search starts from a line that reads the local, with no assignment between that and the
// stop. Of that line's operands, exactly one must come from the lines that set the local, and from an
// instruction of the kind that their source ends in. The register counts at the stop only if the same
// instructions are its writers there, and none of them is still to come. Unrolling makes several such
// operands, and fusing or hoisting breaks one of the other rules. Either way there is no answer.
#pragma once

#include "backend/values/source/kernel_source.h"

// The lane is about to run `code`, which belongs to `line` of the kernel's own source. The section must have
// its listing. The answer is kept for the next lane.
bool local_find_register(const Declared *local, bool is_real, Code code, uint32_t line, Register *where);
