// What a few instructions, whose results the interpreter cannot know, most likely gave in a thread that is
// known to have got past them.
#pragma once

#include "backend/isa/interpreter.h"

// The lowest lane is elected, and a wait for an mbarrier is over. Returns false, and adds nothing, for any
// other.
bool add_likely_results(const Instruction *instruction, LaneMask lanes, uint32_t lane, Effects *effects);
