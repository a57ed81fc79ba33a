// Finds, for each access to global memory, the kernel's parameter that its address was computed from.
//
// An index is scaled or widened on its way into an address, and a pointer is only copied and added to. So the
// upper word of each 8-byte parameter is followed through whatever adds it as it is. The code cannot tell a
// pointer from an offset of 64 bits, so there may be several, and their values at each launch decide. One
// that is subtracted counts too: with two pointers in a sum, neither is taken for its base.
#pragma once

#include "backend/checks/routine.h"
#include "backend/target/host/check_board.h"

// One for each instruction, which the caller frees. It has no offsets if the pointer is not known.
PointerSources *find_pointer_sources(const Routine *routine);
