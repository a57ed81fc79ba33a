// A shuffle, a vote or a barrier is compiled twice where the warp may not be together. A branch just before
// the quick form takes a diverged warp to a slow one, which the compiler has moved to the end of the
// function.
#pragma once

#include "backend/isa/flow_graph.h"

// If the instruction is in such a slow form, and that starts after `after`, gives the first instruction of
// the quick one. Otherwise 0.
uint64_t divergent_path_origin(const FlowGraph *graph, uint64_t address, uint64_t after);
